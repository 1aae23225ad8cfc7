import time
from datetime import UTC, datetime, timedelta

import pytest
import requests

from access.probes import message, refusal, signs_in
from harness.access import Administration, assume_role, key_in, session_token
from harness.environment import unique_name


def test_a_user_from_creation_to_deletion(server):
    name = unique_name("maja")
    key = key_in(server.cli_json("user", "create", name))
    assert server.cli_json("whoami", credentials=key) == {
        "user": name,
        "admin": False,
        "accessKeyId": key.access_key_id,
        "temporary": False,
        "assumedRole": None,
        "roles": [],
        "expiresAt": None,
    }
    assert "already a user" in refusal(server, "user", "create", name)
    assert "already a user" in refusal(server, "role", "create", name)
    assert name in server.cli("user", "list").stdout

    server.cli("user", "disable", name)
    assert f"{name} is disabled" in refusal(server, "whoami", credentials=key)
    assert server.cli_json("user", "show", name)["disabled"]
    server.cli("user", "enable", name)
    assert signs_in(server, key)

    server.cli("grant", "add", "reader", "--on", "lake", "--to", name)
    server.cli("user", "delete", name)
    assert not signs_in(server, key)
    server.cli("user", "create", name)
    assert not signs_in(server, key)
    assert server.cli_json("grant", "list", "--to", name) == []


def test_a_role_from_creation_to_deletion(server, administration):
    user, role = administration.create_user(), unique_name("analysts")
    server.cli("role", "create", role)
    server.cli("role", "add", role, user.name)
    assert server.cli_json("role", "show", role)["members"] == [user.name]
    assert role in server.cli("role", "list").stdout
    assert "no user named" in refusal(server, "role", "add", "admins", role)
    assert "no user named" in refusal(server, "key", "create", role)
    assert "no user named" in refusal(server, "user", "delete", role)
    server.cli("role", "remove", role, user.name)
    assert server.cli_json("user", "show", user.name)["roles"] == []
    server.cli("role", "delete", role)
    assert "no role named" in refusal(server, "role", "show", role)


@pytest.mark.parametrize("name", ["åsa+etl@example.com", "数据组", "a=b.c-d"])
def test_names_survive_the_address(server, name):
    name = unique_name(name)
    server.cli("user", "create", name)
    server.cli("grant", "add", "describe", "--on", "lake", "--to", name)
    assert server.cli_json("user", "show", name)["name"] == name
    assert [key["user"] for key in server.cli_json("key", "list", name)] == [name]


@pytest.mark.parametrize("name", ["", " ", "a b", "a/b", "-x", "..", "x" * 129, "a\nb", "a\x00", 7, None])
def test_bad_names(administration, name):
    assert administration.request("POST", "/users", {"name": name}).status_code == 400


def test_users_rotate_their_own_keys(server, administration):
    user, other = administration.create_user(), administration.create_user()
    printed = server.cli("key", "create", credentials=user.key).stdout
    assert "not shown again" in printed
    new = key_in(server.cli_json("key", "create", credentials=user.key))
    listed = {key["accessKeyId"]: key for key in server.cli_json("key", "list", credentials=user.key)}
    assert len(listed) == 3
    assert listed[user.key.access_key_id]["lastUsedAt"]
    assert listed[new.access_key_id]["lastUsedAt"] is None
    assert not any("secretAccessKey" in key for key in listed.values())

    assert "--force" in refusal(server, "key", "delete", user.key.access_key_id, credentials=user.key)
    for command in (("create", user.name), ("list", user.name), ("delete", new.access_key_id)):
        assert "Only an admin" in refusal(server, "key", *command, credentials=other.key)
    server.cli("key", "delete", user.key.access_key_id, credentials=new)
    assert not signs_in(server, user.key)
    server.cli("key", "delete", new.access_key_id, "--force", credentials=new)
    assert not signs_in(server, new)


def test_the_number_of_keys_is_bounded(server, administration):
    own = Administration(server, administration.create_user().key)
    made = [own.call("POST", "/keys") for _ in range(31)]
    assert "32 access keys" in message(own.request("POST", "/keys"), 400)
    own.call("DELETE", f"/keys/{made[0]['accessKeyId']}")
    own.call("POST", "/keys")


def test_a_key_expires_with_its_sessions(server, administration):
    key = key_in(server.cli_json("key", "create", administration.create_user().name, "--expires-in", "2s"))
    session = session_token(server, key)
    assert signs_in(server, session)
    time.sleep(2)
    assert "expired at" in refusal(server, "whoami", credentials=key)
    assert not signs_in(server, session)


@pytest.mark.parametrize("lifetime", ["0s", "-1d", "soon", "90", "9" * 30 + "d"])
def test_bad_lifetimes_make_no_user(administration, lifetime):
    name = unique_name("user")
    assert administration.request("POST", "/users", {"name": name, "expiresIn": lifetime}).status_code == 400
    assert administration.request("GET", f"/users/{name}").status_code == 404


def test_an_expiring_key_makes_none_that_outlives_it(server, administration):
    made = administration.call("POST", "/users", {"name": unique_name("guest"), "expiresIn": "1h"})
    assert abs(datetime.fromisoformat(made["expiresAt"]) - datetime.now(UTC) - timedelta(hours=1)) < timedelta(
        minutes=5
    )
    administration.call("PUT", f"/roles/admins/members/{made['name']}")
    guest = Administration(server, key_in(made))
    for path, body in (("/keys", {}), ("/keys", {"user": "admin"}), ("/users", {"name": unique_name("heir")})):
        assert "lasts longer" in message(guest.request("POST", path, body | {"expiresIn": "2h"}), 403)
        assert guest.call("POST", path, body)["expiresAt"] == made["expiresAt"]
    assert guest.call("POST", "/keys", {"expiresIn": "1m"})["expiresAt"] < made["expiresAt"]


def test_no_temporary_credential_makes_a_key(server):
    form = {"client_id": server.admin.access_key_id, "client_secret": server.admin.secret_access_key}
    token = requests.post(f"{server.endpoint}/v1/oauth/tokens", form | {"grant_type": "client_credentials"}).json()
    bearer = {"Authorization": f"Bearer {token['access_token']}"}
    sessions = [session_token(server, server.admin), assume_role(server, server.admin, "admins")]
    for path, body in (("/keys", {}), ("/keys", {"expiresIn": "1s"}), ("/users", {"name": unique_name("heir")})):
        replies = [Administration(server, session).request("POST", path, body) for session in sessions]
        replies.append(requests.post(f"{server.endpoint}/nilas/v1{path}", json=body, headers=bearer))
        assert all("temporary credential cannot" in message(reply, 403) for reply in replies)

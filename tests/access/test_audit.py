import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import requests

from access.probes import error_code, refusal
from harness.access import Administration, assume_role, key_in, session_token, sts_client, vended
from harness.clients import s3_client
from harness.environment import Credentials
from harness.rest import Catalog
from harness.server import Server

ENTRIES_PER_KIND = 500_000


def test_every_change_is_recorded_once(own_server):
    key = key_in(own_server.cli_json("user", "create", "maja"))
    second = own_server.cli_json("key", "create", "maja")["accessKeyId"]
    for command in (
        f"key delete {second}",
        "role create crew",
        "role add crew maja",
        "grant add editor --on lake.default --to crew",
    ):
        own_server.cli(*command.split())
    catalog = Catalog(own_server, assume_role(own_server, key, "crew"))
    table = catalog.create_table("default", "log")
    catalog.commit(table, [{"action": "set-properties", "updates": {"a": "b"}}])
    catalog.call("GET", table.path)
    catalog.call("DELETE", table.path)
    for command in (
        "grant remove alter --on lake.default --to crew",
        "role remove crew maja",
        "role delete crew",
        "user disable maja",
        "user enable maja",
        "user delete maja",
    ):
        own_server.cli(*command.split())
    refusal(own_server, "user", "disable", "admin")
    own_server.restart(kill=True)

    entries = own_server.cli_json("audit")[::-1]
    assert [(entry["who"], entry["action"], entry["subject"]) for entry in entries] == [
        ("nilas", "InstallAdminKey", "user admin"),
        ("admin", "CreateUser", "user maja"),
        ("admin", "CreateKey", "user maja"),
        ("admin", "DeleteKey", "user maja"),
        ("admin", "CreateRole", "role crew"),
        ("admin", "AddRoleMember", "role crew"),
        ("admin", "AddGrant", "lake.default"),
        ("maja", "AssumeRole", "role crew"),
        ("maja", "CreateTable", "lake.default.log"),
        ("maja", "CommitTable", "lake.default.log"),
        ("maja", "DropTable", "lake.default.log"),
        ("admin", "RemoveGrant", "lake.default"),
        ("admin", "RemoveRoleMember", "role crew"),
        ("admin", "DeleteRole", "role crew"),
        ("admin", "DisableUser", "user maja"),
        ("admin", "EnableUser", "user maja"),
        ("admin", "DeleteUser", "user maja"),
    ]
    assert {entry["address"] for entry in entries[1:]} == {"127.0.0.1"}
    assert {entry["accessKeyId"] for entry in entries if entry["who"] == "maja"} == {key.access_key_id}
    assert entries[11]["detail"] == "alter from crew"

    assert len(own_server.cli_json("audit", "--who", "maja", "--subject", "lake.", "--since", "1h")) == 3
    assert own_server.cli_json("audit", "--limit", "2") == entries[:-3:-1]
    assert own_server.cli_json("audit", "--since", "0s") == own_server.cli_json("audit", "--refused") == []
    assert "DeleteUser" in own_server.cli("audit").stdout.splitlines()[1]


def test_refusals_are_recorded(server, administration, table, file, on_table):
    user = administration.create_user()
    Catalog(server, user.key).request("GET", table.path)
    error_code(s3_client(server, user.key).get_object, **file)
    error_code(sts_client(server, replace(user.key, secret_access_key="wrong")).get_session_token)
    requests.get(f"{server.endpoint}/nilas/v1/users")

    entries = administration.audit(refused="true", limit=4)[::-1]
    assert [(entry["who"], entry["accessKeyId"], entry["action"], entry["subject"]) for entry in entries] == [
        (user.name, user.key.access_key_id, "LoadTable", on_table),
        (user.name, user.key.access_key_id, "GetObject", on_table),
        ("", user.key.access_key_id, "GetSessionToken", "/"),
        ("", "", "ListUsers", "/nilas/v1/users"),
    ]
    assert "lacks the privilege 'select'" in entries[0]["detail"]


def test_the_log_is_bounded_and_refusals_push_out_no_change(own_server):
    own_server.stop()
    with closing(sqlite3.connect(own_server.data / "catalog.db")) as store, store:
        store.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
            "INSERT INTO audit SELECT NULL, 0, 1, i, '', '', '', 'Old', i, '' FROM n",
            [ENTRIES_PER_KIND],
        )
    own_server.start()
    for _ in range(3):
        requests.get(f"{own_server.endpoint}/nilas/v1/{'x' * 5000}")

    entries = own_server.cli_json("audit", "--limit", "10005")
    assert len({entry["id"] for entry in entries}) == 10_005
    assert len(entries[0]["subject"]) == 512
    assert own_server.cli_json("audit", "--who", "nilas")[0]["action"] == "InstallAdminKey"
    own_server.stop()
    with closing(sqlite3.connect(own_server.data / "catalog.db")) as store:
        kept = store.execute("SELECT COUNT(*), MIN(sequence) FROM audit WHERE refused").fetchone()
    assert kept == (ENTRIES_PER_KIND, 4)


def misuse(server, key, file):
    """Yields the replies to requests that hold the key's secrets where people put them by mistake."""
    secret, token = key.secret_access_key, key.session_token
    oauth = f"{server.endpoint}/v1/oauth/tokens"
    grant = {"grant_type": "client_credentials"}
    for wrong in (Credentials(secret, key.access_key_id, token), replace(key, session_token=secret), key):
        yield Administration(server, wrong).request("GET", "/users").text
        yield Catalog(server, wrong).request("POST", "/namespaces", f'{{"secret": "{secret}" '.encode()).text
        link = s3_client(server, wrong, signature_version="s3v4").generate_presigned_url("get_object", file, 1)
        for suffix in ("", "0", "&acl", "&%zz"):
            yield requests.get(link + suffix).text
    for form in (
        {"client_id": secret, "client_secret": "x"},
        {"client_secret": secret},
        {"client_id": "x", "client_secret": secret},
    ):
        yield requests.post(oauth, grant | form).text
    yield requests.post(oauth, grant, auth=(key.access_key_id, secret + "x")).text
    for header in (f"Bearer {secret}", f"Bearer {token}", secret, f"AWS4-HMAC-SHA256 Credential={secret}"):
        yield requests.get(f"{server.endpoint}/v1/config", headers={"Authorization": header}).text


def test_no_secret_is_logged_repeated_or_stored_in_the_clear(tmp_path):
    with Server(tmp_path, "--log-level", "debug") as server:
        administration = Administration(server)
        user, table = administration.create_user("reader", "lake"), Catalog(server).create_table("default", "t")
        file = {"Bucket": "lake", "Key": table.key("data/x")}
        expired = session_token(server, user.key, 1)
        config = Catalog(server, user.key).call("GET", table.path)["config"]
        keys = [server.admin, user.key, session_token(server, user.key), vended(config), expired]
        time.sleep(1)
        texts = [text for key in keys for text in misuse(server, key, file)]
        texts.append(server.cli("audit", "--limit", "1000", "--json").stdout)
        texts.append(server.cli("key", "list", user.name, "--json").stdout)
        stored = b"".join(path.read_bytes() for path in server.data.glob("catalog.db*"))
    texts += [server.log.read_text(), stored.decode("latin-1")]

    assert " request=" in texts[-2]
    assert user.key.access_key_id in texts[-1]
    secrets = [(server.data / "master.key").read_text()]
    secrets += [secret for key in keys for secret in (key.secret_access_key, key.session_token) if secret]
    assert [secret for secret in secrets if any(secret[:12] in text for text in texts)] == []

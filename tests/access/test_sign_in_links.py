"""One-time links to the console."""

import time
from datetime import UTC, datetime, timedelta

import pytest
import requests

from harness.access import Administration, key_in, session_token


def redeem(server, link):
    return requests.post(f"{server.endpoint}/nilas/v1/sign-in", json={"code": link["url"].split("code=")[1]})


def test_a_link_works_once_and_its_short_key_makes_lasting_ones(server, administration):
    user = administration.create_user()
    link = server.cli_json("console", "--user", user.name)
    first = redeem(server, link).json()
    assert redeem(server, link).status_code == 401
    assert datetime.fromisoformat(first["expiresAt"]) < datetime.now(UTC) + timedelta(hours=13)
    own = Administration(server, key_in(first)).call("POST", "/keys", {})
    assert (own["user"], own["expiresAt"]) == (user.name, None)
    assert link["url"].split("code=")[1] not in server.log.read_text() + str(administration.audit(limit=5))


def test_a_link_is_no_way_past_a_keys_expiry(server, administration):
    short = administration.call("POST", "/keys", {"user": administration.create_user().name, "expiresIn": "1h"})
    signed_in = redeem(server, Administration(server, key_in(short)).call("POST", "/links", {})).json()
    made = Administration(server, key_in(signed_in)).call("POST", "/keys", {})
    assert signed_in["expiresAt"] == made["expiresAt"] == short["expiresAt"]
    assert Administration(server, session_token(server, key_in(short))).request("POST", "/links", {}).status_code == 403


@pytest.mark.parametrize("end", ["time", "issuer's key", "issuer's role", "issuer", "user"])
def test_a_link_ends_with(server, administration, end):
    issuer, user = administration.create_user(), administration.create_user()
    administration.call("PUT", f"/roles/admins/members/{issuer.name}")
    request = {"user": user.name, "expiresIn": "1s" if end == "time" else "1h"}
    link = Administration(server, issuer.key).call("POST", "/links", request)
    {
        "time": lambda: time.sleep(1),
        "issuer's key": lambda: administration.call("DELETE", f"/keys/{issuer.key.access_key_id}"),
        "issuer's role": lambda: administration.call("DELETE", f"/roles/admins/members/{issuer.name}"),
        "issuer": lambda: administration.call("POST", f"/users/{issuer.name}/disable"),
        "user": lambda: administration.call("POST", f"/users/{user.name}/disable"),
    }[end]()
    assert redeem(server, link).status_code == 401

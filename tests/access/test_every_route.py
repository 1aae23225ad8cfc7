"""Every route, tried as an admin, an editor, a reader, a stranger, an admin's expired token and nobody."""

import json
import re
import time

import pytest

from access.route_table import ADMIN, EDITOR, PROTOCOLS, READER, STRANGER
from access.world import Team, World
from harness.access import session_token
from harness.environment import ROOT, Credentials
from harness.server import Server
from harness.wire import Request, Signer, ask

RANKS = [STRANGER, READER, EDITOR, ADMIN]
ROUTES = [(protocol, action) for protocol, (_, _, rows) in PROTOCOLS.items() for action in rows]
NOBODY = Credentials("", "")


@pytest.fixture(scope="module")
def quiet_server(tmp_path_factory):
    """Nothing else writes to its audit log."""
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture(scope="module")
def team(quiet_server):
    return Team(quiet_server)


@pytest.fixture(scope="module")
def keys(quiet_server, team):
    expired = session_token(quiet_server, quiet_server.admin, 1)
    time.sleep(1)
    users = {name: user.key for name, user in team.users.items()}
    return users | {ADMIN: quiet_server.admin, "expired": expired, "nobody": NOBODY}


@pytest.fixture(scope="module")
def served(team):
    return team.administration.call("GET", "/routes")["routes"]


def prepare(server, protocol, action, world, key):
    prefix, signing_name, rows = PROTOCOLS[protocol]
    row, host, world.caller = rows[action], f"127.0.0.1:{server.port}", key
    body = world.fill(row.body or "")
    text = body if isinstance(body, str) else json.dumps(body)
    request = Request(row.method, prefix + world.fill(row.target), {"host": host}, text.encode())
    return request if key == NOBODY else Signer(host, key, signing_name).sign(request)


def test_the_table_has_every_route(served):
    assert sorted((route["protocol"], route["action"]) for route in served) == sorted(ROUTES)


@pytest.mark.parametrize(("protocol", "action"), ROUTES)
def test_who_may(quiet_server, team, keys, protocol, action):
    row = PROTOCOLS[protocol][2][action]
    allowed = RANKS[RANKS.index(row.least) :]

    world = World(team)
    for caller in (caller for caller in keys if caller not in allowed):
        request = prepare(quiet_server, protocol, action, world, keys[caller])
        [before] = team.administration.audit(limit=1)
        reply = ask(quiet_server, request)
        # DeleteObjects refuses key by key.
        status = 403 if reply.element("Code") == "AccessDenied" else reply.status
        assert status in ((403,) if caller in RANKS else (401, 403)), (caller, reply.text)

        # The refusal is all that happened, and the request did reach this route.
        refusal, previous = team.administration.audit(limit=2)
        who = team.users[caller].name if caller in RANKS else ""
        assert (refusal["refused"], refusal["action"], refusal["who"], previous) == (True, action, who, before)

    for caller in allowed:
        reply = ask(quiet_server, prepare(quiet_server, protocol, action, world, keys[caller]))
        assert reply.status == row.status if row.status else reply.status // 100 == 2, (caller, reply.text)
        assert reply.element("Code") is None, (caller, reply.text)
        if row.method not in ("GET", "HEAD"):
            world = World(team)


def test_the_openapi_file_has_every_route_of_its_own(served):
    described, path, method = [], None, None
    for line in (ROOT / "docs" / "openapi.yaml").read_text().splitlines():
        if found := re.fullmatch(r"  (/\S+):", line):
            path = found[1]
        elif found := re.fullmatch(r"    (get|put|post|delete|patch|head):", line):
            method = found[1].upper()
        elif found := re.fullmatch(r"      operationId: (\w+)", line):
            described.append((path, method, found[1]))
    own = [(route["path"], route["method"], route["action"]) for route in served if route["path"].startswith("/nilas")]
    assert sorted(described) == sorted(own)

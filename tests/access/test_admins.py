"""The built-in names, the guards against a lock-out, and the ways back in."""

import json
import subprocess

import pytest

from access.probes import refusal, signs_in
from harness.access import Administration, key_in, session_token
from harness.environment import Credentials
from harness.rest import Catalog
from harness.server import NILAS


@pytest.mark.parametrize("noun", ["user", "role"])
@pytest.mark.parametrize("name", ["admin", "admins", "Admin", "ADMINS", "nilas", "Nilas"])
def test_built_in_names_cannot_be_taken(administration, noun, name):
    assert administration.request("POST", f"/{noun}s", {"name": name}).status_code in (400, 409)


def test_built_ins_cannot_be_deleted(own_server, own_administration):
    other = own_administration.create_user()
    own_server.cli("role", "add", "admins", other.name)
    assert "built in" in refusal(own_server, "user", "delete", "admin", "--force", credentials=other.key)
    assert "built in" in refusal(own_server, "role", "delete", "admins", credentials=other.key)


def ways_out(name, key):
    return [("user", "disable", name), ("role", "remove", "admins", name), ("key", "delete", key.access_key_id)]


def test_the_last_lasting_admin_stays(own_server, own_administration):
    # None of these is a way back in for long.
    own_server.cli("key", "create", "--expires-in", "1d")
    disabled, keyless = own_administration.create_user(), own_administration.create_user()
    own_server.cli("user", "create", "guest", "--expires-in", "1d")
    own_server.cli("user", "disable", disabled.name)
    own_server.cli("key", "delete", keyless.key.access_key_id)
    for name in ("guest", disabled.name, keyless.name):
        own_server.cli("role", "add", "admins", name)

    for command in ways_out("admin", own_server.admin):
        assert "no enabled member whose key never expires" in refusal(own_server, *command, "--force")
    assert own_server.cli_json("whoami")["admin"]


def test_an_admin_shuts_itself_out_only_on_purpose(own_server, own_administration):
    for way in range(4):
        user = own_administration.create_user()
        own_server.cli("role", "add", "admins", user.name)
        command = [*ways_out(user.name, user.key), ("user", "delete", user.name)][way]
        assert "--force" in refusal(own_server, *command, credentials=user.key)
        own_server.cli("user", "list", credentials=user.key)
        own_server.cli(*command, "--force", credentials=user.key)
        refusal(own_server, "user", "list", credentials=user.key)


def recover(server, *flags):
    command = [NILAS, "data", "recover-admin", "--data", server.data, "--json", *flags]
    return subprocess.run(command, capture_output=True, text=True)


def recovered_key(server, *flags):
    """The server's next start is given this key, and so leaves it in place."""
    result = recover(server, *flags)
    assert result.returncode == 0, result.stderr
    server.admin = key_in(json.loads(result.stdout))
    assert key_in(json.loads((server.data / "admin-key.json").read_text())) == server.admin
    return server.admin


@pytest.mark.parametrize("running", [True, False])
def test_recovery_replaces_the_admin_key(own_server, own_administration, running):
    old, user = own_server.admin, own_administration.create_user()
    if not running:
        own_server.stop()
    new = recovered_key(own_server)
    if not running:
        own_server.start()
    assert [signs_in(own_server, key) for key in (old, new, user.key)] == [False, True, True]
    assert (own_server.data / "admin-key.json").stat().st_mode & 0o777 == 0o600
    entry = Administration(own_server).audit(subject="user admin")[0]
    assert (entry["action"], entry["address"]) == ("InstallAdminKey", "local")
    assert entry["detail"] == f"{new.access_key_id} in place of {old.access_key_id}"


@pytest.mark.parametrize("shut_out", [("user", "disable", "admin"), ("role", "remove", "admins", "admin")])
def test_recovery_revives_no_key_of_an_admin_that_was_shut_out(own_server, own_administration, shut_out):
    leaked, other = key_in(own_server.cli_json("key", "create")), own_administration.create_user()
    own_server.cli("role", "add", "admins", other.name)
    own_server.cli(*shut_out, credentials=other.key)
    (own_server.data / "admin-key.json").write_text("{")
    recovered_key(own_server)
    assert own_server.cli_json("whoami")["admin"]
    assert not signs_in(own_server, leaked)


def test_recovery_needs_a_data_directory(tmp_path):
    result = subprocess.run([NILAS, "data", "recover-admin", "--data", tmp_path], capture_output=True, text=True)
    assert "not a Nilas data directory" in result.stderr
    assert not [*tmp_path.iterdir()]


def test_a_missing_master_key_can_be_put_back(own_server):
    own_server.stop()
    file = own_server.data / "master.key"
    right = file.read_text()
    file.unlink()
    with pytest.raises(RuntimeError, match=r"master\.key is missing.*--forget-keys"):
        own_server.start()
    assert "master.key is missing" in recover(own_server).stderr
    assert not file.exists()

    own_server.env["NILAS_MASTER_KEY"] = "0" * 64
    with pytest.raises(RuntimeError, match="not the one"):
        own_server.start()
    own_server.env["NILAS_MASTER_KEY"] = right
    own_server.start()
    assert signs_in(own_server, own_server.admin)
    assert not file.exists()


@pytest.mark.parametrize("left", [None, "1" * 64, "cut sh"])
def test_a_lost_master_key_costs_only_the_keys(own_server, own_administration, left):
    user = own_administration.create_user("reader", "lake")
    session = session_token(own_server, user.key)
    table = Catalog(own_server).create_table("default", "kept")
    assert "Another Nilas server" in recover(own_server, "--forget-keys").stderr
    own_server.stop()
    assert "not lost" in recover(own_server, "--forget-keys").stderr

    file = own_server.data / "master.key"
    file.unlink()
    if left:
        file.write_text(left)
    recovered_key(own_server, "--forget-keys")
    assert [aside.read_text() for aside in own_server.data.glob("master.key.*")] == ([left] if left else [])
    own_server.start()
    assert not signs_in(own_server, user.key)
    assert not signs_in(own_server, session)
    Catalog(own_server, key_in(own_server.cli_json("key", "create", user.name))).call("GET", table.path)
    assert own_server.cli_json("audit", "--subject", "master key")[0]["detail"] == "2 deleted"


def test_the_environment_rotates_the_admin_key(own_server):
    old, own_server.admin = own_server.admin, Credentials("ROTATED", "another-secret-for-tests")
    own_server.restart()
    assert [signs_in(own_server, key) for key in (old, own_server.admin)] == [False, True]

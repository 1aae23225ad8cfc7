"""Starting, refusing to start, and stopping."""

import ctypes
import json
import os
import re
import signal
import socket
import stat
import subprocess
from contextlib import contextmanager, suppress

import pytest

from harness.environment import Credentials, free_port
from harness.rest import Catalog, SignedClient
from harness.server import NILAS, PATIENCE_SECONDS, wait_until
from harness.wire import Connection, Request, Signer

PR_CAPBSET_DROP = 24
CAP_DAC_OVERRIDE = 1


def obey_file_modes():
    """Makes root as bound by them as anyone else, for whom this fails and is not needed."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


def refusal(data, *flags, listen="127.0.0.1:0", env=None):
    result = subprocess.run(
        [NILAS, "serve", "--data", data, "--listen", listen, *flags],
        env=os.environ | (env or {}),
        preexec_fn=obey_file_modes,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@contextmanager
def serving(folder, *flags, env=None):
    """Yields the address and all that the server prints when it is ready. Unlike the harness, it sets no key."""
    options = {"cwd": folder, "env": os.environ | (env or {}), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([NILAS, "serve", *flags], **options) as process:
        try:
            said = ""
            while "nilas connect" not in said:
                said += process.stdout.readline() or pytest.fail(f"the server ended after printing {said!r}")
            yield re.search("ready at (.*)", said)[1], said
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in [folder, *folder.rglob("*")]
    }


def namespaces(endpoint, key):
    return SignedClient(endpoint, key).request("GET", "/v1/lake/namespaces")


def test_the_first_start_makes_a_random_key_that_only_its_owner_can_read(tmp_path):
    keys = []
    for name in ("one", "one", "two"):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        with serving(folder, "--listen", "127.0.0.1:0") as (endpoint, said):
            file = re.search("Admin key +(.*)", said)[1]
            assert file.startswith(f"{folder}/nilas-data/")
            assert stat.S_IMODE(os.stat(file).st_mode) == 0o600
            assert not [path for path in folder.rglob("*") if path.stat().st_mode & 0o077]
            with open(file) as text:
                keys.append(key := Credentials(*json.load(text).values()))
            assert namespaces(endpoint, key).json()["namespaces"] == [["default"]]
            assert key.secret_access_key not in said
    assert keys[0] == keys[1] != keys[2]


def test_every_flag_is_a_variable_too_and_the_flag_wins(tmp_path):
    key, port = Credentials("NILASFROMVARIABLE001", "a-secret-from-a-variable-0123456789"), free_port()
    env = {
        "NILAS_DATA": "deep/in/here",
        "NILAS_LISTEN": f"127.0.0.1:{port}",
        "NILAS_LOG_LEVEL": "not a level",
        "NILAS_ADMIN_ACCESS_KEY_ID": key.access_key_id,
        "NILAS_ADMIN_SECRET_ACCESS_KEY": key.secret_access_key,
    }
    with serving(tmp_path, "--log-level", "error", env=env) as (endpoint, _):
        assert (endpoint, namespaces(endpoint, key).status_code) == (f"http://127.0.0.1:{port}", 200)
    assert (tmp_path / "deep/in/here/format").read_text() == "2\n"
    usage = subprocess.check_output([NILAS, "serve", "--help"], text=True)
    flags = set(re.findall(r"^ +--([a-z-]+)", usage, re.MULTILINE))
    assert "trash-retention" in flags
    assert not [flag for flag in flags if f"NILAS_{flag.upper().replace('-', '_')}" not in usage]


def test_a_new_admin_key_in_the_variables_replaces_the_old(own_server):
    old, own_server.admin = own_server.admin, Credentials("NILASREPLACEMENT0001", "a-second-secret-0123456789abcdef")
    own_server.restart()
    assert [namespaces(own_server.endpoint, key).status_code for key in (old, own_server.admin)] == [401, 200]


def test_what_the_first_start_made_is_not_made_again(own_server):
    Catalog(own_server).call("DELETE", "/namespaces/default")
    own_server.restart()
    assert Catalog(own_server).call("GET", "/namespaces")["namespaces"] == []


def test_a_second_server_on_the_same_directory_disturbs_nothing(own_server):
    (staged := own_server.data / "storage/.staging/under-way").touch()
    assert re.search("Another Nilas server .* Stop that one", refusal(own_server.data))
    assert staged.exists()
    Catalog(own_server).create_table("default", "items")


def test_a_busy_port(server, tmp_path):
    said = refusal(tmp_path / "data", listen=f"127.0.0.1:{server.port}")
    assert re.search(f"{server.port}.* Stop the program that uses this port.* --listen", said)


@pytest.mark.parametrize("data", ["locked", "locked/new", "file", "file/new"])
def test_a_folder_that_cannot_be_written(tmp_path, data):
    (tmp_path / "locked").mkdir(mode=0o500)
    (tmp_path / "file").touch()
    assert re.search(f"{tmp_path / data} cannot be used.* --data", refusal(tmp_path / data))


def test_a_folder_that_holds_something_else_is_left_untouched(tmp_path):
    (tmp_path / "holiday.jpg").write_text("a picture")
    before = contents(tmp_path)
    assert "not a Nilas data directory" in refusal(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("version", "saying"), [("99\n", "Upgrade Nilas"), ("", "does not hold a format version")])
def test_a_newer_or_unreadable_format_is_left_untouched(own_server, version, saying):
    own_server.kill()
    (own_server.data / "format").write_text(version)
    before = contents(own_server.data)
    assert saying in refusal(own_server.data)
    assert contents(own_server.data) == before


@pytest.mark.parametrize("lose", [os.unlink, lambda file: os.truncate(file, 0)], ids=["removed", "emptied"])
def test_tables_without_their_catalog_store_are_not_taken_for_a_first_start(own_server, lose):
    Catalog(own_server).create_table("default", "items")
    own_server.stop()
    lose(own_server.data / "catalog.db")
    before = contents(own_server.data / "storage")
    assert re.search("catalog.db is missing or empty.* backup", refusal(own_server.data))
    assert contents(own_server.data / "storage") == before


@pytest.mark.parametrize(
    ("flags", "env", "saying"),
    [
        (["--trash-retention", "soon"], {}, "--trash-retention"),
        ([], {"NILAS_TRASH_RETENTION": "-1d"}, "--trash-retention"),
        (["--log-level", "loud"], {}, "--log-level must be"),
        (["--public-url", "nilas.example.com/path"], {}, "--public-url must be"),
        ([], {"NILAS_ADMIN_ACCESS_KEY_ID": "NILASALONE0000000001"}, "Set both"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_made(tmp_path, flags, env, saying):
    assert saying in refusal(tmp_path / "data", *flags, env=env)
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("listen", ["nonsense", "127.0.0.1:70000", "http://127.0.0.1:8181"])
def test_a_bad_address_is_named(tmp_path, listen):
    assert "give --listen a HOST:PORT" in refusal(tmp_path, listen=listen)


def test_sigterm_closes_idle_connections_and_lets_an_upload_finish(own_server):
    def refuses_connections():
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", own_server.port)):
            return False
        return True

    table = Catalog(own_server).create_table("default", "items")
    request = Request("PUT", f"/lake/{table.key('data/a')}", {"expect": "100-continue"}, b"in time")
    with Connection(own_server) as idle, Connection(own_server) as busy:
        idle.ask(Request("GET", "/healthz"))
        busy.send(Signer.admin(own_server, "s3").sign(request).head())
        assert busy.reply().status == 100
        os.kill(own_server.pid, signal.SIGTERM)
        assert idle.is_closed()
        wait_until(refuses_connections)
        busy.send(request.body)
        reply = busy.reply()
        assert (reply.status, reply.headers["connection"]) == (200, "close")
    own_server.stop()
    assert own_server.stored(f"{table.location}/data/a").read_bytes() == request.body

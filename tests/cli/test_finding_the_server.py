import json
import re
import subprocess

import pytest

from cli.terminal import nilas
from harness.access import session_token
from harness.certificates import Authority
from harness.environment import Credentials, free_port
from harness.server import NILAS, Server

UNRELATED = Credentials("AKIAOFANOTHERCLOUD00", "secret-of-another-cloud", "its-token").environment()
SHOW = ("bucket", "show", "lake")


def test_the_local_data_directory(server, tmp_path):
    (tmp_path / "nilas-data").symlink_to(server.data)
    dead = f"http://127.0.0.1:{free_port()}"
    for result in (
        nilas(*SHOW, cwd=tmp_path),
        nilas(*SHOW, cwd=tmp_path, **UNRELATED),
        nilas(*SHOW, cwd=tmp_path, http_proxy=dead, no_proxy="", NO_PROXY=""),
        nilas(*SHOW, cwd=tmp_path, NILAS_ENDPOINT=f"localhost:{server.port}"),
        nilas(*SHOW, cwd=server.data, NILAS_DATA=str(server.data)),
        nilas(*SHOW, "--data", server.data, cwd=server.data, NILAS_ENDPOINT=dead, **UNRELATED),
    ):
        assert result.returncode == 0, result.stderr


def test_the_local_key_goes_to_no_other_server(server, own_server, tmp_path):
    # The two have the same admin key, so the command would succeed if it used it.
    result = nilas(*SHOW, "--data", server.data, "--endpoint", own_server.endpoint, cwd=tmp_path)
    assert result.returncode == 1
    assert "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY" in result.stderr


@pytest.mark.parametrize("form", ["http://{}/", "{}", "{}/iceberg", " HTTP://{}/iceberg/v1/ "])
def test_endpoints_as_people_type_them(server, form):
    assert server.cli(*SHOW, "--endpoint", form.format(f"127.0.0.1:{server.port}")).stdout.startswith("Bucket")


def test_a_temporary_key(server):
    assert server.cli_json(*SHOW, credentials=session_token(server, server.admin))["name"] == "lake"


def test_failures_say_what_to_do(own_server, tmp_path):
    def cause(*arguments, **variables):
        result = nilas(*SHOW, *arguments, cwd=tmp_path, **variables)
        assert (result.returncode, result.stdout) == (1, "")
        return result.stderr

    keys = own_server.client_environment()
    assert "Start one with 'nilas serve'" in cause()
    assert "The endpoint must be like" in cause("--endpoint", f"{own_server.endpoint}/lake", **keys)
    assert "Set both" in cause(**keys | {"AWS_SECRET_ACCESS_KEY": ""})
    assert "Unknown access key" in cause(**keys | UNRELATED)
    own_server.stop()
    assert f"Start it with: nilas serve --data {own_server.data}" in cause("--data", own_server.data)
    assert "that 'nilas serve' is running there" in cause(**keys)


def test_tls(tmp_path):
    authority = Authority(tmp_path / "tls")
    with Server(tmp_path / "server", tls=authority) as server:
        keys = server.client_environment()
        assert nilas(*SHOW, cwd=tmp_path, **keys).returncode == 0
        assert "set AWS_CA_BUNDLE" in nilas(*SHOW, cwd=tmp_path, **keys | {"AWS_CA_BUNDLE": ""}).stderr
        assert nilas(*SHOW, "--data", server.data, cwd=tmp_path).returncode == 0

        # Only the certificate that the data directory names is trusted.
        other = Authority(tmp_path / "other")
        address = {"endpoint": server.endpoint, "certificateFile": str(other.chain)}
        (server.data / "server.json").write_text(json.dumps(address))
        assert "certificate" in nilas(*SHOW, "--data", server.data, cwd=tmp_path).stderr


def test_output_that_cannot_be_written_is_a_failure(server):
    with open("/dev/full", "w") as full:
        command = [NILAS, "connect", "spark", "--data", server.data]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, "No space left" in result.stderr) == (1, True)


@pytest.mark.parametrize("noun", ["bucket", "namespace", "table", "trash", "connect"])
def test_each_verb_has_an_example(noun, tmp_path):
    verbs = re.findall(r"^  (\w+) ", nilas(noun, "--help", cwd=tmp_path).stdout.split("SUBCOMMANDS:")[1], re.MULTILINE)
    assert verbs
    for verb in verbs:
        assert f"nilas {noun} {verb}" in nilas(noun, verb, "--help", cwd=tmp_path).stdout.split("Examples:")[1]


def test_a_missing_or_unknown_verb_lists_the_verbs(tmp_path):
    missing, unknown = nilas("table", cwd=tmp_path), nilas("table", "delete", "lake.a.b", cwd=tmp_path)
    assert 0 not in (missing.returncode, unknown.returncode)
    assert "Move a table to the trash" in missing.stderr
    assert unknown.stderr == f"nilas: There is no command 'delete'.\n\n{missing.stderr}"

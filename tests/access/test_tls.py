"""HTTPS, and the addresses that the server gives out."""

import json
import socket
import ssl
import subprocess

import pytest
import requests

from access.probes import reads, writes
from harness.access import vended
from harness.certificates import Authority
from harness.rest import Catalog
from harness.server import NILAS, Server
from harness.wire import Request, Signer, ask


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "authority")


def presented_name(server):
    trust = ssl.create_default_context(cafile=server.ca_bundle)
    plain = socket.create_connection(("127.0.0.1", server.port))
    with trust.wrap_socket(plain, server_hostname="localhost") as connection:
        return connection.getpeercert()["subject"][0][0][1]


def test_both_planes_and_the_command_line_over_https(tmp_path, authority):
    with Server(tmp_path, tls=authority) as server:
        table = Catalog(server).create_table("default", "t")
        config = Catalog(server).call("GET", table.path)["config"]
        assert config["s3.endpoint"] == f"https://127.0.0.1:{server.port}"
        assert writes(server, vended(config), table)
        assert reads(server, vended(config), {"Bucket": "lake", "Key": table.key("data/new")})
        assert server.cli_json("whoami")["user"] == "admin"
        assert json.loads(subprocess.check_output([NILAS, "whoami", "--json", "--data", server.data]))["admin"]
        with pytest.raises(requests.exceptions.SSLError):
            requests.get(f"{server.endpoint}/healthz")


def test_a_new_certificate_is_used_without_a_restart(tmp_path, authority):
    with Server(tmp_path, tls=authority) as server:
        connected = Catalog(server)
        connected.call("GET", "/namespaces")
        assert presented_name(server) == "first"
        authority.issue("second")
        assert presented_name(server) == "second"
        connected.call("GET", "/namespaces")

        # Halfway through a renewal the two files do not belong together.
        old_key = authority.key.read_bytes()
        authority.issue("third")
        new_key = authority.key.read_bytes()
        for halfway in (old_key, b""):
            authority.key.write_bytes(halfway)
            assert presented_name(server) == "second"
        authority.key.write_bytes(new_key)
        assert presented_name(server) == "third"
    assert "The previous certificate stays in use" in server.log.read_text()


def test_unusable_settings_stop_the_start(tmp_path, authority):
    chain, key = str(authority.chain), str(authority.key)
    for flags, words in (
        (("--tls-cert", chain), "both --tls-cert and --tls-key"),
        (("--tls-cert", chain + ".gone", "--tls-key", key), "No such file"),
        (("--tls-cert", str(authority.certificate), "--tls-key", key), "that certificate's"),
        (("--public-url", "nilas.test"), "--public-url must be"),
        (("--public-url", "https://nilas.test/iceberg"), "no path"),
        (("--credential-lifetime", "0s"), "more than 0"),
    ):
        with pytest.raises(RuntimeError, match=words):
            Server(tmp_path, *flags).start()


def test_listening_beyond_loopback_takes_tls_or_a_flag(tmp_path, authority):
    def first_line(*flags):
        # In a network namespace of its own, where nothing can reach it.
        command = ["unshare", "-rn", NILAS, "serve", "--data", tmp_path / "data", "--listen", "0.0.0.0:8181", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            line = process.stdout.readline()
            process.kill()
        return line

    assert "in the clear" in first_line()
    assert "in the clear" in first_line("--public-url", "https://lake.test")
    assert "ready at http://" in first_line("--allow-plain-http")
    assert "ready at https://" in first_line("--tls-cert", authority.chain, "--tls-key", authority.key)


def test_each_client_is_given_the_address_that_it_used(tmp_path):
    # These names are only sent as Host headers, as a proxy would pass them on.
    with Server(tmp_path, "--public-url", "https://lake.test", "--public-url", "http://inner.test:8080") as server:
        table = Catalog(server).create_table("default", "t")
        tags = set()
        for host, headers, address in (
            ("lake.test", {}, "https://lake.test"),
            ("inner.test:8080", {}, "http://inner.test:8080"),
            ("other.test", {"x-forwarded-proto": "https"}, "https://other.test"),
            ("other.test", {}, "http://other.test"),
        ):
            request = Request("GET", f"/v1/lake{table.path}", headers)
            reply = ask(server, Signer(host, server.admin, "s3tables").sign(request))
            assert reply.json()["config"]["s3.endpoint"] == address
            assert reply.json()["config"]["client.refresh-credentials-endpoint"].startswith(f"{address}/")
            tags.add(reply.headers["etag"])
        assert len(tags) == 4

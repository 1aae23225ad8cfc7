import os
import ssl

import pytest

from docs.reader import Reader
from harness.certificates import OPENSSL


def test_sharing_a_bucket(own_server, tmp_path):
    reader = Reader("security.md", own_server, tmp_path)
    reader.shell("Share a bucket")
    assert not reader.unread
    for privilege, on, allowed in (("select", "lake", True), ("update", "lake", False), ("drop", "lake.default", True)):
        assert own_server.cli_json("grant", "explain", privilege, "--on", on, "--to", "maja")["allowed"] == allowed


def test_making_a_private_authority(server, tmp_path):
    reader = Reader("cluster.md", server, tmp_path)
    reader.env["PATH"] += f"{os.pathsep}{OPENSSL.parent}"
    reader.shell("Make a private authority")

    # A handshake in memory, as strict as any client's.
    presenting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    presenting.load_cert_chain(tmp_path / "chain.pem", tmp_path / "key.pem")
    trusting = ssl.create_default_context(cafile=tmp_path / "ca.pem")
    trusting.verify_flags |= ssl.VERIFY_X509_STRICT
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = trusting.wrap_bio(back, there, server_hostname="nilas.example.com")
    for side in (client, presenting.wrap_bio(there, back, server_side=True)):
        with pytest.raises(ssl.SSLWantReadError):
            side.do_handshake()
    client.do_handshake()

"""The forms in which a body comes, its checksums, and bodies that do not arrive whole."""

import socket
import time
from dataclasses import replace

import pytest

from harness.server import wait_until
from harness.wire import ALGORITHM, Connection, ask, sha256_hex
from s3.files import CHECKSUMS, KIB, checksum, checksum_header, noise, outcome

SIGNED = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"
SIGNED_TRAILER = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER"
UNSIGNED_TRAILER = "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
FORMS = [SIGNED, SIGNED_TRAILER, UNSIGNED_TRAILER]
DATA = noise(300 * KIB + 1)
SHORT = b"0\r\n\r\nlooks like framing\r\n"


def pieces_of(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def aws_chunked(files, name, form, data, *, chunk=128 * KIB, trailers=None, headers=None, query=""):
    """A signed upload, framed as the AWS SDKs frame it. A form with trailers gets a CRC-32 by default."""
    if trailers is None:
        trailers = {} if form == SIGNED else {"x-amz-checksum-crc32": checksum("crc32", data)}
    framing = {"content-encoding": "aws-chunked", "x-amz-decoded-content-length": str(len(data))}
    framing |= {"x-amz-trailer": ",".join(trailers)} if trailers else {}
    request = files.signer.sign(files.request("PUT", name, framing | (headers or {}), query=query), payload=form)
    previous, body = request.headers["authorization"][-64:], b""
    for piece in [*pieces_of(data, chunk), b""]:
        previous = files.signer.signature(f"{ALGORITHM}-PAYLOAD", previous, sha256_hex(b""), sha256_hex(piece))
        extension = "" if form == UNSIGNED_TRAILER else f";chunk-signature={previous}"
        body += f"{len(piece):x}{extension}\r\n".encode() + piece + (b"\r\n" if piece else b"")
    lines = "".join(f"{name}:{value}\n" for name, value in trailers.items())
    if form == SIGNED_TRAILER:
        signature = files.signer.signature(f"{ALGORITHM}-TRAILER", previous, sha256_hex(lines.encode()))
        lines += f"x-amz-trailer-signature:{signature}\n"
    return replace(request, body=body + lines.replace("\n", "\r\n").encode() + b"\r\n")


def http_chunked(request, size):
    body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces_of(request.body, size), b""])
    return replace(request.with_headers({"transfer-encoding": "chunked"}), body=body)


def assert_refused(files, request, status, code):
    before = files.in_transit()
    assert outcome(ask(files.server, request)) == (status, code)
    assert (files.exists("data/a"), files.on_disk(), files.in_transit()) == (False, set(), before)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("data", [b"", SHORT, DATA], ids=len)
def test_each_chunked_form_is_stored_without_its_framing(files, form, data):
    assert ask(files.server, aws_chunked(files, "data/a", form, data)).status == 200
    assert ask(files.server, http_chunked(aws_chunked(files, "data/b", form, data), 8191)).status == 200
    assert files.get("data/a") == files.get("data/b") == data
    assert "ContentEncoding" not in files.head("data/a")


@pytest.mark.parametrize("form", FORMS)
def test_http_chunks_may_end_anywhere_in_the_framing(files, form):
    with Connection(files.server) as connection:
        for size in (1, 2, 3, 7, 82, 83):
            request = aws_chunked(files, f"data/{size}", form, SHORT, chunk=10)
            assert connection.ask(http_chunked(request, size)).status == 200
            assert files.get(f"data/{size}") == SHORT


def test_a_request_may_arrive_a_byte_at_a_time(files):
    request = http_chunked(aws_chunked(files, "data/a", SIGNED_TRAILER, SHORT, chunk=20), 50)
    with Connection(files.server) as connection:
        for byte in pieces_of(request.encode(), 1):
            connection.send(byte)
            time.sleep(0.0002)
        assert connection.reply().status == 200
    assert files.get("data/a") == SHORT


@pytest.mark.parametrize("payload", [None, "UNSIGNED-PAYLOAD"])
def test_a_plain_body_in_http_chunks(files, payload):
    request = files.signer.sign(files.request("PUT", "data/a", body=DATA), payload=payload)
    assert ask(files.server, http_chunked(request, 70_001)).status == 200
    assert files.get("data/a") == DATA


def test_a_part_with_a_trailer_completes_by_its_etag_alone(files):
    upload = files.begin("data/a")
    query = f"partNumber=1&uploadId={upload.at['UploadId']}"
    reply = ask(files.server, aws_chunked(files, "data/a", SIGNED_TRAILER, DATA, query=query))
    upload.complete({"PartNumber": 1, "ETag": reply.headers["etag"]})
    assert files.get("data/a") == DATA


def test_the_objects_own_encoding_is_kept(files):
    ask(files.server, aws_chunked(files, "data/a", SIGNED, SHORT, headers={"content-encoding": "aws-chunked,gzip"}))
    assert files.head("data/a")["ContentEncoding"] == "gzip"


@pytest.mark.parametrize("algorithm", [*CHECKSUMS, "md5"])
@pytest.mark.parametrize("form", ["header", SIGNED_TRAILER, UNSIGNED_TRAILER])
def test_each_checksum_is_verified(files, algorithm, form):
    data, name = DATA[: 70 * KIB], checksum_header(algorithm)

    def upload(value):
        if form == "header":
            return files.signer.sign(files.request("PUT", "data/a", {name: value}, data))
        return aws_chunked(files, "data/a", form, data, trailers={name: value})

    for wrong in (checksum(algorithm, data[1:]), "not base64"):
        assert_refused(files, upload(wrong), 400, "BadDigest")
    right = checksum(algorithm, data)
    assert ask(files.server, upload(right)).status == 200
    got = files.ask("GET", "data/a", {"x-amz-checksum-mode": "ENABLED"})
    assert (got.body, got.headers[name]) == (data, None if algorithm == "md5" else right)


def test_a_checksum_that_cannot_be_verified_is_refused(files):
    request = files.request("PUT", "data/a", {"x-amz-checksum-xxhash3": "AAAAAAAAAAA="}, SHORT)
    assert_refused(files, files.signer.sign(request), 400, "InvalidRequest")


def test_a_body_that_is_not_the_signed_one_is_refused(files):
    request = files.signer.sign(files.request("PUT", "data/a", body=b"signed"))
    assert_refused(files, replace(request, body=b"other!"), 400, "BadDigest")


@pytest.mark.parametrize(
    ("form", "old", "new", "status", "code"),
    [
        (SIGNED, b"looks", b"LOOKS", 403, "SignatureDoesNotMatch"),
        (SIGNED, b"\n0;chunk-signature=", b"\n0;chunk-signature=0", 403, "SignatureDoesNotMatch"),
        (SIGNED_TRAILER, b"trailer-signature:", b"trailer-signature:0", 403, "SignatureDoesNotMatch"),
        (SIGNED_TRAILER, b"crc32:", b"crc32:A", 403, "SignatureDoesNotMatch"),
        (UNSIGNED_TRAILER, b"looks", b"LOOKS", 400, "BadDigest"),
        (UNSIGNED_TRAILER, b"19\r\n", b"18\r\n", 400, "InvalidRequest"),
        (UNSIGNED_TRAILER, b"19\r\n", b"-1\r\n", 400, "InvalidRequest"),
        (UNSIGNED_TRAILER, b"19\r\n", b"f" * 17 + b"\r\n", 400, "InvalidRequest"),
        (UNSIGNED_TRAILER, b"19\r\n", b"7fffffffffffffff\r\n", 400, "IncompleteBody"),
        (UNSIGNED_TRAILER, b"crc32:", b"sha1:", 400, "InvalidRequest"),
    ],
)
def test_damaged_framing_is_refused(files, form, old, new, status, code):
    request = aws_chunked(files, "data/a", form, SHORT)
    assert old in request.body
    assert_refused(files, replace(request, body=request.body.replace(old, new)), status, code)


@pytest.mark.parametrize("form", FORMS)
def test_a_chunked_body_that_ends_early_is_refused(files, form):
    request = aws_chunked(files, "data/a", form, SHORT, chunk=20)
    # Only the closing line breaks may be left out.
    for size in range(len(request.body) - 4):
        assert ask(files.server, replace(request, body=request.body[:size])).status in (400, 403), size
    assert not files.exists("data/a")


@pytest.mark.parametrize("declared", [len(SHORT) - 1, len(SHORT) + 1])
def test_a_wrong_decoded_length_is_refused(files, declared):
    headers = {"x-amz-decoded-content-length": str(declared)}
    assert_refused(files, aws_chunked(files, "data/a", SIGNED, SHORT, headers=headers), 400, "IncompleteBody")


def begin_upload(files, connection, framed):
    """Sends half of an upload that has no checksum to fail, and waits until the server is writing it."""
    before = files.in_transit()
    request = files.signer.sign(files.request("PUT", "data/a", body=DATA), payload="UNSIGNED-PAYLOAD")
    connection.send((http_chunked(request, 1000) if framed else request).encode()[: len(DATA) // 2])
    wait_until(lambda: files.in_transit() - before)
    assert not files.exists("data/a")


@pytest.mark.parametrize("framed", [False, True], ids=["length", "chunked"])
def test_an_upload_that_is_cut_off_changes_nothing(files, framed):
    before = files.in_transit()
    with Connection(files.server) as connection:
        begin_upload(files, connection, framed)
        connection.socket.shutdown(socket.SHUT_WR)
        assert outcome(connection.reply()) == (400, "IncompleteBody")
    assert (files.exists("data/a"), files.on_disk(), files.in_transit()) == (False, set(), before)
    files.put("data/a", b"other bytes")


def test_an_upload_that_a_crash_cuts_off_leaves_no_file(own_files):
    with Connection(own_files.server) as connection:
        begin_upload(own_files, connection, framed=False)
        own_files.server.restart(kill=True)
    assert (own_files.exists("data/a"), own_files.on_disk()) == (False, set())
    wait_until(lambda: not own_files.in_transit())  # The server writes records of its own as it starts.
    own_files.put("data/a", b"other bytes")


def test_an_upload_to_a_table_that_is_dropped_meanwhile_is_refused(files, catalog):
    with Connection(files.server) as connection:
        begin_upload(files, connection, framed=False)
        catalog.call("DELETE", files.table.path)
        connection.send(bytes(len(DATA)))
        assert outcome(connection.reply()) == (403, "AccessDenied")
    assert files.on_disk() == set()

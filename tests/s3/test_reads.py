import hashlib
from datetime import timedelta

import pytest

from harness.rest import Catalog
from harness.wire import Connection
from s3.files import KIB, Files, checksum, noise, outcome, refused

BLOCK = 64 * KIB
SIZE = 9 * BLOCK + 17
DATA = noise(SIZE)


@pytest.fixture(scope="module")
def stored(server, catalog, s3):
    files = Files(server, catalog.create_table("default", "read_by_range"), s3)
    files.put("data/a", DATA)
    return files


@pytest.mark.parametrize("size", [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 4 * BLOCK, SIZE])
def test_an_object_comes_back_with_its_md5_for_an_etag(files, size):
    etag = f'"{hashlib.md5(DATA[:size]).hexdigest()}"'
    assert files.put("data/a", DATA[:size])["ETag"] == etag
    got, head = files.s3.get_object(**files.at("data/a")), files.head("data/a")
    assert got["Body"].read() == DATA[:size]
    assert (got["ETag"], head["ETag"], head["ContentLength"]) == (etag, etag, size)


def test_headers_are_kept_and_can_be_overridden(files):
    kept = {"ContentType": "text/csv", "CacheControl": "no-store", "ContentEncoding": "br", "Metadata": {"by": "a b"}}
    files.put("data/a", b"x", **kept)
    assert kept.items() <= files.head("data/a").items()
    assert files.s3.get_object(**files.at("data/a"), ResponseContentType="a/b")["ContentType"] == "a/b"


def test_what_is_absent_is_a_404(files):
    with refused("NoSuchKey"):
        files.get("data/absent")
    with refused("404"):
        files.head("data/absent")
    with refused("NoSuchKey"):
        files.s3.get_object(Bucket="lake", Key="in-no-table/a")
    with refused("NoSuchBucket"):
        files.s3.get_object(Bucket="absent", Key="a")


@pytest.mark.parametrize(
    ("asked", "first", "last"),
    [
        ("0-0", 0, 0),
        ("0-", 0, SIZE - 1),
        (f"{BLOCK - 1}-{BLOCK}", BLOCK - 1, BLOCK),
        (f"{BLOCK}-{2 * BLOCK - 1}", BLOCK, 2 * BLOCK - 1),
        (f"5-{6 * BLOCK}", 5, 6 * BLOCK),
        (f"{SIZE - 1}-", SIZE - 1, SIZE - 1),
        (f"100-{SIZE}", 100, SIZE - 1),
        (f"100-{10**30}", 100, SIZE - 1),
        ("-8", SIZE - 8, SIZE - 1),
        (f"-{SIZE + 1}", 0, SIZE - 1),
    ],
)
def test_ranges(stored, asked, first, last):
    for method, body in (("GET", DATA[first : last + 1]), ("HEAD", b"")):
        reply = stored.ask(method, "data/a", {"range": f"bytes={asked}"})
        assert (reply.status, reply.headers["content-range"]) == (206, f"bytes {first}-{last}/{SIZE}")
        assert (int(reply.headers["content-length"]), reply.body) == (last + 1 - first, body)


@pytest.mark.parametrize("asked", [f"{SIZE}-", f"{SIZE}-{SIZE + 5}", f"{10**30}-", "-0"])
def test_a_range_past_the_end_is_refused(stored, asked):
    assert outcome(stored.ask("GET", "data/a", {"range": f"bytes={asked}"})) == (416, "InvalidRange")


@pytest.mark.parametrize("asked", ["bytes=5-2", "bytes=a-b", "bytes=-", "bytes=0-1,5-6", "rows=0-1", "bytes=--1"])
def test_a_malformed_or_multiple_range_gets_the_whole(stored, asked):
    reply = stored.ask("GET", "data/a", {"range": asked})
    assert (reply.status, reply.body) == (200, DATA)


def test_only_the_whole_comes_with_a_checksum(stored):
    wanted = {"x-amz-checksum-mode": "ENABLED"}
    assert stored.ask("GET", "data/a", wanted).headers["x-amz-checksum-crc32"] == checksum("crc32", DATA)
    part = stored.ask("GET", "data/a", wanted | {"range": "bytes=0-9"})
    assert not [name for name in part.headers if "checksum" in name]


def test_conditional_reads(stored):
    head = stored.head("data/a")
    etag, dates = head["ETag"], (head["LastModified"] - timedelta(seconds=1), head["LastModified"])
    before, then = (f"{date:%a, %d %b %Y %H:%M:%S} GMT" for date in dates)
    cases = [
        ({"if-match": etag}, 200),
        ({"if-match": etag.strip('"')}, 200),
        ({"if-match": f'"other", {etag}'}, 200),
        ({"if-match": "*"}, 200),
        ({"if-match": '"other"'}, 412),
        ({"if-none-match": etag}, 304),
        ({"if-none-match": "*"}, 304),
        ({"if-none-match": '"other"'}, 200),
        ({"if-modified-since": before}, 200),
        ({"if-modified-since": then}, 304),
        ({"if-modified-since": "no date"}, 200),
        ({"if-unmodified-since": before}, 412),
        ({"if-unmodified-since": then}, 200),
        ({"if-match": etag, "if-unmodified-since": before}, 200),
        ({"if-none-match": '"other"', "if-modified-since": then}, 200),
        ({"if-range": etag, "range": "bytes=0-1"}, 206),
        ({"if-range": '"other"', "range": "bytes=0-1"}, 200),
    ]
    for method in ("GET", "HEAD"):
        assert [(headers, stored.ask(method, "data/a", headers).status) for headers, _ in cases] == cases


def test_a_reader_may_leave_in_the_middle(files):
    files.put("data/a", DATA * 40)
    with Connection(files.server) as connection:
        connection.send(files.signer.sign(files.request("GET", "data/a", {"range": "bytes=0-"})).encode())
        assert connection.reply(head_only=True).status == 206
    assert files.get("data/a", Range="bytes=-3") == DATA[-3:]


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [lambda path: flip(path, 7 * BLOCK + 5), lambda path: path.write_bytes(DATA[: 7 * BLOCK + 5])],
    ids=["rotted", "truncated"],
)
def test_damaged_bytes_are_never_returned(files, damage):
    files.put("data/a", DATA)
    damage(files.folder / "data/a")

    inside = files.ask("GET", "data/a", {"range": f"bytes={7 * BLOCK + 5}-{7 * BLOCK + 6}"})
    assert outcome(inside) == (500, "InternalError")
    assert "is damaged" in inside.text
    # Damage that is found after the status has gone out cuts the body short.
    whole = files.ask("GET", "data/a")
    assert len(whole.body) <= 7 * BLOCK < int(whole.headers["content-length"])
    assert DATA.startswith(whole.body)
    assert files.get("data/a", Range=f"bytes=0-{7 * BLOCK - 1}") == DATA[: 7 * BLOCK]


def test_a_lost_file_is_a_fault_and_not_an_absent_key(files):
    files.put("data/a", b"x")
    (files.folder / "data/a").unlink()
    with refused("InternalError", "missing from storage"):
        files.get("data/a")


def test_a_rotted_metadata_file_is_not_served(own_files):
    flip(next(own_files.folder.glob("metadata/*.json")), 30)
    own_files.server.restart()
    reply = Catalog(own_files.server).request("GET", own_files.table.path)
    assert reply.status_code == 500
    assert "is damaged" in reply.text

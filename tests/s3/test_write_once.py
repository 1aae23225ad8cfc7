from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.wire import Request, ask
from s3.files import MIB, checksum, noise, outcome, refused

WRITERS = 8


def test_only_the_same_bytes_can_be_written_again(files):
    first = files.put("data/a", b"first", ContentType="a/first")
    assert files.put("data/a", b"first", ContentType="a/second")["ETag"] == first["ETag"]
    for other in (b"other", b"first and more", b""):
        with refused("ObjectAlreadyExists", "write-once"):
            files.put("data/a", other)
    assert (files.get("data/a"), files.head("data/a")["ContentType"]) == (b"first", "a/first")


def test_the_same_bytes_may_come_by_another_method(files):
    data = noise(5 * MIB + 100)

    def in_parts(name, whole):
        upload = files.begin(name)
        return upload.complete(upload.part(1, whole[: 5 * MIB + 7]), upload.part(2, whole[5 * MIB + 7 :]))

    assert files.put("data/a", data)["ETag"] == in_parts("data/a", data)["ETag"] == files.head("data/a")["ETag"]
    assert in_parts("data/b", data)["ETag"] == files.put("data/b", data)["ETag"] == files.head("data/b")["ETag"]
    with refused("ObjectAlreadyExists"):
        in_parts("data/a", data[:-1] + b"!")
    assert files.get("data/a") == files.get("data/b") == data


def test_a_metadata_file_cannot_be_replaced(files):
    name = files.table.metadata_location.removeprefix(files.table.location + "/")
    before = files.get(name)
    with refused("ObjectAlreadyExists"):
        files.put(name, b"{}")
    assert files.get(name) == before


def race(files, name, bodies, headers=None):
    with ThreadPoolExecutor(len(bodies)) as pool:
        return list(pool.map(lambda body: files.ask("PUT", name, headers, body).status, bodies))


def test_one_of_many_racing_writers_wins(files):
    bodies = [noise(70_000, seed) for seed in range(WRITERS)]
    for name in (f"data/{turn}" for turn in range(10)):
        statuses = race(files, name, bodies)
        assert sorted(statuses) == [200] + [409] * (WRITERS - 1)
        assert files.get(name) == bodies[statuses.index(200)]


def test_racing_writers_of_the_same_bytes(files):
    for turn in range(10):
        assert race(files, f"data/{turn}", [b"same"] * WRITERS) == [200] * WRITERS
        statuses = race(files, f"data/new-{turn}", [b"same"] * WRITERS, {"if-none-match": "*"})
        assert sorted(statuses) == [200] + [412] * (WRITERS - 1)
        assert files.get(f"data/{turn}") == files.get(f"data/new-{turn}") == b"same"


def test_conditional_writes(files):
    with refused("NoSuchKey"):
        files.put("data/a", b"x", IfMatch='"any"')
    etag = files.put("data/a", b"x", IfNoneMatch="*")["ETag"]
    for condition in ({"IfNoneMatch": "*"}, {"IfMatch": '"other"'}):
        with refused("PreconditionFailed"):
            files.put("data/a", b"x", **condition)
    with refused("ObjectAlreadyExists"):
        files.put("data/a", b"y", IfMatch=etag)
    with refused("PreconditionFailed"):
        files.s3.delete_object(**files.at("data/a"), IfMatch='"other"')
    upload = files.begin("data/a")
    with refused("PreconditionFailed"):
        upload.complete(upload.part(1, b"x"), IfNoneMatch="*")
    assert files.put("data/a", b"x", IfMatch=etag)["ETag"] == etag


def test_a_deleted_file_stays_readable_and_its_key_stays_taken(files):
    files.put("data/a", b"kept")
    for name in ("data/a", "data/a", "data/never-written"):
        assert files.ask("DELETE", name).status == 204
    with refused("ObjectAlreadyExists"):
        files.put("data/a", b"other")
    assert files.get("data/a") == b"kept"


def test_delete_objects(files):
    files.put("data/a&<b>", b"kept")
    keys = [files.table.key("data/a&<b>"), files.table.key("data/absent"), "in-no-table/a"]
    request = {"Objects": [{"Key": key} for key in keys]}
    assert files.s3.delete_objects(Bucket="lake", Delete=request)["Deleted"] == request["Objects"]
    assert not {"Deleted", "Errors"} & files.s3.delete_objects(Bucket="lake", Delete=request | {"Quiet": True}).keys()
    assert files.get("data/a&<b>") == b"kept"


@pytest.mark.parametrize(
    ("body", "headers", "code"),
    [
        (b"<Delete><Object>", {}, "InvalidRequest"),
        (b"<Other><Object><Key>a</Key></Object></Other>", {}, "InvalidRequest"),
        (b"<Delete/>", {}, "InvalidRequest"),
        (b"<Delete><Object><Key>a</Key></Object></Delete>", {"content-md5": checksum("md5", b"")}, "BadDigest"),
    ],
)
def test_a_bad_list_of_deletes_is_refused(files, body, headers, code):
    request = files.signer.sign(Request("POST", "/lake?delete", headers, body))
    assert outcome(ask(files.server, request)) == (400, code)


def test_nothing_is_written_outside_a_table(files):
    for key in ("loose", "in-no-table/a", files.table.key("").rstrip("/"), files.table.key("").rstrip("/") + ".json"):
        with refused("AccessDenied", "lies in no table"):
            files.s3.put_object(Bucket="lake", Key=key, Body=b"x")


@pytest.mark.parametrize(
    ("method", "query", "headers"),
    [
        *[
            ("PUT", query, {})
            for query in ("acl", "tagging", "retention", "legal-hold", "renameObject", "partNumber=1")
        ],
        *[("POST", query, {}) for query in ("", "restore", "select&select-type=2", "append&position=0")],
        *[("DELETE", query, {}) for query in ("tagging", "versionId=1")],
        *[("GET", query, {}) for query in ("acl", "attributes")],
        ("PATCH", "", {}),
        ("PUT", "", {"x-amz-copy-source": "/lake/other"}),
        ("PUT", "", {"x-amz-server-side-encryption": "AES256"}),
        ("PUT", "", {"x-amz-write-offset-bytes": "0"}),
        ("PUT", "", {"x-amz-object-lock-mode": "COMPLIANCE"}),
        ("PUT", "", {"x-amz-acl": "public-read"}),
        ("POST", "uploads", {"x-amz-server-side-encryption": "aws:kms"}),
    ],
)
def test_an_operation_that_is_not_served_is_not_taken_for_a_write(files, method, query, headers):
    assert outcome(files.ask(method, "data/a", headers, b"<Document/>", query)) == (405, "NotImplemented")
    assert not files.exists("data/a")


def test_buckets_are_not_made_or_dropped_here(s3):
    for call in (s3.create_bucket, s3.delete_bucket):
        with refused("NotImplemented", "nilas bucket"):
            call(Bucket="lake")

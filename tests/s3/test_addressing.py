"""How objects are reached: listing, virtual hosts, presigned addresses, and PyArrow's file system."""

import time
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import requests
from pyarrow.fs import FileSelector, FileType, S3FileSystem

from harness.clients import s3_client
from harness.environment import REGION, Credentials
from harness.wire import Request, Signer, ask
from s3.files import MIB, noise, outcome, refused


def test_only_a_prefix_with_nothing_under_it_can_be_listed(files):
    files.put("data/a", b"x")
    for call in (files.s3.list_objects, files.s3.list_objects_v2):
        for prefix in ("", files.table.key("")[:8], *map(files.table.key, ("", "da", "data/", "data/a"))):
            with refused("AccessDenied", "HadoopFileIO"):
                call(Bucket="lake", Prefix=prefix)
        for prefix in ("in-no-table/", *map(files.table.key, ("data/a/", "data/b", "a b+北/"))):
            reply = call(Bucket="lake", Prefix=prefix, Delimiter="/", MaxKeys=1)
            assert not {"Contents", "CommonPrefixes"} & reply.keys()
            assert not reply["IsTruncated"]


def test_buckets_can_be_seen(s3):
    assert "lake" in [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]
    assert s3.head_bucket(Bucket="lake")["BucketRegion"] == REGION
    assert s3.get_bucket_location(Bucket="lake")["LocationConstraint"] is None
    with refused("404"):
        s3.head_bucket(Bucket="absent")


@pytest.mark.parametrize("host", ["lake.localhost:8181", "lake.nilas.example.com", "LAKE.s3.example.com:443"])
def test_the_bucket_may_be_in_the_host_name(files, host):
    def send(method, target, body=b""):
        return ask(files.server, Signer(host, files.server.admin, "s3").sign(Request(method, target, body=body)))

    key = files.table.key("data/a")
    assert send("PUT", f"/{key}", b"x").status == 200
    assert files.get("data/a") == send("GET", f"/{key}").body == send("GET", f"/lake/{key}").body == b"x"
    deletion = send("POST", "/?delete", f"<Delete><Object><Key>{key}</Key></Object></Delete>".encode())
    assert deletion.element("Key") == key


def test_presigned_addresses(files):
    def address(operation, name="data/a b+北", seconds=60):
        signing = s3_client(files.server, signature_version="s3v4")
        return signing.generate_presigned_url(operation, files.at(name), ExpiresIn=seconds)

    brief = address("get_object", seconds=0)
    assert requests.put(address("put_object"), data=b"presigned").status_code == 200
    reading = address("get_object")
    assert requests.get(reading, headers={"Range": "bytes=3-"}).content == b"signed"
    for reply in (
        requests.put(reading, data=b"presigned"),
        requests.get(reading.replace("data/a", "data/b")),
        requests.get(reading.replace("Expires=60", "Expires=61")),
    ):
        assert "<Code>SignatureDoesNotMatch<" in reply.text
    time.sleep(0.01)
    assert "<Code>ExpiredToken<" in requests.get(brief).text


def test_boto3s_default_presigned_address_is_refused_with_advice(files):
    reply = requests.get(files.s3.generate_presigned_url("get_object", files.at("data/a")))
    assert reply.status_code == 403
    assert "s3v4" in reply.text


def test_each_refusal_of_a_signature_has_s3s_code(files):
    admin, host, request = files.server.admin, files.signer.host, files.request("PUT", "data/a", body=b"x")
    for signer, code in [
        (Signer(host, Credentials("NILASUNKNOWN00000001", admin.secret_access_key), "s3"), "InvalidAccessKeyId"),
        (Signer(host, Credentials(admin.access_key_id, "wrong"), "s3"), "SignatureDoesNotMatch"),
        (Signer(host, admin, "s3", time=datetime.now(UTC) - timedelta(minutes=16)), "RequestTimeTooSkewed"),
        (Signer(host, admin, "s3tables"), "AccessDenied"),
    ]:
        assert outcome(ask(files.server, signer.sign(request))) == (403, code)
    assert outcome(ask(files.server, request.with_headers({"host": host}))) == (403, "AccessDenied")
    assert not files.exists("data/a")


@pytest.fixture
def arrow(server):
    key = server.admin
    return S3FileSystem(
        access_key=key.access_key_id, secret_key=key.secret_access_key, region=REGION, endpoint_override=server.endpoint
    )


def test_pyarrow_writes_reads_probes_and_deletes(files, arrow):
    path, rows = f"lake/{files.table.key('data/k=a b+%3A/rows.parquet')}", pa.table({"id": range(1000)})
    assert arrow.get_file_info(path).type == FileType.NotFound
    pq.write_table(rows, path, filesystem=arrow)
    assert arrow.get_file_info(path).type == FileType.File
    arrow.delete_file(path)
    assert pq.read_table(path, filesystem=arrow, partitioning=None) == rows
    with pytest.raises(OSError, match="cannot be listed"):
        arrow.get_file_info(FileSelector(f"lake/{files.table.key('data')}"))


@pytest.mark.parametrize("size", [0, 21 * MIB])
def test_pyarrow_streams(files, arrow, size):
    path, data = f"lake/{files.table.key('data/a')}", noise(size)
    with arrow.open_output_stream(path) as stream:
        stream.write(data)
    with arrow.open_input_file(path) as file:
        assert file.read() == data

"""One table's files, through boto3, through hand-made requests and on disk."""

import base64
import hashlib
import random
import zlib
from contextlib import contextmanager
from urllib.parse import quote

import pytest
from botocore.exceptions import ClientError

from harness.clients import s3_client
from harness.wire import Request, Signer, ask

KIB = 1 << 10
MIB = 1 << 20
CHECKSUMS = ["crc32", "crc32c", "crc64nvme", "sha1", "sha256"]


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def _reflected_crc(data, polynomial, size):
    table = []
    for value in range(256):
        for _ in range(8):
            value = (value >> 1) ^ (polynomial * (value & 1))
        table.append(value)
    crc = ones = (1 << 8 * size) - 1
    for byte in data:
        crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    return (crc ^ ones).to_bytes(size)


def digest(algorithm, data):
    if algorithm == "crc32":
        return zlib.crc32(data).to_bytes(4)
    if algorithm == "crc32c":
        return _reflected_crc(data, 0x82F63B78, 4)
    if algorithm == "crc64nvme":
        return _reflected_crc(data, 0x9A6C9329AC4BC9B5, 8)
    return hashlib.new(algorithm, data).digest()


def checksum(algorithm, data):
    return base64.b64encode(digest(algorithm, data)).decode()


def checksum_header(algorithm):
    return "content-md5" if algorithm == "md5" else f"x-amz-checksum-{algorithm}"


@contextmanager
def refused(code, saying=""):
    """A reply to HEAD has no body, so boto3 gives its status for a code."""
    with pytest.raises(ClientError) as caught:
        yield
    assert caught.value.response["Error"]["Code"] == code
    assert saying in caught.value.response["Error"]["Message"]


def outcome(reply):
    return reply.status, reply.element("Code")


class Files:
    """Each `name` is a path within the table's location."""

    def __init__(self, server, table, s3=None):
        self.server = server
        self.table = table
        self.s3 = s3 or s3_client(server)
        self.signer = Signer.admin(server, "s3")
        self.folder = server.stored(table.location)

    def at(self, name):
        return {"Bucket": self.table.bucket, "Key": self.table.key(name)}

    def put(self, name, data, **options):
        return self.s3.put_object(**self.at(name), Body=data, **options)

    def get(self, name, **options):
        return self.s3.get_object(**self.at(name), **options)["Body"].read()

    def head(self, name, **options):
        return self.s3.head_object(**self.at(name), **options)

    def exists(self, name):
        status = self.ask("HEAD", name).status
        assert status in (200, 404)
        return status == 200

    def begin(self, name, **options):
        return Upload(self, name, **options)

    def request(self, method, name, headers=None, body=b"", query=""):
        target = quote(f"/{self.table.bucket}/{self.table.key(name)}") + (query and f"?{query}")
        return Request(method, target, headers or {}, body)

    def ask(self, *arguments, **options):
        return ask(self.server, self.signer.sign(self.request(*arguments, **options)))

    def on_disk(self):
        """The table's files, but for its metadata."""
        found = (str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file())
        return {name for name in found if not name.endswith(".metadata.json")}

    def in_transit(self):
        """The files of all unfinished writes on the server."""
        return {*(self.server.data / "storage").glob(".staging/*"), *(self.server.data / "storage").glob(".uploads/*")}


class Upload:
    def __init__(self, files, name, **options):
        self.s3 = files.s3
        self.at = files.at(name) | {
            "UploadId": self.s3.create_multipart_upload(**files.at(name), **options)["UploadId"]
        }

    def part(self, number, data, **options):
        """Returns the part as `complete` lists it."""
        reply = self.s3.upload_part(**self.at, PartNumber=number, Body=data, **options)
        return {"PartNumber": number, "ETag": reply["ETag"]}

    def complete(self, *parts, **options):
        return self.s3.complete_multipart_upload(**self.at, MultipartUpload={"Parts": list(parts)}, **options)

    def abort(self):
        self.s3.abort_multipart_upload(**self.at)

    def list(self, **options):
        return self.s3.list_parts(**self.at, **options)

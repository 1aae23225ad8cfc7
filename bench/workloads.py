"""The requests that the benchmarks send, the same for every server."""

import json
import os
from collections.abc import Iterator
from typing import Any

from harness.appends import Append, prepare_append
from harness.environment import unique_name
from harness.rest import SCHEMA, Table
from harness.server import ADMIN
from harness.wire import Request, Signer, sha256_hex
from peers import Target

APPENDS_PER_TABLE = 100
TABLES = "/namespaces/default/tables"


class Workloads:
    """Each method that yields signed requests first prepares the server for them."""

    def __init__(self, target: Target, seconds: int) -> None:
        self._target, self._seconds = target, seconds
        self._catalog = target.catalog()
        self._s3 = target.client("s3") if target.storage_port else None
        self._catalog_signer = Signer(f"127.0.0.1:{target.catalog_port}", ADMIN, "s3tables")
        self._s3_signer = Signer(f"127.0.0.1:{target.storage_port}", ADMIN, "s3")

    def loads(self, snapshots: int, tables: int = 1) -> Iterator[Request]:
        for _ in range(tables):
            yield self._call("GET", self._table(snapshots).path)

    def property_commits(self, tables: int, snapshots: int = 0) -> Iterator[Request]:
        paths = [self._table(snapshots).path for _ in range(tables)]
        for number in range(4096):
            update = {"action": "set-properties", "updates": {"counter": str(number)}}
            yield self._call("POST", paths[number % tables], {"requirements": [], "updates": [update]})

    def appends(self) -> Iterator[Request]:
        """The commits alone: each one's data file, manifest and manifest list are uploaded beforehand."""
        for _ in range(2 * self._seconds):
            table, append = self._table(), None
            for _ in range(APPENDS_PER_TABLE):
                append = self._uploaded(prepare_append(table, append))
                yield self._call("POST", table.path, append.change())

    def creations(self) -> Iterator[Request]:
        stem = unique_name("t")
        for number in range(8000 * self._seconds):
            yield self._call("POST", TABLES, {"name": f"{stem}_{number}", "schema": SCHEMA})

    def puts(self, size: int) -> Iterator[Request]:
        folder, body = self.folder(), os.urandom(size)
        payload = sha256_hex(body)
        for number in range(15_000 * self._seconds):
            yield self._s3_signer.sign(Request("PUT", f"/{folder}/{number}.bin", body=body), payload=payload)

    def gets(self, size: int, range_size: int | None = None) -> Iterator[Request]:
        bucket, key = f"{self.folder()}/large.bin".split("/", 1)
        self._target.client("s3").put_object(Bucket=bucket, Key=key, Body=os.urandom(size))
        # Like a reader's, the ranges do not line up with any server's blocks.
        starts = range(1000, size - range_size, range_size) if range_size else []
        for headers in [{"range": f"bytes={start}-{start + (range_size or 0) - 1}"} for start in starts] or [{}]:
            yield self._s3_signer.sign(Request("GET", f"/{bucket}/{key}", headers))

    def _call(self, method: str, path: str, body: Any = None) -> Request:
        data = b"" if body is None else json.dumps(body).encode()
        request = Request(method, self._target.prefix + path, {"content-type": "application/json"}, data)
        return self._catalog_signer.sign(request)

    def folder(self) -> str:
        """A new place for files, as BUCKET/PREFIX."""
        if self._target.plain_bucket:
            return f"{self._target.plain_bucket}/{unique_name('data')}"
        return self._table().location.removeprefix("s3://") + "/data"

    def _uploaded(self, append: Append) -> Append:
        """Only Nilas reads the files that a commit names."""
        return append.upload(self._s3) if self._target.name == "Nilas" else append

    def _table(self, snapshots: int = 0) -> Table:
        name = unique_name("table")
        table = Table(
            "default", name, self._catalog.call("POST", TABLES, {"name": name, "schema": SCHEMA})["metadata"], None
        )
        if snapshots:
            self._catalog.call("POST", table.path, self._uploaded(prepare_append(table)).history(snapshots))
        return table

"""Calls a second to the catalog and the data plane, with the server's defaults: all signed, every write synced."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.appends import prepare_append
from harness.clients import s3_client
from harness.environment import BUCKET, unique_name
from harness.rest import SCHEMA, Catalog, Table
from harness.server import Server
from harness.wire import Request, Signer, sha256_hex
from load import measure, memory_mib

KIB = 1 << 10
MIB = 1 << 20
APPENDS_PER_TABLE = 100


class Workloads:
    """Each public method prepares the server for one kind of call, and yields the signed requests."""

    def __init__(self, server: Server, seconds: int) -> None:
        self._seconds = seconds
        self._catalog = Catalog(server)
        self._s3 = s3_client(server)
        self._catalog_signer = Signer.admin(server, "s3tables")
        self._s3_signer = Signer.admin(server, "s3")

    def loads(self, snapshots: int) -> Iterator[Request]:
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
                append = prepare_append(table, append).upload(self._s3)
                yield self._call("POST", table.path, append.change())

    def creations(self) -> Iterator[Request]:
        for number in range(5000 * self._seconds):
            yield self._call("POST", "/namespaces/default/tables", {"name": f"t{number}", "schema": SCHEMA})

    def puts(self, size: int) -> Iterator[Request]:
        folder, body = f"/{BUCKET}/{self._table().key('data')}", os.urandom(size)
        payload = sha256_hex(body)
        for number in range(10_000 * self._seconds):
            yield self._s3_signer.sign(Request("PUT", f"{folder}/{number}.bin", body=body), payload=payload)

    def gets(self, size: int, range_size: int | None = None) -> Iterator[Request]:
        key = self._table().key("data/large.bin")
        self._s3.put_object(Bucket=BUCKET, Key=key, Body=os.urandom(size))
        # Like a reader's, the ranges do not line up with the server's blocks.
        starts = range(1000, size - range_size, range_size) if range_size else []
        for headers in [{"range": f"bytes={start}-{start + (range_size or 0) - 1}"} for start in starts] or [{}]:
            yield self._s3_signer.sign(Request("GET", f"/{BUCKET}/{key}", headers))

    def _call(self, method: str, path: str, body: Any = None) -> Request:
        data = b"" if body is None else json.dumps(body).encode()
        request = Request(method, f"/iceberg/v1/{BUCKET}{path}", {"content-type": "application/json"}, data)
        return self._catalog_signer.sign(request)

    def _table(self, snapshots: int = 0) -> Table:
        """Its snapshots come in one commit and share one manifest list, which no load or property commit reads."""
        table = self._catalog.create_table("default", unique_name("table"))
        if snapshots:
            first = prepare_append(table).upload(self._s3)
            updates = [{"action": "add-snapshot", "snapshot": first.snapshot}]
            for n in range(1, snapshots):
                links = {"snapshot-id": first.id + n, "parent-snapshot-id": first.id + n - 1, "sequence-number": n + 1}
                updates.append({"action": "add-snapshot", "snapshot": first.snapshot | links})
            updates.append(first.change()["updates"][1] | {"snapshot-id": first.id + snapshots - 1})
            self._catalog.call("POST", table.path, {"requirements": [], "updates": updates})
        return table


@dataclass(frozen=True)
class Row:
    name: str
    connections: int
    requests: Callable[[Workloads], Iterator[Request]]
    # Whether a request can be sent again to the same effect.
    cycle: bool = True


ROWS = [
    Row("Load, 10 snapshots", 16, lambda make: make.loads(10)),
    Row("Load, 1,000 snapshots", 4, lambda make: make.loads(1000)),
    Row("Load, 10,000 snapshots", 4, lambda make: make.loads(10_000)),
    Row("Property commit", 1, lambda make: make.property_commits(1)),
    Row("Property commit, one table", 8, lambda make: make.property_commits(1)),
    Row("Property commit, 8 tables", 8, lambda make: make.property_commits(8)),
    Row("Property commit, 1,000 snapshots", 1, lambda make: make.property_commits(1, 1000)),
    Row("Append commit, real manifests", 1, lambda make: make.appends(), cycle=False),
    Row("Create table", 8, lambda make: make.creations(), cycle=False),
    Row("Put 16 KiB", 16, lambda make: make.puts(16 * KIB), cycle=False),
    Row("Get a 64 KiB range", 16, lambda make: make.gets(64 * MIB, 64 * KIB)),
    Row("Get 64 MiB", 2, lambda make: make.gets(64 * MIB)),
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench calls", description=__doc__, epilog="Data goes in $TMPDIR.")
    parser.add_argument("--seconds", type=int, default=5, help="the most that a row runs for (default: %(default)s)")
    parser.add_argument("only", nargs="?", default="", help="run only the rows whose names hold this text")
    options = parser.parse_args()
    print(f"{'Call (connections)':<38}{'a second':>10}{'p50 ms':>9}{'p99 ms':>9}{'calls':>10}")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        for row in (row for row in ROWS if options.only.lower() in row.name.lower()):
            requests = row.requests(Workloads(server, options.seconds))
            got = measure(server.port, requests, connections=row.connections, seconds=options.seconds, cycle=row.cycle)
            name = f"{row.name} ({row.connections})"
            print(f"{name:<38}{got.rate:>10,.0f}{got.p50_ms:>9.2f}{got.p99_ms:>9.2f}{got.calls:>10,}", flush=True)
        print(f"Peak memory of the server: {memory_mib(server.pid, peak=True):.0f} MiB")


if __name__ == "__main__":
    main()

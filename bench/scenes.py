"""What `./dev bench scale` times. Each scene fills a new server to a size, and yields steps by name."""

import itertools
import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow

from harness.appends import prepare_append
from harness.clients import duckdb_connection, pyiceberg_catalog, s3_client, s3tables_client
from harness.metrics import scrape
from harness.rest import SCHEMA, Catalog, Table
from harness.server import Server
from harness.wire import Request, Signer
from load import measure
from many_files import FILES_PER_MANIFEST, commit_of_files

type Steps = Iterator[tuple[str, Callable[[], object]]]
NAME = "lake.default.t"


def send_all(server: Server, service: str, requests: Iterator[Request], connections: int = 16) -> Callable[[], object]:
    """The step's own time is that of sending alone."""
    signer = Signer.admin(server, service)
    # A connection may have one call unanswered when the requests run out.
    signed = [*map(signer.sign, requests), *[Request("GET", "/healthz")] * 50 * connections]
    return lambda: measure(server.port, signed, connections=connections, seconds=850, cycle=False)


def untended_table(server: Server, **fields: Any) -> Table:
    table = Catalog(server).create_table("default", "t", fields)
    server.cli("table", "maintenance", NAME, "--compaction", "off", "--expiry", "off", "--max-snapshot-age", "1s")
    server.cli("bucket", "maintenance", "lake", "--sweep", "off")
    return table


def run(server: Server, *command: str | Path) -> Callable[[], subprocess.CompletedProcess[str]]:
    return lambda: server.cli(*map(str, command))


def tables(server: Server, count: int) -> Steps:
    bodies = (json.dumps({"name": f"t{number}", "schema": SCHEMA}).encode() for number in range(count))
    path, iceberg, s3tables = (
        "/iceberg/v1/lake/namespaces/default/tables",
        pyiceberg_catalog(server),
        s3tables_client(server),
    )
    yield "Create them all", send_all(server, "s3tables", (Request("POST", path, body=body) for body in bodies))
    yield "List, PyIceberg", lambda: iceberg.list_tables("default")
    yield "List, boto3", lambda: list(s3tables.get_paginator("list_tables").paginate(tableBucketARN="lake"))
    yield "List, `nilas`", run(server, "table", "list", "lake")
    yield "Load one, PyIceberg", lambda: iceberg.load_table("default.t7")
    yield "Query one, DuckDB", lambda: duckdb_connection(server).sql('FROM lake."default".t7').fetchall()
    yield "`/metrics`", lambda: scrape(server)
    yield "Kill and start", lambda: server.restart(kill=True)
    yield "`data check`", run(server, "data", "check")


def files(server: Server, count: int) -> Steps:
    table, catalog = untended_table(server), Catalog(server)
    keys = [table.key(f"data/{number // FILES_PER_MANIFEST:04}/{number:08}.parquet") for number in range(count)]
    yield "Put them all", send_all(server, "s3", (Request("PUT", f"/lake/{key}", body=b"rows") for key in keys))
    first = commit_of_files(table, [f"s3://lake/{key}" for key in keys]).upload(s3_client(server))
    yield "Commit them all", lambda: catalog.call("POST", table.path, first.change())
    second = prepare_append(table, first).upload(s3_client(server))
    yield "Commit one more", lambda: catalog.call("POST", table.path, second.change())
    yield "Plan a scan's first page", lambda: catalog.call("POST", table.path + "/plan", {})
    yield "Plan a compaction", run(server, "table", "compact", NAME, "--dry-run")
    yield "Sweep", run(server, "table", "sweep", NAME)
    yield "`data check`", run(server, "data", "check")
    backup = run(server, "data", "backup", server.data.with_name("backup"), "--data", server.data)
    yield "First backup", backup
    yield "Next backup", backup
    server.cli("table", "drop", NAME)
    yield "Empty the trash", run(server, "trash", "empty", "--yes")


def snapshots(server: Server, count: int) -> Steps:
    table, catalog, s3 = untended_table(server), Catalog(server), s3_client(server)
    first = prepare_append(table).upload(s3)
    catalog.call("POST", table.path, first.history(count))
    yield "Load, PyIceberg", lambda: pyiceberg_catalog(server).load_table("default.t")
    yield "`table show`", run(server, "table", "show", NAME)
    yield "Set a property", lambda: catalog.commit(table, [{"action": "set-properties", "updates": {"a": "b"}}])
    yield "Sweep", run(server, "table", "sweep", NAME)
    yield "Expire all but one", run(server, "table", "expire", NAME)


def columns(server: Server, count: int) -> Steps:
    fields = [
        {"id": 1 + n, "name": f"c{n}", "type": ["long", "string"][n % 2], "required": False} for n in range(count)
    ]
    yield "Create", lambda: untended_table(server, schema={"type": "struct", "fields": fields})
    table = pyiceberg_catalog(server).load_table("default.t")
    values = itertools.cycle([range(1000), list(map(str, range(1000)))])
    rows = pyarrow.table({f"c{n}": next(values) for n in range(count)})
    yield "Append 5 files, PyIceberg", lambda: [table.append(rows) for _ in range(5)]
    yield "Load", lambda: Catalog(server).load_table("default", "t")
    yield "Compact", run(server, "table", "compact", NAME)
    yield (
        "Count a column, DuckDB",
        lambda: duckdb_connection(server).sql('SELECT sum(c2) FROM lake."default".t').fetchall(),
    )


SCENES: dict[str, tuple[Callable[[Server, int], Steps], int]] = {
    "tables": (tables, 100_000),
    "files": (files, 1_000_000),
    "snapshots": (snapshots, 50_000),
    "columns": (columns, 5000),
}

"""Nilas on PostgreSQL and MinIO: beside the reference server on the same two, under a scan, with a million tables."""

import argparse
import os
import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow.parquet

from calls import ROWS, Row, compare
from compaction import QUERY, TABLE, generate_lineitem, seconds
from harness.back_ends import STORAGE_KEY, new_database, new_installation, psql
from harness.clients import bare_duckdb, pyiceberg_catalog
from harness.environment import REGION, Credentials, isolate_process
from harness.rest import Catalog
from harness.server import Server
from harness.services import Minio, Postgres, ReferenceCatalog
from harness.wire import Request, Signer
from load import measure
from peers import Target, create_namespace, target_of
from workloads import Workloads

SPREAD_LOADS = Row("Load, 200 tables of 10 snapshots", 16, lambda make: make.loads(10, tables=200))
COMPARED = [
    "Load, 10 snapshots",
    "Load, 1,000 snapshots",
    "Property commit",
    "Property commit, one table",
    "Property commit, 8 tables",
    "Append commit",
]
COSTED = [
    "Load, 10 snapshots",
    "Property commit",
    "Property commit, 8 tables",
    "Append commit",
    "Put 16 KiB",
    "Get a 64 KiB range",
    "Get 64 MiB",
]
REAL_TABLES = 1000
# Rows like those of the real tables, with names among theirs. No call reads these tables' files.
MORE_TABLES = """
SET search_path = nilas;
INSERT INTO entries SELECT md5(n::text)::uuid::text::bytea, kind, state, bucket, namespace,
  ('t' || n % 1000 || '_' || n)::bytea, lineage, md5(n::text)::uuid::text::bytea,
  metadata_path, metadata_version, revision, created_by, created_ms, updated_ms, scheme
  FROM (SELECT * FROM entries LIMIT 1) model, generate_series(1, 999000) n;
INSERT INTO objects SELECT md5(n::text)::uuid::text::bytea, path, state, role, uploaded_ms, marked_ms, created_ms,
  headers, size, etag, crc64, block_crcs FROM (SELECT * FROM objects LIMIT 1) model, generate_series(1, 999000) n"""


@dataclass(frozen=True)
class Site:
    folder: Path
    postgres: Postgres
    minio: Minio

    def nilas(self, name: str) -> Server:
        return Server(self.folder / name, env=new_installation(self.postgres.url, self.minio.endpoint))


def calls(site: Site) -> None:
    database = new_database(site.postgres.url).replace("postgresql://nilas@", "jdbc:postgresql://") + "?user=nilas"
    with site.nilas("calls") as server, ReferenceCatalog(site.folder / "reference", site.minio, database, ()) as peer:
        targets = [target_of(server), Target("Reference", peer.pid, peer.port, "/v1", warm_up_seconds=8)]
        create_namespace(targets[1])
        # It goes on getting faster for a minute or so, which would flatter Nilas in the first rows.
        SPREAD_LOADS.measure(targets[1], 45)
        print("| Calls a second (connections) | Nilas | Reference | Ratio | Nilas p99, ms |\n" + "|---" * 5 + "|")
        for row in [SPREAD_LOADS, *(row for row in ROWS if row.name in COMPARED)]:
            print(compare(row, targets, argparse.Namespace(rounds=3, seconds=2)), flush=True)


def cpu_seconds(pid: int) -> float:
    """Of a process and its children."""
    ticks = 0
    for each in [str(pid), *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{each}/stat").read_text().rsplit(")", 1)[1].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def costs(site: Site) -> None:
    with site.nilas("costs") as server:
        pids = [server.pid, site.postgres.pid, site.minio.pid]
        print("| Call (connections) | A second | CPU µs a call: Nilas | PostgreSQL | MinIO |\n" + "|---" * 5 + "|")
        for row in (row for row in ROWS if row.name in COSTED):
            requests = list(row.requests(Workloads(target_of(server), 2)))
            before = [cpu_seconds(pid) for pid in pids]
            run = measure(server.port, requests, connections=row.connections, seconds=3, cycle=row.cycle)
            spent = (f"{(cpu_seconds(pid) - at) * 1e6 / run.calls:,.0f}" for pid, at in zip(pids, before, strict=True))
            print(f"| {row.name} ({row.connections}) | {run.rate:,.0f} | {' | '.join(spent)} |", flush=True)


def scanner(port: int, key: Credentials, files: list[str], query: str) -> Callable[[], object]:
    connection = bare_duckdb()
    connection.execute(
        f"""SET enable_external_file_cache = false; CREATE SECRET (TYPE s3, KEY_ID '{key.access_key_id}',
        SECRET '{key.secret_access_key}', REGION '{REGION}', ENDPOINT '127.0.0.1:{port}',
        URL_STYLE 'path', USE_SSL false)"""
    )
    return lambda: connection.execute(query.replace(TABLE, f"read_parquet({files})")).fetchall()


def scan(site: Site) -> None:
    rows = pyarrow.parquet.read_table(generate_lineitem(1, site.folder))
    with site.nilas("scan") as server:
        table = pyiceberg_catalog(server).create_table("default.lineitem", rows.schema)
        server.cli("table", "maintenance", TABLE, "--compaction", "off")
        table.append(rows)
        files = [task.file.file_path for task in table.scan().plan_files()]
        stored = [file.replace("s3:/", server.env["NILAS_STORAGE"]) for file in files]
        print("| DuckDB, seconds | Through Nilas | From MinIO | More |\n" + "|---" * 4 + "|")
        for title, query in [("TPC-H query 1", QUERY), ("Every column", f"SELECT max(COLUMNS(*)) FROM {TABLE}")]:
            ways = [
                scanner(server.port, server.admin, files, query),
                scanner(site.minio.port, STORAGE_KEY, stored, query),
            ]
            assert ways[0]() == ways[1]()
            ours, direct = map(
                statistics.median, zip(*([seconds(way) for way in ways] for _ in range(31)), strict=True)
            )
            print(f"| {title} | {ours:.3f} | {direct:.3f} | {ours / direct - 1:.0%} |", flush=True)


def rates(server: Server) -> dict[str, float]:
    signer = Signer(f"127.0.0.1:{server.port}", server.admin, "s3tables")
    tables, update = (
        "/v1/lake/namespaces/default/tables",
        '{"updates":[{"action":"set-properties","updates":{"a":"%s"}}]}',
    )
    paths = [f"{tables}/t{number}" for number in range(REAL_TABLES)]
    workloads = {
        "Load": [Request("GET", path) for path in paths],
        "List 100": [Request("GET", f"{tables}?pageSize=100&pageToken=")],
        "Commit": [Request("POST", path, body=(update % os.urandom(4).hex()).encode()) for path in paths * 3],
    }
    run = partial(measure, server.port, connections=8, seconds=3)
    return {name: run([signer.sign(each) for each in requests]).rate for name, requests in workloads.items()}


def tables(site: Site) -> None:
    with ExitStack() as stack:
        servers = [stack.enter_context(site.nilas(name)) for name in ("few", "many")]
        for server in servers:
            server.cli("bucket", "maintenance", "lake", "--sweep", "off")
            for number in range(REAL_TABLES):
                Catalog(server).create_table("default", f"t{number}")
        psql(servers[1].env["NILAS_CATALOG"], MORE_TABLES)
        for statement in ("VACUUM ANALYZE", "CHECKPOINT"):
            psql(servers[1].env["NILAS_CATALOG"], statement)
        rounds = [[rates(server) for server in servers] for _ in range(3)]
        print("| Calls a second (8 connections) | 1,000 tables | 1,000,000 tables |\n|---|---|---|")
        for name in rounds[0][0]:
            few, many = (statistics.median(each[which][name] for each in rounds) for which in (0, 1))
            print(f"| {name} | {few:,.0f} | {many:,.0f} |")


def main() -> None:
    parts = {part.__name__: part for part in (calls, costs, scan, tables)}
    parser = argparse.ArgumentParser(prog="./dev bench scaling", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(parts)}; by default, all")
    isolate_process()
    for name in parser.parse_args().parts or parts:
        with (
            tempfile.TemporaryDirectory() as folder,
            Postgres(Path(folder, "postgres")) as postgres,
            Minio(Path(folder, "minio")) as minio,
        ):
            parts[name](Site(Path(folder), postgres, minio))


if __name__ == "__main__":
    main()

"""The same work through each client, over TLS, with many connections, beside a compaction and beside MinIO."""

import os
import statistics
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet

import peers
from compaction import QUERY, TABLE, generate_lineitem, seconds
from harness.certificates import Authority
from harness.clients import bare_duckdb, duckdb_connection, pyiceberg_catalog, s3_client
from harness.environment import unique_name
from harness.rest import Catalog
from harness.server import ADMIN, Server
from harness.spark import Spark, catalog_properties, catalog_settings
from load import measure, memory_mib
from workloads import Workloads

KIB = 1 << 10
MIB = 1 << 20


def show(name: str, figure: str) -> None:
    print(f"| {name} | {figure} |", flush=True)


def median_ms(action: Callable[[], object], runs: int = 9) -> str:
    return f"{1000 * statistics.median([seconds(action) for _ in range(runs + 2)][2:]):,.0f} ms"


def clients(server: Server, folder: Path) -> None:
    server.cli("table", "create", "lake.default.few", "id long")
    iceberg, duckdb, s3 = pyiceberg_catalog(server), duckdb_connection(server), s3_client(server)
    table, row = Catalog(server).create_table("default", "files"), pyarrow.table({"id": [1]})
    show("PyIceberg: load and append a row", median_ms(lambda: iceberg.load_table("default.few").append(row)))
    show("DuckDB: insert a row", median_ms(lambda: duckdb.execute('INSERT INTO lake."default".few VALUES (1)')))
    with Spark("3.5", folder, catalog_settings("lake", catalog_properties(server))) as spark:
        show("Spark: insert a row", median_ms(lambda: spark.sql("INSERT INTO lake.default.few VALUES (1)")))
    body = os.urandom(64 * MIB)
    show(
        "boto3: put 64 MiB", median_ms(lambda: s3.put_object(Bucket="lake", Key=table.key(unique_name("f")), Body=body))
    )
    show("`nilas table show`", median_ms(lambda: server.cli("table", "show", "lake.default.few")))


def connections(server: Server) -> None:
    for count in (100, 1000):
        got = measure(server.port, Workloads(peers.target_of(server), 3).loads(10), connections=count, seconds=3)
        peak = memory_mib(server.pid, peak=True)
        show(
            f"Loads on {count:,} connections", f"{got.rate:,.0f} a second, p99 {got.p99_ms:.0f} ms, peak {peak:.0f} MiB"
        )


def over_tls(folder: Path) -> None:
    with Server(folder, tls=Authority(folder / "authority")) as server:
        make = Workloads(peers.target_of(server), 3)
        rows = [
            ("loads", 16, make.loads(10)),
            ("64 KiB ranges", 16, make.gets(64 * MIB, 64 * KIB)),
            ("gets of 64 MiB", 2, make.gets(64 * MIB)),
        ]
        for name, count, requests in rows:
            got = measure(server.port, requests, connections=count, seconds=3, tls=True)
            show(f"Over TLS: {name} ({count})", f"{got.rate:,.0f} a second")


def beside_compaction(server: Server, lineitem: Path) -> None:
    rows = pyarrow.parquet.read_table(lineitem)
    table = pyiceberg_catalog(server).create_table("default.lineitem", rows.schema)
    server.cli("table", "maintenance", TABLE, "--compaction", "off")
    for batch in rows.to_batches(200_000):
        table.append(pyarrow.Table.from_batches([batch]))
    start, stop = table.snapshots()[-1].snapshot_id, threading.Event()

    def compact_again_and_again() -> None:
        while not stop.is_set():
            server.cli("table", "compact", TABLE)
            table.refresh().manage_snapshots().set_current_snapshot(start).commit()

    make = Workloads(peers.target_of(server), 5)
    with ThreadPoolExecutor() as pool:
        compacting = pool.submit(compact_again_and_again)
        try:
            for name, requests in [("loads", make.loads(10)), ("property commits", make.property_commits(1))]:
                got = measure(server.port, requests, connections=4, seconds=5)
                show(f"During compaction: {name} (4)", f"{got.rate:,.0f} a second, p99 {got.p99_ms:.1f} ms")
        finally:
            stop.set()
        compacting.result()


def scan(target: peers.Target, lineitem: Path) -> None:
    bucket, key = f"{Workloads(target, 0).folder()}/lineitem.parquet".split("/", 1)
    target.client("s3").upload_file(str(lineitem), bucket, key)

    def query() -> None:
        with bare_duckdb() as duckdb:
            duckdb.execute(
                f"""CREATE SECRET (TYPE s3, KEY_ID '{ADMIN.access_key_id}', SECRET '{ADMIN.secret_access_key}',
                ENDPOINT '127.0.0.1:{target.storage_port}', URL_STYLE 'path', USE_SSL false)"""
            )
            times.append(seconds(lambda: duckdb.sql(QUERY.replace(TABLE, f"'s3://{bucket}/{key}'")).fetchall()))

    times: list[float] = []
    for _ in range(9):
        query()
    show(f"TPC-H query 1 in DuckDB, on {target.name}", f"{1000 * statistics.median(times):,.0f} ms")


def main() -> None:
    print("| What | Nilas |\n|---|---|")
    with tempfile.TemporaryDirectory() as name, Server(Path(name, "nilas")) as server:
        folder = Path(name)
        lineitem = generate_lineitem(1, folder) / "lineitem.parquet"
        connections(server)
        clients(server, folder)
        over_tls(folder / "tls")
        beside_compaction(server, lineitem)
        with peers.minio(folder / "minio") as minio:
            for target in (peers.target_of(server), minio):
                scan(target, lineitem)


if __name__ == "__main__":
    main()

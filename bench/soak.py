"""Mixed clients against one server with maintenance on, while its memory and open files are watched."""

import argparse
import itertools
import statistics
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pyarrow
from pyiceberg.exceptions import CommitFailedException

from harness.access import Administration
from harness.clients import duckdb_connection, pyiceberg_catalog, s3_client
from harness.metrics import scrape
from harness.rest import Catalog
from harness.server import Server
from harness.spark import Spark, catalog_properties, catalog_settings
from harness.wire import Connection

type Step = Callable[[int], object]
WRITERS = ("pyiceberg", "duckdb", "spark")
PAUSE_SECONDS = 0.25


def clients(server: Server, spark: Spark) -> dict[str, Step]:
    """Each writer adds one row to the table of its name at each step."""
    iceberg, duckdb, s3, rest = pyiceberg_catalog(server), duckdb_connection(server), s3_client(server), Catalog(server)
    administration = Administration(server)
    for name in WRITERS:
        server.cli("table", "create", f"lake.default.{name}", "id long")
        server.cli("table", "maintenance", f"lake.default.{name}", "--max-snapshot-age", "20s")

    def append(number: int) -> None:
        while True:
            with suppress(CommitFailedException):
                iceberg.load_table("default.pyiceberg").append(pyarrow.table({"id": [number]}))
                return

    def come_and_go(number: int) -> None:
        table = rest.create_table("default", f"brief{number}")
        s3.put_object(Bucket="lake", Key=table.key(str(uuid.uuid4())), Body=bytes(300_000))
        user = administration.create_user("reader", "lake")
        Catalog(server, user.key).call("GET", table.path)
        administration.call("DELETE", f"/users/{user.name}")
        rest.call("DELETE", table.path)
        with Connection(server) as connection:
            connection.send(b"PUT /lake/abandoned HTTP/1.1\r\ncontent-length: 99\r\n\r\nhalf")

    return {
        "pyiceberg": append,
        "duckdb": lambda number: duckdb.execute(f'INSERT INTO lake."default".duckdb VALUES ({number})'),
        "spark": lambda number: spark.sql(f"INSERT INTO lake.default.spark VALUES ({number})"),
        "reads": lambda number: iceberg.load_table(f"default.{WRITERS[number % 3]}").scan().to_arrow(),
        "tables and users": come_and_go,
    }


def soak(server: Server, steps: dict[str, Step], minutes: float) -> Counter[str]:
    done: Counter[str] = Counter()
    stop = threading.Event()

    def repeat(name: str) -> None:
        for number in itertools.takewhile(lambda _: not stop.wait(PAUSE_SECONDS), itertools.count()):
            steps[name](number)
            done[name] += 1

    print("| Until minute | Memory, MiB | Open files |\n|---|---|---|")
    with ThreadPoolExecutor(len(steps)) as pool:
        runs = [pool.submit(repeat, name) for name in steps]
        try:
            for quarter in range(1, 5):
                samples = []
                for _ in range(20):
                    time.sleep(minutes * 60 / 80)
                    samples.append(scrape(server))
                memory = statistics.median(each["process_resident_memory_bytes"] for each in samples) / 2**20
                files = statistics.median(each["process_open_fds"] for each in samples)
                print(f"| {minutes * quarter / 4:g} | {memory:.1f} | {files:.0f} |", flush=True)
        finally:
            stop.set()
        for run in runs:
            run.result()
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), "--trash-retention", "10s") as server:
        server.cli("bucket", "maintenance", "lake", "--unreferenced", "2m", "--non-current", "1m")
        with Spark("3.5", Path(folder), catalog_settings("lake", catalog_properties(server))) as spark:
            done = soak(server, clients(server, spark), minutes)
        for name in WRITERS:
            rows = pyiceberg_catalog(server).load_table(f"default.{name}").scan().to_arrow()["id"].to_pylist()
            assert sorted(rows) == list(range(done[name])), f"{name} lost or repeated a row"
        jobs = Counter(entry["action"] for entry in Administration(server).audit(limit=1000, who="nilas"))
        print(f"Steps: {dict(done)}\nMaintenance commits: {dict(jobs)}\n{server.cli('data', 'check').stdout}")


if __name__ == "__main__":
    main()

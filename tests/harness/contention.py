"""Stock writers that all append to one table, each row in a commit of its own."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from threading import Barrier

import pyarrow
from pyiceberg.exceptions import CommitFailedException

from harness.clients import pyiceberg_catalog
from harness.environment import unique_name
from harness.metrics import scrape
from harness.server import Server
from harness.spark import Spark

REJECTIONS = 'nilas_request_errors_total{operation="CommitTable",status="409"}'
SPARK_WRITERS = """
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

def write(ids):
    for each in ids:
        with suppress(Exception):
            spark.sql(f"INSERT INTO {table} VALUES ({each})")

began = time.perf_counter()
with ThreadPoolExecutor(len(shares)) as pool:
    list(pool.map(write, shares))
result = time.perf_counter() - began
"""


@dataclass(frozen=True)
class Outcome:
    # Those in the table afterwards, in order.
    ids: list[int]
    rejections: int
    seconds: float


def _append(server: Server, table: str, ids: range, start: Barrier) -> float:
    """Returns when it began."""
    catalog = pyiceberg_catalog(server)
    catalog.create_table(unique_name("default.warm"), catalog.load_table(table).schema()).append(
        pyarrow.table({"id": [0]})
    )
    start.wait()
    began = time.monotonic()
    for each in ids:
        with suppress(CommitFailedException):
            catalog.load_table(table).append(pyarrow.table({"id": [each]}))
    return began


def _with_pyiceberg(server: Server, table: str, shares: list[range]) -> float:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "pyiceberg.io.pyarrow"])
    with context.Manager() as manager, ProcessPoolExecutor(len(shares), context) as pool:
        start = manager.Barrier(len(shares))
        runs = [pool.submit(_append, server, table, ids, start) for ids in shares]
        began = min(run.result() for run in runs)
        return time.monotonic() - began


def contend(server: Server, writers: int, appends: int, spark: Spark | None = None) -> Outcome:
    """With a process for each PyIceberg, or a thread of `spark` for each writer. `appends` counts them all."""
    table = unique_name("default.contended")
    server.cli("table", "create", f"lake.{table}", "id long")
    shares = [range(writer, appends, writers) for writer in range(writers)]
    before = scrape(server).get(REJECTIONS, 0)
    if spark:
        seconds = spark.python(SPARK_WRITERS, table=f"lake.{table}", shares=shares)
    else:
        seconds = _with_pyiceberg(server, table, shares)
    ids = pyiceberg_catalog(server).load_table(table).scan().to_arrow()["id"].to_pylist()
    return Outcome(sorted(ids), round(scrape(server).get(REJECTIONS, 0) - before), seconds)

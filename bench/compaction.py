"""Compacts TPC-H's lineitem with Nilas and with a warm Spark's rewrite_data_files, and times a query on each result.

Both compact the same snapshot of the same table, which Spark wrote. Nilas's time is that of `nilas table compact`.
Spark is asked for one file a core, since it would leave all cores but one idle while it wrote a single file.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.clients import duckdb_connection
from harness.environment import BUCKET, DEV
from harness.server import Server
from harness.spark import Spark, catalog_properties, catalog_settings

CORES = os.cpu_count() or 1
TABLE = f"{BUCKET}.default.lineitem"
QUERY = f"""
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice * (1 - l_discount)), count(*) FROM {TABLE}
WHERE l_shipdate <= DATE '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2"""
LOAD = """
rows = spark.read.parquet(source).repartitionByRange(files, "l_orderkey").sortWithinPartitions("l_orderkey")
rows.writeTo(name).append()
"""


@dataclass
class Case:
    name: str
    scale: float
    files: int
    deletes: bool = False


CASES = {
    "large": Case("6 million rows in 600 files", 1, 600),
    "deleted": Case("The same, 5% position-deleted", 1, 600, deletes=True),
    "tiny": Case("600,000 rows in 3,000 files", 0.1, 3000),
}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def generate_lineitem(scale: float, parent: Path) -> Path:
    """Returns a new folder that holds lineitem.parquet."""
    folder = tempfile.mkdtemp(dir=parent)
    generator = [str(DEV / "tpch" / "bin" / "tpchgen-cli"), "parquet", "--tables", "lineitem"]
    subprocess.run([*generator, "-s", str(scale), "--output-dir", folder], check=True)
    return Path(folder)


class Bench:
    def __init__(self, server: Server, spark: Spark, runs: int) -> None:
        self.server, self.spark, self.runs = server, spark, runs

    def load(self, case: Case, shrink: float, folder: Path) -> None:
        source = generate_lineitem(case.scale * shrink, folder)
        self.spark.sql(f"DROP TABLE IF EXISTS {TABLE}")
        self.spark.sql(f"CREATE TABLE {TABLE} USING iceberg AS SELECT * FROM parquet.`{source}` LIMIT 0")
        self.spark.sql(f"ALTER TABLE {TABLE} SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')")
        self.server.cli("table", "maintenance", TABLE, "--compaction", "off", "--expiry", "off")
        self.spark.python(LOAD, source=str(source), files=round(case.files * shrink), name=TABLE)
        if case.deletes:
            self.spark.sql(f"DELETE FROM {TABLE} WHERE pmod(hash(l_orderkey, l_linenumber), 20) = 0")

    def data_bytes(self) -> int:
        [(size,)] = self.spark.sql(f"SELECT sum(file_size_in_bytes) FROM {TABLE}.data_files")
        return int(size)

    def warm_median(self, action: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> float:
        times = []
        for _ in range(1 + self.runs):
            prepare()
            times.append(seconds(action))
        return statistics.median(times[1:])

    def state(self, answer: object) -> str:
        """Cells for the table's size and for the query's time in Spark and in DuckDB."""

        def ask_duckdb() -> object:
            with duckdb_connection(self.server) as duckdb:
                return duckdb.sql(QUERY).fetchall()

        if ask_duckdb() != answer:
            raise RuntimeError("The query's result has changed")
        in_spark, in_duckdb = self.warm_median(lambda: self.spark.sql(QUERY)), self.warm_median(ask_duckdb)
        return f"{self.data_bytes() / 2**20:.1f} | {in_spark:.2f} | {in_duckdb:.2f}"

    def compare(self, case: Case) -> None:
        [(start,)] = self.spark.sql(f"SELECT snapshot_id FROM {TABLE}.refs WHERE name = 'main'")
        answer = self.spark.sql(QUERY)
        print(f"| {case.name} | Nobody | | | {self.data_bytes() / 2**20:.1f} | | |", flush=True)
        options = f"'rewrite-all', 'true', 'target-file-size-bytes', '{self.data_bytes() // CORES + 1}'"
        rewrite = f"CALL {BUCKET}.system.rewrite_data_files(table => '{TABLE}', options => map({options}))"

        def roll_back() -> None:
            self.spark.sql(f"CALL {BUCKET}.system.set_current_snapshot('{TABLE}', {start})")

        theirs = self.warm_median(lambda: self.spark.sql(rewrite), roll_back)
        print(f"| | Spark | {theirs:.2f} | | {self.state(answer)} |", flush=True)
        ours = self.warm_median(lambda: self.server.cli("table", "compact", TABLE), roll_back)
        print(f"| | Nilas | {ours:.2f} | {theirs / ours:.1f}x | {self.state(answer)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"some of {', '.join(CASES)}; by default, all")
    parser.add_argument("--shrink", type=float, default=1, help="multiplies the numbers of rows and files")
    parser.add_argument("--runs", type=int, default=3, help="the median of this many runs, after one to warm up")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Server(Path(name)) as server:
        # The tests' Spark trades speed for a quick start; this one does not.
        settings = catalog_settings(BUCKET, catalog_properties(server) | {"cache-enabled": "false"})
        settings |= {"spark.master": f"local[{CORES}]", "spark.sql.codegen.wholeStage": "true"}
        # Iceberg sizes a scan's tasks by this too.
        settings |= {"spark.sql.shuffle.partitions": "200", "spark.sql.adaptive.enabled": "true"}
        with Spark("3.5", Path(name), settings, env={"JAVA_TOOL_OPTIONS": None}) as spark:
            bench = Bench(server, spark, options.runs)
            print("| Input | Compacted by | Seconds | Ratio | MiB | Spark's query, s | DuckDB's query, s |")
            print("|---|---|---|---|---|---|---|")
            for case in options.cases or CASES:
                bench.load(CASES[case], options.shrink, Path(name))
                bench.compare(CASES[case])


if __name__ == "__main__":
    main()

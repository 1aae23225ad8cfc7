"""Has the worker sort a table of four times its memory cap, and apply 100 million equality deletes.

The sorted table's size is that of its Parquet files. The deletes are in random order, and half of them match a row.
The peak is the worker's resident memory, its libraries included. DuckDB checks each result.
"""

import argparse
import contextlib
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pyarrow as pa
from pyiceberg.table import Table
from pyiceberg.transforms import IdentityTransform

from harness import compacted
from harness.environment import BUCKET
from harness.server import Server
from harness.spark import Spark, catalog_properties, catalog_settings
from load import memory_mib

ROWS_PER_FILE = 500_000
KEYS_PER_FILE = 2_000_000
# Multiplying by an odd number permutes the numbers below a power of two.
SCRAMBLED = "(({})::hugeint * 679891637638612257 % 1099511627776)::bigint"


def numbered(table: Table, columns: str, first: int, last: int, step: int) -> Iterator[pa.Table]:
    """Rows that are functions of `range`, a file's worth at a time."""
    for start in range(first, last, step):
        rows = duckdb.execute(f"SELECT {columns} FROM range({start}, {min(start + step, last)})").to_arrow_table()
        yield compacted.with_ids(table, rows)


def add(table: Table, rows: pa.Table) -> int:
    content = compacted.parquet_bytes(rows, compression="none", use_dictionary=False)
    compacted.add_file(table, content, len(rows))
    return len(content)


def measure(server: Server, table: Table, name: str) -> None:
    peak, start = 0.0, time.perf_counter()
    with ThreadPoolExecutor() as threads:
        command = threads.submit(compacted.compact, server, table)
        while not command.done():
            with contextlib.suppress(OSError, KeyError):
                peak = max([peak, *(memory_mib(worker, peak=True) for worker in compacted.worker_ids(server))])
            time.sleep(0.02)
        command.result()
    print(f"| {name} | {time.perf_counter() - start:.1f} | {peak:.0f} |", flush=True)


def check(server: Server, table: Table, query: str, expected: object) -> None:
    if (found := compacted.duckdb_rows(server, table, query)) != [expected]:
        raise RuntimeError(f"{query} gave {found}, not {expected}")


def sort(server: Server, table_bytes: int) -> None:
    table = compacted.new_table(server, pa.schema({"id": pa.int64(), "key": pa.int64(), "text": pa.string()}))
    table.update_sort_order().asc("key", IdentityTransform()).commit()
    columns = f"range AS id, {SCRAMBLED.format('range')} AS key, repeat(md5(range::varchar), 6) AS text"
    rows = size = 0
    for batch in numbered(table, columns, 0, 2**40, min(ROWS_PER_FILE, table_bytes // 2000)):
        rows, size = rows + len(batch), size + add(table, batch)
        if size >= table_bytes:
            break
    measure(server, table, f"Sort {rows:,} rows, {size / 2**20:,.0f} MiB")
    check(server, table, "SELECT count(*), sum(id) FROM {}", (rows, rows * (rows - 1) // 2))
    for file in compacted.live_files(table):
        keys = compacted.open_parquet(table, file).read(["key"])["key"]
        if keys != keys.sort():
            raise RuntimeError(f"{file.file_path} is not sorted")


def apply_deletes(server: Server, deletes: int, folder: Path) -> None:
    table = compacted.new_table(server, pa.schema({"id": pa.int64(), "key": pa.int64()}))
    for batch in numbered(table, f"range AS id, {SCRAMBLED.format('range')} AS key", 0, deletes, KEYS_PER_FILE):
        add(table, batch)
    with Spark("3.5", folder, catalog_settings(BUCKET, catalog_properties(server))) as spark:
        keys = numbered(table, f"{SCRAMBLED.format('2 * range')} AS key", 0, deletes, KEYS_PER_FILE)
        compacted.delete_equal(spark, table, [table.schema().find_field("key").field_id], keys)
    measure(server, table, f"Apply {deletes:,} equality deletes to as many rows")
    check(server, table, "SELECT count(*), sum(id) FROM {}", (deletes // 2, (deletes // 2) ** 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, default=1024, help="the worker's cap, in MiB")
    parser.add_argument("--deletes", type=int, default=100_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Server(Path(name), "--worker-memory", f"{options.memory}MiB") as server:
        print(f"| Job | Seconds | Peak MiB, of {options.memory} |\n|---|---|---|")
        sort(server, 4 * options.memory * 2**20)
        apply_deletes(server, options.deletes, Path(name))


if __name__ == "__main__":
    main()

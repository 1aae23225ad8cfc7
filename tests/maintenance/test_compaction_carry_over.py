"""Deletes that land while the worker is held must reach the same rows in its outputs, wherever those have moved."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyiceberg.transforms import IdentityTransform

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.compacted import await_worker, compact, duckdb_rows, live_files, on_request_only

PATH_FIELD_ID = 2_147_483_546


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("strategy", ["binpack", "sort"])
def test_late_deletes_follow_their_rows(own_server, version, strategy):
    name = 'lake."default".moving'
    with duckdb_connection(own_server) as duckdb, ThreadPoolExecutor() as threads:
        duckdb.execute(f"CREATE TABLE {name} (id bigint, key varchar) WITH ('format-version' = {version})")
        table = on_request_only(own_server, pyiceberg_catalog(own_server).load_table("default.moving"))
        for first in range(0, 120_000, 20_000):
            duckdb.execute(
                f"INSERT INTO {name} SELECT range, md5(range::varchar) FROM range({first}, {first + 20_000})"
            )
        duckdb.execute(f"DELETE FROM {name} WHERE id % 11 = 0")
        table.refresh().transaction().set_properties({"write.target-file-size-bytes": "700000"}).commit_transaction()
        if strategy == "sort":
            table.update_sort_order().asc("key", IdentityTransform()).commit()

        command = threads.submit(compact, own_server, table)
        worker = await_worker(own_server)
        os.kill(worker, signal.SIGSTOP)
        try:
            if strategy == "sort":
                # DuckDB does not change a table that has a sort order.
                pyiceberg_catalog(own_server).load_table("default.moving").update_sort_order().commit()
            duckdb.execute(f"DELETE FROM {name} WHERE id % 7 = 1 AND id < 50000")
            duckdb.execute(f"DELETE FROM {name} WHERE id IN (16383, 16384, 119999)")
        finally:
            os.kill(worker, signal.SIGCONT)
        command.result()

    left = [n for n in range(119_999) if n % 11 and (n % 7 != 1 or n >= 50_000) and n not in (16_383, 16_384)]
    assert duckdb_rows(own_server, table, "SELECT list(id ORDER BY id) FROM {}") == [(left,)]
    outputs, deletes = live_files(table), live_files(table, deletes=True)
    assert 1 < len(deletes) <= len(outputs)
    assert all("/compacted-" in file.file_path for file in outputs + deletes)
    assert sum(file.record_count for file in outputs) - sum(file.record_count for file in deletes) == len(left)
    if version == 2:
        assert all(file.lower_bounds[PATH_FIELD_ID] == file.upper_bounds[PATH_FIELD_ID] for file in deletes)
        assert sorted(table.scan(selected_fields=("id",)).to_arrow()["id"].to_pylist()) == left

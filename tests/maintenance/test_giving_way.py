"""Compaction with its default settings, beside writers that know nothing of it."""

import itertools
import random
import time

import pyarrow as pa
import pytest

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.equality_deletes import upsert
from harness.spark import catalog_properties

MERGE_ON_READ = {f"write.{statement}.mode": "merge-on-read" for statement in ("delete", "update", "merge")}
LAYOUTS = {
    "copy-on-write": {"format-version": "2"},
    "position deletes": {"format-version": "2"} | MERGE_ON_READ,
    "deletion vectors": {"format-version": "3"} | MERGE_ON_READ,
}


def create(spark, name, properties):
    pairs = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
    spark.sql(f"CREATE TABLE {name} (id INT, label STRING) USING iceberg TBLPROPERTIES ({pairs})")


def summaries(catalog, namespace, name):
    return [snapshot["summary"] for snapshot in catalog.load_table(namespace, name)["metadata"]["snapshots"]]


def compactions(catalog, namespace, name):
    return [summary for summary in summaries(catalog, namespace, name) if summary["operation"] == "replace"]


def file_count(summary):
    return int(summary["total-data-files"]) + int(summary["total-delete-files"])


def mixed_statements(name, rows, chance):
    """Yields inserts, updates, deletes and merges without end, keeping `rows` as the table should be after each."""
    fresh = itertools.count()
    for step in itertools.count():
        for _ in range(2):
            added = {next(fresh): f"inserted {step}" for _ in range(20)}
            rows |= added
            yield f"INSERT INTO {name} VALUES {', '.join(map(str, added.items()))}"
        key = chance.choice(sorted(rows))
        if step % 3 == 0:
            rows[key] = f"updated {step}"
            yield f"UPDATE {name} SET label = 'updated {step}' WHERE id = {key}"
        elif step % 3 == 1:
            del rows[key]
            yield f"DELETE FROM {name} WHERE id = {key}"
        else:
            merged = {key: f"merged {step}", next(fresh): f"merged {step}"}
            rows |= merged
            values = ", ".join(map(str, merged.items()))
            yield (
                f"MERGE INTO {name} t USING (SELECT * FROM VALUES {values} v(id, label)) s ON t.id = s.id "
                "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            )


@pytest.fixture(scope="module")
def spark(spark35, server):
    """With a catalog `cached` that keeps its tables between statements, as Spark does by default."""
    spark35.add_catalog("cached", catalog_properties(server))
    return spark35


@pytest.mark.parametrize(
    "layout",
    [
        "position deletes",
        *(pytest.param(name, marks=pytest.mark.long) for name in LAYOUTS if name != "position deletes"),
    ],
)
def test_no_statement_of_a_mixed_job_fails(spark, catalog, namespace, server, layout):
    name = f"cached.{namespace}.ledger"
    create(spark, name, LAYOUTS[layout])
    rows = {}
    statements = mixed_statements(name, rows, random.Random(7))
    for _ in range(1500):
        spark.sql(next(statements))
        if len(compactions(catalog, namespace, "ledger")) >= 5:
            break

    history = summaries(catalog, namespace, "ledger")
    landed = compactions(catalog, namespace, "ledger")
    assert len(landed) >= 5
    written = sum(int(each.get("added-data-files", 0)) for each in history if each["operation"] != "replace")
    assert file_count(landed[-1]) <= 12 < written
    assert dict(spark.sql(f"SELECT * FROM {name}")) == rows
    assert spark.sql(f"SELECT count(*) FROM {name}") == [(len(rows),)]
    with duckdb_connection(server) as duckdb:
        assert duckdb.sql(f"FROM lake.{namespace}.ledger ORDER BY id").fetchall() == sorted(rows.items())


def test_a_stream_of_upserts_is_compacted_as_it_goes(spark, catalog, namespace):
    name = f"lake.{namespace}.prices"
    create(spark, name, {"format-version": "2"})
    chance = random.Random(11)
    rows = {}
    for step in range(3000):
        changed = {chance.randrange(200): f"step {step}" for _ in range(5)}
        upsert(spark, name, changed)
        rows |= changed
        if len(compactions(catalog, namespace, "prices")) >= 3:
            break

    landed = compactions(catalog, namespace, "prices")
    assert len(landed) >= 3
    assert all(
        file_count(each) < int(each["deleted-data-files"]) + int(each["removed-delete-files"]) for each in landed
    )
    assert sorted(spark.sql(f"SELECT * FROM {name}")) == sorted(rows.items())


def test_a_table_that_falls_silent_is_compacted_unasked_from_five_files_up(server, catalog, namespace):
    iceberg = pyiceberg_catalog(server)
    for name, appends in [("four", 4), ("five", 5)]:
        table = iceberg.create_table((namespace, name), pa.schema([("id", pa.int64())]))
        for number in range(appends):
            table.append(pa.table({"id": [number]}))

    deadline = time.monotonic() + 180
    while not compactions(catalog, namespace, "five"):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    scan = iceberg.load_table((namespace, "five")).scan()
    assert len(list(scan.plan_files())) == 1
    assert scan.to_arrow()["id"].to_pylist() == [0, 1, 2, 3, 4]
    assert compactions(catalog, namespace, "four") == []

"""What may happen to a table between a rewrite and its commit. An automatic compaction waits there for a quiet moment,
so each test starts with one waiting, and then plays the other side."""

import pyarrow as pa
import pytest
from pyiceberg.exceptions import CommitFailedException, ValidationException

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.environment import unique_name
from harness.equality_deletes import upsert
from harness.rest import SignedClient
from harness.server import wait_until
from harness.spark import SparkError, catalog_properties

SCHEMA = pa.schema([("id", pa.int32()), ("label", pa.string())])
ROWS = [(number, f"row {number}") for number in range(60)]
MERGE_ON_READ = {"write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read"}


class Racing:
    """A table of six small files, whose automatic compaction starts with `await_rewrite`."""

    def __init__(self, server, catalog, properties):
        self.server = server
        self.admin = SignedClient(f"{server.endpoint}/nilas/v1", server.admin)
        self.namespace = unique_name("ns")
        catalog.create_namespace(self.namespace)
        self.name = f"lake.{self.namespace}.racing"
        self.iceberg = pyiceberg_catalog(server)
        table = self.iceberg.create_table((self.namespace, "racing"), SCHEMA, properties=properties)
        self.admin.call("PATCH", f"/tables/{self.name}/maintenance", {"compaction": False})
        for start in range(0, len(ROWS), 10):
            table.append(
                pa.Table.from_pylist(
                    [dict(zip(SCHEMA.names, row, strict=True)) for row in ROWS[start : start + 10]], SCHEMA
                )
            )

    def load(self):
        return self.iceberg.load_table((self.namespace, "racing"))

    def await_rewrite(self):
        self.admin.call("PATCH", f"/tables/{self.name}/maintenance", {"compaction": True})
        wait_until(lambda: any(run["step"].startswith("Waiting") for run in self.status()["current"]))
        return self

    def status(self):
        return self.admin.call("GET", f"/tables/{self.name}/maintenance")

    def end_the_wait(self):
        """Any run that is asked for does; this one changes nothing."""
        self.server.cli("table", "expire", self.name)
        return next(job["lastRun"] for job in self.status()["jobs"] if job["job"] == "compaction")

    def operations(self):
        return [snapshot.summary.operation.value for snapshot in self.load().snapshots()]

    def rows(self):
        with duckdb_connection(self.server) as duckdb:
            return duckdb.sql(f"FROM {self.name} ORDER BY id").fetchall()


@pytest.fixture
def racing(server, catalog):
    return lambda properties=None: Racing(server, catalog, properties or {}).await_rewrite()


@pytest.mark.parametrize("version", ["2", "3"])
def test_deletes_that_land_during_a_rewrite_are_carried_over(spark35, server, catalog, namespace, version):
    table = Racing(server, catalog, MERGE_ON_READ)
    if version == "3":
        spark35.sql(f"ALTER TABLE {table.name} SET TBLPROPERTIES ('format-version' = '3')")
    # The rewrite applies this one, so the rows of the next have moved.
    spark35.sql(f"DELETE FROM {table.name} WHERE id = 21")
    lineage = f"SELECT id, _row_id, _last_updated_sequence_number FROM {table.name} WHERE id % 7 <> 1 ORDER BY id"
    before = spark35.sql(lineage) if version == "3" else None
    table.await_rewrite()

    spark35.sql(f"DELETE FROM {table.name} WHERE id % 7 = 1")

    summary = catalog.load_table(table.namespace, "racing")["metadata"]["snapshots"][-1]["summary"]
    assert (summary["operation"], summary["added-position-deletes"], summary["total-position-deletes"]) == (
        "replace",
        "9",
        "9",
    )
    assert (summary["total-data-files"], summary["total-delete-files"]) == ("1", "1")
    expected = [row for row in ROWS if row[0] != 21 and row[0] % 7 != 1]
    assert spark35.sql(f"SELECT * FROM {table.name} ORDER BY id") == expected == table.rows()
    assert before is None or spark35.sql(lineage) == before


def test_equality_deletes_that_land_during_a_rewrite_still_apply(spark35, racing):
    spark35.sql("SELECT 1")
    table = racing()
    upsert(spark35, table.name, {5: "new", 55: "newer"})
    assert table.operations()[-2:] == ["overwrite", "replace"]
    assert table.rows() == sorted((dict(ROWS) | {5: "new", 55: "newer"}).items())


def test_a_rewrite_whose_input_a_writer_has_replaced_is_discarded(racing):
    table = racing()
    table.load().delete("id = 33")
    assert "replaced by a writer" in table.end_the_wait()["notes"][0]
    assert table.rows() == [row for row in ROWS if row[0] != 33]


def test_a_rollback_discards_the_rewrite(racing):
    table = racing()
    loaded = table.load()
    loaded.manage_snapshots().rollback_to_snapshot(loaded.snapshots()[1].snapshot_id).commit()
    table.end_the_wait()
    assert "replace" not in table.operations()
    assert table.rows() == ROWS[:20]


def test_a_drop_leaves_the_table_as_it_was(racing, server):
    table = racing()
    table.iceberg.drop_table((table.namespace, "racing"))
    server.cli("table", "restore", table.name)
    table.end_the_wait()
    assert table.rows() == ROWS


def test_write_audit_publish_is_not_spoiled(spark35, racing, server):
    table = racing()
    spark35.sql(f"ALTER TABLE {table.name} CREATE BRANCH audit")
    spark35.sql(f"INSERT INTO {table.name}.branch_audit VALUES (100, 'audited')")
    assert "The branch audit builds on the head of main" in server.cli("table", "compact", table.name).stdout
    assert "replace" not in table.operations()

    spark35.sql(f"CALL lake.system.fast_forward('{table.namespace}.racing', 'main', 'audit')")
    spark35.sql(f"ALTER TABLE {table.name} DROP BRANCH audit")
    server.cli("table", "compact", table.name)
    assert table.operations()[-1] == "replace"
    assert table.rows() == [*ROWS, (100, "audited")]


@pytest.mark.parametrize("properties", [{}, MERGE_ON_READ], ids=["copy-on-write", "merge-on-read"])
def test_a_spark_delete_that_a_compaction_overtakes_fails_or_takes_effect(spark35, server, catalog, properties):
    table = Racing(server, catalog, properties)
    stale = unique_name("stale")
    spark35.add_catalog(stale, catalog_properties(server))
    name = f"{stale}.{table.namespace}.racing"
    spark35.sql(f"SELECT count(*) FROM {name}")
    server.cli("table", "compact", table.name)

    try:
        spark35.sql(f"DELETE FROM {name} WHERE id = 33")
    except SparkError as error:
        assert "missing" in str(error).lower()  # noqa: PT017
        assert table.rows() == ROWS
        spark35.sql(f"DELETE FROM {name} WHERE id = 33")
    assert table.rows() == [row for row in ROWS if row[0] != 33]


def test_a_pyiceberg_delete_that_a_compaction_overtakes_fails_or_takes_effect(server, catalog):
    table = Racing(server, catalog, {})
    stale = table.load()
    server.cli("table", "compact", table.name)
    try:
        stale.delete("id = 33")
    except CommitFailedException, ValidationException:
        assert table.rows() == ROWS
        table.load().delete("id = 33")
    assert table.rows() == [row for row in ROWS if row[0] != 33]

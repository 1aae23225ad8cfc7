"""Spark's own maintenance procedures."""

import pytest

from harness.spark import SparkError

ALL = [(0,), (1,), (2,), (3,), (4,)]


@pytest.fixture
def table(spark, namespace):
    """Five appends of one row each."""
    name = f"{namespace}.t"
    spark.sql(f"CREATE TABLE {name} (id INT) USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')")
    for (number,) in ALL:
        spark.sql(f"INSERT INTO {name} VALUES ({number})")
    return name


def rows(spark, source):
    return spark.sql(f"SELECT * FROM {source} ORDER BY id")


def snapshots(spark, table):
    return [snapshot for (snapshot,) in spark.sql(f"SELECT snapshot_id FROM {table}.snapshots ORDER BY committed_at")]


def test_rewrite_data_files_then_expire_snapshots(spark, table):
    history = snapshots(spark, table)
    spark.sql(f"ALTER TABLE {table} CREATE TAG kept AS OF VERSION {history[1]}")
    [(rewritten, added, *_)] = spark.sql(f"CALL system.rewrite_data_files('{table}')")
    assert (rewritten, added) == (5, 1)
    assert rows(spark, table) == ALL

    [(deleted, *_)] = spark.sql(f"CALL system.expire_snapshots('{table}', TIMESTAMP '2999-01-01 00:00:00')")
    assert deleted == 3
    assert len(snapshots(spark, table)) == 2
    assert rows(spark, table) == ALL
    assert rows(spark, f"{table} VERSION AS OF 'kept'") == ALL[:2]
    with pytest.raises(SparkError, match="Cannot find snapshot"):
        rows(spark, f"{table} VERSION AS OF {history[0]}")


def test_rewrite_manifests_and_position_deletes(spark, table):
    assert spark.sql(f"CALL system.rewrite_manifests('{table}')") == [(5, 1)]
    spark.sql(f"CALL system.rewrite_data_files('{table}')")
    for number in (0, 1):
        spark.sql(f"DELETE FROM {table} WHERE id = {number}")
    everything = "options => map('rewrite-all', 'true')"
    [(_, added, *_)] = spark.sql(f"CALL system.rewrite_position_delete_files(table => '{table}', {everything})")
    assert added == 1
    assert rows(spark, table) == ALL[2:]


def test_roll_back_and_forward(spark, table):
    history = snapshots(spark, table)
    assert spark.sql(f"CALL system.rollback_to_snapshot('{table}', {history[1]})") == [(history[4], history[1])]
    assert rows(spark, table) == ALL[:2]
    spark.sql(f"CALL system.cherrypick_snapshot('{table}', {history[3]})")
    assert rows(spark, table) == [(0,), (1,), (3,)]
    spark.sql(f"CALL system.set_current_snapshot('{table}', {history[4]})")
    assert rows(spark, table) == ALL


def test_write_audit_publish(spark, table):
    spark.sql(f"ALTER TABLE {table} CREATE BRANCH audit")
    spark.sql(f"INSERT INTO {table}.branch_audit VALUES (5)")
    assert rows(spark, table) == ALL
    spark.sql(f"CALL system.fast_forward('{table}', 'main', 'audit')")
    assert rows(spark, table) == [*ALL, (5,)]


def test_compute_table_stats(spark, table, catalog, namespace):
    [(path,)] = spark.sql(f"CALL system.compute_table_stats('{table}')")
    [statistics] = catalog.load_table(namespace, "t")["metadata"]["statistics"]
    assert statistics["statistics-path"] == path
    assert statistics["blob-metadata"][0]["properties"]["ndv"] == "5"


def test_remove_orphan_files_is_told_that_nothing_is_listed(spark, table):
    with pytest.raises(SparkError, match="HadoopFileIO"):
        spark.sql(f"CALL system.remove_orphan_files(table => '{table}', prefix_listing => true)")
    assert rows(spark, table) == ALL

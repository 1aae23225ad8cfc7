"""The EMR guide's Hive Metastore and FileSystem set-ups on stock Spark, beside REST and maintenance."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pyarrow
import pytest

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.environment import unique_name
from harness.file_system_race import race
from harness.spark import SparkError
from harness.warehouse import WAREHOUSE, hive_catalog

CATALOGS = ["by_hive", "by_path", "by_rest"]


@pytest.fixture
def sql(spark_on_depot):
    return spark_on_depot.sql


@pytest.mark.parametrize("catalog", CATALOGS[:2])
def test_the_guides_statements(sql, rest, catalog):
    name = unique_name("port")
    db = f"{catalog}.{name}"
    for _ in range(2):
        sql(f"CREATE DATABASE IF NOT EXISTS {db}")
    sql(f"CREATE TABLE {db}.crew (id BIGINT NOT NULL COMMENT 'badge', data STRING) USING iceberg")
    sql(f"INSERT INTO {db}.crew VALUES (1, 'Ilse'), (2, 'Omar'), (3, 'Tuva')")
    assert sql(f"SELECT * FROM {db}.crew WHERE id = 2") == [(2, "Omar")]
    sql(f"UPDATE {db}.crew SET data = 'Wen' WHERE id = 3")
    sql(f"DELETE FROM {db}.crew WHERE id = 1")
    sql(
        f"CREATE TABLE {db}.loads (id BIGINT, data STRING, category STRING, ts TIMESTAMP, dt DATE) USING iceberg "
        "PARTITIONED BY (dt, category)"
    )
    rows = (
        f"({i}, 'l{i}', '{'XY'[i % 2]}', timestamp'2025-03-0{i} 08:00:00', date'2025-03-0{1 + i // 3}')"
        for i in range(1, 7)
    )
    sql(f"INSERT INTO {db}.loads VALUES {', '.join(rows)}")
    assert sql(f"SELECT id, dt FROM {db}.loads WHERE dt = '2025-03-02' AND category = 'X'") == [(4, date(2025, 3, 2))]
    for each in CATALOGS:
        assert sorted(sql(f"SELECT * FROM {each}.{name}.crew")) == [(2, "Omar"), (3, "Wen")]
        assert sorted(sql(f"SELECT category, COUNT(*) FROM {each}.{name}.loads GROUP BY category")) == [
            ("X", 3),
            ("Y", 3),
        ]
        assert sorted(row[1] for row in sql(f"SHOW TABLES IN {each}.{name}")) == ["crew", "loads"]
        assert (name,) in sql(f"SHOW DATABASES IN {each}")

    with pytest.raises(SparkError, match=r"not empty|non-empty"):
        sql(f"DROP DATABASE {db}")
    sql(f"DROP TABLE {db}.crew")
    sql(f"DROP TABLE {db}.loads PURGE")
    sql(f"DROP DATABASE {db}")
    assert rest.request("GET", f"/namespaces/{name}").status_code == 404
    assert (name,) not in sql("SHOW DATABASES IN by_path")


@pytest.mark.parametrize("creator", CATALOGS)
def test_one_table_all_three_ways(spark_on_depot, sql, depot, keys, db, creator):
    sql(f"CREATE TABLE {creator}.{db}.t USING iceberg AS SELECT 0L AS id")
    for number, catalog in enumerate(CATALOGS, start=1):
        sql(f"INSERT INTO {catalog}.{db}.t VALUES ({number})")
    pyiceberg_catalog(depot, bucket=WAREHOUSE).load_table(f"{db}.t").append(pyarrow.table({"id": [4]}))
    hive_catalog(depot).load_table(f"{db}.t").append(pyarrow.table({"id": [5]}))
    assert depot.cli_json("table", "compact", f"depot.{db}.t")["changed"]
    depot.cli("table", "reclaim", f"depot.{db}.t", "--yes")
    for number, catalog in enumerate(CATALOGS):
        sql(f"DELETE FROM {catalog}.{db}.t WHERE id = {number}")

    for catalog in CATALOGS:
        assert sorted(sql(f"SELECT id FROM {catalog}.{db}.t")) == [(3,), (4,), (5,)]
    assert sorted(hive_catalog(depot).load_table(f"{db}.t").scan().to_arrow()["id"].to_pylist()) == [3, 4, 5]
    if creator != "by_path":  # DuckDB does not know oss://.
        assert duckdb_connection(depot, bucket=WAREHOUSE).sql(f"SELECT sum(id) FROM depot.{db}.t").fetchall() == [(12,)]
    assert keys.get(f"warehouse/{db}/t/metadata/version-hint.text") == b"11"
    assert not [key for key in keys.list(f"warehouse/{db}/t/") if key.endswith(".temp")]
    assert "Failed to update version hint" not in spark_on_depot.log.read_text()


def test_writers_of_every_kind_go_on_beside_compaction(sql, depot, db):
    sql(f"CREATE TABLE by_path.{db}.t (id BIGINT) USING iceberg TBLPROPERTIES ('commit.retry.num-retries' = '30')")

    def append(catalog, ids):
        for each in ids:
            catalog.load_table(f"{db}.t").append(pyarrow.table({"id": [each]}))

    with ThreadPoolExecutor() as pool:
        others = [
            pool.submit(append, hive_catalog(depot), range(100, 125)),
            pool.submit(append, pyiceberg_catalog(depot, bucket=WAREHOUSE), range(200, 225)),
        ]
        for each in range(8):
            others.append(pool.submit(depot.cli, "table", "compact", f"depot.{db}.t"))
            sql(f"INSERT INTO {CATALOGS[each % 2]}.{db}.t VALUES ({each})")
        for other in others:
            other.result()
    expected = [(each,) for each in (*range(8), *range(100, 125), *range(200, 225))]
    assert sorted(sql(f"SELECT id FROM by_path.{db}.t")) == expected
    assert ("replace",) in sql(f"SELECT operation FROM by_hive.{db}.t.snapshots")


@pytest.mark.parametrize("catalog", CATALOGS[:2])
def test_a_purged_table_waits_in_the_trash_while_its_path_is_used_again(spark_on_depot, sql, depot, db, catalog):
    table = f"{catalog}.{db}.t"
    sql(f"CREATE TABLE {table} USING iceberg AS SELECT 'old' AS label")
    sql(f"INSERT INTO {table} VALUES ('older')")
    purge = """
jvm = spark._jvm.org.apache.iceberg
result = jvm.spark.Spark3Util.loadIcebergCatalog(spark._jsparkSession, catalog).dropTable(
    jvm.catalog.TableIdentifier.parse(name), True)
"""
    assert spark_on_depot.python(purge, catalog=catalog, name=f"{db}.t")
    [old] = [entry["id"] for entry in depot.cli_json("trash", "list") if entry["name"] == f"depot.{db}.t"]
    sql(f"CREATE TABLE {table} USING iceberg AS SELECT 'new' AS label")
    assert sql(f"SELECT * FROM {table}") == [("new",)]
    assert (
        "must not overlap"
        in depot.cli("table", "restore", f"depot.{db}.t", "--id", old, "--as", "other", check=False).stderr
    )

    sql(f"DROP TABLE {table}")
    depot.cli("table", "restore", f"depot.{db}.t", "--id", old)
    assert sorted(sql(f"SELECT * FROM {table}")) == [("old",), ("older",)]


def test_renames_views_and_replacing_through_hive(sql, db):
    sql(f"CREATE TABLE by_hive.{db}.a USING iceberg AS SELECT 1 AS id")
    sql(f"ALTER TABLE by_hive.{db}.a RENAME TO {db}.b")
    sql(f"CREATE OR REPLACE TABLE by_hive.{db}.b USING iceberg AS SELECT 2 AS id")
    sql(f"CREATE TABLE by_rest.{db}.a USING iceberg AS SELECT 3 AS id")
    sql(f"CREATE VIEW by_hive.{db}.v AS SELECT id FROM by_hive.{db}.a")
    sql(f"CREATE OR REPLACE VIEW by_hive.{db}.v AS SELECT id FROM by_hive.{db}.b")
    assert sql(f"SELECT * FROM by_rest.{db}.v") == [(2,)]
    assert [row[1] for row in sql(f"SHOW VIEWS IN by_hive.{db}")] == ["v"]
    sql(f"DROP VIEW by_hive.{db}.v")
    sql(f"ALTER DATABASE by_hive.{db} SET PROPERTIES ('team' = 'ice')")
    assert "team,ice" in str(sql(f"DESCRIBE DATABASE EXTENDED by_rest.{db}"))


def test_plain_files_beside_the_tables(spark_on_depot):
    code = "spark.range(count).write.mode('overwrite').parquet(path); result = spark.read.parquet(path).count()"
    path = f"s3a://{WAREHOUSE}/exports/{unique_name('job')}"
    assert [spark_on_depot.python(code, path=path, count=count) for count in (5, 3)] == [5, 3]


def test_eight_file_system_writers_lose_no_commit(depot):
    depot.cli("bucket", "create", "racing", "--kind", "warehouse")
    outcome = race(depot.endpoint, depot.admin, "racing", writers=8, commits_each=5)
    assert len(outcome.acknowledged) == 40
    assert outcome.in_table == outcome.acknowledged

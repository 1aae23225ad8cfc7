"""Imports from real catalogs, and exports, as stock Spark reads them."""

import json
import shutil

import pytest

from harness.back_ends import STORAGE_KEY
from harness.environment import unique_name
from harness.server import Server
from harness.services import HiveMetastore, Minio, ReferenceCatalog
from harness.spark import catalog_properties
from migration.histories import fingerprint, history_of, write_history


@pytest.fixture
def spark(spark_on_depot):
    return spark_on_depot


def add_catalog(spark, properties):
    name = unique_name("source")
    spark.add_catalog(name, properties | {"cache-enabled": "false"})
    return name


@pytest.mark.parametrize(
    ("version", "properties"),
    [
        (1, {"write.metadata.compression-codec": "gzip", "write.format.default": "orc"}),
        (2, {"write.delete.granularity": "partition"}),
        pytest.param(2, {"write.format.default": "avro"}, marks=pytest.mark.long),
        (3, {}),
    ],
)
def test_a_folder_goes_in_and_comes_out(spark, tmp_path, version, properties):
    folders = add_catalog(spark, {"type": "hadoop", "warehouse": str(tmp_path)})
    write_history(spark, f"{folders}.old.t", version, **properties)
    history, before = history_of(spark, f"{folders}.old.t", version), fingerprint(tmp_path / "old")
    with Server(tmp_path / "server") as server:
        imported = server.cli_json("table", "import", str(tmp_path / "old/t"), "lake.new.t")
        assert (imported["snapshots"], fingerprint(tmp_path / "old")) == (len(history[0]), before)
        shutil.rmtree(tmp_path / "old")
        table = f"{add_catalog(spark, catalog_properties(server))}.new.t"
        assert history_of(spark, table, version) == history
        assert not server.cli_json("table", "maintenance", "lake.new.t")["expiry"]
        server.cli("table", "export", "lake.new.t", str(tmp_path / "out/t"))
        rows = spark.sql(f"SELECT * FROM {table} ORDER BY id")
        server.cli("table", "compact", "lake.new.t")
        spark.sql(f"DELETE FROM {table} WHERE id = 1")
        assert spark.sql(f"SELECT * FROM {table} ORDER BY id") == rows[1:]
        server.cli("data", "check")
    assert history_of(spark, f"{folders}.out.t", version) == history
    spark.sql(f"DELETE FROM {folders}.out.t WHERE id = 1")
    assert spark.sql(f"SELECT * FROM {folders}.out.t ORDER BY id") == rows[1:]


def test_a_database_of_a_hive_metastore_goes_into_a_warehouse(spark, depot, tmp_path):
    db = unique_name("db")
    with HiveMetastore(tmp_path / "hive") as hive:
        source = add_catalog(spark, {"type": "hive", "uri": hive.uri})
        spark.python("spark.conf.set('iceberg.engine.hive.lock-enabled', 'false')")
        try:
            spark.sql(f"CREATE DATABASE {source}.{db}")
            write_history(spark, f"{source}.{db}.a", 2, **{"write.data.path": f"file:{tmp_path}/apart"})
            spark.sql(f"CREATE TABLE {source}.{db}.empty (id INT) USING iceberg")
            spark.sql(f"CREATE VIEW {source}.{db}.v AS SELECT 1")
        finally:
            spark.python("spark.conf.unset('iceberg.engine.hive.lock-enabled')")
        history = history_of(spark, f"{source}.{db}.a", 2)
        depot.cli("table", "import", hive.uri, f"depot.{db}.empty")
        outcome = depot.cli_json("namespace", "import", hive.uri, f"depot.{db}")
        assert "no such table" in depot.cli("table", "import", hive.uri, f"depot.{db}.absent", check=False).stderr
    assert [table["name"] for table in outcome["tables"]] == [f"depot.{db}.a"]
    assert (outcome["importedBefore"], outcome["leftOut"]) == ([f"depot.{db}.empty"], ["v"])
    shutil.rmtree(tmp_path)
    assert history_of(spark, f"by_path.{db}.a", 2) == history
    spark.sql(f"INSERT INTO by_hive.{db}.a VALUES (99, 'new', NULL)")


def test_the_reference_server_and_its_s3_service(spark, depot, tmp_path, monkeypatch):
    db = unique_name("db")
    monkeypatch.setenv("NILAS_SOURCE_ACCESS_KEY_ID", STORAGE_KEY.access_key_id)
    monkeypatch.setenv("NILAS_SOURCE_SECRET_ACCESS_KEY", STORAGE_KEY.secret_access_key)
    with Minio(tmp_path / "minio") as minio, ReferenceCatalog(tmp_path / "rest", minio) as reference:
        source = add_catalog(spark, {"type": "rest", "uri": reference.uri} | reference.storage_properties)
        spark.sql(f"CREATE DATABASE {source}.old")
        write_history(spark, f"{source}.old.t", 3)
        history, storage = history_of(spark, f"{source}.old.t", 3), ["--source-endpoint", minio.endpoint]
        outcome = depot.cli_json(
            "namespace", "import", reference.uri, f"lake.{db}", "--source-namespace", "old", *storage
        )
        refusal = depot.cli("table", "import", "s3://files/reference/old/t", f"lake.{db}.file", *storage, check=False)
        assert outcome["tables"][0]["source"] in refusal.stderr
        depot.cli("table", "import", outcome["tables"][0]["source"], f"lake.{db}.file", *storage)
    assert history_of(spark, f"lake.{db}.t", 3) == history
    assert spark.sql(f"SELECT * FROM lake.{db}.file ORDER BY id") == spark.sql(f"SELECT * FROM lake.{db}.t ORDER BY id")


def test_another_nilas_with_its_vended_keys(spark, depot, own_server, monkeypatch):
    db = unique_name("db")
    spark.sql(f"CREATE TABLE by_path.{db}.t USING iceberg AS SELECT 1 AS id")
    command = ["table", "import", f"{depot.endpoint}/iceberg", f"lake.{db}.t", "--source-warehouse", "depot"]
    assert "NILAS_SOURCE_CREDENTIAL" in own_server.cli(*command, check=False).stderr
    monkeypatch.setenv("NILAS_SOURCE_CREDENTIAL", f"{depot.admin.access_key_id}:{depot.admin.secret_access_key}")
    own_server.cli(*command)
    assert "depot" not in json.dumps(own_server.cli_json("table", "show", f"lake.{db}.t"))
    assert spark.sql(f"SELECT * FROM {add_catalog(spark, catalog_properties(own_server))}.{db}.t") == [(1,)]

"""The OSS Tables guide as a team runs it: HTTPS with a private authority, an STS token, and executors of their own."""

import time

import pytest

from harness.access import Administration, session_token
from harness.certificates import Authority
from harness.environment import DEV
from harness.server import Server
from harness.spark import Spark, catalog_settings, spark_jars
from spark.oss_tables_guide import CATALOG, REGION, follow_the_guide, guide_properties

# Java takes a new credential at each request once its own has under a few minutes left, as these always have.
CREDENTIAL_SECONDS = 8


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def https_server(authority, tmp_path_factory):
    flags = ("--credential-lifetime", f"{CREDENTIAL_SECONDS}s")
    with Server(tmp_path_factory.mktemp("server"), *flags, tls=authority) as server:
        yield server


@pytest.fixture(scope="module")
def cluster(https_server, authority, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    # The workers keep their files in Spark's home, so it gets one of its own.
    home = folder / "home"
    home.mkdir()
    for part in next((DEV / "spark-3.5").glob("lib/*/site-packages/pyspark")).iterdir():
        (home / part.name).symlink_to(part)

    settings = {"spark.master": "local-cluster[2,1,1024]", "spark.task.maxFailures": "1", "spark.locality.wait": "0"}
    trust = authority.java_options()
    for side in ("driver", "executor"):
        settings[f"spark.{side}.extraJavaOptions"] = trust
        settings[f"spark.{side}.extraClassPath"] = ":".join(spark_jars("3.5"))
    settings |= catalog_settings(CATALOG, guide_properties(https_server.endpoint))
    token = session_token(https_server, Administration(https_server).create_user("editor", "lake").key)
    with Spark("3.5", folder, settings, token.environment() | {"AWS_REGION": REGION, "SPARK_HOME": str(home)}) as spark:
        yield spark


def test_the_whole_guide(cluster):
    follow_the_guide(cluster)


def test_a_job_outlives_its_first_credential(cluster, https_server):
    table = f"{CATALOG}.default.slow"
    pause_seconds = CREDENTIAL_SECONDS + 1
    started = time.monotonic()
    cluster.sql(f"""CREATE TABLE {table} USING iceberg AS
        SELECT id, java_method('java.lang.Thread', 'sleep', {pause_seconds * 1000}L) AS paused,
            java_method('java.lang.System', 'getProperty', 'sun.java.command') AS program
        FROM range(0, 2, 1, 2)""")
    assert time.monotonic() - started > pause_seconds

    rows = cluster.sql(f"SELECT id, program FROM {table} ORDER BY id")
    assert [row[0] for row in rows] == [0, 1]
    assert all("CoarseGrainedExecutorBackend" in program for _, program in rows)
    assert Administration(https_server).audit(refused="true") == []


def test_one_table_through_two_addresses(cluster, https_server):
    public = f"https://localhost:{https_server.port}"
    cluster.add_catalog("outside", guide_properties(public))
    cluster.sql(f"CREATE TABLE {CATALOG}.default.shared USING iceberg AS SELECT 'internal' AS via")
    cluster.sql("INSERT INTO outside.default.shared VALUES ('public')")
    cluster.sql(f"REFRESH TABLE {CATALOG}.default.shared")

    for catalog, address in ((CATALOG, https_server.endpoint), ("outside", public)):
        table = f"{catalog}.default.shared"
        assert cluster.sql(f"SELECT via FROM {table} ORDER BY via") == [("internal",), ("public",)]
        storage = cluster.python(
            "table = spark._jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, name)\n"
            "result = table.io().properties().get('s3.endpoint')",
            name=table,
        )
        assert storage == address

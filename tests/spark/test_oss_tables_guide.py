"""Every setting and kind of statement in Alibaba's guide to OSS Tables on Spark, on the versions that it names."""

import pytest

from harness.spark import EXTENSIONS, Spark, catalog_settings, spark_environment, spark_jars
from harness.spark_sql import SparkSqlShell
from spark.oss_tables_guide import CATALOG, REGION, follow_the_guide, guide_properties


def guide_set_up(server, keys, host):
    """The guide's settings and environment, with the region only where the keys are."""
    properties = guide_properties(f"http://{host}:{server.port}")
    if keys == "environment":
        if host == "localhost":  # Optional beside AWS_REGION, so half of the runs go without.
            del properties["rest.signing-region"]
        env = server.admin.environment() | {"AWS_REGION": REGION}
    else:
        for plane in ("s3", "rest"):
            properties[f"{plane}.access-key-id"] = server.admin.access_key_id
            properties[f"{plane}.secret-access-key"] = server.admin.secret_access_key
        properties["client.region"] = REGION
        env = {"AWS_REGION": None}
    return EXTENSIONS | catalog_settings(CATALOG, properties), env


def start(interface, settings, env, folder):
    jars = ",".join(spark_jars("3.5"))
    if interface == "pyspark":
        return Spark("3.5", folder, settings | {"spark.jars": jars}, env)
    flags = [flag for name, value in settings.items() for flag in ("--conf", f"{name}={value}")]
    return SparkSqlShell(["spark-sql", "--jars", jars, *flags], folder, spark_environment("3.5", env))


@pytest.mark.parametrize(
    ("interface", "keys", "host"),
    [
        ("pyspark", "environment", "127.0.0.1"),
        ("pyspark", "properties", "localhost"),
        ("spark-sql", "environment", "localhost"),
        pytest.param("pyspark", "environment", "localhost", marks=pytest.mark.long),
        pytest.param("pyspark", "properties", "127.0.0.1", marks=pytest.mark.long),
        pytest.param("spark-sql", "environment", "127.0.0.1", marks=pytest.mark.long),
        pytest.param("spark-sql", "properties", "127.0.0.1", marks=pytest.mark.long),
        pytest.param("spark-sql", "properties", "localhost", marks=pytest.mark.long),
    ],
)
def test_the_whole_guide(server, tmp_path, interface, keys, host):
    with start(interface, *guide_set_up(server, keys, host), tmp_path) as session:
        follow_the_guide(session)

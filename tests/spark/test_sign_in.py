"""The ways in which Spark proves who it is, beside the guide's."""

from dataclasses import replace

import pytest

from harness.environment import unique_name
from harness.spark import SparkError, catalog_properties


def attach(spark, properties):
    name = unique_name("catalog")
    spark.add_catalog(name, properties)
    return name


def assert_usable(spark, catalog, namespace):
    spark.sql(f"CREATE TABLE {catalog}.{namespace}.t USING iceberg AS SELECT 1 AS id")
    spark.sql(f"INSERT INTO {catalog}.{namespace}.t VALUES (2)")
    assert spark.sql(f"SELECT * FROM {catalog}.{namespace}.t ORDER BY id") == [(1,), (2,)]


def test_oauth2_needs_no_storage_settings(spark, server, namespace):
    credential = f"{server.admin.access_key_id}:{server.admin.secret_access_key}"
    properties = {"type": "rest", "uri": server.endpoint, "warehouse": "lake", "credential": credential}
    assert_usable(spark, attach(spark, properties), namespace)


def test_the_settings_for_amazon_s3_tables(spark, server, namespace):
    arn = "arn:aws:s3tables:eu-north-1:123456789012:bucket/lake"
    properties = catalog_properties(server, bucket=arn) | {"rest.signing-region": "eu-north-1"}
    assert_usable(spark, attach(spark, properties), namespace)


@pytest.mark.parametrize(
    ("key_change", "setting_change", "cause"),
    [
        ({"access_key_id": "NILASNOSUCHKEY000000"}, {}, "Unknown access key"),
        ({"secret_access_key": "mistyped"}, {}, "(?i)signature"),
        ({}, {"rest.signing-name": "glue"}, "glue.*osstables"),
        ({}, {"warehouse": "no-such-lake"}, "no-such-lake"),
    ],
    ids=["key", "secret", "signing-name", "warehouse"],
)
def test_a_wrong_setting_is_named_in_sparks_error(spark, server, key_change, setting_change, cause):
    catalog = attach(spark, catalog_properties(server, replace(server.admin, **key_change)) | setting_change)
    with pytest.raises(SparkError, match=cause) as failure:
        spark.sql(f"SHOW NAMESPACES IN {catalog}")
    assert server.admin.secret_access_key not in str(failure.value)

"""Buckets and tables that the clouds' SDKs make are ones that Spark can use."""

import alibabacloud_oss_v2 as oss
from alibabacloud_oss_v2 import tables

from harness.environment import unique_name
from harness.spark import catalog_properties


def attach(spark, server, arn, signing_name):
    name = unique_name("managed")
    spark.add_catalog(name, catalog_properties(server, bucket=arn) | {"rest.signing-name": signing_name})
    return name


def test_boto3(server, s3tables, spark35):
    arn = s3tables.create_table_bucket(name=unique_name("boto").replace("_", "-"))["arn"]
    place = {"tableBucketARN": arn, "namespace": "ice"}
    s3tables.create_namespace(tableBucketARN=arn, namespace=["ice"])
    fields = [{"name": "id", "type": "long", "required": True}, {"name": "label", "type": "string"}]
    s3tables.create_table(**place, name="floes", format="ICEBERG", metadata={"iceberg": {"schema": {"fields": fields}}})

    catalog = attach(spark35, server, arn, "s3tables")
    spark35.sql(f"INSERT INTO {catalog}.ice.floes VALUES (1, 'pancake')")
    s3tables.rename_table(**place, name="floes", newName="bergs")
    assert spark35.sql(f"SELECT * FROM {catalog}.ice.bergs") == [(1, "pancake")]
    newest = spark35.sql(f"SELECT file FROM {catalog}.ice.bergs.metadata_log_entries")[-1][0]
    assert s3tables.get_table_metadata_location(**place, name="bergs")["metadataLocation"] == newest

    s3tables.delete_table(**place, name="bergs")
    assert spark35.sql(f"SHOW TABLES IN {catalog}.ice") == []


def test_alibabas_sdk(server, spark35):
    key = oss.credentials.StaticCredentialsProvider(server.admin.access_key_id, server.admin.secret_access_key)
    client = tables.Client(oss.Config(region="cn-qingdao", endpoint=server.endpoint, credentials_provider=key))
    models = tables.models
    arn = client.create_table_bucket(models.CreateTableBucketRequest(name=unique_name("oss").replace("_", "-"))).arn
    place = {"table_bucket_arn": arn, "namespace": "ice"}
    client.create_namespace(models.CreateNamespaceRequest(table_bucket_arn=arn, namespace=["ice"]))
    fields = [
        models.SchemaField(name="id", type="long", required=True),
        models.SchemaField(name="label", type="string"),
    ]
    metadata = models.TableMetadata(iceberg=models.IcebergMetadata(schema=models.IcebergSchema(fields=fields)))
    client.create_table(models.CreateTableRequest(**place, name="floes", format="ICEBERG", metadata=metadata))

    catalog = attach(spark35, server, arn, "osstables")
    spark35.sql(f"INSERT INTO {catalog}.ice.floes VALUES (1, 'pancake')")
    client.rename_table(models.RenameTableRequest(**place, name="floes", new_name="bergs"))
    assert spark35.sql(f"SELECT * FROM {catalog}.ice.bergs") == [(1, "pancake")]

    spark35.sql(f"CREATE TABLE {catalog}.ice.leads (id INT) USING iceberg")
    client.delete_table(models.DeleteTableRequest(**place, name="bergs"))
    assert [table.name for table in client.list_tables(models.ListTablesRequest(**place)).tables] == ["leads"]

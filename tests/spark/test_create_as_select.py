"""CTAS and RTAS, which write files before the catalog has the table or its new schema."""

import pytest

from harness.spark import SparkError

FAILING_QUERY = "SELECT id, IF(id = 5000, raise_error('cut short'), 'fine') AS state FROM range(0, 6000, 1, 3)"


def test_a_large_ctas_uploads_in_parts(spark, namespace, s3):
    # 55 MiB that does not compress; Iceberg switches to parts of 32 MiB at 48 MiB.
    noise = "unhex(concat(sha2(string(id), 512), sha2(string(-id - 1), 512)))"
    rows = f"SELECT id, {noise} AS noise FROM range(0, 450000, 1, 1)"
    spark.sql(f"CREATE TABLE {namespace}.big USING iceberg AS {rows}")

    [(path, size)] = spark.sql(f"SELECT file_path, file_size_in_bytes FROM {namespace}.big.files")
    head = s3.head_object(Bucket="lake", Key=path.removeprefix("s3://lake/"))
    assert head["ContentLength"] == size
    assert head["ETag"].endswith('-2"'), "an object that came in parts has their number in its ETag"
    digest = "SELECT count(*), bit_xor(xxhash64(id, noise)) FROM"
    assert spark.sql(f"{digest} {namespace}.big") == spark.sql(f"{digest} ({rows})")


def test_a_failed_ctas_leaves_no_table(spark, namespace):
    with pytest.raises(SparkError, match="cut short"):
        spark.sql(f"CREATE TABLE {namespace}.t USING iceberg AS {FAILING_QUERY}")
    assert spark.sql(f"SHOW TABLES IN {namespace}") == []
    spark.sql(f"CREATE TABLE {namespace}.t USING iceberg AS SELECT 1 AS id")
    assert spark.sql(f"SELECT * FROM {namespace}.t") == [(1,)]


def test_rtas_changes_the_schema_and_keeps_the_history(spark, namespace):
    table = f"{namespace}.t"
    spark.sql(f"CREATE OR REPLACE TABLE {table} USING iceberg AS SELECT id FROM range(3)")
    [(first,)] = spark.sql(f"SELECT snapshot_id FROM {table}.snapshots")
    spark.sql(f"""REPLACE TABLE {table} USING iceberg PARTITIONED BY (parity)
        AS SELECT id % 2 AS parity, concat('n', id) AS word FROM range(3)""")

    assert spark.sql(f"SELECT * FROM {table} ORDER BY word") == [(0, "n0"), (1, "n1"), (0, "n2")]
    assert spark.sql(f"SELECT partition.parity, record_count FROM {table}.partitions ORDER BY 1") == [(0, 2), (1, 1)]
    assert spark.sql(f"SELECT * FROM {table} VERSION AS OF {first} ORDER BY id") == [(0,), (1,), (2,)]


def test_a_failed_rtas_changes_nothing(spark, namespace):
    spark.sql(f"CREATE TABLE {namespace}.t USING iceberg AS SELECT 'kept' AS word")
    with pytest.raises(SparkError, match="cut short"):
        spark.sql(f"REPLACE TABLE {namespace}.t USING iceberg AS {FAILING_QUERY}")
    assert spark.sql(f"SELECT * FROM {namespace}.t") == [("kept",)]


def test_the_server_chooses_the_location(spark, namespace, catalog):
    spark.sql(f"CREATE TABLE {namespace}.t USING iceberg LOCATION 's3://lake/my/choice' AS SELECT 7 AS id")
    assert "my/choice" not in catalog.load_table(namespace, "t")["metadata"]["location"]
    assert spark.sql(f"SELECT * FROM {namespace}.t") == [(7,)]


def test_a_dropped_name_starts_afresh(spark, namespace):
    for word in ("old", "new"):
        spark.sql(f"DROP TABLE IF EXISTS {namespace}.t PURGE")
        spark.sql(f"CREATE TABLE {namespace}.t USING iceberg AS SELECT '{word}' AS word")
        assert spark.sql(f"SELECT * FROM {namespace}.t") == [(word,)]
    assert spark.sql(f"SELECT count(*) FROM {namespace}.t.snapshots") == [(1,)]

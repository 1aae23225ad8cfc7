"""Upserts by key, as Flink commits them. Spark SQL never writes equality deletes, so this drives Iceberg's Java API."""

from collections.abc import Mapping

from harness.spark import Spark

UPSERT = """
jvm = spark._jvm
iceberg = jvm.org.apache.iceberg
table = iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, name)
schema = table.schema()
key_schema = schema.select(["id"])
key_ids = spark.sparkContext._gateway.new_array(jvm.int, 1)
key_ids[0] = schema.findField("id").fieldId()
writers = iceberg.data.GenericAppenderFactory(schema, table.spec(), key_ids, key_schema, None)
files = iceberg.io.OutputFileFactory.builderFor(table, 0, 0).format(iceberg.FileFormat.PARQUET).build()
data = writers.newDataWriter(files.newOutputFile(), iceberg.FileFormat.PARQUET, None)
deletes = writers.newEqDeleteWriter(files.newOutputFile(), iceberg.FileFormat.PARQUET, None)
for key, label in rows.items():
    for writer, its_schema, values in [(data, schema, [key, label]), (deletes, key_schema, [key])]:
        record = iceberg.data.GenericRecord.create(its_schema)
        for place, value in enumerate(values):
            record.set(place, value)
        writer.write(record)
data.close()
deletes.close()
table.newRowDelta().addRows(data.toDataFile()).addDeletes(deletes.toDeleteFile()).commit()
result = None
"""


def upsert(spark: Spark, name: str, rows: Mapping[int, str]) -> None:
    """One commit to an unpartitioned table with the columns `id INT` and `label STRING`."""
    spark.python(UPSERT, name=name, rows=dict(rows))

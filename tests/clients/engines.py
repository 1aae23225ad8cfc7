"""The same few table operations, as each client spells them. A table is (namespace, name)."""

import polars
import pyarrow
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import LongType

ID_AND_LABEL = pyarrow.schema([("id", pyarrow.int64()), ("label", pyarrow.string())])


def values(rows):
    return "VALUES " + ", ".join(
        f"({', '.join('NULL' if cell is None else repr(cell) for cell in row)})" for row in rows
    )


def arrow_rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


class SqlEngine:
    """What Spark and DuckDB spell alike."""

    def name(self, table):
        return ".".join(f"{self.quote}{part}{self.quote}" for part in ("lake", *table))

    def insert(self, table, rows):
        self.sql(f"INSERT INTO {self.name(table)} {values(rows)}")

    def delete(self, table, where):
        self.sql(f"DELETE FROM {self.name(table)} WHERE {where}")

    def merge(self, table, rows):
        self.sql(f"""MERGE INTO {self.name(table)} AS old USING (SELECT * FROM ({values(rows)}) AS v (id, label)) AS new
            ON old.id = new.id WHEN MATCHED THEN UPDATE SET label = new.label
            WHEN NOT MATCHED THEN INSERT (id, label) VALUES (new.id, new.label)""")

    def add_column(self, table, column):
        self.sql(f"ALTER TABLE {self.name(table)} ADD COLUMN {column} BIGINT")

    def rename_column(self, table, old, new):
        self.sql(f"ALTER TABLE {self.name(table)} RENAME COLUMN {old} TO {new}")

    def drop_column(self, table, column):
        self.sql(f"ALTER TABLE {self.name(table)} DROP COLUMN {column}")

    def create_namespace(self, namespace):
        self.sql(f"CREATE SCHEMA {self.name([namespace])}")

    def drop(self, table):
        self.sql(f"DROP TABLE {self.name(table)}")

    def read(self, table, where="true", snapshot=None):
        version = self.as_of.format(snapshot) if snapshot else ""
        return self.sql(f"SELECT * FROM {self.name(table)} {version} WHERE {where}")


class SparkEngine(SqlEngine):
    quote = "`"
    as_of = "VERSION AS OF {}"

    def __init__(self, spark):
        self.sql = spark.sql

    def create(self, table, version=2):
        modes = ", ".join(f"'write.{verb}.mode' = 'merge-on-read'" for verb in ("delete", "update", "merge"))
        self.sql(f"""CREATE TABLE {self.name(table)} (id BIGINT, label STRING) USING iceberg
            TBLPROPERTIES ('format-version' = '{version}', {modes})""")

    def partition_by_bucket(self, table):
        self.sql(f"ALTER TABLE {self.name(table)} ADD PARTITION FIELD bucket(4, id)")

    def rename(self, table, name):
        self.sql(f"ALTER TABLE {self.name(table)} RENAME TO `{table[0]}`.`{name}`")

    def create_ref(self, table, kind, ref):
        self.sql(f"ALTER TABLE {self.name(table)} CREATE {kind} {ref}")

    def insert_on_branch(self, table, branch, rows):
        self.insert((*table, f"branch_{branch}"), rows)


class DuckDbEngine(SqlEngine):
    quote = '"'
    as_of = "AT (VERSION => {})"

    def __init__(self, connection):
        self.connection = connection

    def sql(self, statement):
        return self.connection.execute(statement).fetchall()

    def create(self, table, version=2):
        self.sql(f"CREATE TABLE {self.name(table)} (id BIGINT, label VARCHAR) WITH ('format-version' = '{version}')")

    def partition_by_bucket(self, table):
        self.sql(f"ALTER TABLE {self.name(table)} SET PARTITIONED BY (bucket(4, id))")

    def rename(self, table, name):
        self.sql(f'ALTER TABLE {self.name(table)} RENAME TO "{name}"')


class PyIcebergEngine:
    def __init__(self, catalog):
        self.catalog = catalog
        self.load = catalog.load_table

    def create_namespace(self, namespace):
        self.catalog.create_namespace((namespace,))

    def create(self, table, version=2):
        self.catalog.create_table(table, ID_AND_LABEL, properties={"format-version": str(version)})

    def arrow(self, table, rows):
        schema = self.load(table).schema().as_arrow()
        return pyarrow.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)

    def insert(self, table, rows):
        self.insert_on_branch(table, "main", rows)

    def insert_on_branch(self, table, branch, rows):
        self.load(table).append(self.arrow(table, rows), branch=branch)

    def delete(self, table, where):
        self.load(table).delete(where)

    def merge(self, table, rows):
        self.load(table).upsert(self.arrow(table, rows), join_cols=["id"])

    def add_column(self, table, column):
        self.load(table).update_schema().add_column(column, LongType()).commit()

    def rename_column(self, table, old, new):
        self.load(table).update_schema().rename_column(old, new).commit()

    def drop_column(self, table, column):
        self.load(table).update_schema().delete_column(column).commit()

    def partition_by_bucket(self, table):
        self.load(table).update_spec().add_field("id", BucketTransform(4)).commit()

    def create_ref(self, table, kind, ref):
        loaded = self.load(table)
        getattr(loaded.manage_snapshots(), f"create_{kind}")(loaded.current_snapshot().snapshot_id, ref).commit()

    def rename(self, table, name):
        self.catalog.rename_table(table, (table[0], name))

    def drop(self, table):
        self.catalog.drop_table(table)

    def read(self, table, where="true", snapshot=None):
        return arrow_rows(self.load(table).scan(where, snapshot_id=snapshot).to_arrow())


class PolarsReader:
    """Polars finds a table's files through PyIceberg, and reads them with its own S3 client."""

    def __init__(self, catalog):
        self.catalog = catalog

    def read(self, table, where="true", snapshot=None):
        frame = polars.scan_iceberg(self.catalog.load_table(table), snapshot_id=snapshot)
        return frame.filter(polars.sql_expr(where)).collect().rows()

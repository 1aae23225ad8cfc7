"""Tables with a history, and all that a copy must keep of them."""

import hashlib

from harness.equality_deletes import upsert


def write_history(spark, table, version, **properties):
    """Appends, deletes of each kind that the version has, a changed schema and spec, a tag, a branch and statistics."""
    modes = {f"write.{verb}.mode": "merge-on-read" for verb in ("delete", "update")} if version > 1 else {}
    listed = ", ".join(
        f"'{name}' = '{value}'" for name, value in ({"format-version": version} | modes | properties).items()
    )
    spark.sql(f"CREATE TABLE {table} (id INT, label STRING) USING iceberg TBLPROPERTIES ({listed})")
    spark.sql(f"INSERT INTO {table} SELECT id, concat('r', id % 2) FROM range(0, 40, 1, 2)")
    spark.sql(f"ALTER TABLE {table} CREATE TAG start")
    spark.sql(f"DELETE FROM {table} WHERE id % 7 = 0")
    if version > 1:
        upsert(spark, table, {3: "r1", 50: "冰 /?"})
    spark.sql(f"ALTER TABLE {table} CREATE BRANCH side")
    spark.sql(f"ALTER TABLE {table} ADD PARTITION FIELD label")
    spark.sql(f"ALTER TABLE {table} ADD COLUMN more DOUBLE")
    spark.sql(f"UPDATE {table} SET more = 0.5 WHERE id % 5 = 0")
    spark.sql(f"DELETE FROM {table}.branch_side WHERE id % 3 = 0")
    catalog, name = table.split(".", 1)
    spark.sql(f"CALL {catalog}.system.compute_table_stats('{name}')")


def history_of(spark, table, version):
    snapshots = spark.sql(f"SELECT snapshot_id, parent_id, committed_at, operation FROM {table}.snapshots ORDER BY 3")
    columns = "*, _row_id, _last_updated_sequence_number" if version > 2 else "*"
    rows = [spark.sql(f"SELECT {columns} FROM {table} VERSION AS OF {each[0]} ORDER BY id") for each in snapshots]
    assert len({tuple(each) for each in rows}) > 3
    return (
        snapshots,
        rows,
        spark.sql(f"SELECT * FROM {table}.refs ORDER BY name"),
        spark.sql(f"SELECT * FROM {table}.history"),
    )


def fingerprint(folder):
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in folder.rglob("*") if file.is_file()}

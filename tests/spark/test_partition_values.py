"""Partition values end up in object keys, where they are encoded once by Iceberg and again on the wire."""

import pytest

VALUES = [
    "冰" * 30,  # Encoded, it is longer than a file name may be.
    "海冰观测站" * 16,
    "..",
    ".",
    "../../up",
    "a/b",
    "/",
    "//",
    "a+b",
    "a b",
    " padded ",
    "100%",
    "%2F",
    "k=v&x?y#z",
    "quote'\"\\<tag>",
    "tab\tnewline\n",
    "~*:;",
    "🧊",
    "Case",
    "case",
    "",
    "null",
    None,
]
ROWS = list(enumerate(VALUES))


@pytest.mark.parametrize("hashed_paths", ["false", "true"])
def test_odd_values_are_written_filtered_and_rewritten(spark, namespace, hashed_paths):
    table = f"{namespace}.t"
    spark.sql(f"""CREATE TABLE {table} (id INT, place STRING) USING iceberg PARTITIONED BY (place)
        TBLPROPERTIES ('write.object-storage.enabled' = '{hashed_paths}')""")
    literals = [f"string(X'{value.encode().hex()}')" if value is not None else "NULL" for value in VALUES]
    spark.sql(f"INSERT INTO {table} " + " UNION ALL ".join(f"SELECT {i}, {text}" for i, text in enumerate(literals)))

    assert spark.sql(f"SELECT * FROM {table} ORDER BY id") == ROWS
    assert spark.sql(f"SELECT count(DISTINCT file_path) FROM {table}.files") == [(len(VALUES),)]
    for index, literal in enumerate(literals):
        assert spark.sql(f"SELECT id FROM {table} WHERE place <=> {literal}") == [(index,)]

    spark.sql(f"UPDATE {table} SET id = id + 100")
    assert spark.sql(f"SELECT id - 100, place FROM {table} ORDER BY id") == ROWS


def test_a_timestamp_partition_and_an_odd_column_name(spark, namespace):
    table = f"{namespace}.t"
    spark.sql(f"CREATE TABLE {table} (id INT, `观测 time` TIMESTAMP) USING iceberg PARTITIONED BY (`观测 time`)")
    spark.sql(f"INSERT INTO {table} VALUES (1, TIMESTAMP '2025-03-01 10:20:30'), (2, TIMESTAMP '1969-12-31 23:59:59')")
    assert spark.sql(f"SELECT id FROM {table} WHERE `观测 time` < TIMESTAMP '1970-01-01'") == [(2,)]

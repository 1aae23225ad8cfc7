"""Equality deletes in the forms that Iceberg allows, some of which no engine here reads. So the rows that must be left
are worked out from the specification, and Spark and DuckDB read the result."""

import math
import random

import pyarrow as pa
import pytest
from pyiceberg.types import DoubleType, LongType

from harness.compacted import compact, delete_equal, duckdb_rows, full_name, live_files, new_table, with_ids
from harness.environment import unique_name
from harness.server import Server
from harness.spark import catalog_properties

SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "code": pa.int32(),
        "ratio": pa.float32(),
        "word": pa.string(),
        "place": pa.struct({"city": pa.string()}),
    }
)
ROWS = [
    (0, 1, 0.0, "a", {"city": "Nuuk"}),
    (1, 1, -0.0, "ab", {"city": None}),
    (2, None, math.nan, None, None),
    (3, 2, None, "", {"city": "Oulu"}),
    (4, None, 0.1, "a", {"city": "Nuuk"}),
]


@pytest.fixture
def table(server):
    table = new_table(server, SCHEMA)
    append(table, 0)
    return table


@pytest.fixture
def delete(spark35, table):
    def commit(**columns):
        ids = [table.schema().find_field("place.city" if name == "place" else name).field_id for name in columns]
        delete_equal(spark35, table, ids, [with_ids(table, pa.table(columns))])
        table.refresh()

    return commit


@pytest.fixture
def ids_left(spark35, server, table):
    def read():
        compact(server, table)
        assert not live_files(table, deletes=True)
        ids = duckdb_rows(server, table, "SELECT id FROM {} ORDER BY id")
        assert spark35.sql(f"SELECT id FROM {full_name(table)} ORDER BY id") == ids
        return [number for (number,) in ids]

    return read


def append(table, first_id):
    rows = [dict(zip(SCHEMA.names, (first_id + row[0], *row[1:]), strict=True)) for row in ROWS]
    table.append(pa.Table.from_pylist(rows, SCHEMA))


@pytest.mark.parametrize(
    ("columns", "left"),
    [
        ({"code": [None, 7]}, [0, 1, 3]),
        ({"ratio": [-math.nan, -0.0]}, [0, 3, 4]),
        ({"word": ["a", None, ""], "code": [None, None, 1]}, [0, 1, 3]),
        ({"place": [{"city": "Oulu"}, {"city": None}]}, [0, 4]),
        ({"id": range(5)}, []),
    ],
    ids=["null", "NaN and zero", "two columns", "nested", "every row"],
)
def test_what_counts_as_equal(delete, ids_left, columns, left):
    delete(**columns)
    assert ids_left() == left


def test_each_delete_applies_to_older_rows_only(table, delete, ids_left):
    delete(code=[1])
    append(table, 10)
    delete(word=[""])
    delete(code=[None])
    append(table, 20)
    assert ids_left() == [10, 11, 20, 21, 22, 23, 24]


def test_key_columns_that_were_promoted_or_dropped(table, delete, ids_left):
    delete(code=[2])
    delete(word=["ab"])
    table.update_schema().update_column("code", LongType()).update_column("ratio", DoubleType()).commit()
    delete(ratio=[0.1, pa.scalar(0.1, pa.float32()).as_py()])
    table.update_schema().delete_column("word").commit()
    assert ids_left() == [0, 2]


def test_a_key_column_that_is_newer_than_the_rows_is_null_in_them(table, delete, ids_left):
    table.update_schema().add_column("batch", LongType()).commit()
    table.append(pa.table({"id": [10, 11], "batch": [5, 6]}))
    delete(batch=[None, 6])
    assert ids_left() == [10]


def test_more_deletes_than_fit_in_memory(spark35, tmp_path):
    rng = random.Random(1)
    with Server(tmp_path, "--worker-memory", "32MiB") as server:
        catalog = unique_name("cramped")
        spark35.add_catalog(catalog, catalog_properties(server))
        table = new_table(server, pa.schema({"id": pa.int64()}))
        left = []
        for _ in range(2):
            ids, doomed = (rng.sample(range(2_000_000), count) for count in (400_000, 900_000))
            table.refresh().append(pa.table({"id": ids}))
            delete_equal(spark35, table, [1], [with_ids(table, pa.table({"id": doomed}))], catalog=catalog)
            gone = set(doomed)
            left = [number for number in left + ids if number not in gone]
        compact(server, table)
        assert not live_files(table, deletes=True)
        assert duckdb_rows(server, table, "SELECT list(id ORDER BY id) FROM {}") == [(sorted(left),)]

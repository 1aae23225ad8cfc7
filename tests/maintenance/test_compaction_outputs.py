"""What the files that compaction writes are like: their order, their sizes, and the table's `write.*` properties."""

import math
import random

import duckdb
import pyarrow as pa
import pytest
from pyiceberg.table.sorting import NullOrder
from pyiceberg.transforms import BucketTransform, IdentityTransform, TruncateTransform

from harness.compacted import check_metrics, compact, duckdb_rows, live_files, new_table, on_request_only, open_parquet

SCHEMA = pa.schema({"id": pa.int64(), "x": pa.int32(), "ratio": pa.float64(), "word": pa.string()})
RATIOS = [None, math.nan, math.inf, -math.inf, 0.0, -0.0, 1.5, -1e300]
WORDS = [None, "", "\x00", "\x01", "a", "a\x00", "a\x01b", "ab", "冰", "a" * 30, "a" * 30 + "b"]


def filled(server, rows=4000, **properties):
    rng = random.Random(rows)
    table = new_table(server, SCHEMA, properties={name: str(value) for name, value in properties.items()})
    for part in range(4):
        ids = range(part, rows, 4)
        columns = {
            "id": ids,
            "x": [rng.randrange(-(2**31), 2**31) >> rng.randrange(32) for _ in ids],
            "ratio": rng.choices(RATIOS, k=len(ids)),
            "word": rng.choices(WORDS, k=len(ids)),
        }
        table.append(pa.table(columns, SCHEMA))
    return table


def only_output(server, table):
    compact(server, table)
    [output] = live_files(table)
    return output


def rank(value):
    """Iceberg's order: NaN last, -0.0 before 0.0, and text by its bytes."""
    if isinstance(value, float):
        return (1, 0, 0) if math.isnan(value) else (0, value, math.copysign(1, value))
    return value.encode() if isinstance(value, str) else value


@pytest.mark.parametrize(
    "fields",
    [
        [("ratio", IdentityTransform(), "asc", "first"), ("word", IdentityTransform(), "desc", "first")],
        [("word", IdentityTransform(), "asc", "last"), ("ratio", IdentityTransform(), "desc", "last")],
        [("word", TruncateTransform(1), "desc", "last"), ("x", IdentityTransform(), "asc", "first")],
        [("id", BucketTransform(5), "asc", "first"), ("x", TruncateTransform(1000), "desc", "first")],
    ],
)
def test_rows_are_in_the_sort_order(server, fields):
    table = filled(server)
    with table.update_sort_order() as order:
        for name, transform, direction, nulls in fields:
            getattr(order, direction)(name, transform, NullOrder(f"nulls-{nulls}"))
    before = duckdb_rows(server, table)
    output = only_output(server, table)

    rows = expected = open_parquet(table, output).read().to_pylist()
    for name, transform, direction, nulls in reversed(fields):
        apply = transform.transform(table.schema().find_type(name))
        present = [row for row in expected if row[name] is not None]
        present.sort(key=lambda row, apply=apply, name=name: rank(apply(row[name])), reverse=direction == "desc")
        absent = [row for row in expected if row[name] is None]
        expected = absent + present if nulls == "first" else present + absent
    assert [row["id"] for row in rows] == [row["id"] for row in expected]
    assert output.sort_order_id == table.sort_order().order_id
    assert duckdb_rows(server, table) == before
    check_metrics(table, output)


def test_a_z_order_prunes_by_each_field_whatever_its_range(server):
    table = filled(server, rows=200_000, **{"write.target-file-size-bytes": 30_000})
    table.update_sort_order().asc("id", IdentityTransform()).asc("x", IdentityTransform()).commit()
    on_request_only(server, table, "--strategy", "z-order")
    before = duckdb_rows(server, table, "SELECT count(*), sum(hash(t)) FROM {} t")
    compact(server, table)
    files = len(live_files(table))
    assert files > 25
    for row_filter in ("id = 61000", "x = 300"):
        assert len(table.scan(row_filter).plan_files()) < files / 3
    assert duckdb_rows(server, table, "SELECT count(*), sum(hash(t)) FROM {} t") == before


@pytest.mark.parametrize("target", [400_000, 3_000_000])
def test_files_come_out_near_the_target_and_then_stay(server, target):
    rng = random.Random(target)
    table = new_table(
        server, pa.schema({"text": pa.string()}), properties={"write.target-file-size-bytes": str(target)}
    )
    for _ in range(12):
        table.append(pa.table({"text": [f"{rng.getrandbits(64):x} and the usual" for _ in range(target // 30)]}))
    compact(server, table)
    sizes = sorted(file.file_size_in_bytes for file in live_files(table))
    assert len(sizes) >= 3
    assert all(0.88 * target < size < 1.22 * target for size in sizes[1:]), sizes
    assert "Nothing to compact" in compact(server, table)


@pytest.mark.parametrize("codec", ["zstd", "gzip", "snappy", "brotli", "lz4", "uncompressed"])
def test_the_codec_is_the_tables(server, codec):
    table = filled(server, rows=40)
    table.transaction().set_properties({"write.parquet.compression-codec": codec}).commit_transaction()
    parquet = open_parquet(table, only_output(server, table))
    assert parquet.metadata.row_group(0).column(0).compression.replace("UNKNOWN", "LZ4").startswith(codec.upper())
    assert sorted(parquet.read()["id"].to_pylist()) == list(range(40))


def test_a_higher_level_makes_a_smaller_file(server):
    tables = [filled(server, rows=40_000, **{"write.parquet.compression-level": level}) for level in (1, 19)]
    quick, thorough = (only_output(server, table).file_size_in_bytes for table in tables)
    assert thorough < quick


def test_row_groups_dictionaries_bloom_filters_and_folder(server, tmp_path):
    table = filled(server, rows=100_000)
    properties = {
        "write.parquet.row-group-size-bytes": "100000",
        "write.parquet.bloom-filter-enabled.column.x": "true",
        "write.parquet.bloom-filter-max-bytes": "32768",
        "write.parquet.dict-encoding-enabled.column.word": "false",
        "write.data.path": f"{table.location()}/elsewhere/",
    }
    table.transaction().set_properties(properties).commit_transaction()
    output = only_output(server, table)
    assert output.file_path.startswith(f"{table.location()}/elsewhere/compacted-")
    check_metrics(table, output)

    local = tmp_path / "output.parquet"
    local.write_bytes(table.io.new_input(output.file_path).open().read())
    chunks = f"parquet_metadata('{local}')"
    sizes = duckdb.sql(f"SELECT sum(total_compressed_size) FROM {chunks} GROUP BY row_group_id ORDER BY row_group_id")
    assert all(70_000 < size < 130_000 for (size,) in sizes.fetchall()[1:-1]), sizes
    assert len(sizes) > 3
    facts = (
        "path_in_schema, dictionary_page_offset IS NOT NULL, bloom_filter_length < 33000, stats_max_value IS NOT NULL"
    )
    assert set(duckdb.sql(f"SELECT {facts} FROM {chunks} WHERE row_group_id = 0").fetchall()) >= {
        ("id", False, None, True),
        ("ratio", True, None, False),
        ("word", False, None, True),
    }
    assert duckdb.sql(f"SELECT bool_and(bloom_filter_length < 33000) FROM {chunks} WHERE column_id = 1").fetchall() == [
        (True,)
    ]
    present = open_parquet(table, output).read()["x"][0].as_py()
    probe = f"SELECT bloom_filter_excludes FROM parquet_bloom_probe('{local}', 'x', {{}}) WHERE row_group_id = 0"
    assert [duckdb.sql(probe.format(value)).fetchall() for value in (present, 123_456_789)] == [[(False,)], [(True,)]]


@pytest.mark.parametrize(
    ("properties", "counted", "bounds"),
    [
        ({"default": "none"}, [], {}),
        ({"default": "counts", "column.word": "truncate(2)"}, [1, 2, 3, 4], {4: "冰".encode()}),
        ({"max-inferred-column-defaults": "1", "column.ratio": "counts"}, [1, 3], {1: (39).to_bytes(8, "little")}),
    ],
)
def test_metrics_modes(server, properties, counted, bounds):
    table = filled(server, rows=40)
    table.transaction().set_properties(
        {f"write.metadata.metrics.{name}": mode for name, mode in properties.items()}
    ).commit_transaction()
    output = only_output(server, table)
    assert sorted(output.value_counts or {}) == counted
    assert dict(output.upper_bounds or {}) == bounds

"""Files that are unusual in their types or their form: each is rewritten exactly, or left alone with the reason."""

import uuid
from datetime import date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pytest
from pyiceberg.manifest import FileFormat
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.name_mapping import create_mapping_from_schema
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import FixedType, LongType, NestedField, StringType, TimeType, UUIDType

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.compacted import (
    add_file,
    check_metrics,
    compact,
    duckdb_rows,
    full_name,
    live_files,
    new_table,
    on_request_only,
    open_parquet,
    parquet_bytes,
    with_ids,
)
from harness.rest import table_path

SIMPLE = pa.schema([("id", pa.int64()), ("label", pa.string())])


def simple_rows(first):
    return pa.table({"id": [first, first + 1], "label": ["a", None]}, SIMPLE)


def map_names(table):
    mapping = create_mapping_from_schema(table.schema()).model_dump_json()
    table.transaction().set_properties({"schema.name-mapping.default": mapping}).commit_transaction()


def compact_into_one(server, table):
    before = duckdb_rows(server, table)
    compact(server, table)
    [output] = live_files(table)
    assert duckdb_rows(server, table) == before
    return output


def test_types_that_spark_lacks_and_awkward_names(server):
    kinds = {"clock": TimeType(), "key.of row": UUIDType(), "3码": FixedType(3), "_3码": StringType()}
    table = new_table(server, Schema(*(NestedField(1 + place, *each) for place, each in enumerate(kinds.items()))))
    for number in range(3):
        values = [time(23, 59, number), uuid.UUID(int=(2**127 + 5) * (number % 2)).bytes, bytes([255, number, 0]), ""]
        rows = pa.table(
            {name: [value, None] for name, value in zip(kinds, values, strict=True)}, table.schema().as_arrow()
        )
        add_file(table, parquet_bytes(rows), 2)
    check_metrics(table, compact_into_one(server, table))


@pytest.mark.parametrize(
    ("text", "binary"),
    [
        ("a" * 15 + "\x7fb", b"\x01" + b"\xff" * 20),
        ("\u07ff" * 17, b"\xff" * 17),
        ("\uffff" * 17, b"\xff" * 16),
        ("a" + "\U0010ffff" * 20, b"\x00" * 5000),
        ("\U0010ffff" * 20, b""),
        ("z" * 5000, b"z" * 5000),
    ],
    ids=range(6),
)
def test_truncated_bounds_hold_every_value(server, text, binary):
    table = new_table(server, pa.schema([("text", pa.string()), ("binary", pa.binary())]))
    table.append(pa.table({"text": [text], "binary": [binary]}))
    table.append(pa.table({"text": ["A"], "binary": [b"\x01"]}))
    check_metrics(table, compact_into_one(server, table))


def test_files_without_ids_are_read_by_name_mapping_in_any_form(server):
    point = pa.struct([("x", pa.int64()), ("tags", pa.list_(pa.string()))])
    schema = pa.schema(
        {"id": pa.int64(), "at": pa.timestamp("us"), "price": pa.decimal128(20, 2), "points": pa.list_(point)}
    )
    table = new_table(server, schema)
    map_names(table)
    values = {
        "points": [[{"x": 1, "tags": ["a", None]}, None, {"x": None, "tags": []}], [], None],
        "price": [Decimal("-1.25"), None, Decimal("999.99")],
        "at": [datetime(1500, 1, 2, 3, 4, 5, 6000), datetime(2500, 1, 1), None],
        "id": [1, 2, 3],
    }
    narrow = pa.table(
        values,
        pa.schema(
            {"points": pa.list_(point), "price": pa.decimal128(5, 2), "at": pa.timestamp("ms"), "id": pa.int16()}
        ),
    )
    encodings = {"id": "DELTA_BINARY_PACKED", "at": "BYTE_STREAM_SPLIT"}
    forms = [
        {"compression": "lz4"},
        {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": False, "compression": "brotli"},
        {"data_page_version": "2.0", "use_dictionary": False, "column_encoding": encodings, "row_group_size": 1},
    ]
    for form in forms:
        add_file(table, parquet_bytes(narrow.append_column("unmapped", [[7, 8, 9]]), **form), 3)
    table.update_schema().rename_column("price", "cost").commit()

    compact(server, table)

    [output] = live_files(table)
    expected = pa.table(values).rename_columns({"price": "cost"}).to_pylist()
    assert open_parquet(table, output).read().to_pylist() == expected * 3
    check_metrics(table, output)


def test_a_column_that_only_the_partition_holds_is_filled_in(server):
    schema = Schema(NestedField(1, "id", LongType()), NestedField(2, "region", StringType()))
    table = new_table(
        server, schema, partition_spec=PartitionSpec(PartitionField(2, 1000, IdentityTransform(), "region"))
    )
    for number, region in enumerate(["north/east", "north/east", None, None]):
        add_file(table, parquet_bytes(with_ids(table, pa.table({"id": [number]}))), 1, [region])
    compact(server, table)
    stored = {
        file.file_path.split("/")[-2]: open_parquet(table, file).read()["region"].to_pylist()
        for file in live_files(table)
    }
    assert stored == {"region=north%2Feast": ["north/east"] * 2, "region=null": [None] * 2}


def evolve(catalog, table, fields, *updates):
    schema = {"type": "struct", "schema-id": 50, "fields": fields}
    changes = [*updates, {"action": "add-schema", "schema": schema}, {"action": "set-current-schema", "schema-id": -1}]
    catalog.call("POST", table_path(*table.name()), {"requirements": [], "updates": changes})


def test_defaults_and_promotions_of_version_3(server, catalog):
    table = new_table(server, pa.schema({"day": pa.date32(), "place": pa.struct({"city": pa.string()})}))
    table.append(pa.table({"day": [date(1969, 12, 31)], "place": [{"city": "Nuuk"}]}))
    table.append(pa.table({"day": [None], "place": [None]}, table.schema().as_arrow()))
    members = [
        {"id": 3, "name": "city", "required": False, "type": "string"},
        {"id": 4, "name": "floor", "required": True, "type": "int", "initial-default": 7, "write-default": 8},
    ]
    fields = [
        {"id": 1, "name": "day", "required": False, "type": "timestamp"},
        {"id": 2, "name": "place", "required": False, "type": {"type": "struct", "fields": members}},
        {"id": 5, "name": "fee", "required": False, "type": "decimal(20, 2)", "initial-default": "-1.50"},
        {"id": 6, "name": "later", "required": False, "type": "unknown"},
        {"id": 7, "name": "note", "required": False, "type": "string", "write-default": "new"},
    ]
    evolve(catalog, table, fields, {"action": "upgrade-format-version", "format-version": 3})

    compact(server, table)

    [output] = live_files(table)
    rows = open_parquet(table, output).read().sort_by("_last_updated_sequence_number")
    assert rows.to_pydict() == {
        "day": [datetime(1969, 12, 31), None],
        "place": [{"city": "Nuuk", "floor": 7}, None],
        "fee": [Decimal("-1.50")] * 2,
        "note": [None, None],
        "_row_id": [None, None],
        "_last_updated_sequence_number": [1, 2],
    }


def test_types_of_version_3_from_duckdb(server, namespace):
    with duckdb_connection(server) as duckdb:
        name = f"lake.{namespace}.newer"
        duckdb.execute(f"CREATE TABLE {name} (id int, moment timestamp_ns, place geometry) WITH ('format-version' = 3)")
        table = on_request_only(server, pyiceberg_catalog(server).load_table((namespace, "newer")))
        for first in (0, 10):
            duckdb.execute(
                f"""INSERT INTO {name}
                SELECT range, make_timestamp_ns(range - 5), ('POINT(1 ' || range || ')')::geometry
                FROM range({first}, {first + 10})"""
            )
        duckdb.execute(f"DELETE FROM {name} WHERE id % 3 = 0")
    lineage = "SELECT id, _row_id, _last_updated_sequence_number FROM {} ORDER BY id"
    before = duckdb_rows(server, table, lineage)
    compact_into_one(server, table)
    assert duckdb_rows(server, table, lineage) == before
    assert not live_files(table, deletes=True)


@pytest.mark.long
@pytest.mark.parametrize("shredded", ["false", "true"])
def test_variants_are_rewritten_unless_shredded(spark41, server, namespace, shredded):
    name = f"lake.{namespace}.documents"
    properties = f"'format-version' = '3', 'write.parquet.shred-variants' = '{shredded}'"
    spark41.sql(f"CREATE TABLE {name} (id bigint, body variant) USING iceberg TBLPROPERTIES ({properties})")
    server.cli("table", "maintenance", name, "--compaction", "off")
    spark41.sql(
        f"""INSERT INTO {name} SELECT id, if(id % 4 = 0, NULL, parse_json('{{"n": ' || id || '}}'))
        FROM range(0, 20, 1, 2)"""
    )
    query = f"SELECT id, to_json(body) FROM {name} WHERE body IS NOT NULL OR id = 4 ORDER BY id"
    before = spark41.sql(query)
    printed = server.cli("table", "compact", name).stdout
    assert spark41.sql(query) == before
    assert ("variant column body is shredded" in printed) == (shredded == "true")
    assert spark41.sql(f"SELECT count(*) FROM {name}.files") == [(2 if shredded == "true" else 1,)]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"file_format": FileFormat.ORC}, "in ORC format"),
        ({"file_format": FileFormat.AVRO}, "in Avro format"),
        ({"key_metadata": b"key"}, "encrypted"),
        ({"file_path": "s3://elsewhere/rows.parquet"}, "outside the table's location"),
    ],
)
def test_a_file_that_cannot_be_read_stays_and_the_rest_are_compacted(server, fields, reason):
    table = new_table(server, SIMPLE)
    table.append(simple_rows(0))
    table.append(simple_rows(2))
    path = fields.get("file_path") or add_file(table, b"not for us", 1, **fields)
    if "file_path" in fields:
        add_file(table, b"not for us", 1, **fields)
    assert reason in compact(server, table)
    assert sorted((file.record_count, file.file_path == path) for file in live_files(table)) == [(1, True), (4, False)]


def field(name, kind, field_id):
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(field_id)})


@pytest.mark.parametrize(
    ("column", "values", "rows", "reason"),
    [
        (pa.field("id", pa.int64()), [1], 1, "no field ids, and the table has no name mapping"),
        (field("id", pa.string(), 1), ["1"], 1, "which is not a long"),
        (field("id", pa.uint64(), 1), [2**63], 1, "which is not a long"),
        (field("id", pa.list_(pa.int64()), 1), [[1]], 1, "is not a long"),
        (field("id", pa.int64(), 1), [None], 1, "no value for the required column id"),
        (field("label", pa.string(), 2), ["a"], 1, "no value for the required column id"),
        (field("id", pa.int64(), 1), [1], 2, "it has 1 rows, but its manifest says 2"),
    ],
)
def test_a_file_that_does_not_fit_the_table_stays(server, column, values, rows, reason):
    table = new_table(server, pa.schema([pa.field("id", pa.int64(), nullable=False), SIMPLE.field("label")]))
    for first in (0, 2):
        table.append(with_ids(table, simple_rows(first)))
    path = add_file(table, parquet_bytes(pa.table([values], schema=pa.schema([column]))), rows)
    printed = compact(server, table)
    assert reason in printed
    assert path in printed
    assert sorted((file.record_count, file.file_path == path) for file in live_files(table)) == [
        (rows, True),
        (4, False),
    ]


def test_a_struct_whose_fields_have_all_been_replaced_stays(spark35, server):
    table = new_table(server, pa.schema({"id": pa.int64(), "place": pa.struct({"city": pa.string()})}))
    table.append(pa.table({"id": [1, 2], "place": [{"city": "Nuuk"}, None]}))
    table.append(pa.table({"id": [3], "place": [{"city": None}]}, table.schema().as_arrow()))
    table.update_schema().add_column(("place", "floor"), LongType()).commit()
    table.update_schema().delete_column("place.city").commit()
    query = f"SELECT * FROM {full_name(table)} ORDER BY id"
    before = spark35.sql(query)
    assert "every field of its struct place has been replaced" in compact(server, table)
    assert spark35.sql(query) == before

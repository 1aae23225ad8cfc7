"""Each client writes, and every client must find the same rows."""

from datetime import date, datetime
from decimal import Decimal

import pyarrow
import pytest

WRITERS = ["spark35", "spark41", "pyiceberg", "duckdb", "duckdb-sigv4"]
each_writer = pytest.mark.parametrize("writer", WRITERS, indirect=True)

# PyIceberg does not write v3, and DuckDB does not write v1.
VERSIONS = [
    *((writer, 2) for writer in [*WRITERS, "pyiceberg-oauth2"]),
    *((writer, 3) for writer in WRITERS if writer != "pyiceberg"),
    ("pyiceberg", 1),
]


@pytest.fixture
def table(namespace):
    return (namespace, "floes")


@pytest.mark.parametrize(("writer", "version"), VERSIONS, indirect=["writer"])
def test_insert_delete_and_merge(writer, version, table, everyone_reads, catalog):
    writer.create(table, version)
    everyone_reads(table, [])
    first = [(1, "grease"), (2, "pancake"), (3, None), (4, "冰")]
    writer.insert(table, first)
    metadata = catalog.load_table(*table)["metadata"]
    assert metadata["format-version"] == version

    writer.delete(table, "id = 2")
    writer.merge(table, [(3, "brash"), (5, "shuga")])
    everyone_reads(table, [(1, "grease"), (3, "brash"), (4, "冰"), (5, "shuga")])
    everyone_reads(table, first, snapshot=metadata["current-snapshot-id"])


@pytest.mark.parametrize("version", [2, 3])
def test_all_take_turns_on_one_table(engines, version, table, everyone_reads):
    writers = [engines[name] for name in WRITERS if version == 2 or name != "pyiceberg"]
    engines["spark35"].create(table, version)
    rows = {}
    for turn, writer in enumerate(writers):
        new = {10 * turn + offset: f"by {turn}" for offset in range(3)}
        writer.insert(table, new.items())
        rows |= new
        if turn:
            writer.delete(table, f"id = {10 * (turn - 1)}")
            del rows[10 * (turn - 1)]
    everyone_reads(table, sorted(rows.items()))


@each_writer
def test_schema_evolution(writer, table, everyone_reads):
    writer.create(table)
    writer.insert(table, [(1, "old")])
    writer.add_column(table, "depth")
    writer.rename_column(table, "label", "kind")
    writer.insert(table, [(2, "new", 40)])
    everyone_reads(table, [(1, "old", None), (2, "new", 40)])

    # A column that comes back under the same name is another column.
    writer.drop_column(table, "depth")
    writer.add_column(table, "depth")
    writer.insert(table, [(3, "newest", 7)])
    everyone_reads(table, [(1, "old", None), (2, "new", None), (3, "newest", 7)])


@each_writer
def test_partition_evolution(writer, table, everyone_reads, engines):
    rows = [(number, f"n{number}") for number in range(12)]
    writer.create(table)
    writer.insert(table, rows[:6])
    writer.partition_by_bucket(table)
    writer.insert(table, rows[6:])
    assert {task.file.spec_id for task in engines["pyiceberg"].load(table).scan().plan_files()} == {0, 1}
    everyone_reads(table, rows)
    everyone_reads(table, [rows[2], rows[9]], where="id IN (2, 9)")


@pytest.mark.parametrize("writer", ["spark35", "spark41", "pyiceberg"], indirect=True)
def test_branches_and_tags(writer, table, everyone_reads, engines):
    writer.create(table)
    writer.insert(table, [(1, "shared")])
    writer.create_ref(table, "tag", "launch")
    writer.create_ref(table, "branch", "trial")
    writer.insert_on_branch(table, "trial", [(2, "trial")])
    writer.insert(table, [(3, "main")])

    everyone_reads(table, [(1, "shared"), (3, "main")])
    refs = engines["pyiceberg"].load(table).refs()
    for ref, rows in {"launch": [(1, "shared")], "trial": [(1, "shared"), (2, "trial")]}.items():
        everyone_reads(table, rows, snapshot=refs[ref].snapshot_id)
        for spark in ("spark35", "spark41"):
            assert sorted(engines[spark].read(table, snapshot=f"'{ref}'")) == rows


@pytest.mark.parametrize("name", ["two words", "a+b", "MixedCase", "海冰"])
@each_writer
def test_odd_names(writer, name, namespace, everyone_reads, catalog):
    table = (f"{namespace} {name}" if " " in name else f"{namespace}_{name}", name)
    writer.create_namespace(table[0])
    writer.create(table)
    writer.insert(table, [(1, name)])
    assert catalog.load_table(*table)["metadata"]["current-snapshot-id"]
    everyone_reads(table, [(1, name)])


@each_writer
def test_rename_and_drop(writer, table, everyone_reads, engines, namespace):
    writer.create(table)
    writer.insert(table, [(1, "moved")])
    writer.rename(table, "bergs")
    everyone_reads((namespace, "bergs"), [(1, "moved")])
    assert engines["pyiceberg"].catalog.list_tables(namespace) == [(namespace, "bergs")]
    writer.drop((namespace, "bergs"))
    assert engines["pyiceberg"].catalog.list_tables(namespace) == []


TYPED_ROW = (
    *(1, 2**62, True, 1.5, Decimal("-12345.678"), date(1969, 12, 31), datetime(2025, 1, 2, 3, 4, 5, 678901)),
    *("冰", b"\x00\xff", [1, None, 3]),
)
TYPED_COLUMNS = """1 AS i, 4611686018427387904 AS l, true AS b, CAST(1.5 AS DOUBLE) AS f,
    CAST(-12345.678 AS DECIMAL(9, 3)) AS d, DATE '1969-12-31' AS day,
    TIMESTAMP '2025-01-02 03:04:05.678901' AS ts, '冰' AS s, unhex('00ff') AS bytes"""


@pytest.mark.parametrize("name", WRITERS)
def test_types_through_create_as_select(name, engines, table, everyone_reads):
    writer = engines[name]
    if name == "pyiceberg":
        rows = pyarrow.table({f"c{index}": [cell] for index, cell in enumerate(TYPED_ROW)})
        with writer.catalog.create_table_transaction(table, rows.schema) as creation:
            creation.append(rows)
    else:
        using, numbers = ("USING iceberg", "array(1, NULL, 3)") if "spark" in name else ("", "[1, NULL, 3]")
        writer.sql(f"CREATE TABLE {writer.name(table)} {using} AS SELECT {TYPED_COLUMNS}, {numbers} AS numbers")
    everyone_reads(table, [TYPED_ROW])


def test_an_upgrade_to_v3_keeps_deletes_and_gives_row_ids(engines, table, everyone_reads):
    old, new = engines["spark35"], engines["spark41"]
    old.create(table)
    old.insert(table, [(number, "v2") for number in range(6)])
    old.delete(table, "id = 0")
    new.sql(f"ALTER TABLE {new.name(table)} SET TBLPROPERTIES ('format-version' = '3')")
    new.merge(table, [(1, "v3"), (6, "v3")])

    everyone_reads(table, [(1, "v3"), (2, "v2"), (3, "v2"), (4, "v2"), (5, "v2"), (6, "v3")])
    assert new.sql(f"SELECT count(DISTINCT _row_id) FROM {new.name(table)}") == [(6,)]


def test_a_variant_column(engines, table):
    spark, duckdb = engines["spark41"], engines["duckdb"]
    spark.sql(f"""CREATE TABLE {spark.name(table)} USING iceberg TBLPROPERTIES ('format-version' = '3')
        AS SELECT 1 AS id, parse_json('{{"depth": 40}}') AS reading""")
    assert spark.sql(f"SELECT variant_get(reading, '$.depth', 'int') FROM {spark.name(table)}") == [(40,)]
    assert duckdb.sql(f"SELECT reading.depth::INT FROM {duckdb.name(table)}") == [(40,)]

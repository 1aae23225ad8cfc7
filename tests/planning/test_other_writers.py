"""Real files that PyIceberg and DuckDB wrote, read through plans that the server made."""

import datetime
import decimal

import pyarrow
import pytest
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.expressions import EqualTo, GreaterThanOrEqual
from pyiceberg.transforms import BucketTransform, DayTransform, IdentityTransform, TruncateTransform

from harness.clients import duckdb_connection, pyiceberg_catalog
from planning.oracle import rewrite_manifests

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
IDS = range(-24, 24)
SCHEMA = pyarrow.schema(
    [
        ("id", pyarrow.int64()),
        ("label", pyarrow.string()),
        ("price", pyarrow.decimal128(9, 2)),
        ("depth", pyarrow.float64()),
        ("sent", pyarrow.timestamp("us", "UTC")),
    ]
)


def rows(ids):
    columns = [
        list(ids),
        [["axyz", "abz", "冰yz"][number % 3] for number in ids],
        [decimal.Decimal(number * 35).scaleb(-2) for number in ids],
        [number / 4 for number in ids],
        [EPOCH + datetime.timedelta(hours=number * 5) for number in ids],
    ]
    return pyarrow.table(columns, schema=SCHEMA)


def write_with_pyiceberg(server, table, version):
    written = pyiceberg_catalog(server).create_table(table, SCHEMA, properties={"format-version": str(version)})
    written.append(rows(IDS[:12]))
    written.update_spec().add_field("sent", DayTransform()).add_field("id", BucketTransform(2)).commit()
    written.append(rows(IDS[12:30]))
    with written.update_spec() as spec:
        spec.add_field("label", IdentityTransform()).add_field("price", TruncateTransform(500))
        # In v1 a removed field stays, as null, and PyIceberg cannot read a planned task with a null partition value.
        if version > 1:
            spec.remove_field("sent_day")
    written.append(rows(IDS[30:]))
    written.delete("id in (-20, -3, 7, 8)")


def write_with_duckdb(server, table, version):
    name = f"lake.{table[0]}.{table[1]}"
    with duckdb_connection(server) as duckdb:
        duckdb.execute(f"""CREATE TABLE {name} (id BIGINT, label VARCHAR, price DECIMAL(9, 2), depth DOUBLE,
            sent TIMESTAMPTZ) PARTITIONED BY (label, month(sent)) WITH ('format-version' = {version})""")
        for part in (IDS[:12], IDS[12:30], IDS[30:]):
            duckdb.register("part", rows(part))
            duckdb.execute(f"INSERT INTO {name} SELECT * FROM part")
        duckdb.execute(f"DELETE FROM {name} WHERE id IN (-20, -3, 7)")
        duckdb.execute(f"DELETE FROM {name} WHERE id = 8")


KEPT = [number for number in IDS if number not in (-20, -3, 7, 8)]
WRITERS = [(write_with_pyiceberg, 1), (write_with_pyiceberg, 2), (write_with_duckdb, 2), (write_with_duckdb, 3)]


@pytest.fixture(params=WRITERS, ids=lambda writer: f"{writer[0].__name__}-v{writer[1]}")
def written(request, server, namespace):
    write, version = request.param
    write(server, (namespace, "written"), version)
    return namespace, "written"


def test_java_plans_the_same_and_reads_the_same_rows(oracle, written):
    assert len({len(tasks) for tasks in oracle.check_scans(written, 1, 40)}) > 3
    scans = oracle.ask("rows", written, seed=2, count=6)
    assert sorted(scans[0]["nilas"]) == KEPT
    for scan in scans:
        assert sorted(scan["nilas"]) == sorted(scan["java"]), scan["scan"]


def test_pyiceberg_reads_the_right_rows(server, written):
    catalog = RestCatalog("lake", **pyiceberg_catalog(server).properties | {"scan-planning-mode": "server"})
    assert catalog.supports_server_side_planning()
    table = catalog.load_table(written)
    for row_filter, keeps in [
        ("true", lambda number: True),
        ("id >= 5 and not (label = 'abz')", lambda number: number >= 5 and number % 3 != 1),
        ("label like '冰%' or depth < -4.1", lambda number: number % 3 == 2 or number < -16),
        (EqualTo("price", decimal.Decimal("3.50")), lambda number: number == 10),
        (GreaterThanOrEqual("sent", EPOCH), lambda number: number >= 0),
    ]:
        expected = [number for number in KEPT if keeps(number)]
        assert sorted(table.scan(row_filter).to_arrow()["id"].to_pylist()) == expected, row_filter
        assert table.scan(row_filter).count() == len(expected), row_filter


def test_both_read_the_manifests_that_nilas_writes(server, written, tmp_path):
    rewrite_manifests(server, written, tmp_path)
    later = [number for number in KEPT if number >= 0]
    table = pyiceberg_catalog(server).load_table(written)
    assert sorted(table.scan(GreaterThanOrEqual("sent", EPOCH)).to_arrow()["id"].to_pylist()) == later
    with duckdb_connection(server) as duckdb:
        query = f"SELECT id FROM lake.{written[0]}.{written[1]} WHERE sent >= '1970-01-01' ORDER BY id"
        assert duckdb.execute(query).fetchall() == [(number,) for number in later]

import unicodedata

import pyarrow
import pytest

from cli.terminal import failure, names
from harness.clients import pyiceberg_catalog
from harness.environment import unique_name


def test_buckets_and_namespaces(server):
    bucket = unique_name("cli").replace("_", "-")
    server.cli("bucket", "create", bucket, "--kind", "table", "--tag", "team=a=b")
    assert bucket in names(server, "bucket", "list")
    assert "already exists" in failure(server, "bucket", "create", bucket)

    server.cli("namespace", "create", f"{bucket}.a.'b.c'", "--property", "owner=ana")
    server.cli("namespace", "create", f"{bucket}.ab")
    assert names(server, "namespace", "list", bucket) == [f"{bucket}.a", f"{bucket}.a.`b.c`", f"{bucket}.ab"]
    assert names(server, "namespace", "list", f"{bucket}.a") == [f"{bucket}.a.`b.c`"]
    assert {"lake.default", f"{bucket}.ab"} <= set(names(server, "namespace", "list"))
    assert "does not exist" in failure(server, "namespace", "list", f"{bucket}.none")
    assert "owner     ana" in server.cli("namespace", "show", f'{bucket}.a."b.c"').stdout
    shown = server.cli_json("bucket", "show", bucket)
    assert (shown["namespaces"], shown["tags"]) == (3, {"team": "a=b"})

    assert "not empty" in failure(server, "bucket", "drop", bucket)
    for name in reversed(names(server, "namespace", "list", bucket)):
        server.cli("namespace", "drop", name)
    server.cli("bucket", "drop", bucket)
    assert "does not exist" in failure(server, "bucket", "show", bucket)


@pytest.mark.parametrize("name", ["a b+c", "v1.0", "浮冰", "%2F/../?#&=", "q\"'`", "~*:@!$(),;[]", "..."])
def test_any_name_works_in_every_command(server, catalog, namespace, name):
    quoted = '"' + name.replace('"', '""') + '"'
    space = f"lake.{namespace}.{quoted}"
    server.cli("namespace", "create", space)
    server.cli("table", "create", f"{space}.first", "id long")
    server.cli("table", "rename", f"{space}.first", quoted)
    location = catalog.load_table([namespace, name], name)["metadata"]["location"]

    [printed] = names(server, "table", "list", space)
    server.cli("table", "drop", printed)
    server.cli("table", "restore", f"{space}.{quoted}")
    assert server.cli_json("table", "show", printed)["location"] == location
    assert server.cli_json("table", "maintenance", printed, "--expiry", "off")["table"] == printed


def test_columns_and_layout_as_people_write_them(server, namespace):
    name = f"lake.{namespace}.t"
    columns = """id BIGINT NOT NULL COMMENT 'it''s, a key', `the price` numeric(9, 2), at timestamp with time zone,
        note varchar(20), tags ARRAY<string>, sums map<string, struct<n: int not null, x double precision>>,"""
    layout = ("--partition-by", "days(at), bucket(16, id)", "--partition-by", "truncate(note, 2)")
    server.cli(
        "table", "create", name, columns, "冰:fixed[4]", *layout, "--sort-by", "`the price` desc nulls first, id"
    )

    table = pyiceberg_catalog(server).load_table((namespace, "t"))
    assert (table.schema().fields[0].doc, table.schema().fields[0].required) == ("it's, a key", True)
    assert [field.name for field in table.spec().fields] == ["at_day", "id_bucket", "note_trunc"]
    assert [str(field) for field in table.sort_order().fields] == ["2 DESC NULLS FIRST", "1 ASC NULLS FIRST"]
    shown = server.cli_json("table", "show", name)
    assert [(column["name"], column["type"]) for column in shown["columns"]] == [
        ("id", "long"),
        ("the price", "decimal(9, 2)"),
        ("at", "timestamptz"),
        ("note", "string"),
        ("tags", "list<string>"),
        ("sums", "map<string, struct<n: int not null, x: double>>"),
        ("冰", "fixed[4]"),
    ]
    assert shown["partitionedBy"] == ["day(at)", "bucket(16, id)", "truncate(2, note)"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give the table's columns"),
        (["id"], "a type for id is needed at the end"),
        (["id long label string"], "a comma is needed at: label string"),
        (["id huge"], "Iceberg has no such type"),
        (["`id long"], "a closing quote"),
        (["a list<int"], "'>' is needed"),
        (["a " + "list<" * 5000], "nested"),
        (["id long", "--partition-by", "day(other)"], "no column 'other'"),
        (["id long", "--partition-by", "bucket(id)"], "A transform is"),
        (["id long", "--property", "flag"], "NAME=VALUE"),
    ],
)
def test_a_bad_definition_names_its_fault(server, arguments, cause):
    assert cause in failure(server, "table", "create", "lake.default.never", *arguments)


def test_show(server, s3tables, namespace):
    rows = pyarrow.table({"id": [1, 2, 3]})
    pyiceberg_catalog(server).create_table((namespace, "t"), rows.schema, properties={"x": "\x1b[2J\x9b"}).append(rows)
    shown = server.cli_json("table", "show", f"lake.{namespace}.t")
    assert (shown["records"], shown["dataFiles"], shown["snapshots"]) == (3, 1, 1)
    assert r"\x1b[2J\u009b" in server.cli("table", "show", f"lake.{namespace}.t").stdout

    s3tables.create_table(tableBucketARN="lake", namespace=namespace, name="bare", format="ICEBERG")
    assert server.cli_json("table", "show", f"lake.{namespace}.bare")["metadataLocation"] is None
    assert "BUCKET.NAMESPACE.TABLE" in failure(server, "table", "show", f"{namespace}.t")


def test_columns_line_up(server, catalog, namespace):
    for name in ("floes", "浮冰表格", "e\u0301te\u0301"):
        catalog.create_table(namespace, name)

    def width(text):
        return sum(2 if unicodedata.east_asian_width(c) == "W" else not unicodedata.combining(c) for c in text)

    lines = server.cli("table", "list", f"lake.{namespace}").stdout.splitlines()
    assert len(lines) == 4
    assert len({width(line[: line.index(line.split()[1], len(line.split()[0]))]) for line in lines}) == 1


def test_a_list_longer_than_a_page(own_server):
    catalog = pyiceberg_catalog(own_server, auth="oauth2")
    for number in range(70):
        catalog.create_namespace((str(number), *"abcdefghijklmno"))
    assert len(set(names(own_server, "namespace", "list"))) == 70 * 16 + 1

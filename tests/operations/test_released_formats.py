"""Every build opens the data directories of released/, whole. They are never made again."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from harness.access import key_in
from harness.clients import duckdb_connection, pyiceberg_catalog, s3_client
from harness.server import Server
from harness.tended_table import NAME
from operations.readings import ids_on

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(file.name for file in RELEASED.glob("*.tar.xz")))
def unpacked(request, tmp_path):
    with tarfile.open(RELEASED / request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return Server(tmp_path, "--trash-retention", "36500d")


def test_this_format_is_among_them(server):
    assert (RELEASED / f"format-{(server.data / 'format').read_text().strip()}.tar.xz").exists()


def test_everything_is_there(unpacked, request):
    with unpacked as server:
        assert server.cli_json("data", "check")["damage"] == []
        ana = key_in(json.loads((server.data / ".ana.json").read_text()))
        assert ids_on(server, ana) == [1, 3, 4, 5]
        catalog = pyiceberg_catalog(server)
        table = catalog.load_table("default.readings")
        assert table.scan().use_ref("first").to_arrow()["id"].to_pylist() == [1, 2]
        escaped = table.location().split("/")[-1] + "/" + "冰" * 100
        assert s3_client(server).get_object(Bucket="lake", Key=escaped)["Body"].read() == b"never committed"
        assert catalog.load_namespace_properties(("north", "sea ice"))["owner"] == "ana"
        assert catalog.list_views("default") == [("default", "recent")]
        assert "CreateUser" in server.cli("audit", "--limit", "1000").stdout
        assert server.cli_json("table", "maintenance", NAME)["compaction"] is False
        server.cli("table", "restore", "lake.default.old")
        assert ids_on(server, name="default.old") == [9]
        if "format-1" not in request.node.name:
            assert s3_client(server).get_object(Bucket="depot", Key="files/note")["Body"].read() == b"loose"
            in_warehouse = pyiceberg_catalog(server, bucket="depot").load_table("db.t")
            assert in_warehouse.metadata_location == "s3a://depot/warehouse/db/t/metadata/v2.metadata.json"
            assert in_warehouse.scan().to_arrow()["id"].to_pylist() == [7]

        duckdb_connection(server).execute("""INSERT INTO lake."default".readings VALUES (6, 'new')""")
        server.cli("table", "compact", NAME)
        assert ids_on(server) == [1, 3, 4, 5, 6]


def test_the_catalog_store_ends_up_with_the_tables_of_a_new_one(unpacked, own_server):
    def schema(server):
        with closing(sqlite3.connect(server.data / "catalog.db")) as store:
            query = "SELECT s.name, c.name, c.type FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c"
            return sorted(store.execute(query), key=str)

    with unpacked:
        assert schema(unpacked) == schema(own_server)

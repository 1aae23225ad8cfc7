import pyarrow

from docs.reader import Reader
from harness.clients import pyiceberg_catalog
from harness.environment import free_port
from harness.server import Server
from harness.spark import Spark, with_s3a
from harness.warehouse import hive_flags

QUERY = "SELECT sum(id) FROM web.visits"


def test_every_example(tmp_path):
    with Server(tmp_path / "server", *hive_flags(free_port())) as server:
        rows = pyarrow.table({"id": [1, 2]})
        pyiceberg_catalog(server).create_table("default.first", rows.schema).append(rows)
        server.cli("table", "export", "lake.default.first", str(tmp_path / "old/web/visits"))
        reader = Reader("migrating.md", server, tmp_path)
        for heading in ("A warehouse bucket", "FileSystem", "Hive Metastore", "Import", "Export"):
            reader.shell(heading)
        assert not reader.unread
        for file in ("hadoop", "hive"):
            lines = (tmp_path / f"{file}.properties").read_text().splitlines()
            settings = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
            with Spark("3.5", tmp_path / file, with_s3a() | settings) as spark:
                assert spark.sql(QUERY) == [(3,)]
    assert (tmp_path / "new/web/visits/metadata/v1.metadata.json").exists()

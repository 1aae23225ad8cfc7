import re
from datetime import date

import pyarrow.parquet

from docs.reader import Reader
from harness.clients import duckdb_connection
from harness.spark import Spark


def test_every_example(own_server, tmp_path):
    reader = Reader("clients.md", own_server, tmp_path)
    reader.shell("PyIceberg")
    reader.shell("DuckDB")
    spark_settings = own_server.cli("connect", "spark").stdout

    # What `nilas connect` prints must be enough by itself.
    with_keys = dict(reader.env)
    for name in [*own_server.client_environment(), "AWS_REGION"]:
        del reader.env[name]
    assert reader.python("PyIceberg") == "[{'buoy': 'north', 'metres': 1.5}]"
    assert reader.python("Polars") == "1.75"
    assert reader.duckdb("DuckDB", (tmp_path / "nilas.sql").read_text()) == [("east",), ("north",), ("south",)]
    load_files(reader, own_server, spark_settings)

    reader.env = with_keys
    assert "('default', 'soundings')" in reader.python("PyIceberg by hand")
    assert reader.duckdb("DuckDB by hand") == [(3,)]
    # maintenance/test_kafka_connect.py runs this one, since it has a broker.
    reader.take("Kafka Connect", "json")
    assert not reader.unread


def load_files(reader, server, spark_settings):
    (reader.folder / "january.csv").write_text('day,buoy,metres\n2026-01-30,"north, inner",1.5\n2026-01-31,南,\n')
    february = pyarrow.table({"day": [date(2026, 2, 1)], "buoy": ["east"], "metres": [2.25]})
    pyarrow.parquet.write_table(february, reader.folder / "february.parquet")

    reader.duckdb("Loading with DuckDB", (reader.folder / "nilas.sql").read_text())
    reader.python("Loading with PyIceberg")
    # Spark 4.1 here, since the page on Spark takes these settings to 3.5.
    pairs = [re.split(r"\s*[= ]\s*", line, maxsplit=1) for line in spark_settings.splitlines() if line[:1].isalpha()]
    with Spark("4.1", reader.folder, dict(pairs), {"AWS_REGION": None}) as spark:
        reader.sql("Loading with Spark", spark)

    with duckdb_connection(server) as duckdb:
        for loader in ("duckdb", "pyiceberg", "spark"):
            assert duckdb.sql(f"FROM lake.default.from_{loader} ORDER BY day").fetchall() == [
                (date(2026, 1, 30), "north, inner", 1.5),
                (date(2026, 1, 31), "南", None),
                (date(2026, 2, 1), "east", 2.25),
            ]

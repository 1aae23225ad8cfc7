"""The table of `TendedTable`, on any server."""

from harness.clients import pyiceberg_catalog


def ids_on(server, credentials=None, name="default.readings"):
    return sorted(pyiceberg_catalog(server, credentials).load_table(name).scan().to_arrow()["id"].to_pylist())

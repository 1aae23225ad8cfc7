import pyarrow

from harness.clients import pyiceberg_catalog

NAME = "lake.default.t"


def append(server, *ids):
    """A commit for each. The table is made if need be."""
    catalog = pyiceberg_catalog(server)
    table = catalog.create_table_if_not_exists("default.t", pyarrow.table({"id": [0]}).schema)
    for each in ids:
        table.append(pyarrow.table({"id": [each]}))
    return table


def ids_at(server, credentials=None):
    return sorted(pyiceberg_catalog(server, credentials).load_table("default.t").scan().to_arrow()["id"].to_pylist())

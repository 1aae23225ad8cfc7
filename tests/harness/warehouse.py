"""A server with a warehouse bucket that it also serves as a Hive Metastore."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyiceberg.catalog import Catalog, load_catalog

from harness.environment import free_port
from harness.server import Server

WAREHOUSE = "depot"
HIVE_USER = "hive"


def hive_flags(port: int) -> list[str]:
    return ["--hive-listen", f"127.0.0.1:{port}", "--hive-user", HIVE_USER, "--hive-bucket", WAREHOUSE]


@contextmanager
def warehouse_server(folder: Path) -> Iterator[Server]:
    with Server(folder, *hive_flags(free_port())) as server:
        server.cli("bucket", "create", WAREHOUSE, "--kind", "warehouse")
        server.cli("user", "create", HIVE_USER)
        server.cli("grant", "add", "editor", "--on", WAREHOUSE, "--to", HIVE_USER)
        yield server


def hive_catalog(server: Server) -> Catalog:
    """PyIceberg's, with the settings that `nilas connect` prints."""
    return load_catalog("hive", **server.cli_json("connect", "pyiceberg", "--catalog", "hive", "--bucket", WAREHOUSE))

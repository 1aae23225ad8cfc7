"""Fixtures for every suite. One server, and one Spark of each version, serve a whole run."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from harness.access import Administration
from harness.clients import s3_client, s3tables_client
from harness.environment import BUCKET, tail, unique_name
from harness.rest import Catalog, Table
from harness.server import Server
from harness.spark import Spark, Version, catalog_properties, catalog_settings, with_s3a
from harness.warehouse import WAREHOUSE, warehouse_server


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--all", action="store_true", help="also run the tests that are marked `long`")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed:
        for name, value in getattr(item, "funcargs", {}).items():
            if isinstance(value, Server):
                report.sections.append((f"End of the log of {name}", tail(value.log, 15)))
    return report


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """The shared server. Tests keep to their own namespaces on it, and leave it running."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def own_server(tmp_path: Path) -> Iterator[Server]:
    """A new server, for a test that stops it or needs it empty."""
    with Server(tmp_path / "server") as running:
        yield running


@pytest.fixture(scope="session")
def catalog(server: Server) -> Catalog:
    return Catalog(server)


@pytest.fixture(scope="session")
def administration(server: Server) -> Administration:
    return Administration(server)


@pytest.fixture(scope="session")
def s3(server: Server) -> Any:
    return s3_client(server)


@pytest.fixture(scope="session")
def s3tables(server: Server) -> Any:
    return s3tables_client(server)


@pytest.fixture
def namespace(catalog: Catalog) -> str:
    """The name of a new, empty namespace in the bucket `lake`."""
    name = unique_name("ns")
    catalog.create_namespace(name)
    return name


@pytest.fixture
def table(catalog: Catalog, namespace: str) -> Table:
    """A new, empty table with the columns `id` and `label`."""
    return catalog.create_table(namespace, "items")


def shared_spark(version: Version, server: Server, folders: pytest.TempPathFactory) -> Spark:
    # Without the cache, Spark sees at once what other clients commit.
    settings = catalog_settings(BUCKET, catalog_properties(server) | {"cache-enabled": "false"})
    return Spark(version, folders.mktemp("spark"), settings | {"spark.sql.defaultCatalog": BUCKET})


@pytest.fixture(scope="session")
def spark35(server: Server, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Spark]:
    """Spark 3.5 with Iceberg 1.10.1. Its default catalog is `lake`, and its environment holds no keys."""
    with shared_spark("3.5", server, tmp_path_factory) as spark:
        yield spark


@pytest.fixture(scope="session")
def spark41(server: Server, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Spark]:
    """Spark 4.1 with Iceberg 1.12.0, set up as `spark35` is."""
    with shared_spark("4.1", server, tmp_path_factory) as spark:
        yield spark


@pytest.fixture(scope="session")
def depot(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """A shared server with the warehouse bucket `depot`, which it serves as a Hive Metastore too."""
    with warehouse_server(tmp_path_factory.mktemp("depot")) as running:
        yield running


@pytest.fixture(scope="session")
def spark_on_depot(depot: Server, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Spark]:
    """Spark 3.5 with that bucket as the catalogs `by_hive`, `by_path` and `by_rest`, and `lake` as itself."""
    printed = depot.cli_json("connect", "spark", "--catalog", "hive", "--bucket", "depot")
    catalogs = {
        "by_hive": {
            "catalog-impl": "org.apache.iceberg.hive.HiveCatalog",
            "uri": printed["spark.sql.catalog.depot.uri"],
        },
        "by_path": {"type": "hadoop", "warehouse": f"oss://{WAREHOUSE}/warehouse"},
        "by_rest": catalog_properties(depot, bucket=WAREHOUSE),
        BUCKET: catalog_properties(depot),
    }
    settings = with_s3a() | {name: value for name, value in printed.items() if name.startswith("spark.hadoop.")}
    for name, properties in catalogs.items():
        settings |= catalog_settings(name, properties | {"cache-enabled": "false"})
    with Spark("3.5", tmp_path_factory.mktemp("spark"), settings) as spark:
        yield spark

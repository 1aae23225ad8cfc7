from datetime import UTC, datetime

import pytest

from clients.engines import DuckDbEngine, PolarsReader, PyIcebergEngine, SparkEngine
from harness.clients import duckdb_connection, pyiceberg_catalog


@pytest.fixture(scope="session")
def engines(server, spark35, spark41):
    with duckdb_connection(server) as by_token, duckdb_connection(server, auth="sigv4") as by_signature:
        yield {
            "spark35": SparkEngine(spark35),
            "spark41": SparkEngine(spark41),
            "pyiceberg": PyIcebergEngine(pyiceberg_catalog(server)),
            "pyiceberg-oauth2": PyIcebergEngine(pyiceberg_catalog(server, auth="oauth2")),
            "duckdb": DuckDbEngine(by_token),
            "duckdb-sigv4": DuckDbEngine(by_signature),
            "polars": PolarsReader(pyiceberg_catalog(server)),
        }


@pytest.fixture
def writer(request, engines):
    """The engine that the test's parameter names."""
    return engines[request.param]


def comparable(cell):
    return cell.astimezone(UTC).replace(tzinfo=None) if isinstance(cell, datetime) and cell.tzinfo else cell


@pytest.fixture
def everyone_reads(engines):
    """Asserts that each engine finds just `rows` in a table, ordered by its first column."""

    def check(table, rows, *, but=(), **options):
        found = {}
        for name, engine in engines.items():
            if name not in but:
                try:
                    read = engine.read(table, **options)
                    found[name] = sorted((tuple(map(comparable, row)) for row in read), key=lambda row: row[0])
                except Exception as error:
                    found[name] = f"{type(error).__name__}: {error}"[:600]
        wrong = {name: result for name, result in found.items() if result != rows}
        assert not wrong, f"expected {rows}, but " + "".join(f"\n{name} got {got}" for name, got in wrong.items())

    return check

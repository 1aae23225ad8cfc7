import os
from collections.abc import Iterator
from random import Random

import pytest

from harness.rest import Catalog
from oracle.comparison import Comparison
from oracle.reference import Reference


@pytest.fixture(scope="package")
def reference() -> Iterator[Reference]:
    with Reference() as running:
        yield running


@pytest.fixture
def comparison(catalog: Catalog, namespace: str, reference: Reference) -> Comparison:
    return Comparison(catalog, namespace, reference)


@pytest.fixture
def random(request: pytest.FixtureRequest) -> Random:
    """Seeded by the test's name and by ORACLE_SEED, which may be set to explore further."""
    seed = os.environ.get("ORACLE_SEED", "1")
    print(f"ORACLE_SEED={seed}")
    return Random(f"{seed} {request.node.name}")

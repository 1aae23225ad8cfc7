import pytest

from harness.clients import s3_client
from harness.environment import unique_name
from harness.rest import Catalog
from harness.warehouse import WAREHOUSE
from warehouse.folders import Keys


@pytest.fixture(scope="session")
def rest(depot):
    return Catalog(depot, bucket=WAREHOUSE)


@pytest.fixture(scope="session")
def keys(depot):
    return Keys(s3_client(depot))


@pytest.fixture
def db(rest):
    name = unique_name("db")
    rest.create_namespace(name)
    return name

import pytest

from harness.rest import Catalog
from s3.files import Files


@pytest.fixture
def files(server, table, s3):
    return Files(server, table, s3)


@pytest.fixture
def own_files(own_server):
    return Files(own_server, Catalog(own_server).create_table("default", "items"))

import pytest

from planning.oracle import Oracle


@pytest.fixture(scope="package")
def oracle(server, tmp_path_factory):
    with Oracle(server, tmp_path_factory.mktemp("oracle") / "java.log") as running:
        yield running

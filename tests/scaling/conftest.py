from contextlib import ExitStack

import pytest

from harness.back_ends import new_installation
from harness.server import Server
from harness.services import Minio, Postgres


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as running:
        yield running


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as running:
        yield running


@pytest.fixture
def installation(postgres, minio):
    return new_installation(postgres.url, minio.endpoint)


@pytest.fixture
def start(installation, tmp_path):
    """Starts one more server of the installation, with any changes to its variables."""
    started = []
    with ExitStack() as stack:

        def one_more(**changes):
            started.append(Server(tmp_path / f"server{len(started)}", env=installation | changes))
            return stack.enter_context(started[-1])

        yield one_more

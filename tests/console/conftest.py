import pytest

from harness.console import Console, chromium


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    """Makes a browser for one more person. None of them may meet a fault."""
    consoles = []

    def make(on=server, **options):
        consoles.append(Console(browser, on, **options))
        return consoles[-1]

    yield make
    for console in consoles:
        console.page.context.close()
    assert [fault for console in consoles for fault in console.faults] == []


@pytest.fixture
def admin(visitor, server):
    return visitor().sign_in(server.admin)

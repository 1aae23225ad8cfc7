import pytest

from harness.tended_table import TendedTable


@pytest.fixture
def tended(own_server):
    """With the rows 1, 2 and 3, in two snapshots."""
    table = TendedTable(own_server)
    table.append(1, 2)
    table.append(3)
    return table

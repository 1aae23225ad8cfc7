import pytest

from harness.access import Administration


@pytest.fixture
def on_table(table):
    """The name of `table` as a grant spells it."""
    return f"lake.{table.namespace}.{table.name}"


@pytest.fixture
def file(s3, table):
    """A file of `table`, as the arguments of a boto3 call."""
    place = {"Bucket": table.bucket, "Key": table.key("data/rows.parquet")}
    s3.put_object(**place, Body=b"rows")
    return place


@pytest.fixture
def own_administration(own_server):
    return Administration(own_server)

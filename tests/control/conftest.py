import pytest

from harness.environment import unique_name


@pytest.fixture
def arn(s3tables):
    """That of a new, empty bucket."""
    return s3tables.create_table_bucket(name=unique_name("bucket").replace("_", "-"))["arn"]


@pytest.fixture
def place(s3tables, arn):
    """The arguments that name the namespace `ice` of that bucket."""
    s3tables.create_namespace(tableBucketARN=arn, namespace=["ice"])
    return {"tableBucketARN": arn, "namespace": "ice"}


@pytest.fixture
def floes(s3tables, place):
    """The arguments that name a table there, with the columns `id` and `label`."""
    fields = [{"name": "id", "type": "long", "required": True}, {"name": "label", "type": "string"}]
    s3tables.create_table(**place, name="floes", format="ICEBERG", metadata={"iceberg": {"schema": {"fields": fields}}})
    return place | {"name": "floes"}

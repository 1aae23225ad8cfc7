import socket

import alibabacloud_oss_v2 as oss
import pytest
from alibabacloud_oss_v2 import tables
from alibabacloud_oss_v2.tables import models
from alibabacloud_oss_v2.transport import RequestsHttpClient

from control.replies import bucket_of
from harness.access import session_token
from harness.environment import Credentials, unique_name
from harness.rest import Catalog

LAKE = "acs:osstables:cn-qingdao:1234567890:bucket/lake"


def client_for(server, key=None, **config):
    key = key or server.admin
    provider = oss.credentials.StaticCredentialsProvider(key.access_key_id, key.secret_access_key, key.session_token)
    defaults = {"region": "cn-qingdao", "endpoint": server.endpoint, "retry_max_attempts": 1}
    return tables.Client(oss.Config(credentials_provider=provider, **defaults | config))


def refusal(call, request):
    with pytest.raises(oss.exceptions.OperationError) as caught:
        call(request)
    error = caught.value.unwrap()
    return f"{error.code}: {error.message}"


@pytest.fixture
def hosts(monkeypatch):
    """The names that have been looked up. Each leads to loopback."""
    seen, look_up = set(), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: seen.add(host) or look_up("127.0.0.1", *rest))
    return seen


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_buckets_namespaces_and_tables(server, hosts, host):
    client = client_for(server, endpoint=f"http://{host}:{server.port}")
    name = unique_name("oss").replace("_", "-")
    arn = client.create_table_bucket(models.CreateTableBucketRequest(name=name)).arn
    assert arn == f"acs:osstables:cn-qingdao:000000000000:bucket/{name}"
    [listed] = client.list_table_buckets(models.ListTableBucketsRequest(prefix=name)).table_buckets
    assert listed.arn == arn

    space = "北 +%~"
    place = {"table_bucket_arn": arn, "namespace": space}
    client.create_namespace(models.CreateNamespaceRequest(table_bucket_arn=arn, namespace=[space]))
    order = models.IcebergSortField(source_id=2, transform="identity", direction="asc", null_order="nulls-last")
    iceberg = models.IcebergMetadata(
        schema=models.IcebergSchema(
            fields=[models.SchemaField(name="id", type="long"), models.SchemaField(name="label", type="string")]
        ),
        partition_spec=models.IcebergPartitionSpec(
            fields=[models.IcebergPartitionField(source_id=1, transform="bucket[4]", name="shard")]
        ),
        sort_order=models.IcebergSortOrder(fields=[order]),
    )
    request = models.CreateTableRequest(**place, name="a/b", format="ICEBERG", metadata=models.TableMetadata(iceberg))
    table = client.create_table(request).table_arn
    metadata = Catalog(server, bucket=bucket_of(arn)).load_table(space, "a/b")["metadata"]
    assert metadata["partition-specs"][0]["fields"][0]["transform"] == "bucket[4]"
    assert metadata["sort-orders"][-1]["fields"][0]["null-order"] == "nulls-last"

    client.rename_table(models.RenameTableRequest(**place, name="a/b", new_name="c d"))
    assert client.get_table(models.GetTableRequest(table_arn=table)).name == "c d"
    assert client.get_table(models.GetTableRequest(**place, name="c d")).table_arn == table
    assert [each.name for each in client.list_tables(models.ListTablesRequest(**place, prefix="")).tables] == ["c d"]

    value = {"settings": {"icebergCompaction": {"strategy": "sort"}}}
    client.put_table_maintenance_configuration(
        models.PutTableMaintenanceConfigurationRequest(**place, name="c d", type="icebergCompaction", value=value)
    )
    assert server.cli_json("table", "maintenance", f"{name}.`{space}`.`c d`")["strategy"] == "sort"

    client.delete_table(models.DeleteTableRequest(**place, name="c d"))
    client.delete_namespace(models.DeleteNamespaceRequest(**place))
    client.delete_table_bucket(models.DeleteTableBucketRequest(table_bucket_arn=arn))
    gone = refusal(client.get_table_bucket, models.GetTableBucketRequest(table_bucket_arn=arn))
    assert gone == f"NotFoundException: Bucket does not exist: {name}"
    assert (f"{name}-000000000000.localhost" in hosts) == (host == "localhost")


def test_keys(server):
    request = models.GetTableBucketRequest(table_bucket_arn=LAKE)
    temporary = client_for(server, session_token(server, server.admin), additional_headers=["host", "user-agent"])
    assert temporary.get_table_bucket(request).arn == LAKE
    wrong = client_for(server, Credentials(server.admin.access_key_id, "not-the-secret"))
    assert refusal(wrong.get_table_bucket, request).startswith("AccessDeniedException: The signature does not match")


def test_a_body_that_changes_on_the_way_is_refused(server):
    class Damaging(RequestsHttpClient):
        def send(self, request, **options):
            request.body = request.body.replace(b"sent", b"bent")
            return super().send(request, **options)

    request = models.CreateNamespaceRequest(table_bucket_arn=LAKE, namespace=["sent"])
    assert "does not match its Content-MD5" in refusal(
        client_for(server, http_client=Damaging()).create_namespace, request
    )

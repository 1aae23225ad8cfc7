from datetime import UTC, datetime, timedelta

import pytest

from control.replies import bucket_of, refusal
from harness.access import Administration
from harness.clients import s3tables_client
from harness.environment import Credentials, unique_name
from harness.rest import Catalog
from harness.wire import Request, Signer, ask


def test_a_buckets_life(s3tables, arn):
    name = bucket_of(arn)
    assert arn == f"arn:aws:s3tables:us-east-1:000000000000:bucket/{name}"
    bucket = s3tables.get_table_bucket(tableBucketARN=arn)
    assert (bucket["name"], bucket["arn"]) == (name, arn)
    assert abs(datetime.now(UTC) - bucket["createdAt"]) < timedelta(hours=1)
    assert refusal(s3tables.create_table_bucket, name=name).startswith("ConflictException")

    s3tables.create_namespace(tableBucketARN=arn, namespace=["ice"])
    assert refusal(s3tables.create_namespace, tableBucketARN=arn, namespace=["ice"]).startswith("ConflictException")
    assert s3tables.get_namespace(tableBucketARN=arn, namespace="ice")["tableBucketId"] == bucket["tableBucketId"]
    assert refusal(s3tables.delete_table_bucket, tableBucketARN=arn).startswith("BadRequestException")

    s3tables.delete_namespace(tableBucketARN=arn, namespace="ice")
    assert refusal(s3tables.get_namespace, tableBucketARN=arn, namespace="ice").startswith("NotFoundException")
    s3tables.delete_table_bucket(tableBucketARN=arn)
    assert refusal(s3tables.get_table_bucket, tableBucketARN=arn).startswith("NotFoundException")


@pytest.mark.parametrize("name", ["Upper", "with.dot", "tables", "-edge"])
def test_bad_bucket_names(s3tables, name):
    assert refusal(s3tables.create_table_bucket, name=name).startswith("BadRequestException")


def test_a_reply_keeps_the_region_and_account_that_were_asked_for(s3tables):
    arn = "arn:aws-cn:s3tables:cn-north-1:111122223333:bucket/lake"
    assert s3tables.get_table_bucket(tableBucketARN=arn)["arn"] == arn


def pages(s3tables, operation, field, **arguments):
    paginator = s3tables.get_paginator(operation)
    return [page[field] for page in paginator.paginate(**arguments, PaginationConfig={"PageSize": 2})]


def test_pages_and_prefixes(server, s3tables, arn):
    stem = unique_name("paged").replace("_", "-")
    for name in "cab":
        s3tables.create_table_bucket(name=f"{stem}-{name}")
    found = pages(s3tables, "list_table_buckets", "tableBuckets", prefix=stem)
    assert [[bucket["name"][-1] for bucket in page] for page in found] == [["a", "b"], ["c"]]
    assert s3tables.list_table_buckets(type="aws")["tableBuckets"] == []

    for space in ("north", "n%", "south"):
        s3tables.create_namespace(tableBucketARN=arn, namespace=[space])
        for name in ("t1", "t2", "u"):
            s3tables.create_table(tableBucketARN=arn, namespace=space, name=name, format="ICEBERG")
    Catalog(server, bucket=bucket_of(arn)).create_namespace(["north", "inner"])

    def spaces(**arguments):
        found = pages(s3tables, "list_namespaces", "namespaces", tableBucketARN=arn, **arguments)
        return [space["namespace"] for page in found for space in page]

    def tables(**arguments):
        found = pages(s3tables, "list_tables", "tables", tableBucketARN=arn, **arguments)
        return [f"{table['namespace'][0]}.{table['name']}" for page in found for table in page]

    assert spaces() == [["n%"], ["north"], ["north", "inner"], ["south"]]
    assert spaces(prefix="n%") == [["n%"]]
    assert tables(prefix="t") == ["n%.t1", "n%.t2", "north.t1", "north.t2", "south.t1", "south.t2"]
    assert tables(namespace="south") == ["south.t1", "south.t2", "south.u"]
    assert refusal(s3tables.list_tables, tableBucketARN=arn, namespace="west").startswith("NotFoundException")
    assert refusal(s3tables.list_tables, tableBucketARN=arn, continuationToken="?").startswith("BadRequestException")
    assert refusal(s3tables.list_tables, tableBucketARN=arn, maxTables=1001).startswith("BadRequestException")


def test_lists_show_only_what_the_caller_may_see(server, s3tables, arn, place, floes):
    s3tables.create_table(**place, name="hidden", format="ICEBERG")
    s3tables.create_namespace(tableBucketARN=arn, namespace=["hidden"])
    client = s3tables_client(server, Administration(server).create_user("reader", f"{bucket_of(arn)}.ice.floes").key)

    assert [bucket["arn"] for bucket in client.list_table_buckets()["tableBuckets"]] == [arn]
    assert [space["namespace"] for space in client.list_namespaces(tableBucketARN=arn)["namespaces"]] == [["ice"]]
    assert [table["name"] for table in client.list_tables(tableBucketARN=arn)["tables"]] == ["floes"]
    assert refusal(client.get_table, **place, name="hidden").startswith("ForbiddenException")
    assert refusal(client.create_table_bucket, name="mine").startswith("ForbiddenException: Only an admin")


def test_a_wrong_secret(server):
    client = s3tables_client(server, Credentials(server.admin.access_key_id, "not-the-secret"))
    assert refusal(client.list_table_buckets).startswith("AccessDeniedException: The signature does not match")


def test_changes_are_audited(server, s3tables, arn, floes):
    s3tables.tag_resource(resourceArn=arn, tags={"a": "b"})
    s3tables.rename_table(**floes, newName="bergs")
    name = bucket_of(arn)
    assert [(entry["action"], entry["subject"]) for entry in reversed(Administration(server).audit(subject=name))] == [
        ("CreateTableBucket", name),
        ("CreateNamespace", f"{name}.ice"),
        ("CreateTable", f"{name}.ice.floes"),
        ("TagResource", name),
        ("RenameTable", f"{name}.ice.floes"),
    ]


def test_tags(s3tables, place):
    bucket = s3tables.create_table_bucket(name=unique_name("tag").replace("_", "-"), tags={"team": "ice"})["arn"]
    table = s3tables.create_table(**place, name="t", format="ICEBERG", tags={"team": "ice"})["tableARN"]
    for arn in (bucket, table):
        s3tables.tag_resource(resourceArn=arn, tags={"team": "冰", "a b+c": "", "z": "1"})
        assert s3tables.list_tags_for_resource(resourceArn=arn)["tags"] == {"team": "冰", "a b+c": "", "z": "1"}
        s3tables.untag_resource(resourceArn=arn, tagKeys=["z", "a b+c", "never"])
        too_many = {str(number): "" for number in range(50)}
        assert refusal(s3tables.tag_resource, resourceArn=arn, tags=too_many).startswith("BadRequestException")
        assert s3tables.list_tags_for_resource(resourceArn=arn)["tags"] == {"team": "冰"}


@pytest.mark.parametrize("segment", ["buckets", "tables", "tag", "v1", "nilas", "healthz", "storagelens"])
def test_a_virtual_host_key_may_start_like_a_route(server, segment):
    host = f"lake.localhost:{server.port}"
    reply = ask(server, Signer(host, server.admin, "s3").sign(Request("GET", f"/{segment}/key", {"host": host}, b"")))
    assert (reply.status, reply.element("Code")) == (404, "NoSuchKey")


def test_a_bucket_may_be_named_like_a_route_that_is_not_reserved(s3tables, s3):
    arn = s3tables.create_table_bucket(name="storagelens")["arn"]
    assert s3.get_bucket_location(Bucket="storagelens")["ResponseMetadata"]["HTTPStatusCode"] == 200
    s3tables.delete_table_bucket(tableBucketARN=arn)

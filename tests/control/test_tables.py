import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.exceptions import ClientError

from control.replies import bucket_of, refusal
from harness.appends import bucket_and_key
from harness.rest import Catalog, table_path

ID = {"name": "id", "type": "long"}


@pytest.fixture
def rest(server, arn):
    return Catalog(server, bucket=bucket_of(arn))


def create(s3tables, place, **iceberg):
    return s3tables.create_table(**place, name="t", format="ICEBERG", metadata={"iceberg": iceberg})


def test_a_schema_with_a_layout_and_properties(s3tables, place, rest):
    create(
        s3tables,
        place,
        schema={"fields": [ID, {"id": 1, "name": "at", "type": "timestamp", "required": True}]},
        partitionSpec={"fields": [{"sourceId": 1, "transform": "day", "name": "at_day", "fieldId": 1007}]},
        writeOrder={
            "orderId": 1,
            "fields": [{"sourceId": 2, "transform": "identity", "direction": "desc", "nullOrder": "nulls-last"}],
        },
        properties={"format-version": "3", "owner": "ana"},
    )
    metadata = rest.load_table("ice", "t")["metadata"]
    assert [(f["id"], f["name"], f["required"]) for f in metadata["schemas"][0]["fields"]] == [
        (1, "id", False),
        (2, "at", True),
    ]
    assert [(f["source-id"], f["transform"]) for f in metadata["partition-specs"][0]["fields"]] == [(2, "day")]
    assert [(f["source-id"], f["direction"]) for f in metadata["sort-orders"][-1]["fields"]] == [(1, "desc")]
    assert (metadata["format-version"], metadata["properties"]["owner"]) == (3, "ana")


def test_a_nested_schema(s3tables, place, rest):
    tags = {"type": "list", "element-id": 3, "element": "string", "element-required": False}
    fields = [ID | {"id": 1, "required": True}, {"id": 2, "name": "tags", "type": tags, "required": False, "doc": "x"}]
    create(s3tables, place, schemaV2={"type": "struct", "fields": fields, "identifierFieldIds": [1]})
    [schema] = rest.load_table("ice", "t")["metadata"]["schemas"]
    assert (schema["fields"], schema["identifier-field-ids"]) == (fields, [1])


@pytest.mark.parametrize(
    "iceberg",
    [
        {},
        {"schema": {"fields": [ID]}, "schemaV2": {"type": "struct", "fields": []}},
        {"schema": {"fields": [ID, ID]}},
        {"schema": {"fields": [ID | {"type": "huge"}]}},
        {"schema": {"fields": [ID]}, "partitionSpec": {"fields": [{"sourceId": 9, "transform": "day", "name": "d"}]}},
        {"schema": {"fields": [ID]}, "partitionSpec": {"fields": [{"sourceId": 1, "transform": "day", "name": "d"}]}},
        {"schema": {"fields": [ID]}, "partitionSpec": {"fields": [{"sourceId": 1, "transform": "odd", "name": "d"}]}},
    ],
)
def test_bad_definitions_leave_nothing(s3tables, place, iceberg):
    arguments = place | {"name": "t", "format": "ICEBERG", "metadata": {"iceberg": iceberg}}
    assert refusal(s3tables.create_table, **arguments).startswith("BadRequestException")
    assert s3tables.list_tables(**place)["tables"] == []


def test_get_rename_and_delete(server, s3tables, place, floes):
    table = s3tables.get_table(**floes)
    assert s3tables.get_table(tableArn=table["tableARN"])["name"] == "floes"
    assert refusal(s3tables.get_table, **floes, tableArn=table["tableARN"]).startswith("BadRequestException")
    assert refusal(s3tables.get_table, **place).startswith("BadRequestException")
    assert refusal(s3tables.create_table, **floes, format="ICEBERG").startswith("ConflictException")
    assert refusal(s3tables.rename_table, **floes, newName="floes").startswith("ConflictException")
    assert refusal(s3tables.rename_table, **floes, newNamespaceName="none").startswith("NotFoundException")

    space, name = "北 +/%", "a b+c/é"
    s3tables.create_namespace(tableBucketARN=place["tableBucketARN"], namespace=[space])
    s3tables.rename_table(**floes, newNamespaceName=space, newName=name, versionToken=table["versionToken"])
    moved = place | {"namespace": space, "name": name}
    assert s3tables.get_table(**moved)["tableARN"] == table["tableARN"]
    assert refusal(s3tables.get_table, **floes).startswith("NotFoundException")

    s3tables.delete_table(**moved, versionToken=table["versionToken"])
    assert refusal(s3tables.get_table, tableArn=table["tableARN"]).startswith("NotFoundException")
    [dropped] = server.cli_json("trash", "list", bucket_of(table["tableARN"]))
    assert dropped["location"] == table["warehouseLocation"]


def test_a_commit_through_the_catalog_makes_the_token_stale(s3tables, floes, rest):
    before = s3tables.get_table_metadata_location(**floes)
    change = {"requirements": [], "updates": [{"action": "set-properties", "updates": {"a": "b"}}]}
    location = rest.call("POST", table_path("ice", "floes"), change)["metadata-location"]

    stale = floes | {"versionToken": before["versionToken"]}
    for message in (
        refusal(s3tables.delete_table, **stale),
        refusal(s3tables.rename_table, **stale, newName="bergs"),
        refusal(s3tables.update_table_metadata_location, **stale, metadataLocation=before["metadataLocation"]),
    ):
        assert message.startswith("ConflictException: The version token is stale")
    assert s3tables.get_table(**floes)["metadataLocation"] == location


def test_a_client_that_writes_the_metadata_itself(s3tables, s3, place, floes, rest):
    bare = place | {"name": "bare"}
    token = s3tables.create_table(**bare, format="ICEBERG")["versionToken"]
    pointer = s3tables.get_table_metadata_location(**bare)
    assert "metadataLocation" not in pointer
    folder, model = pointer["warehouseLocation"], rest.load_table("ice", "floes")

    def point_to(location):
        return s3tables.update_table_metadata_location(**bare, versionToken=token, metadataLocation=location)

    for wrong in (f"{folder}/metadata/absent.metadata.json", model["metadata-location"]):
        assert refusal(point_to, location=wrong).startswith("BadRequestException")

    def race(writer):
        location = f"{folder}/metadata/00000-{writer}.metadata.json"
        metadata = model["metadata"] | {"location": folder, "properties": {"writer": writer}}
        s3.put_object(**bucket_and_key(location), Body=json.dumps(metadata))
        try:
            return point_to(location)["versionToken"]
        except ClientError as error:
            return error.response["Error"]["Code"]

    with ThreadPoolExecutor(4) as pool:
        results = dict(zip("abcd", pool.map(race, "abcd"), strict=True))
    [winner] = [writer for writer, result in results.items() if result != "ConflictException"]
    assert rest.load_table("ice", "bare")["metadata"]["properties"] == {"writer": winner}
    assert s3tables.get_table(**bare)["versionToken"] == results[winner] != token

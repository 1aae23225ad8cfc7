"""An editor of one namespace tries each way to reach the files of a table in another."""

import json

import pytest

from access.probes import error_code, message, reads, writes
from harness.access import vended
from harness.appends import bucket_and_key, prepare_append
from harness.clients import s3_client
from harness.environment import unique_name
from harness.rest import SCHEMA, Catalog, namespace_path


class Neighbour:
    def __init__(self, server, administration, catalog):
        namespace = unique_name("ns")
        catalog.create_namespace(namespace)
        self.key = administration.create_user("editor", f"lake.{namespace}").key
        self.catalog = Catalog(server, self.key)
        self.s3 = s3_client(server, self.key)
        self.table = self.catalog.create_table(namespace, "own")

    def register(self, location, name="taken"):
        request = {"name": name, "metadata-location": location, "overwrite": True}
        return self.catalog.request("POST", f"{namespace_path(self.table.namespace)}/register", request)

    def commit(self, append):
        return self.catalog.request("POST", self.table.path, append.change())


@pytest.fixture
def neighbour(server, administration, catalog):
    return Neighbour(server, administration, catalog)


@pytest.fixture
def theirs(catalog, s3, table):
    append = prepare_append(table).upload(s3)
    catalog.call("POST", table.path, append.change())
    return append


def test_registering_its_metadata(server, catalog, table, file, neighbour):
    for name in ("taken", "own"):
        assert "one owner" in message(neighbour.register(table.metadata_location, name), 400)
    catalog.call("POST", f"{table.path}/unregister")
    assert neighbour.register(table.metadata_location).status_code == 403
    assert not reads(server, neighbour.key, file)


def test_registering_a_file_that_points_at_it(table, theirs, neighbour):
    own = neighbour.table
    snapshots = {"snapshots": [theirs.snapshot], "last-sequence-number": 1}
    for number, change in enumerate(
        ({"location": table.location}, snapshots, {"properties": {"write.data.path": table.location}})
    ):
        location = f"{own.location}/metadata/0000{number + 5}-forged.metadata.json"
        neighbour.s3.put_object(**bucket_and_key(location), Body=json.dumps(own.metadata | change))
        assert table.location in message(neighbour.register(location, "own"), 400)


def test_asking_for_its_location(server, table, file, neighbour):
    own = neighbour.table
    moved = neighbour.catalog.commit(own, [{"action": "set-location", "location": table.location}])
    assert moved.json()["metadata"]["location"] == own.location
    assert neighbour.catalog.create_table(own.namespace, "new", {"location": table.location}).location != table.location
    assert not reads(server, vended(neighbour.catalog.call("GET", own.path)["config"]), file)


def test_committing_the_table_that_another_has_staged(server, administration, catalog, neighbour):
    staged = catalog.create_table(neighbour.table.namespace, "staged", {"stage-create": True})
    assert not writes(server, neighbour.key, staged)
    updates = [
        {"action": "assign-uuid", "uuid": staged.metadata["table-uuid"]},
        {"action": "add-schema", "schema": SCHEMA},
        {"action": "set-current-schema", "schema-id": -1},
        {"action": "add-spec", "spec": {"fields": []}},
        {"action": "set-default-spec", "spec-id": -1},
        {"action": "add-sort-order", "sort-order": {"order-id": 0, "fields": []}},
        {"action": "set-default-sort-order", "sort-order-id": -1},
        {"action": "set-location", "location": staged.location},
    ]
    made = neighbour.catalog.commit(staged, updates, [{"type": "assert-create"}])
    assert made.json()["metadata"]["location"] != staged.location
    assert not writes(server, neighbour.key, staged)


@pytest.mark.parametrize("name", ["write.data.path", "write.metadata.path", "write.object-storage.path"])
def test_writing_into_it(table, neighbour, name):
    own, properties = neighbour.table, {name: f"{table.location}/data"}
    assert name in message(neighbour.catalog.commit(own, [{"action": "set-properties", "updates": properties}]), 400)
    request = {"name": "new", "schema": SCHEMA, "properties": properties}
    assert name in message(neighbour.catalog.request("POST", f"{namespace_path(own.namespace)}/tables", request), 400)


@pytest.mark.parametrize("scheme", ["s3", "s3a", "oss", "S3"])
def test_naming_its_files_in_a_snapshot(theirs, neighbour, scheme):
    def spelled(location):
        return scheme + location.removeprefix("s3")

    own = neighbour.table
    with_data = prepare_append(own, data_file=spelled(theirs.data_file)).upload(neighbour.s3)
    manifest = spelled(theirs.manifest)
    with_manifest = prepare_append(own, manifest=manifest).upload(neighbour.s3, but=[manifest])
    with_list = prepare_append(own)
    with_list.snapshot["manifest-list"] = spelled(theirs.manifest_list)
    for append in (with_data, with_manifest, with_list):
        assert own.location in message(neighbour.commit(append), 400)
    assert not neighbour.catalog.call("GET", own.path)["metadata"].get("snapshots")


def test_fetching_its_plan_through_another_table(catalog, table, theirs, neighbour):
    plan = catalog.call("POST", f"{table.path}/plan", {})["plan-id"]
    assert theirs.data_file in catalog.request("GET", f"{table.path}/plan/{plan}").text
    own = neighbour.table.path
    assert neighbour.catalog.request("GET", f"{own}/plan/{plan}").status_code == 404
    assert neighbour.catalog.request("POST", f"{own}/tasks", {"plan-task": plan}).status_code == 404
    assert neighbour.catalog.request("POST", f"{own}/plan", {"snapshot-id": theirs.id}).status_code in (400, 404)


def test_climbing_out_with_dots(theirs, file, neighbour):
    key = neighbour.table.key(f"../{file['Key']}")
    assert error_code(neighbour.s3.get_object, Bucket="lake", Key=key) == "NoSuchKey"
    climbing = f"{neighbour.table.location}/../{bucket_and_key(theirs.data_file)['Key']}"
    assert not neighbour.commit(prepare_append(neighbour.table, data_file=climbing).upload(neighbour.s3)).ok


def test_copying_or_deleting_its_files(s3, file, neighbour):
    copy = {"Bucket": "lake", "Key": neighbour.table.key("data/copy")}
    assert error_code(neighbour.s3.copy_object, **copy, CopySource=file) in ("AccessDenied", "NotImplemented")
    assert error_code(neighbour.s3.get_object, **copy) == "NoSuchKey"
    keys = [{"Key": copy["Key"]}, {"Key": file["Key"]}]
    reply = neighbour.s3.delete_objects(Bucket="lake", Delete={"Objects": keys})
    assert [(error["Key"], error["Code"]) for error in reply["Errors"]] == [(file["Key"], "AccessDenied")]


def test_using_its_upload_under_another_key(s3, table, neighbour):
    upload = s3.create_multipart_upload(Bucket="lake", Key=table.key("data/big"))["UploadId"]
    mine = {"Bucket": "lake", "Key": neighbour.table.key("data/big"), "UploadId": upload}
    assert error_code(neighbour.s3.list_parts, **mine) == "NoSuchUpload"
    assert error_code(neighbour.s3.upload_part, **mine, PartNumber=1, Body=b"x") == "NoSuchUpload"
    error_code(neighbour.s3.abort_multipart_upload, **mine)
    s3.list_parts(Bucket="lake", Key=table.key("data/big"), UploadId=upload)

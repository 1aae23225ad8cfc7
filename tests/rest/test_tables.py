import json

import pytest

from harness.appends import bucket_and_key, prepare_append
from harness.rest import SCHEMA, Catalog, namespace_path, table_path
from harness.server import Server, wait_until
from rest.calls import assert_error, creation, identifier, set_properties, state, together, view, view_version


def is_readable(s3, location):
    try:
        return bool(s3.get_object(**bucket_and_key(location))["Body"].read())
    except s3.exceptions.NoSuchKey:
        return False


def register(catalog, namespace, name, location, **fields):
    body = {"name": name, "metadata-location": location} | fields
    return catalog.request("POST", f"{namespace_path(namespace)}/register", body)


def rename(catalog, source, destination, kind="tables"):
    body = {"source": identifier(*source), "destination": identifier(*destination)}
    return catalog.request("POST", f"/{kind}/rename", body)


def test_the_server_chooses_the_location_and_keeps_a_plain_metadata_file_there(server, catalog, namespace):
    table = catalog.create_table(namespace, "items", {"location": "file:/tmp/items"})
    assert table.location == f"s3://lake/{table.metadata['table-uuid']}"
    assert table.metadata_location.startswith(f"{table.location}/metadata/00000-")
    assert json.loads(server.stored(table.metadata_location).read_text()) == table.metadata
    assert state(catalog, table) == (table.metadata_location, table.metadata)


def test_what_is_missing_has_the_type_that_java_expects(catalog, namespace):
    for method in ("GET", "DELETE"):
        assert_error(
            catalog.request(method, table_path(namespace, "absent")), 404, "NoSuchTable", f"{namespace}.absent"
        )
    # Spark asks for a metadata table in this way first.
    assert_error(catalog.request("GET", table_path([namespace, "items"], "snapshots")), 404, "NoSuchTable")
    assert_error(catalog.request("POST", "/namespaces/absent/tables", view("a")), 404, "NoSuchNamespace")
    assert catalog.request("HEAD", table_path(namespace, "absent")).status_code == 404


def test_one_of_many_racing_creators_wins_and_the_others_leave_no_file(own_server):
    statuses = together(own_server, 8, lambda each, _: each.request("POST", "/namespaces/default/tables", view("a")))
    assert sorted(reply.status_code for reply in statuses) == [200] + [409] * 7
    assert len(list(own_server.stored("s3://lake").rglob("*.metadata.json"))) == 1


def test_a_staged_table_takes_files_and_appears_with_its_commit(catalog, s3, namespace):
    staged, rival = (catalog.create_table(namespace, "items", {"stage-create": True}) for _ in range(2))
    append = prepare_append(staged).upload(s3)
    assert (staged.metadata_location, catalog.request("HEAD", staged.path).status_code) == (None, 404)
    commit = creation(staged)
    commit["updates"] += append.change()["updates"]
    created = catalog.call("POST", staged.path, commit)["metadata"]
    assert (created["location"], created["current-snapshot-id"]) == (staged.location, append.id)
    assert_error(catalog.request("POST", rival.path, creation(rival)), 409, "AlreadyExists", "table already exists")
    assert state(catalog, staged)[1] == created


def test_a_staged_location_serves_one_table(catalog, namespace):
    staged = catalog.create_table(namespace, "items", {"stage-create": True})
    catalog.call("POST", staged.path, creation(staged))
    second = catalog.call("POST", table_path(namespace, "second"), creation(staged))
    assert second["metadata"]["location"] != staged.location


def test_rename_keeps_the_files_where_they_are(catalog, namespace, table):
    catalog.create_namespace(inner := [namespace, "inner"])
    catalog.create_table(inner, "taken")
    source = (namespace, table.name)
    assert_error(rename(catalog, source, (inner, "taken")), 409, "AlreadyExists", "Cannot rename")
    assert_error(rename(catalog, source, ("absent", "a")), 404, "NoSuchNamespace")
    assert rename(catalog, source, (inner, "moved")).status_code == 204
    assert catalog.load_table(inner, "moved")["metadata-location"] == table.metadata_location
    assert_error(rename(catalog, source, (inner, "again")), 404, "NoSuchTable")
    assert_error(catalog.commit(table, [set_properties(a="1")]), 404, "NoSuchTable")


@pytest.mark.parametrize("params", [None, {"purgeRequested": "True"}, {"purgeRequested": "false"}])
def test_a_dropped_table_is_gone_at_once_and_can_be_registered_again(catalog, s3, table, params):
    append = prepare_append(table).upload(s3)
    location = catalog.call("POST", table.path, append.change())["metadata-location"]
    catalog.call("DELETE", table.path, params=params)
    assert [is_readable(s3, file) for file in (location, append.data_file)] == [False, False]
    assert catalog.create_table(table.namespace, table.name).location != table.location

    assert_error(register(catalog, table.namespace, table.name, location), 409, "AlreadyExists")
    assert register(catalog, table.namespace, "revived", location).json()["metadata-location"] == location
    assert is_readable(s3, append.data_file)
    catalog.call("POST", table_path(table.namespace, "revived"), prepare_append(table, append).upload(s3).change())


def test_the_trash_is_freed_in_time_but_an_unregistered_table_never(tmp_path):
    with Server(tmp_path, "--trash-retention", "1s") as server:
        catalog = Catalog(server)
        kept, unregistered, dropped = (catalog.create_table("default", name) for name in ("a", "b", "c"))
        catalog.call("POST", f"{unregistered.path}/unregister")
        catalog.call("DELETE", dropped.path)
        wait_until(lambda: not list(server.stored("s3://lake").glob(dropped.metadata["table-uuid"] + "*")))
        assert_error(register(catalog, "default", "c", dropped.metadata_location), 400, "BadRequest")
        assert server.stored(kept.metadata_location).exists()
        assert register(catalog, "default", "b", unregistered.metadata_location).status_code == 200


def test_an_unregistered_tables_files_can_only_be_read(catalog, s3, table):
    reply = catalog.call("POST", f"{table.path}/unregister")
    assert reply == {"metadata-location": table.metadata_location, "metadata": table.metadata}
    assert catalog.request("HEAD", table.path).status_code == 404
    assert is_readable(s3, table.metadata_location)
    with pytest.raises(s3.exceptions.ClientError, match="can only be read"):
        s3.put_object(Bucket="lake", Key=table.key("data/a"), Body=b"x")


def test_register_never_gives_a_location_a_second_owner(catalog, s3, namespace, table):
    other = catalog.create_table(namespace, "other")
    for name, location in [
        ("alias", table.metadata_location),
        ("other", table.metadata_location),
        ("alias", "s3://elsewhere/table/metadata/v1.metadata.json"),
        ("alias", "file:/tmp/table/metadata/v1.metadata.json"),
    ]:
        assert_error(register(catalog, namespace, name, location, overwrite=True), 400, "BadRequest", "one owner")
    s3.put_object(Bucket="lake", Key=other.key("metadata/copy.json"), Body=json.dumps(table.metadata))
    s3.put_object(Bucket="lake", Key=other.key("metadata/junk.json"), Body=b"{")
    for file in ("copy", "junk", "absent"):
        reply = register(catalog, namespace, "other", f"{other.location}/metadata/{file}.json", overwrite=True)
        assert_error(reply, 400, "BadRequest")
    assert state(catalog, other)[0] == other.metadata_location


def test_register_with_overwrite_returns_a_table_to_an_older_file(catalog, table):
    catalog.commit(table, [set_properties(a="1")])
    assert register(catalog, table.namespace, table.name, table.metadata_location, overwrite=True).status_code == 200
    assert state(catalog, table) == (table.metadata_location, table.metadata)
    assert "/00002-" in catalog.commit(table, [set_properties(b="1")]).json()["metadata-location"]


def test_views(catalog, namespace, table):
    views = f"{namespace_path(namespace)}/views"
    created = catalog.call("POST", views, view("report"))
    assert catalog.call("GET", f"{views}/report") == created
    assert_error(catalog.request("POST", views, view("report")), 409, "AlreadyExists", "View already exists")
    assert_error(catalog.request("POST", views, view(table.name)), 409, "AlreadyExists", "Table with same name")
    assert_error(catalog.request("GET", f"{views}/{table.name}"), 404, "NoSuchView")
    assert_error(catalog.request("DELETE", table_path(namespace, "report")), 404, "NoSuchTable")

    updates = [
        {"action": "add-view-version", "view-version": view_version("SELECT 2")},
        {"action": "set-current-view-version", "view-version-id": -1},
    ]
    stale = [{"type": "assert-view-uuid", "uuid": table.metadata["table-uuid"]}]
    reply = catalog.request("POST", f"{views}/report", {"requirements": stale, "updates": updates})
    assert_error(reply, 409, "CommitFailed")
    replaced = catalog.call("POST", f"{views}/report", {"updates": updates})
    assert replaced["metadata"]["current-version-id"] == 2

    assert rename(catalog, (namespace, "report"), (namespace, "moved"), "views").status_code == 204
    assert catalog.call("GET", views)["identifiers"] == [identifier(namespace, "moved")]
    catalog.call("DELETE", f"{views}/moved")
    assert catalog.request("HEAD", f"{views}/moved").status_code == 404
    again = {"name": "back", "metadata-location": replaced["metadata-location"]}
    assert catalog.call("POST", f"{namespace_path(namespace)}/register-view", again) == replaced


def test_an_etag_stands_until_the_reply_would_differ(catalog, table):
    def load(etag, **params):
        return catalog.request("GET", table.path, headers={"If-None-Match": etag}, params=params)

    first = load('"none"')
    etag = dict(first.headers.items())["ETag"]
    assert (load(etag).status_code, load(etag).content, load(etag).headers["ETag"]) == (304, b"", etag)
    assert load(etag, snapshots="refs").status_code == 200
    catalog.commit(table, [set_properties(a="1")])
    assert load(etag).json()["metadata"]["properties"]["a"] == "1"


def test_only_the_snapshots_of_refs_can_be_asked_for(catalog, s3, table):
    appends = [None]
    for _ in range(3):
        appends.append(prepare_append(table, appends[-1]).upload(s3))
        catalog.call("POST", table.path, appends[-1].change())
    catalog.commit(
        table, [{"action": "set-snapshot-ref", "ref-name": "q1", "type": "tag", "snapshot-id": appends[1].id}]
    )
    for wanted, numbers in (("all", [1, 2, 3]), ("refs", [1, 3])):
        snapshots = catalog.call("GET", table.path, params={"snapshots": wanted})["metadata"]["snapshots"]
        assert snapshots == [appends[number].snapshot for number in numbers]
    assert_error(catalog.request("GET", table.path, params={"snapshots": "some"}), 400, "BadRequest")


def test_metrics_reports(catalog, table):
    report = {"report-type": "commit-report", "table-name": "a", "snapshot-id": 1, "metrics": {}}
    assert catalog.request("POST", f"{table.path}/metrics", report).status_code == 204
    assert_error(catalog.request("POST", f"{table.path}/metrics", {"report-type": "other"}), 400, "BadRequest")
    assert_error(catalog.request("POST", f"{table.path}x/metrics", report), 404, "NoSuchTable")


@pytest.mark.parametrize(
    "fields",
    [
        {"name": ""},
        {"schema": None},
        {"schema": SCHEMA | {"fields": SCHEMA["fields"] * 2}},
        {"partition-spec": {"fields": [{"name": "p", "source-id": 9, "transform": "identity"}]}},
        {"properties": {"format-version": "4"}},
        {"properties": {"write.data.path": "s3://lake/elsewhere"}},
        {"properties": {"write.metadata.path": "file:/tmp"}, "stage-create": True},
    ],
)
def test_a_table_that_cannot_be_is_not_created(catalog, namespace, fields):
    tables = f"{namespace_path(namespace)}/tables"
    assert_error(catalog.request("POST", tables, {"name": "a", "schema": SCHEMA} | fields), 400, "BadRequest")
    assert catalog.call("GET", tables)["identifiers"] == []

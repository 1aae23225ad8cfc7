"""One commit at a time: what is applied, and that what is refused changes nothing."""

import uuid
from contextlib import contextmanager

import pytest

from harness.appends import DATA, bucket_and_key, prepare_append
from rest.calls import assert_error, creation, metadata_files, set_properties, state, transaction


@pytest.fixture
def unchanged(server, catalog):
    @contextmanager
    def check(*tables):
        before = [(state(catalog, table), metadata_files(server, table)) for table in tables]
        yield
        assert [(state(catalog, table), metadata_files(server, table)) for table in tables] == before

    return check


@pytest.fixture
def other(catalog, namespace):
    return catalog.create_table(namespace, "other")


def test_each_change_gets_a_numbered_file_and_no_change_gets_none(server, catalog, table, unchanged):
    replies = [catalog.commit(table, [set_properties(a=value)]).json() for value in "12"]
    assert [name[:6] for name in metadata_files(server, table)] == ["00000-", "00001-", "00002-"]
    log = [entry["metadata-file"] for entry in replies[1]["metadata"]["metadata-log"]]
    assert log == [table.metadata_location, replies[0]["metadata-location"]]
    with unchanged(table):
        for updates in ([], [{"action": "set-location", "location": "s3://lake/elsewhere"}]):
            assert catalog.commit(table, updates).json() == replies[1]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b'{"updates": []} and more',
        b'{"updates": [{"action": "set-properties", "updates": {"a": "\xff"}}]}',
        pytest.param(b'{"updates": ' + b"[" * 100_000, id="deep"),
        {"updates": {}},
        {"updates": [], "requirements": [{"type": "assert-anything"}]},
        *(
            {"updates": [set_properties(a="1"), update]}
            for update in [
                None,
                {"action": "paint-it-blue"},
                {"action": "set-properties", "updates": {"a": ["1"]}},
                {"action": "set-current-schema", "schema-id": 7},
                {"action": "set-default-spec", "spec-id": -1},
                {"action": "upgrade-format-version", "format-version": 1},
                {"action": "assign-uuid", "uuid": "00000000-0000-4000-8000-000000000000"},
                {"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": 7},
                {"action": "set-properties", "updates": {"write.data.path": "s3://lake/elsewhere"}},
            ]
        ),
    ],
)
def test_a_malformed_or_impossible_commit_changes_nothing(catalog, table, unchanged, body):
    with unchanged(table):
        assert_error(catalog.request("POST", table.path, body), 400, "BadRequest")


def test_a_stale_commit_is_a_conflict_but_a_repeat_is_not(catalog, s3, table, unchanged):
    first, rival = prepare_append(table).upload(s3), prepare_append(table).upload(s3)
    catalog.call("POST", table.path, first.change())
    latest = catalog.call("POST", table.path, prepare_append(table, first).upload(s3).change())
    with unchanged(table):
        assert_error(catalog.request("POST", table.path, rival.change()), 409, "CommitFailed", "Requirement failed")
        behind = prepare_append(table, first).upload(s3)
        reply = catalog.commit(table, behind.change("audit")["updates"])
        assert_error(reply, 409, "CommitFailed", "sequence number")
        assert catalog.call("POST", table.path, first.change()) == latest


def test_a_commit_for_a_dropped_table_does_not_reach_its_successor(catalog, table):
    catalog.call("DELETE", table.path)
    catalog.create_table(table.namespace, table.name)
    same = [{"type": "assert-table-uuid", "uuid": table.metadata["table-uuid"]}]
    assert_error(catalog.commit(table, [set_properties(a="1")], same), 409, "CommitFailed", "UUID does not match")


@pytest.mark.parametrize("file", ["data_file", "manifest", "manifest_list"])
def test_a_commit_that_names_a_missing_file_is_refused(catalog, s3, table, unchanged, file):
    append = prepare_append(table)
    append.upload(s3, but=[missing := getattr(append, file)])
    # An upload that is not complete is no file yet.
    upload = s3.create_multipart_upload(**bucket_and_key(missing))["UploadId"]
    s3.upload_part(**bucket_and_key(missing), UploadId=upload, PartNumber=1, Body=append.files[missing])
    with unchanged(table):
        assert_error(
            catalog.request("POST", table.path, append.change()), 400, "BadRequest", f"{missing} does not exist"
        )
    catalog.call("POST", table.path, append.upload(s3).change())


def test_a_staged_table_with_a_missing_file_is_not_created(server, catalog, s3, namespace):
    staged = catalog.create_table(namespace, "items", {"stage-create": True})
    append, commit = prepare_append(staged), creation(staged)
    commit["updates"] += append.upload(s3, but=[append.data_file]).change()["updates"]
    assert_error(catalog.request("POST", staged.path, commit), 400, "BadRequest", "does not exist")
    assert (catalog.request("HEAD", staged.path).status_code, metadata_files(server, staged)) == (404, [])


@pytest.mark.parametrize("file", ["manifest", "manifest_list"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-20], lambda data: DATA], ids=["0", "cut", "x"]
)
def test_a_damaged_manifest_is_refused(catalog, s3, table, unchanged, file, damage):
    append = prepare_append(table)
    location = getattr(append, file)
    append.files[location] = damage(append.files[location])
    with unchanged(table):
        assert_error(catalog.request("POST", table.path, append.upload(s3).change()), 400, "BadRequest", location)


def test_a_manifest_that_ends_after_its_header_is_refused(catalog, s3, table):
    """What is left is a valid Avro file, and a reader would see a table without its rows."""
    append = prepare_append(table)
    data = append.files[append.manifest]
    append.files[append.manifest] = data[: data.index(data[-16:]) + 16]
    assert_error(catalog.request("POST", table.path, append.upload(s3).change()), 400, "BadRequest", "cut short")


def test_a_file_that_a_client_has_deleted_can_still_be_committed(catalog, s3, table):
    append = prepare_append(table).upload(s3)
    for location in append.files:
        s3.delete_object(**bucket_and_key(location))
    catalog.call("POST", table.path, append.change())
    assert {
        location: s3.get_object(**bucket_and_key(location))["Body"].read() for location in append.files
    } == append.files


@pytest.mark.parametrize("scheme", ["s3", "s3a", "oss"])
def test_another_tables_file_is_refused_under_any_scheme(catalog, s3, table, other, unchanged, scheme):
    theirs, ours = prepare_append(other).upload(s3), prepare_append(table).upload(s3)

    def commit(data_file):
        append = prepare_append(table, data_file=data_file.replace("s3", scheme, 1)).upload(s3)
        return catalog.request("POST", table.path, append.change())

    with unchanged(table):
        assert_error(commit(theirs.data_file), 400, "BadRequest", "not this table's")
        assert_error(commit(f"{table.location}-2/data/a"), 400, "BadRequest", "not this table's")
        assert_error(commit(theirs.data_file.replace("s3://lake", f"{table.location}/..")), 400, "BadRequest")
    assert commit(ours.data_file).status_code == 200


def test_manifests_must_lie_in_the_table(catalog, s3, table, other, unchanged):
    outside = prepare_append(table)
    outside.snapshot["manifest-list"] = "file:/tmp/snap.avro"
    theirs = prepare_append(table, manifest=f"{other.location}/metadata/m.avro").upload(s3)
    with unchanged(table):
        for append in (outside, theirs, prepare_append(other).upload(s3)):
            assert_error(catalog.request("POST", table.path, append.change()), 400, "BadRequest", table.location)


@pytest.mark.parametrize("data_file", ["s3://elsewhere/a.parquet", "/mnt/a.parquet"])
def test_a_data_file_outside_the_server_is_accepted(catalog, s3, table, data_file):
    catalog.call("POST", table.path, prepare_append(table, data_file=data_file).upload(s3).change())


def test_a_missing_statistics_file_is_refused(catalog, s3, table, unchanged):
    append = prepare_append(table).upload(s3)
    catalog.call("POST", table.path, append.change())
    file = {"snapshot-id": append.id, "statistics-path": f"{table.location}/{uuid.uuid4()}", "file-size-in-bytes": 9}
    update = {"action": "set-partition-statistics", "partition-statistics": file}
    with unchanged(table):
        assert_error(catalog.commit(table, [update]), 400, "BadRequest", "does not exist")


def test_a_transaction_changes_and_creates_tables(catalog, s3, table, other):
    append, staged = (
        prepare_append(table).upload(s3),
        catalog.create_table(table.namespace, "new", {"stage-create": True}),
    )
    changes = [(table, append.change()), (staged, creation(staged))]
    changes += [(other, {"updates": [set_properties(**{name: "1"})]}) for name in "ab"]
    assert catalog.request("POST", "/transactions/commit", transaction(*changes)).status_code == 204
    assert state(catalog, table)[1]["current-snapshot-id"] == append.id
    assert {"a", "b"} <= state(catalog, other)[1]["properties"].keys()
    assert state(catalog, staged)[1]["location"] == staged.location


def test_a_transaction_with_one_bad_change_applies_none(catalog, s3, table, other, unchanged):
    good = {"updates": [set_properties(a="1")]}
    for first, second in ((table, other), (other, table)):
        broken = prepare_append(second)
        for bad, status in [
            (good | {"requirements": [{"type": "assert-current-schema-id", "current-schema-id": 7}]}, 409),
            ({"updates": [{"action": "set-current-schema", "schema-id": 7}]}, 400),
            (broken.upload(s3, but=[broken.data_file]).change(), 400),
            (good | {"identifier": {"namespace": [table.namespace], "name": "absent"}}, 404),
        ]:
            with unchanged(table, other):
                reply = catalog.request("POST", "/transactions/commit", transaction((first, good), (second, bad)))
                assert reply.status_code == status


def test_the_size_of_a_transaction_is_limited(catalog, table):
    body = transaction(*[(table, {"updates": []})] * 101)
    assert_error(catalog.request("POST", "/transactions/commit", body), 400, "BadRequest", "100 table changes")

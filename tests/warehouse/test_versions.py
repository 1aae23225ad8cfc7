"""Creating vN.metadata.json is a commit."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pyarrow
import pytest
from botocore.exceptions import ClientError

from harness.clients import pyiceberg_catalog
from harness.environment import unique_name
from harness.rest import SCHEMA
from harness.warehouse import WAREHOUSE
from warehouse.folders import first_metadata, status_of, text, version


@pytest.fixture
def folder(db):
    return f"warehouse/{db}/t"


@pytest.fixture
def metadata(keys, folder):
    first = first_metadata(folder)
    keys.put(version(folder, 1), text(first))
    return first


def test_of_racing_writers_exactly_one_wins(keys, rest, db, folder):
    metadata = first_metadata(folder)

    def commit(number, writer):
        temporary = f"{folder}/metadata/{number}-{writer}.metadata.json"
        keys.put(temporary, text(metadata, writer=writer))
        return status_of(lambda: keys.copy(temporary, version(folder, number)))

    writers = list("abcdefgh")
    with ThreadPoolExecutor(len(writers)) as pool:
        for number in range(1, 11):
            statuses = list(pool.map(commit, [number] * len(writers), writers))
            assert sorted(statuses) == [200] + [409] * 7
            loaded = rest.load_table(db, "t")
            assert loaded["metadata-location"] == f"oss://depot/{version(folder, number)}"
            assert loaded["metadata"]["properties"] == {"writer": writers[statuses.index(200)]}
            assert json.loads(keys.get(version(folder, number))) == loaded["metadata"]


def test_only_the_next_version_commits_and_a_repeat_succeeds(keys, folder, metadata):
    assert status_of(lambda: keys.put(version(folder, 3), text(metadata))) == 400
    for _ in range(2):
        keys.put(version(folder, 2), text(metadata, a="1"))
    keys.put(version(folder, 1), text(metadata))
    assert status_of(lambda: keys.put(version(folder, 2), text(metadata, a="2"), IfNoneMatch="*")) == 412
    keys.put(f"{folder}/metadata/v3.gz.metadata.json", gzip.compress(text(metadata, a="3")))
    place = {"Bucket": WAREHOUSE, "Key": version(folder, 4)}
    place["UploadId"] = keys.s3.create_multipart_upload(**place)["UploadId"]
    etag = keys.s3.upload_part(**place, PartNumber=1, Body=text(metadata, a="4"))["ETag"]
    keys.s3.complete_multipart_upload(**place, MultipartUpload={"Parts": [{"PartNumber": 1, "ETag": etag}]})
    assert [json.loads(keys.get(version(folder, n)))["properties"]["a"] for n in (2, 3, 4)] == ["1", "3", "4"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"table-uuid": "00000000-0000-4000-8000-000000000000"}, "UUID"),
        ({"location": "oss://depot/elsewhere"}, "location"),
        ({"schemas": []}, "schema"),
        ({"snapshots": [{"snapshot-id": 1, "timestamp-ms": 1, "manifest-list": "oss://depot/a.avro"}]}, "a.avro"),
    ],
)
def test_a_version_that_would_break_the_table_is_refused(keys, folder, metadata, change, cause):
    with pytest.raises(ClientError, match=cause):
        keys.put(version(folder, 2), text(metadata | change))
    assert not keys.has(version(folder, 2))
    keys.put(version(folder, 2), text(metadata))


def test_the_hint_follows_the_pointer(keys, rest, db, folder, metadata):
    hint = f"{folder}/metadata/version-hint.text"
    keys.put(hint, b"7")
    rest.call("POST", f"/namespaces/{db}/tables/t", {"updates": [{"action": "set-properties", "updates": {"a": "b"}}]})
    keys.delete(hint)
    assert keys.get(hint) == b"2"
    assert [keys.has(hint), keys.has(hint)] == [False, True]
    assert keys.list(f"{folder}/") == [version(folder, 1), version(folder, 2), hint]


def test_deleting_the_current_version_drops_the_table(depot, keys, rest, db, folder, metadata):
    keys.put(version(folder, 2), text(metadata))
    keys.delete(version(folder, 1))
    assert keys.list(f"{folder}/metadata/v", Delimiter=".")[0] == f"{folder}/metadata/v2."
    keys.delete(version(folder, 2))
    assert keys.list(f"{folder}/") == []
    assert rest.request("GET", f"/namespaces/{db}/tables/t").status_code == 404
    assert status_of(lambda: keys.put(version(folder, 3), text(metadata))) == 400
    depot.cli("table", "restore", f"depot.{db}.t")
    keys.put(version(folder, 3), text(metadata))
    assert [entry["action"] for entry in depot.cli_json("audit", "--subject", f"depot.{db}.t")][2:] == [
        "DropTable",
        "CommitTable",
        "CreateTable",
    ]


def test_a_delete_takes_effect_at_once_unless_a_snapshot_needs_the_file(depot, keys, db, folder):
    rows = pyarrow.table({"id": [1]})
    table = pyiceberg_catalog(depot, bucket=WAREHOUSE).create_table(f"{db}.t", rows.schema)
    table.append(rows)
    [old] = keys.list(f"{folder}/data/")
    table.overwrite(rows)
    keys.put(f"{folder}/data/abandoned.parquet", b"rows")
    kept = keys.list(f"{folder}/data/")[:-1]
    keys.delete_all([key for key in keys.list(f"{folder}/") if key.endswith((".parquet", ".avro"))])
    assert keys.list(f"{folder}/data/") == kept
    assert not keys.has(f"{folder}/data/abandoned.parquet")
    assert table.scan(snapshot_id=table.snapshots()[0].snapshot_id).to_arrow() == rows
    assert status_of(lambda: keys.put(old, b"other bytes")) == 409

    table.maintenance.expire_snapshots().by_ids([each.snapshot_id for each in table.snapshots()[:-1]]).commit()
    keys.delete(old)
    assert not keys.has(old)


def test_the_sweep_frees_old_versions_and_nothing_outside_the_table(depot, keys, rest, db, folder):
    bystanders = [f"{folder}-notes.txt", f"{folder}/data/there-before.csv", f"warehouse/{db}/readme"]
    for key in bystanders:
        keys.put(key, b"mine")
    table = rest.create_table(db, "t")
    for number in range(11):
        rest.commit(table, [{"action": "set-properties", "updates": {"a": str(number)}}]).raise_for_status()
    depot.cli("table", "reclaim", f"depot.{db}.t", "--yes")
    assert keys.list(f"{folder}/metadata/") == [version(folder, 13), f"{folder}/metadata/version-hint.text"]
    rest.call("DELETE", table.path)
    depot.cli("trash", "empty", f"depot.{db}.t", "--yes")
    assert [keys.get(key) for key in bystanders] == [b"mine"] * 3


def test_names_follow_paths(keys, rest):
    db = unique_name("db")
    for folder, namespace in [
        (f"warehouse/{db}/inner/a", [db, "inner"]),
        (f"other/root/{db}/b", db),
        (f"warehouse/{db}.db/c", db),
    ]:
        keys.put(version(folder, 1), text(first_metadata(folder)))
        assert rest.load_table(namespace, folder[-1])["metadata"]["location"] == f"oss://depot/{folder}"
    assert status_of(lambda: keys.put(version(f"third/{db}/b", 1), text(first_metadata(f"third/{db}/b")))) == 409


def test_locations_never_overlap(keys, rest, db, folder, metadata):
    def create(location):
        return rest.request("POST", f"/namespaces/{db}/tables", {"name": "u", "schema": SCHEMA, "location": location})

    for path, status in [
        (folder, 409),
        (f"{folder}/data", 409),
        (f"warehouse/{db}", 400),
        ("warehouse", 400),
        ("", 400),
        ("a/../b", 400),
    ]:
        assert create(f"s3://depot/{path}").status_code == status, path
    assert status_of(lambda: keys.put(version(f"{folder}/x", 1), text(first_metadata(f"{folder}/x")))) == 400
    assert create("file:/tmp/u").json()["metadata"]["location"] == f"s3a://depot/warehouse/{db}/u"


def test_an_abandoned_creation_does_not_hold_its_path(rest, db):
    places = [rest.create_table(db, "t", {"stage-create": staged}).location for staged in (True, True, False)]
    assert places == [f"s3a://depot/warehouse/{db}/t"] * 3

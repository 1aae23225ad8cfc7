"""Listing, copying, replacing and deleting, and who may."""

import io
from random import Random

import pytest
from boto3.s3.transfer import TransferConfig

from harness.access import Administration, vended
from harness.clients import s3_client
from harness.environment import unique_name
from harness.rest import Catalog
from harness.server import Server
from harness.warehouse import WAREHOUSE
from warehouse.folders import Keys, first_metadata, status_of, text, version


def expected_listing(everything, prefix, delimiter, after=""):
    found = set()
    for key in everything:
        if key.startswith(prefix) and key > after:
            head, mark, _ = key[len(prefix) :].partition(delimiter) if delimiter else (key[len(prefix) :], "", "")
            found.add(prefix + head + mark)
    return sorted(found - {after})


@pytest.mark.parametrize("seed", range(3))
def test_listings_are_those_of_a_sorted_set(depot, seed):
    random, bucket = Random(seed), f"listed-{seed}"
    depot.cli("bucket", "create", bucket, "--kind", "warehouse")
    keys, everything = Keys(s3_client(depot), bucket), set()
    for db, name in [("a", "t"), ("a", "t-2"), ("a", "t0"), ("a-b", "t")]:
        folder = f"warehouse/{db}/{name}"
        metadata, count = first_metadata(folder, bucket), random.randint(1, 12)
        for number in range(1, count + 1):
            keys.put(version(folder, number), text(metadata))
        everything |= {version(folder, number) for number in range(1, count + 1)}
        everything |= {f"warehouse/{db}/", f"{folder}/metadata/version-hint.text"}
    starts = ["", "x/", "warehouse/", "warehouse/a/", "warehouse/a/t/data/", "warehouse/a/t0/", "warehouse/a/t."]
    for _ in range(60):
        key = random.choice(starts) + "/".join(random.choices(["p", "p q", "p+", "é", "z"], k=random.randint(1, 3)))
        keys.put(key, b"x")
        everything.add(key)
    gone = random.sample(sorted(key for key in everything if "metadata" not in key and key[-1] != "/"), 10)
    keys.delete_all(gone)
    everything -= set(gone)

    for _ in range(120):
        sample, other = random.choices(sorted(everything), k=2)
        prefix = sample[: random.randint(0, len(sample))]
        delimiter, after = random.choice(["", "/", "/", "p", "."]), random.choice(["", "", other])
        call, start = random.choice([("list_objects_v2", "StartAfter"), ("list_objects", "Marker")])
        found = keys.list(prefix, call, random.choice([2, 7, 1000]), Delimiter=delimiter, **{start: after})
        assert found == expected_listing(everything, prefix, delimiter, after), (prefix, delimiter, after)


def test_a_file_outside_the_tables_is_replaced_copied_and_deleted(keys):
    key = f"files/{unique_name('f')}"
    for body in (b"one", b"two"):
        keys.put(key, body, ContentType="text/csv", Metadata={"a": "b"})
    assert status_of(lambda: keys.put(key, b"three", IfNoneMatch="*")) == 412
    assert status_of(lambda: keys.copy(key, f"{key}-copy", CopySourceIfMatch='"other"')) == 412
    assert status_of(lambda: keys.copy(f"{key}-absent", f"{key}-copy")) == 404
    keys.copy(key, f"{key}-copy")
    keys.delete(key)
    assert not keys.has(key)
    copy = keys.s3.get_object(Bucket=WAREHOUSE, Key=f"{key}-copy")
    assert (copy["Body"].read(), copy["ContentType"], copy["Metadata"]) == (b"two", "text/csv", {"a": "b"})


def test_a_large_file_is_uploaded_and_copied_in_parts(keys):
    key, body = f"files/{unique_name('f')}", Random(1).randbytes(11 << 20)
    parts = TransferConfig(multipart_threshold=5 << 20, multipart_chunksize=5 << 20)
    keys.s3.upload_fileobj(io.BytesIO(body), WAREHOUSE, key, Config=parts)
    keys.s3.copy({"Bucket": WAREHOUSE, "Key": key}, WAREHOUSE, f"{key}-copy", Config=parts)
    assert keys.get(f"{key}-copy") == body


def test_a_folder_of_the_warehouse_is_a_namespace(keys, rest):
    db = unique_name("db")
    keys.put(f"warehouse/{db}/")
    keys.delete_all([f"warehouse/{db}/"])
    keys.put(f"warehouse/{db}/file", b"x")
    keys.delete(f"warehouse/{db}/")
    rest.call("GET", f"/namespaces/{db}")
    keys.delete(f"warehouse/{db}/file")
    keys.delete(f"warehouse/{db}/")
    assert rest.request("GET", f"/namespaces/{db}").status_code == 404


def test_grants_hold_for_every_way_to_a_file(depot, keys, rest, db):
    folder, secret = f"warehouse/{db}/t", f"warehouse/{db}/secret"
    metadata = first_metadata(folder)
    keys.put(version(folder, 1), text(metadata))
    keys.put(version(secret, 1), text(first_metadata(secret)))
    keys.put(f"warehouse/{db}/loose/file", b"private")
    admin = Administration(depot)

    def user(*grants):
        made = admin.create_user()
        for privilege, on in grants:
            admin.grant(privilege, on, made.name)
        return Keys(s3_client(depot, made.key))

    assert status_of(lambda: user().list("")) == 403
    writer = user(("select", f"depot.{db}.t"), ("update", f"depot.{db}.t"))
    assert writer.list("warehouse/", Delimiter="/") == [f"warehouse/{db}/"]
    assert writer.list("") == [f"warehouse/{db}/", version(folder, 1), f"{folder}/metadata/version-hint.text"]
    writer.put(version(folder, 2), text(metadata))
    holder = Keys(s3_client(depot, vended(rest.load_table(db, "t")["config"])))
    assert holder.list(f"{folder}/metadata/v2") == [version(folder, 2)]
    for refused in [
        lambda: writer.put(version(folder, 3), text(metadata, needs="alter")),
        lambda: writer.delete(version(folder, 2)),
        lambda: writer.list(f"{secret}/"),
        lambda: writer.copy(version(secret, 1), f"{folder}/data/stolen"),
        lambda: writer.copy(f"warehouse/{db}/loose/file", f"{folder}/data/stolen"),
        lambda: writer.delete(f"warehouse/{db}/loose/file"),
        lambda: writer.put(f"warehouse/{db}/new/file", b"x"),
        lambda: writer.put(f"warehouse/{db}x/"),
        lambda: holder.put(version(folder, 3), text(metadata)),
        lambda: holder.delete(version(folder, 2)),
        lambda: holder.get(f"warehouse/{db}/loose/file"),
    ]:
        assert status_of(refused) == 403

    creator, own = user(("create_table", f"depot.{db}")), f"warehouse/{db}/own"
    creator.put(f"{own}/metadata/draft.metadata.json", text(first_metadata(own)))
    creator.copy(f"{own}/metadata/draft.metadata.json", version(own, 1))
    creator.delete(f"{own}/metadata/draft.metadata.json")
    for refused in [
        lambda: creator.put(f"warehouse/{db}/loose/file", b"mine now"),
        lambda: creator.put(version(f"warehouse/{db}/loose", 1), text(first_metadata(f"warehouse/{db}/loose"))),
        lambda: creator.put("elsewhere/file", b"x"),
    ]:
        assert status_of(refused) == 403


@pytest.mark.parametrize("way", ["restore", "rebuild"])
def test_a_warehouse_comes_back(own_server, tmp_path, way):
    own_server.cli("bucket", "create", WAREHOUSE, "--kind", "warehouse")
    keys, folder = Keys(s3_client(own_server)), "warehouse/db/t"
    keys.put(version(folder, 1), text(first_metadata(folder)))
    keys.delete(version(folder, 1))
    metadata = first_metadata(folder)
    for number in (1, 2, 3):
        keys.put(version(folder, number), text(metadata, n=str(number)))
        keys.put("files/note", f"note {number}".encode())
    listed = keys.list("")
    own_server.kill()

    again = Server(tmp_path / "again") if way == "restore" else own_server
    if way == "restore":
        assert own_server.data_cli("backup", tmp_path / "backup").returncode == 0
    else:
        for file in own_server.data.glob("catalog.db*"):
            file.unlink()
    result = again.data_cli(way, *[tmp_path / "backup"] * (way == "restore"))
    assert result.returncode == 0, result.stderr
    with again:
        keys = Keys(s3_client(again))
        assert (keys.list(""), keys.get("files/note")) == (listed, b"note 3")
        assert Catalog(again, bucket=WAREHOUSE).load_table("db", "t")["metadata"]["properties"] == {"n": "3"}
        keys.put(version(folder, 4), text(metadata))
        again.cli("data", "check")


def test_a_bucket_with_files_is_not_dropped(depot):
    depot.cli("bucket", "create", "brief", "--kind", "warehouse")
    keys = Keys(s3_client(depot), "brief")
    keys.put("a/file", b"x")
    assert "a/file" in depot.cli("bucket", "drop", "brief", check=False).stderr
    keys.delete("a/file")
    depot.cli("bucket", "drop", "brief")

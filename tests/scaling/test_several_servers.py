"""What one server acknowledges holds on the others."""

import os
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
import requests

from harness.access import Administration, vended
from harness.back_ends import new_installation
from harness.clients import s3_client
from harness.rest import Catalog
from harness.server import Server, wait_until
from harness.warehouse import WAREHOUSE
from scaling.rows import NAME, append, ids_at
from warehouse.folders import Keys, first_metadata, text, version

FOLDER = "warehouse/db/t"


def setting(name, value="x"):
    return {"updates": [{"action": "set-properties", "updates": {name: value}}]}


def test_commits_through_all_are_kept_and_seen_at_once(start):
    with ThreadPoolExecutor() as pool:
        servers = [start() for _ in range(3)]
        table = Catalog(servers[0]).create_table("default", "t")

        def write(number):
            own, other = Catalog(servers[number % 3]), Catalog(servers[(number + 1) % 3])
            for turn in range(15):
                own.call("POST", table.path, setting(f"w{number}-{turn}"))
                assert f"w{number}-{turn}" in other.call("GET", table.path)["metadata"]["properties"]

        list(pool.map(write, range(6)))
    properties = Catalog(servers[2]).call("GET", table.path)["metadata"]["properties"]
    assert len([name for name in properties if name.startswith("w") and name[1].isdigit()]) == 90


def test_a_load_is_never_behind_a_change_at_another_server(start):
    a, b = start(), start()
    writer, reader = Catalog(a), Catalog(b)
    table = writer.create_table("default", "t")

    def loaded():
        """Twice, so that the second finds whatever the first has left."""
        first, second = (reader.request("GET", table.path).json().get("metadata") for _ in range(2))
        assert first == second
        return first

    assert loaded() == table.metadata
    writer.call("POST", table.path, setting("ice"))
    assert "ice" in loaded()["properties"]
    a.cli("table", "rename", NAME, "lake.default.u")
    assert loaded() is None
    assert writer.create_table("default", "t").metadata == loaded()
    writer.call("DELETE", table.path)
    assert loaded() is None


def test_servers_can_start_together(installation, tmp_path):
    servers = [Server(tmp_path / str(number), env=installation) for number in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(Server.start, servers))
    for server in servers:
        assert Catalog(server).call("GET", "/namespaces")["namespaces"] == [["default"]]
        server.stop()


def test_a_token_works_everywhere_until_its_grant_is_revoked(start):
    a, b = start(), start()
    table = Catalog(a).create_table("default", "t")
    place = {"Bucket": "lake", "Key": table.key("data/a.parquet")}
    s3_client(a).put_object(**place, Body=b"rows")
    user = Administration(a).create_user("reader", "lake")
    form = {"grant_type": "client_credentials", "client_id": user.key.access_key_id}
    token = requests.post(f"{a.endpoint}/v1/oauth/tokens", form | {"client_secret": user.key.secret_access_key}).json()
    bearer = {"Authorization": f"Bearer {token['access_token']}"}
    files = s3_client(b, vended(requests.get(f"{b.endpoint}/v1/lake{table.path}", headers=bearer).json()["config"]))
    assert files.get_object(**place)["Body"].read() == b"rows"

    Administration(a).revoke("reader", "lake", user.name)
    assert requests.get(f"{b.endpoint}/v1/lake{table.path}", headers=bearer).status_code == 403
    with pytest.raises(files.exceptions.ClientError, match="AccessDenied"):
        files.get_object(**place)


@pytest.mark.parametrize("part_bytes", [5 << 20, (9 << 20) + 1])
def test_an_upload_goes_on_at_any_server(start, minio, installation, part_bytes):
    a, b = start(), start()
    clients, parts = (
        [s3_client(a), s3_client(b)],
        [Random(number).randbytes(part_bytes) for number in range(2)] + [b"end"],
    )
    place = {"Bucket": "lake", "Key": Catalog(a).create_table("default", "t").key("data/a.parquet")}
    upload = place | {"UploadId": clients[0].create_multipart_upload(**place)["UploadId"]}
    listed = [
        {"PartNumber": number, "ETag": clients[number % 2].upload_part(**upload, PartNumber=number, Body=part)["ETag"]}
        for number, part in enumerate(parts, start=1)
    ]
    a.restart(kill=True)
    clients[1].complete_multipart_upload(**upload, MultipartUpload={"Parts": listed})
    assert s3_client(a).get_object(**place, ChecksumMode="ENABLED")["Body"].read() == b"".join(parts)
    stored = minio.keys(installation["NILAS_STORAGE"].removeprefix("s3://files/"))
    assert [key.split("/", 1)[1] for key in stored if "metadata" not in key and key[-5:] != ".json"] == [
        ".nilas/installation.id",
        f"lake/{place['Key']}",
    ]


def upload_with_repeats(clients, place, body):
    """The part comes again at the first server while the two others complete the upload."""
    upload = place | {"UploadId": clients[0].create_multipart_upload(**place)["UploadId"]}
    part = upload | {"PartNumber": 1, "Body": body}
    listed = {"Parts": [{"PartNumber": 1, "ETag": clients[0].upload_part(**part)["ETag"]}]}
    with ThreadPoolExecutor(3) as pool:
        late_part = pool.submit(clients[0].upload_part, **part)
        ends = [pool.submit(each.complete_multipart_upload, **upload, MultipartUpload=listed) for each in clients[1:]]
    assert ends[0].result()["ETag"] == ends[1].result()["ETag"]
    assert late_part.exception() is None or "NoSuchUpload" in str(late_part.exception())
    assert clients[0].get_object(**place)["Body"].read() == body


def test_an_upload_is_completed_while_its_requests_are_repeated_at_other_servers(start):
    servers = [start() for _ in range(3)]
    clients, table = [s3_client(each) for each in servers], Catalog(servers[0]).create_table("default", "t")
    servers[0].cli("bucket", "create", WAREHOUSE, "--kind", "warehouse")
    metadata = first_metadata(FOLDER)
    for number in range(60):
        upload_with_repeats(clients, {"Bucket": "lake", "Key": table.key(f"data/{number}")}, b"ice" * number)
        commit = {"Bucket": WAREHOUSE, "Key": version(FOLDER, number + 1)}
        upload_with_repeats(clients, commit, text(metadata, number=str(number)))


def test_a_version_hint_is_replaced_through_any_servers(start):
    servers = [start(), start()]
    servers[0].cli("bucket", "create", WAREHOUSE, "--kind", "warehouse")
    a, b = (Keys(s3_client(each)) for each in servers)
    a.put(version(FOLDER, 1), text(first_metadata(FOLDER)))
    hint = f"{FOLDER}/metadata/version-hint.text"
    a.delete(hint)
    assert [b.has(hint), a.has(hint), b.get(hint)] == [False, True, b"1"]


def test_a_request_with_an_idempotency_key_takes_effect_once(start):
    catalogs = [Catalog(start()) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        for number in range(10):
            key, request = {"Idempotency-Key": str(uuid.uuid4())}, {"namespace": [f"n{number}"]}
            sent = [pool.submit(each.request, "POST", "/namespaces", request, headers=key) for each in catalogs]
            assert [each.result().status_code for each in sent] == [200, 200]


def test_a_server_that_does_not_belong_stops_and_says_why(start, postgres, minio):
    append(start(), 1)
    other = new_installation(postgres.url, minio.endpoint)
    for changes, cause in [
        ({"NILAS_MASTER_KEY": "00" * 32}, "The master key is not the one"),
        ({"NILAS_MASTER_KEY": ""}, "set NILAS_MASTER_KEY to the same 64 hex digits"),
        ({"NILAS_STORAGE": other["NILAS_STORAGE"]}, "has none of the catalog store's files"),
        ({"NILAS_CATALOG": other["NILAS_CATALOG"]}, "belongs to another catalog store"),
        ({"NILAS_CATALOG": ""}, "belongs to another catalog store"),
        ({"NILAS_STORAGE": "", "NILAS_STORAGE_ENDPOINT": ""}, "several servers need both"),
        ({"NILAS_STORAGE_SECRET_ACCESS_KEY": "wrong"}, "SignatureDoesNotMatch"),
        ({"NILAS_STORAGE": "s3://absent/x"}, "NoSuchBucket"),
        ({"NILAS_CATALOG": f"{postgres.url}/absent"}, 'database "absent" does not exist'),
        ({"NILAS_CATALOG": "postgresql://a:hunter2%@127.0.0.1/x"}, "percent-encoded"),
    ]:
        with pytest.raises(RuntimeError, match=cause) as refusal:
            start(**changes)
        assert "hunter2" not in str(refusal.value)


def steps_at(server):
    return [run["step"] for run in Administration(server).call("GET", "/status")["running"]]


def test_a_compaction_gives_way_to_a_writer_of_another_server(start):
    a = start()
    append(a, *range(30))
    wait_until(lambda: "Waiting for a moment between statements" in steps_at(a), pause_seconds=0.1)
    b = start()
    assert steps_at(b) != []
    wait_until(lambda: "Waiting for a moment between statements" in steps_at(b))
    # The reply to the writer's commit has the compaction, so its next statement is not made on replaced files.
    table = append(b)
    for each in range(30, 60):
        table.append(table.scan(limit=1).to_arrow().set_column(0, "id", [[each]]))
        if table.current_snapshot().summary.operation.value == "replace":
            break
    assert table.current_snapshot().summary.operation.value == "replace"
    assert ids_at(b) == list(range(each + 1))
    wait_until(lambda: "compaction of" in a.log.read_text())


def test_a_paused_servers_run_is_taken_over_and_it_does_no_harm_when_it_wakes(start, minio):
    a = start()
    append(a, *range(3))
    b = start()
    os.kill(minio.pid, signal.SIGSTOP)
    try:
        run = Administration(a).call("POST", f"/tables/{NAME}/runs", {"job": "compaction"})["id"]
        wait_until(
            lambda: [each["state"] for each in Administration(b).call("GET", "/status")["running"]] == ["running"]
        )
        os.kill(a.pid, signal.SIGSTOP)
    finally:
        os.kill(minio.pid, signal.SIGCONT)
    try:
        wait_until(lambda: Administration(b).call("GET", f"/runs/{run}")["state"] == "succeeded", pause_seconds=0.2)
        append(b).delete("id = 1")
        b.cli("table", "reclaim", NAME, "--yes")
    finally:
        os.kill(a.pid, signal.SIGCONT)
    wait_until(lambda: steps_at(a) == [])
    assert Administration(a).call("GET", f"/runs/{run}")["state"] == "succeeded"
    assert ids_at(a) == [0, 2]
    a.cli("data", "check")

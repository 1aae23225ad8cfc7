"""The sweep on tables that real clients wrote."""

import pytest
from pyiceberg.exceptions import BadRequestError

from harness.server import wait_until
from harness.tended_table import NAME, TendedTable


@pytest.fixture
def tended(own_server):
    return TendedTable(own_server, {"write.metadata.previous-versions-max": "2"})


@pytest.mark.parametrize("version", ["2", "3"])
def test_it_leaves_exactly_what_the_table_refers_to(own_server, version):
    tended = TendedTable(own_server, {"write.metadata.previous-versions-max": "2", "format-version": version})
    for statement in (
        "INSERT INTO {} SELECT range, 'label' FROM range(5)",
        "DELETE FROM {} WHERE id = 1",
        "UPDATE {} SET id = 7 WHERE id = 2",
        "INSERT INTO {} VALUES (8, 'label')",
    ):
        tended.duckdb.execute(statement.format('lake."default".readings'))
    tended.upload("data/day=1/orphan")
    tended.set_table("--max-snapshot-age", "0s", "--min-snapshots", "2")
    tended.set_bucket("--unreferenced", "0s")
    tended.run("expire")

    assert tended.sweep_both_stages()["counts"]["freedFiles"] > 0
    assert tended.on_disk() == tended.referenced()
    assert not (tended.folder / "data/day=1").exists()
    assert [tended.ids(each) for each in tended.snapshot_ids()] == [[0, 3, 4, 7], [0, 3, 4, 7, 8]]


def test_a_reader_of_an_expired_snapshot_can_finish(tended):
    tended.append(1)
    reader = tended.load()
    tended.load().overwrite(tended.rows(2))
    tended.set_table("--max-snapshot-age", "0s")
    tended.run("expire")
    assert tended.run("sweep")["counts"]["markedFiles"] > 0
    assert tended.run("sweep")["counts"]["freedFiles"] == 0
    assert reader.scan().to_arrow()["id"].to_pylist() == [1]


def test_a_clients_delete_frees_only_what_no_snapshot_needs(tended):
    tended.append(1)
    tended.upload("data/aborted")
    for path in tended.on_disk():
        tended.s3.delete_object(Bucket="lake", Key=tended.key(path))
    assert tended.sweep_both_stages()["counts"]["freedFiles"] == 1
    assert tended.ids() == [1]


def test_a_slow_writer_revives_its_marked_files(tended):
    tended.set_bucket("--unreferenced", "0s")
    with tended.load().transaction() as writer:
        writer.append(tended.rows(1))
        assert tended.run("sweep")["counts"]["markedFiles"] == 3
    tended.sweep_both_stages()
    assert tended.ids() == [1]


def test_a_writer_that_is_slower_than_both_stages_is_refused_and_breaks_nothing(tended):
    tended.append(1)
    tended.set_bucket("--unreferenced", "0s")
    writer = tended.load().transaction()
    writer.append(tended.rows(2))
    tended.sweep_both_stages()
    with pytest.raises(BadRequestError, match="does not exist"):
        writer.commit_transaction()
    assert tended.ids() == [1]


def test_a_damaged_manifest_fails_the_sweep_by_name_and_nothing_goes(tended):
    tended.append(1)
    tended.upload("data/orphan")
    tended.set_bucket("--unreferenced", "0s", "--non-current", "0s")
    (manifest,) = tended.folder.glob("metadata/*-m0.avro")
    manifest.write_bytes(b"damaged")
    files = tended.on_disk()
    result = tended.server.cli("table", "sweep", NAME, check=False)
    assert result.returncode != 0
    assert manifest.name in result.stderr
    assert tended.on_disk() == files


def test_marks_and_the_queue_survive_a_kill(tended):
    tended.upload("data/orphan")
    tended.set_bucket("--sweep", "on", "--unreferenced", "0s", "--non-current", "3s")
    tended.run("sweep")
    assert "data/orphan" in tended.on_disk()
    tended.server.restart(kill=True)
    wait_until(lambda: "data/orphan" not in tended.on_disk())


def test_expiry_and_the_sweep_keep_up_by_themselves_beside_a_writer(tended):
    tended.set_table("--expiry", "on", "--max-snapshot-age", "1s")
    tended.set_bucket("--sweep", "on", "--non-current", "2s")
    tended.append(-1)
    (first,) = tended.folder.glob("data/*.parquet")
    written = []

    def write_and_look():
        written.append(len(written))
        tended.load().overwrite(tended.rows(*written))
        return not first.exists()

    wait_until(write_and_look)
    wait_until(lambda: len(tended.snapshot_ids()) == 1)
    wait_until(lambda: tended.on_disk() == tended.referenced())
    assert tended.ids() == written

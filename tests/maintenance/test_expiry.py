"""Snapshot expiry on tables that real clients wrote."""

import pytest
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import LongType

from harness.server import wait_until
from harness.tended_table import NAME, TendedTable


@pytest.fixture
def tended(own_server):
    return TendedTable(own_server)


def test_tags_and_branches_keep_their_snapshots_and_the_rest_expire(tended):
    first, _, third = tended.append(1), tended.append(2), tended.append(3)
    refs = tended.load().manage_snapshots().create_tag(first, "audited").create_tag(third, "brief", max_ref_age_ms=1)
    refs.create_branch(third, "trial").commit()
    trial, last = tended.append(4, branch="trial"), tended.append(5)
    assert tended.run("expire")["summary"] == "Expired the ref 'brief', leaving 5 snapshots."

    tended.set_table("--max-snapshot-age", "0s")
    assert tended.run("expire", "--dry-run")["counts"]["expiredSnapshots"] == 2
    assert len(tended.snapshot_ids()) == 5
    assert tended.run("expire")["summary"] == "Expired 2 snapshots, leaving 3 snapshots."
    tended.sweep_both_stages()
    assert {each: tended.ids(each) for each in tended.snapshot_ids()} == {
        first: [1],
        trial: [1, 2, 3, 4],
        last: [1, 2, 3, 5],
    }
    assert "ExpireSnapshots" in tended.server.cli("audit").stdout


def test_the_tables_properties_come_before_its_settings(tended):
    snapshots = [tended.append(each) for each in range(3)]
    tended.set_table("--max-snapshot-age", "0s")
    with tended.load().transaction() as change:
        change.set_properties({"history.expire.min-snapshots-to-keep": "2", "gc.enabled": "false"})
    assert "gc.enabled is false" in tended.server.cli("table", "expire", NAME).stdout
    assert tended.snapshot_ids() == snapshots

    with tended.load().transaction() as change:
        change.remove_properties("gc.enabled")
    tended.run("expire")
    assert tended.snapshot_ids() == snapshots[1:]


def test_a_writer_that_loaded_the_table_before_an_expiry_commits_after_it(tended):
    tended.append(1)
    tended.append(2)
    tended.set_table("--max-snapshot-age", "0s")
    with tended.load().transaction() as writer:
        writer.overwrite(tended.rows(3), "id = 1")
        assert tended.run("expire")["changed"]
    assert tended.ids() == [2, 3]


def test_clients_go_on_after_unused_schemas_and_specs_are_pruned(tended):
    tended.append(1)
    tended.load().update_schema().add_column("depth", LongType()).commit()
    tended.load().update_spec().add_field("id", BucketTransform(2)).commit()
    tended.load().overwrite(tended.rows(2, 3))
    tended.append(4)
    tended.set_table("--max-snapshot-age", "0s")
    tended.set_bucket("--unreferenced", "0s")
    tended.run("expire")
    assert (list(tended.load().schemas()), list(tended.load().specs())) == ([1], [1])

    tended.append(5)
    tended.duckdb.execute("""INSERT INTO lake."default".readings VALUES (6, 'label 6', 60)""")
    assert tended.ids() == [2, 3, 4, 5, 6]


def test_it_runs_by_itself_and_comes_back_for_a_table_that_is_idle(tended):
    tended.set_table("--expiry", "on", "--max-snapshot-age", "3s")
    tended.append(1)
    last = tended.append(2)
    wait_until(lambda: tended.snapshot_ids() == [last])
    assert tended.ids() == [1, 2]

"""`nilas data rebuild`, after the catalog store is lost."""

import json

from harness.tended_table import NAME
from operations.damage import lose_the_catalog
from operations.readings import ids_on


def rebuild(server):
    lose_the_catalog(server)
    result = server.data_cli("rebuild", "--json")
    assert result.returncode == 0, result.stderr
    server.start()
    return json.loads(result.stdout)


def test_after_a_clean_stop_everything_comes_back_proven(tended):
    server, schema = tended.server, tended.load().schema()
    tended.catalog.create_namespace(("北", "sea ice"))
    tended.catalog.create_table("default.moved", schema).append(tended.rows(7))
    tended.catalog.rename_table("default.moved", ("北", "sea ice", "floes"))
    tended.catalog.create_table("default.old", schema)
    tended.catalog.drop_table("default.old")
    server.stop()

    report = rebuild(server)
    assert (report["tables"], report["unproven"], report["problems"]) == (3, [], [])
    assert ids_on(server, name=("北", "sea ice", "floes")) == [7]
    assert len(server.cli_json("trash", "list")) == 1
    tended.append(4)
    assert ids_on(server) == [1, 2, 3, 4]
    assert server.cli_json("data", "check")["damage"] == []


def test_after_a_crash_the_latest_commit_is_there_and_is_reported(tended):
    latest = tended.load().metadata_location
    tended.server.kill()
    (unproven,) = rebuild(tended.server)["unproven"]
    assert (unproven["table"], latest in unproven["problem"]) == (NAME, True)
    assert ids_on(tended.server) == [1, 2, 3]


def test_a_commit_whose_files_are_gone_is_passed_over(tended):
    tended.append(4)
    manifest_list = tended.server.stored(tended.load().current_snapshot().manifest_list)
    tended.server.stop()
    manifest_list.unlink()
    for record in tended.folder.parent.glob("*.json"):
        record.unlink()
    problems = " ".join(each["problem"] for each in rebuild(tended.server)["problems"])
    assert manifest_list.name in problems
    assert "its name is lost" in problems
    assert ids_on(tended.server, name=("recovered", tended.folder.name)) == [1, 2, 3]


def test_it_leaves_a_catalog_store_that_is_there_alone(tended):
    assert "Another Nilas server" in tended.server.data_cli("rebuild").stderr
    tended.server.stop()
    assert "holds users and grants" in tended.server.data_cli("rebuild").stderr

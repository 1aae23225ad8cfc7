"""The four routes, on the wire."""

import pyarrow
import pytest

from harness.clients import pyiceberg_catalog
from harness.rest import Catalog, table_path
from planning.oracle import plan_pages, planned_paths

# Each task repeats its residual, so with this one a few tasks fill a page.
LONG_FILTER = {"type": "not-in", "term": "id", "values": list(range(10**15, 10**15 + 130_000))}


def table_of(server, name, batches):
    table = pyiceberg_catalog(server).create_table(name, pyarrow.schema([("id", pyarrow.int64())]))
    for ids in batches:
        table.append(pyarrow.table({"id": ids}))
    return table


@pytest.fixture
def numbers(server, namespace):
    return table_of(server, (namespace, "numbers"), [[1, 2], [3, 4], [5, 6]])


def error_of(reply):
    return reply.status_code, reply.json()["error"]["type"]


def test_an_empty_table_has_a_complete_plan_without_tasks(catalog, table):
    plan = catalog.call("POST", f"{table.path}/plan", {})
    assert (plan["status"], plan["file-scan-tasks"], plan["plan-tasks"]) == ("completed", [], [])


def test_a_plan_outlives_its_server_and_later_commits(own_server):
    catalog, name = Catalog(own_server), ("default", "numbers")
    table = table_of(own_server, name, [[1], [2], [3]])
    path = table_path(*name)
    small = catalog.call("POST", f"{path}/plan", {"filter": {"type": "gt", "term": "id", "value": 1}})
    large = catalog.call("POST", f"{path}/plan", {"filter": LONG_FILTER})
    files = sorted(task.file.file_path for task in table.scan().plan_files())
    table.append(pyarrow.table({"id": [4]}))
    own_server.restart()

    catalog = Catalog(own_server)
    assert len(small["file-scan-tasks"]) == 2
    assert catalog.call("GET", f"{path}/plan/{small['plan-id']}")["file-scan-tasks"] == small["file-scan-tasks"]
    [task] = large["plan-tasks"]
    tasks = large["file-scan-tasks"] + catalog.call("POST", f"{path}/tasks", {"plan-task": task})["file-scan-tasks"]
    assert sorted(task["data-file"]["file-path"] for task in tasks) == files
    for plan in (small, large):
        assert catalog.request("DELETE", f"{path}/plan/{plan['plan-id']}").status_code == 204


def test_a_plan_is_only_for_its_own_table_and_while_its_snapshot_lasts(catalog, numbers, table):
    path = table_path(*numbers.name())
    first = numbers.snapshots()[0].snapshot_id
    plan_id = catalog.call("POST", f"{path}/plan", {"snapshot-id": first})["plan-id"]
    for method in ("GET", "DELETE"):
        assert error_of(catalog.request(method, f"{table.path}/plan/{plan_id}")) == (404, "NoSuchPlanIdException")
        assert error_of(catalog.request(method, f"{path}/plan/nonsense")) == (404, "NoSuchPlanIdException")
    for task in (plan_id, "nonsense", ""):
        reply = catalog.request("POST", f"{table.path}/tasks", {"plan-task": task})
        assert error_of(reply) == (404, "NoSuchPlanTaskException")
    assert len(catalog.call("GET", f"{path}/plan/{plan_id}")["file-scan-tasks"]) == 1
    numbers.maintenance.expire_snapshots().by_id(first).commit()
    assert error_of(catalog.request("GET", f"{path}/plan/{plan_id}")) == (404, "NoSuchPlanIdException")


def test_it_stops_once_the_rows_asked_for_are_certain(catalog, numbers):
    assert len(planned_paths(catalog, numbers.name(), {"min-rows-requested": 3})) == 2
    uncertain = {"min-rows-requested": 1, "filter": {"type": "not-eq", "term": "id", "value": 5}}
    assert len(planned_paths(catalog, numbers.name(), uncertain)) == 3


def test_metrics_come_only_for_the_fields_asked_for(catalog, numbers):
    request = {"filter": {"type": "eq", "term": "id", "value": 3}, "select": ["id", "_pos"]}
    [[plain], [full]] = [
        plan_pages(catalog, numbers.name(), request | more)[0]["file-scan-tasks"]
        for more in ({}, {"stats-fields": ["id"]})
    ]
    assert "lower-bounds" not in plain["data-file"]
    assert full["data-file"]["upper-bounds"] == {"keys": [1], "values": ["0400000000000000"]}


@pytest.mark.parametrize(
    ("request_body", "cause"),
    [
        ({"snapshot-id": 7}, "Cannot find snapshot"),
        ({"start-snapshot-id": 7}, "end-snapshot-id"),
        ({"filter": {"type": "eq", "term": "ID", "value": 1}}, "Cannot find field 'ID'"),
        ({"filter": {"type": "eq", "term": "id", "value": "one"}}, "type long"),
        ({"filter": {"type": "like", "term": "id"}}, "'like'"),
        ({"stats-fields": ["absent"]}, "Cannot find field 'absent'"),
        ({"select": "id"}, "select"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(catalog, table, request_body, cause):
    reply = catalog.request("POST", f"{table.path}/plan", request_body)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]["message"]

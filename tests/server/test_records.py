"""Beside each table's folder lies a record from which the catalog could be rebuilt."""

import json

from harness.rest import Catalog, table_path
from harness.server import wait_until


def record_file(server, table):
    return server.stored(f"{table.location}.json")


def record(server, table):
    found = json.loads(record_file(server, table).read_text())
    return found["bucket"], found["namespace"], found["name"], found["state"]


def test_the_record_follows_the_table(server, catalog, namespace):
    catalog.create_namespace(inner := [namespace, "内"])
    table = catalog.create_table(namespace, "a.b")
    assert record(server, table) == ("lake", [namespace], "a.b", "live")
    names = {"source": {"namespace": [namespace], "name": "a.b"}, "destination": {"namespace": inner, "name": "c"}}
    catalog.call("POST", "/tables/rename", names)
    assert record(server, table) == ("lake", inner, "c", "live")
    catalog.call("DELETE", table_path(inner, "c"))
    assert record(server, table) == ("lake", inner, "c", "dropped")
    catalog.call(
        "POST", f"/namespaces/{namespace}/register", {"name": "d", "metadata-location": table.metadata_location}
    )
    assert record(server, table) == ("lake", [namespace], "d", "live")


def test_a_staged_table_has_no_record(server, catalog, namespace):
    assert not record_file(server, catalog.create_table(namespace, "items", {"stage-create": True})).exists()


def test_the_record_says_when_the_newest_file_is_not_the_current_one(server, catalog, table):
    catalog.commit(table, [{"action": "set-properties", "updates": {"a": "1"}}])
    back = {"name": table.name, "metadata-location": table.metadata_location, "overwrite": True}
    catalog.call("POST", f"/namespaces/{table.namespace}/register", back)
    found = json.loads(record_file(server, table).read_text())
    assert (f"{table.location}/{found['metadata-path']}", found["next-metadata-version"]) == (
        table.metadata_location,
        2,
    )


def test_a_record_that_was_behind_at_a_crash_is_repaired(own_server):
    catalog = Catalog(own_server)
    table = catalog.create_table("default", "items")
    # Without this folder no file can be written, so the drop gets no further than the catalog store.
    (own_server.data / "storage/.staging").rmdir()
    catalog.call("DELETE", table.path)
    assert record(own_server, table)[3] == "live"
    own_server.restart(kill=True)
    wait_until(lambda: record(own_server, table)[3] == "dropped")

"""Commits to a table are linearizable, also when they share one write."""

import json
import time

from harness.appends import prepare_append
from rest.calls import metadata_files, set_properties, state, together, transaction

WRITERS = 8


def test_writers_that_race_for_a_branch_make_one_unbroken_chain(server, catalog, s3, table):
    known = {None: None, -1: None}

    def write(client, _):
        acknowledged = []
        while len(acknowledged) < 3:
            append = prepare_append(table, known[state(client, table)[1].get("current-snapshot-id")]).upload(s3)
            known[append.id] = append
            status = client.request("POST", table.path, append.change()).status_code
            assert status in (200, 409)
            acknowledged += [append.id] * (status == 200)
        return acknowledged

    acknowledged = [each for ids in together(server, 6, write) for each in ids]
    metadata = state(catalog, table)[1]
    chain = [snapshot["snapshot-id"] for snapshot in metadata["snapshots"]]
    assert sorted(chain) == sorted(acknowledged)
    assert [snapshot.get("parent-snapshot-id") for snapshot in metadata["snapshots"]] == [None, *chain[:-1]]
    assert [entry["snapshot-id"] for entry in metadata["snapshot-log"]] == chain


def test_replies_and_loads_agree_with_one_order_in_real_time(server, catalog, table):
    def work(client, writer):
        history = []
        for turn in range(30):
            name, began = f"p{writer}_{turn}", time.monotonic()
            reply = (
                client.commit(table, [set_properties(**{name: ""})]) if writer else client.request("GET", table.path)
            )
            history.append((began, time.monotonic(), reply.json()))
            assert not writer or name in reply.json()["metadata"]["properties"]
        return history

    history = [call for calls in together(server, WRITERS, work) for call in calls]
    for *_, reply in history:
        assert json.loads(server.stored(reply["metadata-location"]).read_text()) == reply["metadata"]
    seen = [(began, ended, reply["metadata"]["properties"].keys()) for began, ended, reply in history]
    for _, ended, earlier in seen:
        assert all(earlier <= later or (began < ended and later < earlier) for began, _, later in seen)
    assert len(state(catalog, table)[1]["properties"]) == len(table.metadata["properties"]) + 30 * (WRITERS - 1)


def test_commits_that_share_a_write_keep_their_own_ids_and_log_entries(server, catalog, s3, table):
    """Each sets `main` unconditionally, and adds a schema that it makes current as -1."""
    appends = [prepare_append(table).upload(s3) for _ in range(WRITERS * 8)]

    def write(client, writer):
        for append in appends[writer::WRITERS]:
            column = {"id": 2, "name": f"c{append.id}", "type": "string", "required": False}
            updates = [
                {"action": "add-schema", "schema": {"type": "struct", "fields": [column]}},
                {"action": "set-current-schema", "schema-id": -1},
                *append.change()["updates"],
            ]
            metadata = client.call("POST", table.path, {"updates": updates})["metadata"]
            current = next(each for each in metadata["schemas"] if each["schema-id"] == metadata["current-schema-id"])
            assert current["fields"][0]["name"] == f"c{metadata['current-snapshot-id']}"

    together(server, WRITERS, write)
    log = [entry["snapshot-id"] for entry in state(catalog, table)[1]["snapshot-log"]]
    assert sorted(log) == sorted(append.id for append in appends)


def test_a_bad_commit_does_not_take_its_neighbours_with_it(server, catalog, s3, table):
    broken = prepare_append(table)
    broken.upload(s3, but=[broken.data_file])

    def write(client, writer):
        extra = broken.change()["updates"] if writer % 2 else []
        return {client.commit(table, [set_properties(**{f"p{writer}_{n}": ""}), *extra]).status_code for n in range(15)}

    assert together(server, WRITERS, write) == [{200}, {400}] * (WRITERS // 2)
    location, metadata = state(catalog, table)
    written = metadata["properties"].keys() - table.metadata["properties"].keys()
    assert written == {f"p{writer}_{n}" for writer in range(0, WRITERS, 2) for n in range(15)}
    logged = [location, *(entry["metadata-file"] for entry in metadata["metadata-log"])]
    assert metadata_files(server, table) == sorted(each.rsplit("/", 1)[1] for each in logged)


def test_transactions_in_opposite_orders_take_turns(server, catalog, table):
    tables = [table, catalog.create_table(table.namespace, "other")]

    def write(client, writer):
        for turn in range(10):
            change = {"updates": [set_properties(last=f"{writer} {turn}", **{f"p{writer}_{turn}": ""})]}
            ordered = tables[:: 1 if writer % 2 else -1]
            client.call("POST", "/transactions/commit", transaction(*[(each, change) for each in ordered]))
            client.call("POST", ordered[0].path, {"updates": [{"action": "remove-properties", "removals": ["none"]}]})

    together(server, WRITERS, write)
    first, second = (state(catalog, each)[1]["properties"] for each in tables)
    assert first == second
    assert len(first) == len(table.metadata["properties"]) + 1 + 10 * WRITERS


def test_a_commit_that_races_a_drop_is_in_the_dropped_table_or_refused(server, table):
    def work(client, number):
        if not number:
            time.sleep(0.05)
            return client.call("POST", f"{table.path}/unregister")["metadata"]["properties"].keys()
        names = []
        while (reply := client.commit(table, [set_properties(**{(name := f"p{number}_{len(names)}"): ""})])).ok:
            names.append(name)
        assert reply.status_code == 404
        return names

    final, *acknowledged = together(server, 5, work)
    assert final - table.metadata["properties"].keys() == {name for names in acknowledged for name in names}

import uuid

from harness.rest import Catalog, namespace_path, table_path
from rest.calls import assert_error, identifier, metadata_files, set_properties, state, together, transaction, view


def new_key():
    return {"Idempotency-Key": str(uuid.uuid4())}


def outcome(reply):
    body = reply.json() if reply.content else {}
    return reply.status_code, {name: body[name] for name in body.keys() - {"config", "storage-credentials"}}


def test_every_change_can_be_repeated_across_a_crash(own_server):
    catalog, space = Catalog(own_server), namespace_path("sales")
    stale_next_time = {
        "requirements": [{"type": "assert-current-schema-id", "current-schema-id": 0}],
        "updates": [
            {"action": "add-schema", "schema": {"type": "struct", "fields": []}},
            {"action": "set-current-schema", "schema-id": -1},
        ],
    }

    def twice(method, path, body=None):
        key = new_key()
        first = outcome(catalog.request(method, path, body, headers=key))
        own_server.restart(kill=True)
        assert first[0] in (200, 204)
        assert outcome(Catalog(own_server).request(method, path, body, headers=key)) == first
        return first[1]

    def renaming(old, new):
        return {"source": identifier("sales", old), "destination": identifier("sales", new)}

    twice("POST", "/namespaces", {"namespace": ["sales"], "properties": {"a": "1"}})
    twice("POST", f"{space}/properties", {"removals": ["a", "b"]})
    twice("POST", f"{space}/tables", view("a") | {"stage-create": True})
    twice("POST", f"{space}/tables", view("a"))
    twice("POST", f"{space}/tables/a", stale_next_time)
    twice("POST", "/tables/rename", renaming("a", "b"))
    location = twice("POST", f"{space}/tables/b/unregister")["metadata-location"]
    twice("POST", f"{space}/register", {"name": "c", "metadata-location": location})
    twice("POST", "/transactions/commit", transaction((catalog.create_table("default", "t"), stale_next_time)))
    twice("DELETE", f"{space}/tables/c")
    twice("POST", f"{space}/views", view("v"))
    twice("POST", f"{space}/views/v", {"updates": [set_properties(a="1")]})
    twice("POST", "/views/rename", renaming("v", "w"))
    twice("DELETE", f"{space}/views/w")
    twice("DELETE", space)


def test_a_repeat_does_not_undo_what_came_after(catalog, table):
    key, commit = new_key(), {"updates": [set_properties(a="first")]}
    catalog.call("POST", table.path, commit, headers=key)
    catalog.commit(table, [set_properties(a="second")])
    assert catalog.call("POST", table.path, commit, headers=key)["metadata"]["properties"]["a"] == "second"

    catalog.call("DELETE", table.path, headers=(drop := new_key()))
    successor = catalog.create_table(table.namespace, table.name)
    catalog.call("DELETE", table.path, headers=drop)
    assert catalog.call("POST", table.path, commit, headers=key)["metadata"]["location"] == table.location
    assert state(catalog, successor)[1] == successor.metadata


def test_a_refusal_is_repeated_too(catalog, namespace):
    key, path = new_key(), table_path(namespace, "late")
    first = catalog.request("DELETE", path, headers=key)
    catalog.create_table(namespace, "late")
    assert_error(first, 404, "NoSuchTable")
    assert outcome(catalog.request("DELETE", path, headers=key)) == outcome(first)
    assert catalog.request("HEAD", path).status_code == 204


def test_copies_that_arrive_together_take_effect_once(server, namespace):
    key, path = new_key(), f"{namespace_path(namespace)}/tables"
    replies = together(server, 8, lambda client, _: outcome(client.request("POST", path, view("a"), headers=key)))
    assert replies == [(200, replies[0][1])] * 8


def test_a_key_serves_one_request(server, catalog, table):
    key, commit = new_key(), {"updates": [set_properties(a="1")]}
    other = catalog.create_table(table.namespace, "other")
    catalog.call("POST", table.path, commit, headers=key)
    for request in (("POST", table.path, {"updates": []}), ("POST", other.path, commit), ("DELETE", table.path)):
        assert_error(catalog.request(*request, headers=key), 400, "BadRequest", "different request")
    assert_error(
        catalog.request("POST", other.path, commit, headers={"Idempotency-Key": "1"}), 400, "BadRequest", "UUID"
    )
    assert [len(metadata_files(server, each)) for each in (table, other)] == [2, 1]

import re
import shlex

import pytest

from access.probes import loads, message, reads, refusal, writes
from harness.access import Administration
from harness.appends import prepare_append
from harness.clients import s3_client
from harness.environment import unique_name
from harness.rest import SCHEMA, Catalog, namespace_path, table_path

ON_A_TABLE = ["describe", "select", "update", "alter", "drop"]


def rename(catalog, table, namespace, name):
    source = {"namespace": [table.namespace], "name": table.name}
    return catalog.request(
        "POST", "/tables/rename", {"source": source, "destination": {"namespace": [namespace], "name": name}}
    )


@pytest.mark.parametrize("level", [1, 2, 3])
@pytest.mark.parametrize("through_role", [False, True])
def test_a_grant_holds_downwards_on_both_planes(server, administration, table, file, on_table, level, through_role):
    user, on = administration.create_user(), ".".join(on_table.split(".")[:level])
    to = administration.create_role(user) if through_role else user.name

    def can():
        return [loads(server, user.key, table.path), reads(server, user.key, file), writes(server, user.key, table)]

    assert can() == [False, False, False]
    server.cli("grant", "add", "reader", "--on", on, "--to", to)
    assert can() == [True, True, False]
    server.cli("grant", "add", "editor", "--on", on, "--to", to)
    assert can() == [True, True, True]
    server.cli("grant", "remove", "editor", "--on", on, "--to", to)
    assert can() == [False, False, False]


@pytest.mark.parametrize("privilege", ON_A_TABLE)
def test_each_privilege_gives_only_its_own(server, administration, s3, table, on_table, privilege):
    user = administration.create_user(privilege, on_table)
    own = Catalog(server, user.key)
    assert own.request("HEAD", table.path).ok
    assert own.request("GET", table.path).ok == (privilege == "select")
    administration.grant("select", on_table, user.name)
    assert own.request("POST", table.path, prepare_append(table).upload(s3).change()).ok == (privilege == "update")
    assert own.commit(table, [{"action": "set-properties", "updates": {"a": "b"}}]).ok == (privilege == "alter")
    assert own.request("DELETE", table.path).ok == (privilege == "drop")


@pytest.mark.parametrize("name", ["plain", "two words", "it's.dotted", "back`tick", "表"])
def test_a_refusal_names_the_command_that_lifts_it(server, administration, catalog, namespace, name):
    table, user = catalog.create_table(namespace, name), administration.create_user()
    text = message(Catalog(server, user.key).request("GET", table.path), 403)
    assert "lacks the privilege 'select'" in text
    server.cli(*shlex.split(text.split("To grant it: nilas ")[1]))
    assert loads(server, user.key, table.path)


def test_grants_follow_the_table_and_not_its_name(server, administration, catalog, table, on_table):
    user = administration.create_user("reader", on_table)
    elsewhere = unique_name("ns")
    catalog.create_namespace(elsewhere)
    moved = table_path(elsewhere, "moved")

    assert rename(catalog, table, elsewhere, "moved").ok
    catalog.create_table(table.namespace, table.name)
    assert [loads(server, user.key, path) for path in (moved, table.path)] == [True, False]

    catalog.call("DELETE", moved)
    catalog.create_table(elsewhere, "moved")
    assert not loads(server, user.key, moved)
    [grant] = server.cli_json("grant", "list", "--to", user.name)
    assert (grant["on"], grant["state"]) == (f"lake.{elsewhere}.moved", "dropped")

    administration.call("POST", f"/trash/{grant['id']}/restore", {"name": f"lake.{elsewhere}.back"})
    assert loads(server, user.key, table_path(elsewhere, "back"))

    catalog.call("DELETE", table_path(elsewhere, "back"))
    administration.call("DELETE", f"/trash/{grant['id']}")
    assert server.cli_json("grant", "list", "--to", user.name) == []


def test_grants_do_not_pass_to_a_new_namespace(server, administration, catalog, namespace):
    user = administration.create_user("editor", f"lake.{namespace}")
    catalog.call("DELETE", namespace_path(namespace))
    catalog.create_namespace(namespace)
    assert not loads(server, user.key, namespace_path(namespace))


def test_a_grant_on_an_unregistered_table_can_be_removed(server, administration, catalog, table, file, on_table):
    user = administration.create_user("reader", on_table)
    catalog.call("POST", f"{table.path}/unregister")
    assert reads(server, user.key, file)
    assert "goes by its id" in refusal(server, "grant", "remove", "reader", "--on", on_table, "--to", user.name)
    server.cli("grant", "remove", "reader", "--on", table.metadata["table-uuid"], "--to", user.name)
    assert not reads(server, user.key, file)


def test_a_namespace_and_a_table_of_one_name(server, administration, catalog, table, on_table):
    catalog.create_namespace([table.namespace, table.name])
    inner, user = catalog.create_table([table.namespace, table.name], "inner"), administration.create_user()
    command = ("grant", "add", "reader", "--on", on_table, "--to", user.name)
    assert "--kind namespace or --kind table" in refusal(server, *command)
    server.cli(*command, "--kind", "namespace")
    assert [loads(server, user.key, each.path) for each in (inner, table)] == [True, False]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"privilege": "owner"}, 400, "reader, editor"),
        ({"privilege": "create-table"}, 400, "not for a table"),
        ({"on": "lake.nowhere"}, 404, "lake.nowhere"),
        ({"on": "lake..x"}, 400, "empty part"),
        ({"on": "lake.a\x1fb"}, 400, "control characters"),
        ({"to": "nobody-at-all"}, 404, "no user or role"),
        ({"kind": "column"}, 400, "kind must be"),
        ({"kind": "view"}, 404, "no view"),
    ],
)
def test_bad_grants(administration, on_table, change, status, words):
    request = {"privilege": "reader", "on": on_table, "to": "admin"} | change
    assert words in message(administration.request("POST", "/grants/add", request), status)


def test_the_right_to_grant_gives_only_what_the_granter_holds(server, administration, table, on_table):
    on_namespace = f"lake.{table.namespace}"
    steward, friend = administration.create_user("reader", "lake"), administration.create_user("update", on_table)
    own = Administration(server, steward.key)

    def change(verb, privilege, on, to=friend.name):
        return own.request("POST", f"/grants/{verb}", {"privilege": privilege, "on": on, "to": to})

    assert "'grant'" in message(change("add", "reader", on_table), 403)
    administration.grant("grant", on_namespace, steward.name)
    assert change("add", "reader", on_table).json()["holds"] == ["describe", "select", "update"]
    assert change("add", "grant", on_table).ok
    assert "'grant'" in message(change("add", "reader", "lake"), 403)
    for privilege in ("update", "editor", "all"):
        assert "'update'" in message(change("add", privilege, on_table, steward.name), 403)
        assert "'update'" in message(change("remove", privilege, on_table), 403)
    assert change("remove", "select", on_table).ok
    assert not loads(server, friend.key, table.path)


def test_a_creator_can_use_what_it_made_and_nothing_else(server, administration, table):
    user = administration.create_user("create-table", f"lake.{table.namespace}")
    made = Catalog(server, user.key).create_table(table.namespace, "mine")
    assert writes(server, user.key, made)
    assert not loads(server, user.key, table.path)
    [grant] = [grant for grant in server.cli_json("grant", "list", credentials=user.key) if grant["kind"] == "table"]
    assert grant["privileges"] == ["select", "update", "alter", "drop"]


def test_a_move_gains_no_rights(server, administration, catalog, table, on_table):
    home = unique_name("ns")
    catalog.create_namespace(home)
    user = administration.create_user("editor", f"lake.{home}")
    administration.grant("alter", on_table, user.name)
    assert "'select'" in message(rename(Catalog(server, user.key), table, home, "taken"), 403)


def test_lists_show_only_what_the_caller_may_see(server, administration, catalog, namespace):
    tables = [catalog.create_table(namespace, f"t{number}") for number in range(6)]
    catalog.create_namespace([namespace, "hidden"])
    catalog.call("POST", f"{namespace_path(namespace)}/properties", {"updates": {"owner": "private"}})
    user = administration.create_user()
    own, own_s3 = Catalog(server, user.key), s3_client(server, user.key)
    assert own_s3.list_buckets()["Buckets"] == []
    assert own.request("GET", "/namespaces").status_code == 403

    for name in ("t1", "t3", "t4"):
        administration.grant("describe", f"lake.{namespace}.{name}", user.name)
    for table in (tables[4], tables[5]):
        catalog.call("DELETE", table.path)
    assert [bucket["Name"] for bucket in own_s3.list_buckets()["Buckets"]] == ["lake"]
    assert own.call("GET", "/namespaces")["namespaces"] == [[namespace]]
    assert own.call("GET", "/namespaces", params={"parent": namespace})["namespaces"] == []
    assert own.call("GET", namespace_path(namespace))["properties"] == {}
    trash = Administration(server, user.key).call("GET", "/trash")["entries"]
    assert [entry["name"] for entry in trash] == [f"lake.{namespace}.t4"]

    pages, token = [], ""
    while token is not None:
        page = own.call("GET", f"{namespace_path(namespace)}/tables", params={"pageToken": token, "pageSize": 1})
        pages.append([identifier["name"] for identifier in page["identifiers"]])
        token = page["next-page-token"]
    assert pages == [["t1"], ["t3"]]
    assert (
        own.request("POST", f"{namespace_path(namespace)}/tables", {"name": "x", "schema": SCHEMA}).status_code == 403
    )


def test_explain_and_list(server, administration, table, on_table):
    user, other = administration.create_user("update", on_table), administration.create_user()
    role = administration.create_role(user)
    administration.grant("reader", f"lake.{table.namespace}", role)

    def explain(privilege, *flags, **options):
        return server.cli("grant", "explain", privilege, "--on", on_table, *flags, **options).stdout.splitlines()

    assert explain("select", credentials=user.key) == [
        f"Yes: {user.name} holds select on {on_table}.",
        f"  The role {role} has describe, select on the namespace lake.{table.namespace}.",
    ]
    assert explain("drop", "--to", user.name) == [
        f"No: {user.name} cannot use drop on {on_table}.",
        "  No grant there or further up gives drop. "
        f"To grant it: nilas grant add drop --on {on_table} --to {user.name}",
    ]
    assert explain("drop")[1] == "  Admins may do anything."
    removal = server.cli("grant", "remove", "reader", "--on", on_table, "--to", user.name).stdout
    assert "Removed nothing" in removal
    assert "still holds describe, select, update" in removal

    assert {grant["to"] for grant in server.cli_json("grant", "list", credentials=user.key)} == {user.name, role}
    assert {grant["to"] for grant in server.cli_json("grant", "list", "--on", on_table)} >= {user.name, role}
    assert role in server.cli("grant", "list").stdout
    assert server.cli_json("grant", "list", credentials=other.key) == []
    for flags in (
        ("list", "--to", role),
        ("list", "--on", on_table),
        ("explain", "select", "--on", on_table, "--to", role),
    ):
        assert re.search(
            "Only an admin|lacks the privilege 'grant'", refusal(server, "grant", *flags, credentials=other.key)
        )

    server.cli("user", "disable", user.name)
    assert "disabled" in explain("select", "--to", user.name)[1]
    assert not server.cli_json("grant", "explain", "select", "--on", on_table, "--to", user.name)["allowed"]

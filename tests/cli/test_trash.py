import pyarrow
import pytest

from cli.terminal import failure, names
from harness.access import Administration
from harness.clients import pyiceberg_catalog


@pytest.fixture
def drop_with(server, namespace):
    """Makes the table `t` with one row, and drops it."""

    def drop(value):
        rows = pyarrow.table({"id": [value]})
        pyiceberg_catalog(server).create_table((namespace, "t"), rows.schema).append(rows)
        server.cli("table", "drop", f"lake.{namespace}.t")

    return drop


def value_in(server, *name):
    return pyiceberg_catalog(server).load_table(name).scan().to_arrow()["id"].to_pylist()


def test_restore_takes_the_last_dropped(server, namespace, drop_with):
    name = f"lake.{namespace}.t"
    for value in (1, 2, 3):
        drop_with(value)
    oldest = server.cli_json("trash", "list", name)[-1]["id"]

    server.cli("table", "restore", name)
    assert "Restore under another with --as" in failure(server, "table", "restore", name)
    server.cli("table", "restore", name, "--id", oldest, "--as", "first")
    server.cli("table", "restore", name, "--as", f"lake.{namespace}.second")
    assert [value_in(server, namespace, each) for each in ("first", "second", "t")] == [[1], [2], [3]]
    assert "The trash holds no" in failure(server, "table", "restore", name)


def test_restore_when_the_namespace_is_gone(server, namespace, drop_with):
    drop_with(1)
    server.cli("namespace", "drop", f"lake.{namespace}")
    advice = failure(server, "table", "restore", f"lake.{namespace}.t")
    server.cli(*advice.split("first: nilas ")[1].split())
    server.cli("table", "restore", f"lake.{namespace}.t")
    assert value_in(server, namespace, "t") == [1]


def test_empty_asks_first_and_frees_the_files(server, namespace, drop_with):
    within = f"lake.{namespace}"
    drop_with(1)
    [entry] = server.cli_json("trash", "list", within)
    [folder] = [path for path in server.data.rglob(entry["id"]) if path.is_dir()]
    assert entry["bytes"] > 0

    assert "add --yes" in failure(server, "trash", "empty", within)
    assert "Nothing was changed" in failure(server, "trash", "empty", within, stdin="n\n")
    assert "blank" in failure(server, "trash", "empty", "", "--yes")
    assert folder.exists()
    assert "Freed 1 table" in server.cli("trash", "empty", within, stdin="y\n").stdout
    assert (folder.exists(), names(server, "trash", "list", within)) == (False, [])


def test_an_unregistered_table_is_freed_only_by_name(server, catalog, namespace, table):
    name = f"lake.{namespace}.{table.name}"
    catalog.call("POST", f"{table.path}/unregister")
    assert "is unregistered and stays" in server.cli("trash", "empty", f"lake.{namespace}", "--yes").stderr
    assert names(server, "trash", "empty", name, "--yes") == [name]
    assert names(server, "trash", "list", name) == []


def test_others_see_only_their_own(server, namespace, drop_with):
    drop_with(1)
    administration = Administration(server)
    assert names(server, "trash", "list", credentials=administration.create_user().key) == []
    reader = administration.create_user("reader", f"lake.{namespace}").key
    assert names(server, "trash", "list", credentials=reader) == [f"lake.{namespace}.t"]
    assert "lacks the privilege 'drop'" in failure(server, "trash", "empty", "--yes", credentials=reader)

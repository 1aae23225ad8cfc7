"""Browsing, creating and dropping, a table's pages, and connecting."""

import re

import pyarrow as pa
import pytest
import requests
from playwright.sync_api import expect

from access.world import VIEW_VERSION
from harness.appends import prepare_append
from harness.clients import bare_duckdb, pyiceberg_catalog
from harness.environment import unique_name
from harness.rest import SCHEMA, namespace_path
from harness.tended_table import NAME, TendedTable

HTML = '<img src=x onerror=alert(1)> `a.b` "c" 100% ?#&+/ 冰'


@pytest.fixture
def tended(own_server):
    return TendedTable(own_server)


@pytest.fixture
def owner(visitor, own_server):
    return visitor(own_server).sign_in(own_server.admin)


def test_an_empty_server_leads_to_its_first_table(own_server, owner):
    owner.card("Get your first table in").get_by_role("link", name="Connect").click()
    owner.follow("DuckDB")
    owner.press("Fill in a new key")
    settings = owner.main.get_by_label("Settings for DuckDB", exact=True)
    expect(settings).not_to_contain_text("YOUR_SECRET")
    with bare_duckdb() as duckdb:
        duckdb.execute(re.sub(r"\b(INSTALL|LOAD) \w+;", "", settings.inner_text()))
        duckdb.execute('CREATE TABLE lake."default".trips AS SELECT 7 AS stops')
    owner.page.keyboard.press("/")
    owner.page.keyboard.type("RIP\n")
    owner.follow("lake.default.trips", "Rows")
    expect(owner.card("Preview").get_by_role("cell")).to_have_text(["7"])
    owner.page.locator("aside").get_by_role("link", name="Catalog").click()
    expect(owner.card("Buckets")).to_be_visible()
    expect(owner.card("Get your first table in")).to_have_count(0)


def test_creating_a_warehouse_bucket(own_server, owner):
    owner.press("Create bucket")
    owner.dialog.get_by_label("Warehouse bucket").check()
    owner.confirm("Create", Name="depot")
    expect(owner.main.get_by_role("button", name="Create namespace")).to_be_visible()
    assert [bucket["kind"] for bucket in own_server.cli_json("bucket", "list")] == ["warehouse", "table"]


def test_creating_dropping_and_restoring(own_server, owner):
    owner.press("Create bucket")
    owner.confirm("Create", Name="No Good")
    expect(owner.dialog.get_by_role("alert")).to_contain_text("No Good")
    owner.confirm("Create", Name="arctic")
    owner.press("Create namespace")
    owner.confirm("Create", Name="sea ice")
    owner.press("Create table")
    owner.press("Add column", owner.dialog)
    owner.dialog.get_by_label("Nulls in column 1").select_option("refused")
    owner.dialog.get_by_label("Partition by column 2").select_option("day")
    columns = {
        "Name of column 1": "buoy",
        "Type of column 1": "long",
        "Name of column 2": "at",
        "Type of column 2": "timestamptz",
    }
    owner.confirm("Create", Name="floes", **columns)
    expect(owner.card("Layout")).to_contain_text("day(at)")
    expect(owner.row("buoy")).to_contain_text("not null")

    owner.press("Drop")
    owner.confirm("Drop")
    expect(owner.card("Tables")).to_contain_text("No tables here")
    owner.press("Create view")
    owner.confirm("Create", Name="latest", Query="SELECT 1", **{"Name of column 1": "one", "Type of column 1": "int"})
    expect(owner.card("Query for spark")).to_contain_text("SELECT 1")
    owner.press("Drop")
    owner.confirm("Drop")
    expect(owner.card("Tables")).to_be_visible()

    owner.follow("Trash")
    owner.press("Delete for good", owner.row("latest"))
    owner.confirm("Delete")
    expect(owner.row("latest")).to_have_count(0)
    owner.press("Restore", owner.row("floes"))
    owner.confirm("Restore", Name="arctic.`sea ice`.back")
    expect(owner.page.get_by_role("heading", level=1)).to_have_text("back")
    assert [table["name"] for table in own_server.cli_json("table", "list")] == ["arctic.`sea ice`.back"]
    assert own_server.cli_json("trash", "list") == []

    for kind, name in (("namespace", "lake.default"), ("bucket", "lake")):
        owner.open(kind, name=name)
        owner.press("Drop")
        owner.confirm("Drop")
        expect(owner.dialog).to_have_count(0)
    expect(owner.card("Buckets").get_by_role("link")).to_have_text(["arctic"])


def test_html_in_names_comments_and_values_stays_text(server, catalog, admin):
    namespace, iceberg = unique_name(HTML), pyiceberg_catalog(server)
    catalog.create_namespace(namespace)
    schema = {"type": "struct", "fields": [{"id": 1, "name": HTML, "type": "string", "required": False, "doc": HTML}]}
    catalog.create_table(namespace, HTML, {"schema": schema, "properties": {HTML: HTML}})
    table = iceberg.load_table((namespace, HTML))
    table.append(pa.table({HTML: [HTML]}))
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, HTML).commit()
    version = VIEW_VERSION | {"representations": [{"type": "sql", "sql": HTML, "dialect": "spark"}]}
    catalog.call("POST", namespace_path(namespace) + "/views", {"name": "v", "schema": SCHEMA, "view-version": version})

    admin.open("search", **{"for": namespace[-10:]})
    admin.card("Namespaces").get_by_role("link").click()
    admin.follow("v")
    expect(admin.main.get_by_label("SQL", exact=True)).to_have_text(HTML)
    admin.page.go_back()
    admin.follow(HTML)
    expect(admin.card("Schema").get_by_role("cell")).to_have_text([HTML, "string", HTML])
    for tab, card in (("Rows", "Preview"), ("History", "Branches and tags"), ("Overview", "Properties")):
        admin.follow(tab)
        admin.page.reload()
        expect(admin.card(card).locator("td, dd").get_by_text(HTML, exact=True)).to_be_visible()
        expect(admin.main.locator("img")).to_have_count(0)
    admin.press("Drop")
    admin.confirm("Drop")
    expect(admin.card("Tables")).to_contain_text("No tables here")


def test_the_page_allows_nothing_from_elsewhere_and_nothing_inline(server):
    policy = requests.get(server.endpoint, headers={"Accept": "text/html"}).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert not re.search("unsafe|http|[*]", policy)


def test_snapshot_ids_keep_every_digit_through_pages_and_a_roll_back(catalog, s3, admin, table):
    first = prepare_append(table).upload(s3)
    first.snapshot["snapshot-id"] = 2**63 - 61
    catalog.call("POST", table.path, first.history(61))
    admin.open("table", name=f"lake.{table.namespace}.items", tab="history")
    expect(admin.card("Snapshots").get_by_role("listitem").first).to_contain_text(str(2**63 - 1))
    admin.follow("Older")
    wanted = admin.card("Snapshots").get_by_role("listitem").filter(has_text=str(first.id + 1))
    admin.press("Roll back", wanted)
    admin.confirm("Roll back")
    expect(wanted).to_have_attribute("aria-current", "true")
    assert catalog.call("GET", table.path)["metadata"]["current-snapshot-id"] == first.id + 1


def test_maintenance_is_set_run_and_watched(tended, owner):
    for row in range(3):
        tended.append(row)
    owner.open("table", name=NAME, tab="storage")
    expect(owner.card("Data files by size").get_by_role("listitem").first).to_contain_text("3")
    expect(owner.card("Space")).to_contain_text("Waiting to be freed")

    owner.follow("Maintenance")
    owner.press("Settings")
    owner.dialog.get_by_label("Unit").select_option("hours")
    owner.confirm("Save", **{"Target file size, in MiB": "64", "Keep snapshots for": "36"})
    expect(owner.card("Jobs")).to_contain_text("Keeps 36 hours")
    assert tended.set_table()["targetFileBytes"] == 64 << 20
    owner.press("Run now", owner.card("Jobs").get_by_role("row", name="Compaction"))
    expect(owner.card("Past runs")).to_contain_text("Rewrote 3 data files")

    owner.follow("the whole bucket")
    owner.press("Settings")
    owner.confirm("Save", **{"Free a marked file after": "2"})
    expect(owner.card("File sweep")).to_contain_text("2 days")

    tended.append(3)
    next(tended.folder.rglob("compacted-*")).unlink()
    tended.server.cli("table", "compact", NAME, check=False)
    owner.open("maintenance")
    expect(owner.row(NAME)).to_contain_text("is missing from storage")


def test_errors_the_keyboard_and_the_dark(own_server, owner):
    owner.open("table", name="lake.default.absent")
    expect(owner.main.get_by_role("alert")).to_contain_text("There is no table named lake.default.absent")
    owner.open("nonsense")
    owner.follow("Go to the catalog")
    expect(owner.card("Buckets")).to_be_visible()
    for key in ("Tab", "Enter"):
        owner.page.keyboard.press(key)
    expect(owner.dialog.get_by_label("Name")).to_be_focused()
    owner.page.keyboard.press("Escape")
    expect(owner.main.get_by_role("button", name="Create bucket")).to_be_focused()

    owner.page.get_by_label("Switch between light and dark").click()
    owner.page.reload()
    expect(owner.page.locator("html")).to_have_css("background-color", "rgb(12, 19, 25)")
    expect(owner.card("Buckets")).to_be_visible()
    own_server.stop()
    owner.follow("Trash")
    expect(owner.main.get_by_role("alert")).to_contain_text("cannot be reached")
    own_server.start()
    owner.press("Try again")
    expect(owner.main).to_contain_text("The trash is empty")

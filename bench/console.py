"""How soon the console's pages open, with 10,000 tables, or 10,000 snapshots in one."""

import json
import statistics
import tempfile
from pathlib import Path

import pyarrow

from harness.appends import prepare_append
from harness.clients import pyiceberg_catalog, s3_client
from harness.console import Console, chromium
from harness.rest import SCHEMA, Catalog
from harness.server import Server
from harness.wire import Request
from scenes import send_all

COUNT = 10_000
RUNS = 7
# From the start of a fresh load to the frame after the one in which the text appears.
WAIT_FOR = """text => new Promise((done) => {
  const find = (selector) => document.querySelector(selector);
  const look = () => find("main")?.textContent.includes(text) && !find("[aria-busy]")
    ? requestAnimationFrame(() => done(performance.now())) : requestAnimationFrame(look);
  look();
})"""
LONG = {"name": "lake.default.long"}
PAGES = [
    ("Catalog", "", {}, "lake"),
    ("A namespace of 10,000 tables", "namespace", {"name": "lake.default"}, "Show more"),
    ("A search of them", "search", {"for": "t9999"}, "lake.default.t9999"),
    ("Maintenance", "maintenance", {}, "Running now"),
    ("A table of 10,000 snapshots: overview", "table", LONG, "10,000"),
    ("Its history", "table", LONG | {"tab": "history"}, "of 10,000"),
    ("Its storage", "table", LONG | {"tab": "storage"}, "Waiting to be freed"),
    ("Its maintenance", "table", LONG | {"tab": "maintenance"}, "Past runs"),
    ("A preview of rows", "table", {"name": "lake.default.rows", "tab": "rows"}, "100 rows"),
    ("Audit log", "audit", {}, "Older entries"),
]


def fill(server: Server) -> None:
    bodies = (json.dumps({"name": f"t{number}", "schema": SCHEMA}).encode() for number in range(COUNT))
    send_all(
        server, "s3tables", (Request("POST", "/v1/lake/namespaces/default/tables", body=body) for body in bodies)
    )()
    table = Catalog(server).create_table("default", "long")
    Catalog(server).call("POST", table.path, prepare_append(table).upload(s3_client(server)).history(COUNT))
    rows = pyarrow.table({"id": range(1_000_000), "label": [f"row {number}" for number in range(1_000_000)]})
    pyiceberg_catalog(server).create_table("default.rows", rows.schema).append(rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, chromium() as browser:
        fill(server)
        console = Console(browser, server).sign_in(server.admin)
        print("| Page | Milliseconds |\n|---|---|")
        for title, page, query, text in PAGES:
            console.open(page, **query)
            times = []
            for _ in range(RUNS):
                console.page.reload(wait_until="commit")
                times.append(console.page.evaluate(WAIT_FOR, text))
            print(f"| {title} | {statistics.median(times):.0f} |", flush=True)


if __name__ == "__main__":
    main()

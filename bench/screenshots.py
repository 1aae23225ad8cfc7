"""Fills a server with made-up data, and saves a picture of each page of the console, light and dark, in a folder."""

import argparse
import itertools
import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.console import Console, chromium
from harness.server import Server

READINGS = "lake.buoys.readings"
COLUMNS = """buoy string not null comment 'The name on its hull', taken timestamptz not null,
metres double comment 'Ice thickness', celsius float, flags list<string>"""
TABS = ("overview", "rows", "history", "storage", "maintenance", "permissions")
PAGES = {
    "namespace": ("namespace", {"name": "lake.buoys"}),
    **{f"table-{tab}": ("table", {"name": READINGS, "tab": tab}) for tab in TABS},
    **{
        page or "catalog": (page, {})
        for page in ("", "maintenance", "trash", "connect", "keys", "users", "roles", "audit")
    },
}
DIALOGS = {"namespace": "Create table", "table-permissions": "Grant", "table-maintenance": "Settings"}


def append_readings(server: Server, rng: random.Random, day: int) -> None:
    table, count = pyiceberg_catalog(server).load_table("buoys.readings"), int(1000 * 2 ** rng.uniform(1, 8))
    start = datetime(2026, 12, day, tzinfo=UTC)
    columns = [
        rng.choices(["Fram", "Nansen", "Polarstern", "Sedna", "Tara"], k=count),
        [start + timedelta(seconds=86_400 * row // count) for row in range(count)],
        [round(rng.lognormvariate(0, 0.4), 3) for _ in range(count)],
        [round(rng.gauss(-21, 5), 1) for _ in range(count)],
        rng.choices([[], ["ridged"], ["snow", "drifting"], None], k=count),
    ]
    table.append(pyarrow.table(columns, table.schema().as_arrow()))


def fill(server: Server) -> None:
    commands = """bucket create archive; namespace create lake.buoys; namespace create lake.voyages
    table create lake.buoys.fleet name:string; table create lake.buoys.calibrations id:long
    table create lake.buoys.scratch id:long; table drop lake.buoys.scratch; user create ana; user create etl
    role create analysts; role add analysts ana; grant add reader --on lake --to analysts"""
    for command in commands.replace("\n", ";").split(";"):
        server.cli(*command.split())
    server.cli("table", "create", READINGS, COLUMNS, "--partition-by", "month(taken)")
    server.cli("grant", "add", "editor", "--on", READINGS, "--to", "etl")
    rng = random.Random(3)
    for day in range(1, 13):
        append_readings(server, rng, day)
        if day == 8:
            server.cli("table", "compact", READINGS)
            table = pyiceberg_catalog(server).load_table("buoys.readings")
            table.manage_snapshots().create_tag(table.snapshots()[-1].snapshot_id, "week-49").commit()
    duckdb_connection(server).execute(f"DELETE FROM {READINGS} WHERE celsius > -3")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pictures = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, chromium() as browser:
        consoles = {scheme: Console(browser, server, color_scheme=scheme) for scheme in ("light", "dark")}

        def save(scheme: str, name: str) -> None:
            consoles[scheme].settle()
            consoles[scheme].page.screenshot(path=pictures / f"{name}-{scheme}.png")

        for scheme, console in consoles.items():
            console.open()
            save(scheme, "sign-in")
            console.sign_in(server.admin)
            save(scheme, "empty")
        fill(server)
        for (scheme, console), (name, (page, query)) in itertools.product(consoles.items(), PAGES.items()):
            console.open(page, **query)
            save(scheme, name)
            if name in DIALOGS:
                console.press(DIALOGS[name])
                save(scheme, f"{name}-dialog")
                console.press("Cancel", console.dialog)


if __name__ == "__main__":
    main()

"""Stock PyIceberg and Spark writers, with no settings of their own, that all append to one table."""

import argparse
import tempfile
from pathlib import Path

from harness.contention import contend
from harness.server import Server
from harness.spark import Spark, catalog_properties, catalog_settings


def compare(server: Server, appends: int, spark: Spark | None) -> None:
    for writers in (1, 16, 64):
        outcome = contend(server, writers, appends, spark)
        done = len(outcome.ids)
        cells = f"{appends - done} | {outcome.rejections / done:.2f} | {done / outcome.seconds:.1f}"
        print(f"| {'Spark' if spark else 'PyIceberg'} | {writers} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--appends", type=int, default=256, help="of all the writers of a row (default: %(default)s)")
    appends = parser.parse_args().appends
    print("| Client | Writers | Failed | Rejected for each success | Appends a second |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        compare(server, appends, None)
        # Without the cache each thread has a table of its own, as separate jobs would.
        settings = catalog_settings("lake", catalog_properties(server) | {"cache-enabled": "false"})
        with Spark("3.5", Path(folder), settings) as spark:
            contend(server, 4, appends, spark)
            compare(server, appends, spark)


if __name__ == "__main__":
    main()

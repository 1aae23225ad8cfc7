"""Calls a second to Nilas and to its peers, in turn. Nilas has its defaults: all signed, every write synced."""

import argparse
import os
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from harness.wire import Request
from load import Measurement, measure, memory_mib
from peers import SERVERS, Target
from workloads import Workloads

KIB = 1 << 10
MIB = 1 << 20


@dataclass(frozen=True)
class Row:
    name: str
    connections: int
    requests: Callable[[Workloads], Iterator[Request]]
    # Whether a request can be sent again to the same effect.
    cycle: bool = True
    is_storage: bool = False

    def port(self, target: Target) -> int | None:
        return target.storage_port if self.is_storage else target.catalog_port

    def measure(self, target: Target, seconds: int) -> Measurement:
        requests = list(self.requests(Workloads(target, seconds)))
        # No server pays for writing what the one before it left in the system's cache.
        os.sync()
        port = self.port(target) or 0
        return measure(
            port,
            requests,
            connections=self.connections,
            seconds=seconds,
            cycle=self.cycle,
            strict=target.name == "Nilas",
        )


ROWS = [
    Row("Load, 10 snapshots", 16, lambda make: make.loads(10)),
    Row("Load, 1,000 snapshots", 4, lambda make: make.loads(1000)),
    Row("Load, 10,000 snapshots", 4, lambda make: make.loads(10_000)),
    Row("Property commit", 1, lambda make: make.property_commits(1)),
    Row("Property commit, one table", 8, lambda make: make.property_commits(1)),
    Row("Property commit, 8 tables", 8, lambda make: make.property_commits(8)),
    Row("Property commit, 1,000 snapshots", 1, lambda make: make.property_commits(1, 1000)),
    Row("Append commit", 1, lambda make: make.appends(), cycle=False),
    Row("Create table", 8, lambda make: make.creations(), cycle=False),
    Row("Put 16 KiB", 16, lambda make: make.puts(16 * KIB), cycle=False, is_storage=True),
    Row("Get a 64 KiB range", 16, lambda make: make.gets(64 * MIB, 64 * KIB), is_storage=True),
    Row("Get 64 MiB", 2, lambda make: make.gets(64 * MIB), is_storage=True),
]


def compare(row: Row, targets: list[Target], options: argparse.Namespace) -> str:
    """The row's line of the table: the median of each server's rounds. Nilas is the first target."""
    runs: dict[Target, list[Measurement]] = {target: [] for target in targets if row.port(target)}
    for target in runs:
        row.measure(target, target.warm_up_seconds)
    for _ in range(options.rounds):
        for target, measurements in runs.items():
            measurements.append(row.measure(target, options.seconds))
    rates = {target: statistics.median(each.rate for each in runs[target]) for target in runs}
    ours, *theirs = rates.values()
    cells = [f"{rates[target]:,.0f}" if target in rates else "" for target in targets]
    p99_ms = statistics.median(each.p99_ms for each in runs[targets[0]])
    ratio = f"{ours / max(theirs):.1f}x" if theirs else ""
    return f"| {row.name} ({row.connections}) | {' | '.join(cells)} | {ratio} | {p99_ms:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench calls", description=__doc__, epilog="Data goes in $TMPDIR.")
    parser.add_argument("--seconds", type=int, default=3, help="the most that a round takes (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=3, help="(default: %(default)s)")
    parser.add_argument("--peers", nargs="*", choices=list(SERVERS)[1:], default=list(SERVERS)[1:])
    parser.add_argument("only", nargs="?", default="", help="run only the rows whose names hold this text")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        targets = [stack.enter_context(SERVERS[name](Path(folder, name))) for name in ["nilas", *options.peers]]
        print(f"| Calls a second (connections) | {' | '.join(each.name for each in targets)} | Ratio | Nilas p99, ms |")
        print("|---" * (len(targets) + 3) + "|")
        for row in (row for row in ROWS if options.only.lower() in row.name.lower()):
            print(compare(row, targets, options), flush=True)
        peaks = " | ".join(f"{memory_mib(target.pid, peak=True):,.0f}" for target in targets)
        print(f"| Peak memory, MiB | {peaks} | | |")


if __name__ == "__main__":
    main()

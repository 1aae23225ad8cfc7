"""Plans a table of 100,000 files with Nilas, over HTTP, and with Iceberg's Java planner, in its own process.

Nilas's time runs from the first request until the last byte of the last page has arrived. The last column has Java's
stock client ask Nilas instead, so it adds the time that the client takes to parse the tasks.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness.environment import BUCKET
from harness.java import java_command
from harness.server import Server
from harness.spark import catalog_properties
from harness.wire import Request, Signer
from load import memory_mib

TABLE = f"/iceberg/v1/{BUCKET}/namespaces/default/tables/events"
FILTERS: dict[str, Any] = {
    "Every file": True,
    "A tenth, by bounds": {"type": "lt", "term": "c4", "value": 140_000},
    "One file, by bounds": {"type": "eq", "term": "id", "value": 7_000_001},
    "A week, by partition": {"type": "lt", "term": "day", "value": 7},
}


class Planner:
    """Fetches a plan's pages on as many connections as Java's client would: one for each core."""

    def __init__(self, server: Server) -> None:
        self._port = server.port
        self._signer = Signer.admin(server, "s3tables")
        self._own = threading.local()
        self._threads = ThreadPoolExecutor(max(2, os.cpu_count() or 1))

    def time(self, row_filter: Any, tasks: int) -> float:
        start = time.perf_counter()
        pending = [self._threads.submit(self._post, "plan", {"filter": row_filter})]
        for page in pending:
            # The plan tasks come before the files, so the page need not be parsed to go on.
            head = page.result()[: page.result().index(b',"delete-files"')]
            for task in json.loads(head + b"}")["plan-tasks"]:
                pending.append(self._threads.submit(self._post, "tasks", {"plan-task": task}))
        seconds = time.perf_counter() - start
        found = sum(page.result().count(b'{"data-file":') for page in pending)
        if found != tasks:
            raise RuntimeError(f"Nilas planned {found} tasks and Java {tasks}")
        return seconds

    def _post(self, route: str, body: Any) -> bytes:
        if not hasattr(self._own, "connection"):
            self._own.connection = http.client.HTTPConnection("127.0.0.1", self._port)
        connection: http.client.HTTPConnection = self._own.connection
        request = self._signer.sign(Request("POST", f"{TABLE}/{route}", body=json.dumps(body).encode()))
        connection.request(request.method, request.target, request.body, dict(request.headers))
        reply = connection.getresponse()
        if reply.status != 200:
            raise RuntimeError(reply.read().decode())
        return reply.read()


def time_java(server: Server, files: int, runs: int) -> Any:
    settings = {"catalog": catalog_properties(server), "files": files, "runs": runs, "filters": list(FILTERS.values())}
    command = java_command("iceberg", Path(__file__).with_name("planning_java") / "PlanningBench.java", options=[])
    return json.loads(subprocess.check_output(command, input=json.dumps(settings), text=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=9, help="the median of this many runs is reported")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        java = time_java(server, options.files, options.runs)
        print("| Scan | Tasks | Java, ms | Nilas, ms | Ratio | Nilas just started, ms | Peak MiB | Java's client, ms |")
        print("|---|---|---|---|---|---|---|---|")
        for (name, row_filter), own, served in zip(FILTERS.items(), java["client"], java["server"], strict=True):
            server.restart()
            planner = Planner(server)
            first, *later = (1000 * planner.time(row_filter, own["tasks"]) for _ in range(1 + options.runs))
            theirs, ours = 1000 * statistics.median(own["seconds"]), statistics.median(later)
            print(
                f"| {name} | {own['tasks']:,} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.1f}x | {first:.0f} "
                f"| {memory_mib(server.pid, peak=True):.0f} | {1000 * statistics.median(served['seconds']):.1f} |"
            )


if __name__ == "__main__":
    main()

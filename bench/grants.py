"""Table loads a second with 10,000 users and 100,000 grants, against a server with one user and one grant."""

import argparse
import json
import os
import random
import statistics
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path
from typing import Any

from harness.access import Administration, key_in
from harness.environment import BUCKET, Credentials
from harness.rest import Catalog, table_path
from harness.server import Server
from harness.wire import Connection, Request, Signer
from load import measure, memory_mib

NAMESPACES = 20
TABLES_PER_NAMESPACE = 10
GRANTS_PER_USER = 10
CONNECTIONS = 16
SET_UP_THREADS = 8
WARM_UP_SECONDS = 30
TABLES = [(f"ns{n}", f"t{t}") for n in range(NAMESPACES) for t in range(TABLES_PER_NAMESPACE)]


def create_tables(server: Server) -> None:
    catalog = Catalog(server)
    for namespace, name in TABLES:
        if name == "t0":
            catalog.create_namespace(namespace)
        catalog.create_table(namespace, name)


def tables_of(number: int) -> list[tuple[str, str]]:
    return random.Random(number).sample(TABLES, GRANTS_PER_USER)


def signed(server: Server, key: Credentials, method: str, path: str, body: object = None) -> Request:
    request = Request(method, path, body=json.dumps(body).encode() if body else b"")
    return Signer(f"127.0.0.1:{server.port}", key, "s3tables").sign(request)


def create_users(server: Server, count: int) -> list[Credentials]:
    """Through the API, each with its own grants on single tables."""

    def post(requests: Iterable[tuple[str, object]]) -> list[Any]:
        with Connection(server) as connection:
            replies = [connection.ask(signed(server, server.admin, "POST", path, body)) for path, body in requests]
        if failed := [reply.text for reply in replies if reply.status != 200]:
            raise RuntimeError(failed[0])
        return [reply.json() for reply in replies]

    def create(numbers: tuple[int, ...]) -> list[Credentials]:
        users = post(("/nilas/v1/users", {"name": f"user{number}"}) for number in numbers)
        post(
            ("/nilas/v1/grants/add", {"privilege": "select", "on": ".".join((BUCKET, *table)), "to": f"user{number}"})
            for number in numbers
            for table in tables_of(number)
        )
        return [key_in(user) for user in users]

    with ThreadPoolExecutor(SET_UP_THREADS) as pool:
        return [key for keys in pool.map(create, batched(range(count), 100, strict=False)) for key in keys]


def loads(server: Server, keys: list[Credentials]) -> list[Request]:
    """A load for each key, of a table on which the user of that number has a grant."""
    paths = (table_path(*tables_of(number)[0]) for number in range(len(keys)))
    return [signed(server, key, "GET", f"/iceberg/v1/{BUCKET}{path}") for key, path in zip(keys, paths, strict=True)]


def processor_seconds(server: Server) -> float:
    user, system = Path(f"/proc/{server.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run(server: Server, requests: list[Request], seconds: int) -> tuple[float, float]:
    """Loads a second, and the server's processor time for each in microseconds, which other work disturbs less."""
    before = processor_seconds(server)
    got = measure(server.port, requests, connections=CONNECTIONS, seconds=seconds)
    return got.rate, (processor_seconds(server) - before) / got.calls * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench grants", description=__doc__)
    parser.add_argument("--users", type=int, default=10_000, help="each gets 10 grants (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=9, help="how often each row runs (default: %(default)s)")
    parser.add_argument("--seconds", type=int, default=2, help="the length of one run (default: %(default)s)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "a")) as empty, Server(Path(folder, "b")) as full:
        create_tables(empty)
        create_tables(full)
        keys = create_users(full, options.users)
        one, another = (Administration(server).create_user("select", BUCKET).key for server in (empty, full))
        rows = {
            "One user, one grant": (empty, loads(empty, [one] * len(keys))),
            f"{len(keys):,} users, one calling": (full, loads(full, [another] * len(keys))),
            f"{len(keys):,} users, all calling in turn": (full, loads(full, keys)),
        }
        for server, requests in rows.values():
            measure(server.port, requests, connections=CONNECTIONS, seconds=WARM_UP_SECONDS, cycle=False)
        # The rows take turns, so that whatever else the machine does weighs on each alike.
        rounds = [[run(*row, options.seconds) for row in rows.values()] for _ in range(options.rounds)]

        base = statistics.median(results[0][0] for results in rounds)
        print(f"{'Loads a second':<36}{'median':>9}{'least':>9}{'most':>9}{'of first':>10}{'CPU µs':>9}")
        for name, results in zip(rows, zip(*rounds, strict=True), strict=True):
            rates, costs = zip(*results, strict=True)
            rate, cost = statistics.median(rates), statistics.median(costs)
            print(f"{name:<36}{rate:>9,.0f}{min(rates):>9,.0f}{max(rates):>9,.0f}{rate / base:>10.0%}{cost:>9.1f}")
        print(f"Memory of the two servers: {memory_mib(empty.pid):.0f} and {memory_mib(full.pid):.0f} MiB")


if __name__ == "__main__":
    main()

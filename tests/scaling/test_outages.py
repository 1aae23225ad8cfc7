"""PostgreSQL, the S3 service and servers fail under writers."""

import copy
import os
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pyarrow
import pytest
from pyiceberg.exceptions import CommitFailedException

from harness.access import Administration
from harness.back_ends import psql
from harness.clients import pyiceberg_catalog
from harness.rest import Catalog
from harness.services import Nginx
from scaling.rows import NAME, append, ids_at


class Relay:
    """Between a server and PostgreSQL. It can hold back, once, the message that has certain bytes."""

    def __init__(self, port):
        self._listener, self._port = socket.create_server(("127.0.0.1", 0)), port
        self.port = self._listener.getsockname()[1]
        self.marks, self.sprung, self.cuts = [], threading.Event(), True
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
            seen = []
            for ends in [(near, far), (far, near)]:
                threading.Thread(target=self._pump, args=(*ends, seen), daemon=True).start()

    def _pump(self, source, target, seen):
        """The marks must come in order on one connection."""
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if not self.sprung.is_set() and self.marks and self.marks[len(seen)] in data:
                    seen.append(data)
                    if len(seen) == len(self.marks):
                        self.sprung.set()
                        if self.cuts:
                            break
                        continue
                target.sendall(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relayed(start, installation, postgres):
    relay = Relay(postgres.port)
    return relay, start(NILAS_CATALOG=installation["NILAS_CATALOG"].replace(f":{postgres.port}/", f":{relay.port}/"))


@pytest.mark.parametrize(
    "marks", [[b"doomed"], [b"CreateTable"], [b"CreateTable", b"COMMIT"]], ids=["read", "commit", "answer"]
)
def test_a_change_is_made_once_whatever_is_lost(relayed, marks):
    relay, server = relayed
    relay.marks = marks
    Catalog(server).create_table("default", "doomed")
    assert relay.sprung.is_set()
    assert len(Administration(server).audit(subject="lake.default.doomed")) == 1
    server.cli("data", "check")


def test_a_server_that_is_cut_off_in_its_turn_holds_the_others_up_only_briefly(relayed, start):
    (relay, stuck), other = relayed, start()
    relay.marks, relay.cuts = [b"CreateTable"], False
    with ThreadPoolExecutor() as pool:
        first = pool.submit(Catalog(stuck).create_table, "default", "first")
        relay.sprung.wait()
        Catalog(other).create_table("default", "second")
        first.result()
    assert len(other.cli_json("table", "list")) == 2


def test_a_newer_format_is_refused(start, installation):
    start().stop()
    psql(installation["NILAS_CATALOG"], "UPDATE nilas.format SET version = 99")
    with pytest.raises(RuntimeError, match=r"format version 99.*Upgrade Nilas"):
        start()


@pytest.mark.parametrize("rounds", [1, pytest.param(4, marks=pytest.mark.long)])
def test_three_servers_behind_nginx_lose_nothing(start, postgres, minio, tmp_path, rounds):
    servers = [start() for _ in range(3)]
    append(servers[0])
    over, acknowledged = threading.Event(), []

    def write(first):
        """Any error but a conflict, which PyIceberg has retried, fails the test."""
        catalog = pyiceberg_catalog(front)
        for each in range(first, first + 100_000):
            if over.wait(0.05):
                return
            with suppress(CommitFailedException):
                catalog.load_table("default.t").append(pyarrow.table({"id": [each]}))
                acknowledged.append(each)

    def compact():
        while not over.wait(1):
            front.cli("table", "compact", NAME, check=False)

    def some_commits():
        wanted = len(acknowledged) + 6
        while len(acknowledged) < wanted and not any(each.done() for each in clients):
            time.sleep(0.02)

    with Nginx(tmp_path / "nginx", [server.port for server in servers]) as nginx, ThreadPoolExecutor(8) as pool:
        front = copy.copy(servers[0])
        front.endpoint = f"http://127.0.0.1:{nginx.port}"
        clients = [pool.submit(compact), *(pool.submit(write, number * 100_000) for number in range(3))]
        try:
            for _ in range(rounds):
                for server in servers:
                    some_commits()
                    server.restart(kill=True)
                some_commits()
                postgres.end()
                postgres.start()
                some_commits()
                os.kill(minio.pid, signal.SIGSTOP)
                time.sleep(12)
                os.kill(minio.pid, signal.SIGCONT)
            some_commits()
        finally:
            over.set()
        for client in clients:
            client.result()
    assert ids_at(servers[1]) == sorted(acknowledged)
    assert "replace" in [each.summary.operation.value for each in append(servers[2]).snapshots()]
    servers[0].cli("data", "check")

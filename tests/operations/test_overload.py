"""More, or slower, clients than the server takes."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from harness.server import Server, wait_until
from harness.wire import Connection, Request, Signer, ask

HEALTH = Request("GET", "/healthz", {"host": "nilas"})
MIB = 1 << 20


def test_one_connection_too_many_is_told_to_come_back(tmp_path):
    server = Server(tmp_path)
    server.launcher = ["prlimit", "--nofile=316"]
    with server:
        with ExitStack() as stack:
            replies = [stack.enter_context(Connection(server)).ask(HEALTH) for _ in range(21)]
            assert [reply.status for reply in replies[:19]] == [200] * 19
            assert (replies[-1].status, replies[-1].headers["retry-after"]) == (503, "1")
        wait_until(lambda: ask(server, HEALTH).status == 200)


def test_large_bodies_share_a_budget_and_small_ones_pass(own_server):
    signer = Signer.admin(own_server, "s3tables")
    large = signer.sign(Request("POST", "/iceberg/v1/lake/namespaces", body=b" " * 60 * MIB + b'{"namespace":["a"]}'))
    with ExitStack() as stack:
        holders = [stack.enter_context(Connection(own_server)) for _ in range(4)]
        for holder in holders:
            holder.send(large.encode()[:-1])
        refusal = ask(own_server, large)
        assert (refusal.status, refusal.headers["retry-after"]) == (503, "1")
        assert ask(own_server, signer.sign(Request("POST", large.target, body=b'{"namespace":["b"]}'))).status == 200
    wait_until(lambda: ask(own_server, large).status == 200)


@pytest.mark.long
def test_idle_and_slow_clients_are_cut_off_in_their_time(server, table):
    upload = Request("PUT", "/lake/" + table.key("slow"), body=bytes(MIB))

    def seconds_until_cut_off(first, drip):
        with Connection(server) as connection, suppress(ConnectionError):
            began = time.monotonic()
            connection.send(first)
            connection.socket.settimeout(1)
            while True:
                with suppress(TimeoutError):
                    connection.socket.recv(1)
                    break
                connection.send(drip)
        return time.monotonic() - began

    firsts = [b"", b"GET /healthz HTTP/1.1\r\nx: ", Signer.admin(server, "s3").sign(upload).head()]
    with ThreadPoolExecutor() as pool:
        idle, head, body = pool.map(seconds_until_cut_off, firsts, [b"", b"x", b"\0"])
    assert (idle, head, body) == pytest.approx((120, 30, 120), abs=5)

from contextlib import ExitStack

import pytest

from harness.wire import Connection, Request, Signer

HEALTH = Request("GET", "/healthz", {"host": "nilas"})


@pytest.fixture
def connection(server):
    with Connection(server) as opened:
        yield opened


@pytest.fixture
def signed(server, table):
    def sign(method, body=b"", key=None, **headers):
        request = Request(method, f"/lake/{key or table.key('data/a')}", headers, body)
        return Signer.admin(server, "s3").sign(request)

    return sign


def test_pipelined_requests_are_answered_in_order(connection, signed):
    data = b"GET /healthz HTTP/1.1\r\n\r\n" * 1000
    requests = [signed("HEAD"), signed("PUT", data), signed("HEAD"), signed("GET"), signed("DELETE"), HEALTH]
    connection.send(b"".join(request.encode() for request in requests))
    replies = [connection.reply(head_only=request.method == "HEAD") for request in requests]
    assert [reply.status for reply in replies] == [404, 200, 200, 200, 204, 200]
    assert replies[3].body == data
    assert len({reply.headers["x-amz-request-id"] for reply in replies}) == len(replies)


def test_the_body_of_a_refused_request_is_not_taken_for_a_request(connection, signed):
    assert connection.ask(signed("PUT", HEALTH.encode(), key="in-no-table")).status == 403
    assert connection.ask(signed("GET")).status == 404


def test_a_refusal_reaches_a_client_that_sends_a_large_body_first(connection, signed):
    reply = connection.ask(signed("PUT", bytes(16 << 20), key="in-no-table"))
    assert (reply.status, reply.headers["connection"]) == (403, "close")


@pytest.mark.parametrize(
    "request_text",
    ["HTTP/1.0\r\n", "HTTP/1.0\r\nConnection: keep-alive\r\n", "HTTP/1.1\r\nHost: a\r\nConnection: close\r\n"],
)
def test_the_connection_ends_when_the_client_may_expect_it_to(connection, request_text):
    connection.send(f"GET /healthz {request_text}\r\n".encode())
    reply = connection.reply()
    assert (reply.status, reply.headers["connection"], connection.is_closed()) == (200, "close", True)


@pytest.mark.parametrize("body", [b"", b"x"])
def test_a_client_that_expects_continue_gets_it(connection, signed, body):
    connection.send(signed("PUT", body, expect="100-Continue").head())
    assert connection.reply().status == 100
    connection.send(body)
    assert connection.reply().status == 200
    assert connection.ask(signed("GET")).body == body


def test_a_refusal_comes_in_place_of_continue(connection, signed):
    connection.send(signed("PUT", b"x", key="in-no-table", expect="100-continue").head())
    assert (connection.reply().status, connection.is_closed()) == (403, True)


def test_http_1_0_gets_no_continue(connection, signed):
    connection.send(signed("PUT", b"x", expect="100-continue").encode().replace(b"HTTP/1.1", b"HTTP/1.0"))
    assert connection.reply().status == 200


def test_headers_may_come_near_the_limit(connection):
    assert connection.ask(HEALTH.with_headers({"x-padding": "x" * 63_000})).status == 200
    assert connection.ask(HEALTH).status == 200


@pytest.mark.parametrize(
    "oversize",
    [
        HEALTH.with_headers({"x-padding": "x" * 70_000}),
        HEALTH.with_headers({f"x-{number}": "x" * 20 for number in range(3000)}),
        Request("GET", "/" + "x" * 70_000),
    ],
    ids=["one", "many", "path"],
)
def test_headers_over_the_limit_are_refused(connection, oversize):
    reply = connection.ask(oversize)
    assert (reply.status, connection.is_closed()) == (413, True)
    assert "65536 bytes" in reply.text


def test_a_json_body_that_is_declared_over_the_limit_is_refused_unread(server, connection):
    request = Request("POST", "/v1/lake/namespaces", {"content-length": str((64 << 20) + 1)})
    assert connection.ask(Signer.admin(server, "s3tables").sign(request)).json()["error"]["code"] == 413


@pytest.mark.parametrize(
    "text",
    [
        b"hello\r\n\r\n",
        b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        b"GET healthz HTTP/1.1\r\n\r\n",
        b"GET /healthz?a=%zz HTTP/1.1\r\n\r\n",
        b"GET /healthz HTTP/1.1\r\nno colon\r\n\r\n",
        b"PUT /healthz HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        b"PUT /healthz HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
        b"PUT /healthz HTTP/1.1\r\nContent-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        b"PUT /healthz HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n",
        b"PUT /healthz HTTP/1.1\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
        b"POST /v1/oauth/tokens HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n\r\n",
    ],
)
def test_what_is_not_http_gets_a_400_and_ends_the_connection(connection, text):
    connection.send(text)
    assert (connection.reply().status, connection.is_closed()) == (400, True)


def test_stalled_clients_hold_up_nobody(server):
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(Connection(server)).send(b"GET /healthz HT")
        assert stack.enter_context(Connection(server)).ask(HEALTH).status == 200

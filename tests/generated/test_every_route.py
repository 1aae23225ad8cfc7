"""Seeded requests to every route, from slightly wrong to junk, draw no 5xx and no crash. SEED=N draws others."""

import copy
import os
import re
import uuid
from random import Random
from urllib.parse import quote, urlencode

import pytest

from generated.examples import World, body_bytes, example_for
from harness.clients import s3_client
from harness.rest import SignedClient
from harness.wire import Request, Signer, ask
from oracle.damage import damaged

SEED = int(os.environ.get("SEED", "1"))
# Those with a right example for every route.
KNOWN_PROTOCOLS = {"iceberg", "oauth", "s3", "sts"}
ODD_TEXTS = [
    *["", " ", "0", "-1", "1.5", "9223372036854775807", "9223372036854775808", "true", "*", "-", "ff", "AAAA"],
    *[".", "..", "/", "a/b", "a.b.c", "`", "%", "{}", "'", "\0", "\x1f", "a\x1fb", "北\U0001f9ca", "x" * 3000],
    *["lake", "default", "s3://", "s3://lake/", "arn:aws:s3tables:::bucket/", "00000000-0000-4000-8000-000000000000"],
]
HEADERS = ["idempotency-key", "if-match", "content-encoding", "content-md5", "x-amz-checksum-crc32", "x-amz-trailer"]


def odd_header(random):
    return random.choice(
        [text for text in ODD_TEXTS if text.isprintable()] + [str(uuid.UUID(int=random.getrandbits(128)))]
    )


def spoil_text(random, data):
    """Replaces one JSON string, XML text or form value."""
    found = list(re.finditer(rb'(?<=: ")[^"]*|(?<=\[")[^"]*|(?<=>)[^<]+|(?<==)[^&]*', data))
    if not found:
        return data
    start, end = random.choice(found).span()
    return data[:start] + random.choice(ODD_TEXTS).encode() + data[end:]


def spoil_bytes(random, data):
    start = random.randint(0, len(data))
    return data[:start] + random.choice([b"", random.randbytes(1) + data[start + 1 :], data[start // 2 :]])


def spoil_token(random, text):
    """Keeps the look of an id or token that the server gave out."""
    place = random.randrange(len(text) or 1)
    return text[:place] + random.choice(["", random.choice("0fA_") + text[place + 1 :], text])


def spoil(random, example):
    """Changes one thing."""

    def other(text):
        return random.choice(ODD_TEXTS) if random.random() < 0.7 else spoil_token(random, text)

    match random.choice(["segment", "query", "header", "junk", *["field", "text", "bytes"] * 2 * bool(example.body)]):
        case "segment":
            place = random.randrange(len(example.segments))
            example.segments[place] = other(example.segments[place])
        case "query":
            name = random.choice([*example.query, "purgeRequested", "maxBuckets", "continuationToken"])
            example.query[name] = other(example.query.get(name, ""))
        case "header":
            example.headers[random.choice([*example.headers, *HEADERS])] = odd_header(random)
        case "junk":
            example.body = random.choice([random.randbytes(50), b"null", b"[]", b"{}", b"[" * 9999, b"<a>" * 9999])
        case "field" if not isinstance(example.body, bytes):
            example.body = damaged(random, example.body)
        case "bytes":
            example.body = spoil_bytes(random, body_bytes(example))
        case _:
            example.body = spoil_text(random, body_bytes(example))


def send(server, route, example):
    target = "".join("/" + quote(segment, safe="") for segment in example.segments)
    target += "?" + urlencode(example.query, quote_via=quote) if example.query else ""
    request = Request(example.method, target, example.headers, body_bytes(example))
    signer = Signer.admin(server, route["protocol"] if route["protocol"] in ("s3", "sts") else "s3tables")
    return ask(server, signer.sign(request, payload=example.headers.get("x-amz-content-sha256")))


@pytest.mark.parametrize("rounds", [25, pytest.param(120, marks=pytest.mark.long)])
def test_no_request_draws_a_server_error(own_server, rounds):
    s3, faults = s3_client(own_server), []
    routes = SignedClient(own_server.endpoint, own_server.admin).call("GET", "/nilas/v1/routes")["routes"]
    assert {route["protocol"] for route in routes} > KNOWN_PROTOCOLS
    for route in routes:
        random, valid = Random(f"{SEED} {route['method']} {route['path']} {route['action']}"), None
        for spoils in [*(random.choice([1, 1, 1, 2, 4]) for _ in range(rounds)), 0]:
            valid = valid or example_for(World(own_server, s3), route)
            example = copy.deepcopy(valid)
            for _ in range(spoils):
                spoil(random, example)
            reply = send(own_server, route, example)
            if reply.status >= 500:
                faults.append(f"{route['action']}: {example!r:.1000} got {reply.status} {reply.body!r}")
            if reply.status < 300 and route["method"] not in ("GET", "HEAD"):
                valid = None
        # The last request was not spoiled. Spoiling tests little unless what it starts from is right.
        if reply.status >= 300 and route["protocol"] in KNOWN_PROTOCOLS:
            faults.append(f"The example for {route['action']} got {reply.status} {reply.body!r}")
    assert not faults, f"with SEED={SEED}"

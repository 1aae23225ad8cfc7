"""HTTP and SigV4 by hand, for requests that no client library would send, and for signing in bulk."""

import hashlib
import hmac
import http.client
import json
import re
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self
from urllib.parse import parse_qsl, quote

from harness.environment import REGION, Credentials
from harness.server import PATIENCE_SECONDS, Server

ALGORITHM = "AWS4-HMAC-SHA256"


def sha256_hex(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Request:
    method: str
    # The path and the query, as they are to be sent.
    target: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""

    def with_headers(self, headers: Mapping[str, str]) -> Self:
        return replace(self, headers={**self.headers, **headers})

    def head(self) -> bytes:
        """Has the body's Content-Length, unless a header frames the body already."""
        framed = {"content-length", "transfer-encoding"} & self.headers.keys()
        headers = self.headers if framed else {**self.headers, "content-length": str(len(self.body))}
        lines = [f"{self.method} {self.target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode()

    def encode(self) -> bytes:
        return self.head() + self.body


class Signer:
    """Signs for one host and service, as of the moment that it was made. Header names must be in lower case."""

    def __init__(
        self, host: str, credentials: Credentials, service: str, *, region: str = REGION, time: datetime | None = None
    ) -> None:
        self.host = host
        self.credentials = credentials
        self.service = service
        self.timestamp = f"{time or datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        self.scope = f"{self.timestamp[:8]}/{region}/{service}/aws4_request"
        self._key = f"AWS4{credentials.secret_access_key}".encode()
        for part in self.scope.split("/"):
            self._key = hmac.digest(self._key, part.encode(), "sha256")

    @classmethod
    def admin(cls, server: Server, service: str, **options: Any) -> Self:
        return cls(f"127.0.0.1:{server.port}", server.admin, service, **options)

    def signature(self, kind: str, *lines: str) -> str:
        text = "\n".join([kind, self.timestamp, self.scope, *lines])
        return hmac.digest(self._key, text.encode(), "sha256").hex()

    def sign(
        self, request: Request, *, payload: str | None = None, path: str | None = None, query: str | None = None
    ) -> Request:
        """`payload`, `path` and `query` replace those lines of the standard's canonical request."""
        sent_path, _, sent_query = request.target.partition("?")
        payload = payload or sha256_hex(request.body)
        headers = {"host": self.host, "x-amz-date": self.timestamp, "x-amz-content-sha256": payload, **request.headers}
        if self.credentials.session_token:
            headers["x-amz-security-token"] = self.credentials.session_token
        names = sorted(headers)
        canonical = [
            request.method,
            path or (sent_path if self.service == "s3" else quote(re.sub("/+", "/", sent_path))),
            canonical_query(sent_query) if query is None else query,
            "".join(f"{name}:{re.sub(' +', ' ', headers[name].strip())}\n" for name in names),
            ";".join(names),
            payload,
        ]
        signature = self.signature(ALGORITHM, sha256_hex("\n".join(canonical).encode()))
        credential = f"{self.credentials.access_key_id}/{self.scope}"
        authorization = f"{ALGORITHM} Credential={credential}, SignedHeaders={';'.join(names)}, Signature={signature}"
        return replace(request, headers=headers | {"authorization": authorization})


def canonical_query(query: str) -> str:
    pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    encoded = sorted(tuple(quote(text, safe="", errors="surrogateescape") for text in pair) for pair in pairs)
    return "&".join(map("=".join, encoded))


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Any:
        return json.loads(self.body)

    def element(self, name: str) -> str | None:
        """The text of the first XML element of that name."""
        found = re.search(f"<{name}>(.*?)</{name}>", self.text, re.DOTALL)
        return found and found[1]


class Connection:
    """One connection to a server. Nothing is retried, and nothing is sent but what the caller gives."""

    def __init__(self, server: Server) -> None:
        self.socket = socket.create_connection(("127.0.0.1", server.port), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.close()
        self.socket.close()

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def reply(self, *, head_only: bool = False) -> Reply:
        """The next one, interim replies included. With `head_only` the body is left in `stream`."""
        line = self.stream.readline()
        if not line:
            raise ConnectionError("the server closed the connection without a reply")
        headers = http.client.parse_headers(self.stream)
        if head_only:
            body = b""
        elif headers["transfer-encoding"]:
            body = b"".join(iter(self._chunk, b""))
        else:
            body = self.stream.read(int(headers["content-length"] or 0))
        return Reply(int(line.split()[1]), headers, body)

    def ask(self, request: Request) -> Reply:
        self.send(request.encode())
        return self.reply(head_only=request.method == "HEAD")

    def is_closed(self) -> bool:
        """Waits until the server either closes the connection or sends more."""
        return not self.stream.peek(1)

    def _chunk(self) -> bytes:
        return self.stream.read(int(self.stream.readline(), 16) + 2)[:-2]


def ask(server: Server, request: Request) -> Reply:
    """Sends one request on a connection of its own."""
    with Connection(server) as connection:
        return connection.ask(request)

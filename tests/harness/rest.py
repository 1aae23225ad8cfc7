"""JSON over HTTP, signed by botocore, for tests that look at the wire."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import botocore.credentials
import requests
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from harness.environment import BUCKET, REGION, Credentials
from harness.server import Server

# One level, or all the levels of a nested namespace.
type Namespace = str | Sequence[str]

SCHEMA = {
    "type": "struct",
    "fields": [
        {"id": 1, "name": "id", "type": "long", "required": True},
        {"id": 2, "name": "label", "type": "string", "required": False},
    ],
}


def levels(namespace: Namespace) -> list[str]:
    return [namespace] if isinstance(namespace, str) else list(namespace)


def namespace_path(namespace: Namespace) -> str:
    return "/namespaces/" + quote("\x1f".join(levels(namespace)), safe="")


def table_path(namespace: Namespace, name: str) -> str:
    return f"{namespace_path(namespace)}/tables/{quote(name, safe='')}"


class SignedClient:
    """Sends SigV4-signed requests to paths under the URL `base`, keeping its connections open."""

    def __init__(
        self, base: str, credentials: Credentials, signing_name: str = "s3tables", *, ca_bundle: str | None = None
    ) -> None:
        self.base = base
        key = botocore.credentials.Credentials(
            credentials.access_key_id, credentials.secret_access_key, credentials.session_token
        )
        self._signer = SigV4Auth(key, signing_name, REGION)
        self._session = requests.Session()
        self._session.verify = ca_bundle or True

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> requests.Response:
        """Returns the reply, whatever its status. A body of bytes goes as it is, any other as JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        url = self.base + path + ("?" + urlencode(params, quote_via=quote) if params else "")
        chosen = {"Content-Type": "application/json", **(headers or {})}
        prepared = requests.Request(method, url, data=data, headers=chosen).prepare()
        signed = AWSRequest(method, prepared.url, data=data, headers=chosen)
        self._signer.add_auth(signed)
        prepared.headers.update(signed.headers.items())
        return self._session.send(prepared, timeout=120, allow_redirects=False)

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        """Like `request`, but raises unless the status is 2xx, and returns the reply's JSON, or None if it is empty."""
        reply = self.request(method, path, body, **options)
        if reply.status_code // 100 != 2:
            raise RuntimeError(f"{method} {path} got {reply.status_code}: {reply.text}")
        return reply.json() if reply.content else None


@dataclass(frozen=True)
class Table:
    """A table as it was created. Objects can be written at `key(...)` in `bucket`."""

    namespace: Namespace
    name: str
    metadata: dict[str, Any]
    metadata_location: str | None

    @property
    def path(self) -> str:
        return table_path(self.namespace, self.name)

    @property
    def location(self) -> str:
        return str(self.metadata["location"])

    @property
    def bucket(self) -> str:
        return self.location.split("/")[2]

    def key(self, relative: str) -> str:
        return f"{self.location.split('/', 3)[3]}/{relative}"


class Catalog(SignedClient):
    """The Iceberg REST catalog of one bucket: paths follow `/iceberg/v1/BUCKET`."""

    def __init__(self, server: Server, credentials: Credentials | None = None, *, bucket: str = BUCKET) -> None:
        super().__init__(
            f"{server.endpoint}/iceberg/v1/{bucket}", credentials or server.admin, ca_bundle=server.ca_bundle
        )

    def create_namespace(self, namespace: Namespace) -> None:
        self.call("POST", "/namespaces", {"namespace": levels(namespace)})

    def create_table(self, namespace: Namespace, name: str, fields: Mapping[str, Any] | None = None) -> Table:
        """`fields` add to the request or replace its schema, as in `{"stage-create": True}`."""
        request = {"name": name, "schema": SCHEMA, **(fields or {})}
        reply = self.call("POST", f"{namespace_path(namespace)}/tables", request)
        return Table(namespace, name, reply["metadata"], reply.get("metadata-location"))

    def load_table(self, namespace: Namespace, name: str) -> Any:
        return self.call("GET", table_path(namespace, name))

    def commit(self, table: Table, updates: Sequence[Any], requirements: Sequence[Any] = ()) -> requests.Response:
        return self.request("POST", table.path, {"requirements": list(requirements), "updates": list(updates)})

"""A well-formed request for each route of the server's list. A route that is not named here gets a likely one."""

import json
import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from urllib.parse import quote

import botocore.session

from harness.appends import prepare_append
from harness.environment import unique_name
from harness.rest import SCHEMA, Catalog, SignedClient
from rest.calls import identifier, set_properties, transaction, view, view_version

BUCKET_ARN = "arn:aws:s3tables:us-east-1:000000000000:bucket/lake"
_MAINTENANCE = {
    "ChangeTableMaintenance": {"expiry": True, "strategy": "auto", "targetFileBytes": 2**20, "maxSnapshotAgeMs": 9},
    "ChangeBucketMaintenance": {"sweep": False, "unreferencedMs": 10**9, "nonCurrentMs": 10**9},
    "StartRun": {"job": "expiry", "dryRun": True},
}


@dataclass
class Example:
    method: str
    segments: list[str]
    query: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    # Bytes, or a value to send as JSON.
    body: Any = b""


class World:
    """What requests can name, each made on first use. Its properties are named as the routes name their segments."""

    prefix = bucket = "lake"

    def __init__(self, server, s3):
        self.server, self.s3 = server, s3
        self.catalog, self.admin = Catalog(server), SignedClient(f"{server.endpoint}/nilas/v1", server.admin)

    def _named(self, client, path, body):
        client.call("POST", path, body(name := unique_name("n")))
        return name

    @cached_property
    def namespace(self):
        return self._named(self.catalog, "/namespaces", lambda name: {"namespace": [name]})

    @cached_property
    def view(self):
        return self._named(self.catalog, f"/namespaces/{self.namespace}/views", view)

    @cached_property
    def user(self):
        return self._named(self.admin, "/users", lambda name: {"name": name})

    @cached_property
    def role(self):
        return self._named(self.admin, "/roles", lambda name: {"name": name})

    @cached_property
    def items(self):
        return self.catalog.create_table(self.namespace, "items")

    @cached_property
    def first_append(self):
        append = prepare_append(self.items).upload(self.s3)
        self.catalog.call("POST", self.items.path, append.change())
        return append

    @cached_property
    def dropped(self):
        table = self.catalog.create_table(self.namespace, "dropped")
        self.catalog.call("DELETE", table.path)
        return table

    @property
    def table(self):
        return self.items.name

    def segment(self, route, name):
        match route["protocol"], name:
            case "s3", "key" if route["action"] in ("GetObject", "HeadObject"):
                return self.first_append.data_file.removeprefix("s3://lake/")
            case "s3", "key":
                return self.items.key("data/new")
            case _, "key":
                return self.admin.call("POST", "/keys", {"user": self.user})["accessKeyId"]
            case "nilas", "id" if "/trash/" in route["path"]:
                return self.dropped.metadata["table-uuid"]
            case "nilas", "table":
                return f"lake.{self.namespace}.{self.table}"
            case "nilas", "id" if "/runs/" in route["path"]:
                path = f"/tables/lake.{self.namespace}.{self.table}/runs"
                return self.admin.call("POST", path, _MAINTENANCE["StartRun"])["id"]
            case _, "id":
                return self.items.metadata["table-uuid"]
            case _, "plan-id":
                assert self.first_append
                return self.catalog.call("POST", f"{self.items.path}/plan", {})["plan-id"]
            case "s3tables", "name":
                return self.table
            case "s3tables", _ if name.lower().endswith("arn"):
                table = (
                    f"/table/{self.items.metadata['table-uuid']}" if "table" in name and "Bucket" not in name else ""
                )
                return BUCKET_ARN + table
        return getattr(self, name, "unknown")


def _commit(world):
    change = prepare_append(world.items, world.first_append).upload(world.s3).change()
    spec = {"spec-id": 1, "fields": [{"name": "p", "source-id": 1, "field-id": 1000, "transform": "bucket[4]"}]}
    change["updates"] += [set_properties(a="1"), {"action": "add-spec", "spec": spec}]
    return change


def _plan(world):
    test = {"type": "and", "left": {"type": "lt", "term": "id", "value": 5}}
    test["right"] = {"type": "in", "term": "label", "values": ["a", "b"]}
    return {"snapshot-id": world.first_append.id, "select": ["id"], "stats-fields": ["id"], "filter": test}


def _renaming(world, name):
    return {"source": identifier(world.namespace, name), "destination": identifier(world.namespace, "moved")}


def _view_registration(world):
    path = f"/namespaces/{world.namespace}/views/{world.view}"
    return {
        "name": world.view,
        "metadata-location": world.catalog.call("GET", path)["metadata-location"],
        "overwrite": True,
    }


ICEBERG_BODIES = {
    "CreateNamespace": lambda world: {"namespace": [unique_name("n"), "inner"], "properties": {"a": "1"}},
    "UpdateNamespaceProperties": lambda world: {"updates": {"a": "1"}, "removals": ["b"]},
    "CreateTable": lambda world: {"name": "new", "schema": SCHEMA, "stage-create": False, "properties": {"a": "1"}},
    "CommitTable": _commit,
    "CommitTransaction": lambda world: transaction((world.items, _commit(world))),
    "RenameTable": lambda world: _renaming(world, world.table),
    "RegisterTable": lambda world: {"name": "back", "metadata-location": world.dropped.metadata_location},
    "ReportMetrics": lambda world: {"report-type": "scan-report", "metrics": {"a": {"unit": "count", "value": 1}}},
    "PlanTableScan": _plan,
    "FetchScanTasks": lambda world: {"plan-task": world.segment({"protocol": "iceberg"}, "plan-id")},
    "CreateView": lambda world: view("new"),
    "ReplaceView": lambda world: {
        "updates": [{"action": "add-view-version", "view-version": view_version("SELECT 2")}]
    },
    "RenameView": lambda world: _renaming(world, world.view),
    "RegisterView": _view_registration,
}


def _iceberg(world, route, example):
    example.query = {"warehouse": "lake", "pageToken": "", "pageSize": "2", "snapshots": "refs", "parent": "default"}
    example.headers = {"if-none-match": '"a"'}
    if route["action"] in ICEBERG_BODIES:
        example.body = ICEBERG_BODIES[route["action"]](world)


def _oauth(world, route, example):
    key = world.server.admin
    example.body = (
        f"grant_type=client_credentials&client_id={key.access_key_id}&client_secret={key.secret_access_key}".encode()
    )


def _sts(world, route, example):
    role = quote(f"arn:aws:iam::000000000000:role/{world.role}")
    example.body = f"Action={route['action']}&DurationSeconds=900&RoleArn={role}&RoleSessionName=a".encode()
    example.headers = {"content-type": "application/x-www-form-urlencoded"}


def _s3(world, route, example):
    action = route["action"]
    if "uploadId" in example.query:
        at = {"Bucket": "lake", "Key": world.items.key("data/new")}
        upload = example.query["uploadId"] = world.s3.create_multipart_upload(**at)["UploadId"]
        etag = world.s3.upload_part(**at, UploadId=upload, PartNumber=1, Body=b"x")["ETag"]
    if action == "CompleteMultipartUpload":
        example.body = f"<{action}><Part><PartNumber>1</PartNumber><ETag>{etag}</ETag></Part></{action}>".encode()
    elif action == "DeleteObjects":
        example.body = (
            f"<Delete><Quiet>false</Quiet><Object><Key>{world.items.key('a')}</Key></Object></Delete>".encode()
        )
    elif route["method"] == "PUT":
        example.body = b"3\r\nabc\r\n0\r\nx-amz-checksum-crc32:NSRBwg==\r\n\r\n"
        example.headers = {
            "x-amz-content-sha256": "STREAMING-UNSIGNED-PAYLOAD-TRAILER",
            "x-amz-decoded-content-length": "3",
            "x-amz-trailer": "x-amz-checksum-crc32",
        }
    example.headers |= {"range": "bytes=1-2", "x-amz-meta-a": "1", "if-none-match": '"a"'}
    example.query |= {
        "UploadPart": {"partNumber": "2"},
        "ListParts": {"max-parts": "1", "part-number-marker": "0"},
        "ListObjects": {"list-type": "2", "prefix": "a/", "encoding-type": "url"},
    }.get(action, {})


@cache
def _s3tables_model():
    return botocore.session.get_session().get_service_model("s3tables")


def _fill(world, route, name, shape, depth=0):
    """A value of a shape of Amazon's description of the API."""
    if shape.type_name == "structure":
        members = list(shape.members.items())[: 1 if shape.is_tagged_union else None] if depth < 6 else []
        wanted = [each for each in members if depth or each[0] in shape.required_members]
        return {key: _fill(world, route, key, member, depth + 1) for key, member in wanted}
    if shape.type_name == "list":
        return [_fill(world, route, name, shape.member, depth + 1)]
    if shape.type_name == "map":
        return {"a": _fill(world, route, name, shape.value, depth + 1)}
    if shape.type_name != "string":
        return True if shape.type_name == "boolean" else 1
    return (shape.enum or [{"type": "int"}.get(name) or world.segment(route, name)])[0]


def _s3tables(world, route, example):
    if route["action"] not in _s3tables_model().operation_names:
        return
    shape, example.body = _s3tables_model().operation_model(route["action"]).input_shape, {}
    for name, member in shape.members.items():
        place = member.serialization.get("location")
        if place == "querystring" and (name in shape.required_members or route["action"] == "GetTable"):
            example.query[member.serialization["name"]] = str(_fill(world, route, name, member))
        elif not place and "onfiguration" not in name:
            example.body[name] = _fill(world, route, name, member, 1)
    if "name" in example.body:
        example.body["name"] = unique_name("n").replace("_", "")


def _nilas(world, route, example):
    grant = {"on": f"lake.{world.namespace}.{world.table}", "privilege": "select", "to": world.user, "user": world.user}
    if route["method"] == "GET":
        example.query = grant | {"limit": "5", "since": "1h", "before": "9", "within": "lake", "waitMs": "1"}
    elif route["action"] in _MAINTENANCE:
        example.body = _MAINTENANCE[route["action"]]
    else:
        name = f"lake.{world.namespace}.back" if "/trash/" in route["path"] else unique_name("n")
        example.body = grant | {"name": name, "expiresIn": "1d"}


def example_for(world, route):
    path, _, selector = route["path"].partition("?")
    segments = []
    for segment in path.split("/")[1:]:
        named = re.fullmatch("{(.*)}", segment)
        value = world.segment(route, named[1]) if named else segment
        segments += value.split("/") if route["protocol"] == "s3" else [value]
    example = Example(route["method"], segments, {selector: ""} if selector else {})
    fillers = {"iceberg": _iceberg, "oauth": _oauth, "sts": _sts, "s3": _s3, "s3tables": _s3tables}
    fillers.get(route["protocol"], _nilas)(world, route, example)
    return example


def body_bytes(example):
    return example.body if isinstance(example.body, bytes) else json.dumps(example.body).encode()

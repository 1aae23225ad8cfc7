"""What the requests of the route table act on. Each thing is made when a request first names it."""

from functools import cached_property

from harness.access import Administration
from harness.appends import prepare_append
from harness.clients import s3_client, s3tables_client
from harness.environment import unique_name
from harness.rest import SCHEMA, Catalog

VIEW_VERSION = {
    "version-id": 1,
    "timestamp-ms": 1,
    "schema-id": 0,
    "summary": {},
    "default-namespace": [],
    "representations": [{"type": "sql", "sql": "SELECT 1", "dialect": "spark"}],
}


class Team:
    """The clients of an admin, and three users. The first two hold their preset on every bucket."""

    def __init__(self, server):
        self.administration, self.catalog, self.s3 = Administration(server), Catalog(server), s3_client(server)
        self.server = server
        self.s3tables = s3tables_client(server)
        self.users = {name: self.administration.create_user() for name in ("editor", "reader", "stranger")}
        self.share("lake")

    def share(self, bucket):
        for preset in ("editor", "reader"):
            self.administration.grant(preset, bucket, self.users[preset].name)


class World:
    """A mapping for `str.format_map`."""

    def __init__(self, team):
        self.caller = None
        self._team = team
        self._catalog = team.catalog
        self.new = unique_name("new").replace("_", "")

    def __getitem__(self, name):
        return getattr(self, name)

    def fill(self, template):
        if isinstance(template, dict):
            return {key: self.fill(value) for key, value in template.items()}
        if isinstance(template, list):
            return [self.fill(item) for item in template]
        return template.format_map(self) if isinstance(template, str) else template

    @cached_property
    def ns(self):
        name = unique_name("ns")
        self._catalog.create_namespace(name)
        return name

    @cached_property
    def table(self):
        """Named `t`, with one snapshot."""
        table = self._catalog.create_table(self.ns, "t")
        self._catalog.call("POST", table.path, prepare_append(table).upload(self._team.s3).change())
        return table

    @cached_property
    def empty_table(self):
        return self._catalog.create_table(self.ns, "empty")

    @property
    def link_code(self):
        """Of a link that the caller made for itself, if it can."""
        if self.caller.session_token or not self.caller.access_key_id:
            return "made-up"
        return Administration(self._team.server, self.caller).call("POST", "/links", {})["url"].split("=")[1]

    @property
    def begun_import(self):
        """The editor's."""
        editor = Administration(self._team.server, self._team.users["editor"].key)
        return editor.call("POST", "/imports", {"table": f"lake.{self.ns}.imported", "source": "elsewhere"})["id"]

    @cached_property
    def plan(self):
        """A plan's id, which also stands for its first task."""
        return self._catalog.call("POST", f"{self.table.path}/plan", {})["plan-id"]

    @cached_property
    def pointer(self):
        return self._team.s3tables.get_table_metadata_location(
            tableBucketARN="lake", namespace=self.table.namespace, name="t"
        )

    @cached_property
    def run(self):
        path = f"/tables/lake.{self.table.namespace}.t/runs"
        return self._team.administration.call("POST", path, {"job": "expiry", "dryRun": True})["id"]

    @cached_property
    def dropped(self):
        table = self._catalog.create_table(self.ns, "gone")
        self._catalog.call("DELETE", table.path)
        return table

    @cached_property
    def view(self):
        request = {"name": "v", "schema": SCHEMA, "view-version": VIEW_VERSION, "properties": {}}
        self._catalog.call("POST", f"/namespaces/{self.ns}/views", request)
        return "v"

    @property
    def view_path(self):
        return f"/namespaces/{self.ns}/views/{self.view}"

    @cached_property
    def dropped_view_file(self):
        location = self._catalog.call("GET", self.view_path)["metadata-location"]
        self._catalog.call("DELETE", self.view_path)
        return location

    @cached_property
    def file(self):
        """A key of the table."""
        key = self.table.key("data/file")
        self._team.s3.put_object(Bucket="lake", Key=key, Body=b"rows")
        return key

    @cached_property
    def upload(self):
        """KEY?uploadId=ID, with one empty part."""
        place = {"Bucket": "lake", "Key": self.table.key("data/parts")}
        place["UploadId"] = self._team.s3.create_multipart_upload(**place)["UploadId"]
        self._team.s3.upload_part(**place, PartNumber=1, Body=b"")
        return "{Key}?uploadId={UploadId}".format_map(place)

    @cached_property
    def user(self):
        return self._team.administration.create_user()

    @cached_property
    def role(self):
        return self._team.administration.create_role(self.user)

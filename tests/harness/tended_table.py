"""A table on a server of its own, for tests of expiry, the sweep and reclaim."""

import time

import pyarrow

from harness.clients import duckdb_connection, pyiceberg_catalog, s3_client

NAME = "lake.default.readings"
COLUMNS = pyarrow.schema([("id", pyarrow.int64()), ("label", pyarrow.string())])


class TendedTable:
    """No job runs on it unasked until a test switches one on."""

    def __init__(self, server, properties=None):
        self.server = server
        self.catalog = pyiceberg_catalog(server)
        self.duckdb = duckdb_connection(server)
        self.s3 = s3_client(server)
        self.set_bucket("--sweep", "off")
        self.location = self.catalog.create_table("default.readings", COLUMNS, properties=properties or {}).location()
        self.set_table("--compaction", "off", "--expiry", "off")
        self.folder = server.stored(self.location)

    def set_table(self, *flags):
        return self.server.cli_json("table", "maintenance", NAME, *flags)

    def set_bucket(self, *flags):
        return self.server.cli_json("bucket", "maintenance", "lake", *flags)

    def run(self, verb, *flags):
        return self.server.cli_json("table", verb, NAME, *flags)

    def load(self):
        return self.catalog.load_table("default.readings")

    def rows(self, *ids):
        return pyarrow.table([list(ids), [f"label {each}" for each in ids]], schema=COLUMNS)

    def append(self, *ids, **options):
        table = self.load()
        table.append(self.rows(*ids), **options)
        return table.snapshots()[-1].snapshot_id

    def upload(self, path):
        self.s3.put_object(Bucket="lake", Key=self.key(path), Body=b"never committed")

    def key(self, path):
        return f"{self.location.split('/')[-1]}/{path}"

    def snapshot_ids(self):
        return [snapshot.snapshot_id for snapshot in self.load().snapshots()]

    def ids(self, snapshot=None):
        """The ids in the table, on which DuckDB and PyIceberg must agree."""
        version = f"AT (VERSION => {snapshot})" if snapshot else ""
        rows = self.duckdb.execute(f'SELECT id FROM lake."default".readings {version} ORDER BY id').fetchall()
        ids = [each for (each,) in rows]
        assert sorted(self.load().scan(snapshot_id=snapshot).to_arrow()["id"].to_pylist()) == ids
        return ids

    def on_disk(self):
        return {str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file()}

    def referenced(self):
        """Every file that the table refers to, as PyIceberg sees it."""
        table = self.load()
        found = {table.metadata_location, *(entry.metadata_file for entry in table.metadata.metadata_log)}
        for snapshot in table.snapshots():
            found.add(snapshot.manifest_list)
            for manifest in snapshot.manifests(table.io):
                found.add(manifest.manifest_path)
                found.update(entry.data_file.file_path for entry in manifest.fetch_manifest_entry(table.io))
        return {path.removeprefix(self.location + "/") for path in found}

    def sweep_both_stages(self):
        self.set_bucket("--non-current", "1s")
        self.run("sweep")
        time.sleep(1.1)
        return self.run("sweep")

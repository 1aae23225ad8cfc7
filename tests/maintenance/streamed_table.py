"""A table that a stream writes or reads, and everything else that happens to it meanwhile."""

import itertools
import time

import pyarrow as pa

from harness.clients import duckdb_connection, pyiceberg_catalog

SCHEMA = pa.schema([("id", pa.int64()), ("label", pa.string())])
MAX_AGE_MS = 1000
# Catalog properties with which a stream gives up on a stopped server at once.
QUICK_RETRIES = {"s3.retry.min-wait-ms": "1", "s3.retry.max-wait-ms": "10"}


class StreamedTable:
    """`lake.default.NAME`, which keeps one snapshot, and others for a second. `sent` is what it should come to hold."""

    def __init__(self, server, name):
        self.server = server
        self.name = f"lake.default.{name}"
        self.sent = []
        self._ids = itertools.count()
        retention = {"history.expire.max-snapshot-age-ms": str(MAX_AGE_MS), "history.expire.min-snapshots-to-keep": "1"}
        self._table = pyiceberg_catalog(server).create_table(("default", name), SCHEMA, properties=retention)
        # A run that the test did not ask for would change the history between a step and its check.
        server.cli("table", "maintenance", self.name, "--compaction", "off", "--expiry", "off")

    def new_rows(self, label):
        """Ten rows, which the caller must send."""
        rows = [{"id": next(self._ids), "label": label} for _ in range(10)]
        self.sent += [(row["id"], label) for row in rows]
        return rows

    def append(self):
        """A commit by another writer."""
        self._table.refresh().append(pa.Table.from_pylist(self.new_rows("appended"), SCHEMA))

    def stop_protecting_writers(self):
        self._table.refresh().transaction().set_properties({"nilas.expire.writer-silence-ms": "0"}).commit_transaction()

    def rows(self):
        with duckdb_connection(self.server) as duckdb:
            return duckdb.sql(f"SELECT id, label FROM {self.name} ORDER BY id").fetchall()

    def snapshots(self):
        """Oldest first."""
        return sorted(self._table.refresh().snapshots(), key=lambda snapshot: snapshot.sequence_number)

    def row_count(self):
        head = self._table.refresh().current_snapshot()
        return int(head.summary["total-records"]) if head else 0

    def history(self):
        """Who made each snapshot, oldest first: "stream", or else "append" or "replace"."""

        def maker(summary):
            keys = summary.additional_properties
            streamed = any(key.startswith(("spark.sql.streaming.", "kafka.connect.")) for key in keys)
            return "stream" if streamed else summary.operation.value

        return [maker(snapshot.summary) for snapshot in self.snapshots()]

    def compact(self):
        """Fails unless files were merged."""
        before = self.snapshots()[-1].sequence_number
        self.server.cli("table", "compact", self.name)
        summaries = [snapshot.summary for snapshot in self.snapshots() if snapshot.sequence_number > before]
        merges = [each for each in summaries if each.operation.value == "replace" and each["deleted-data-files"]]
        assert [int(each["deleted-data-files"]) > int(each["added-data-files"]) for each in merges] == [True], summaries

    def expire(self):
        """Lets every snapshot come of age first. Fails unless the oldest goes."""
        before = self.snapshots()
        time.sleep(max(0, (before[-1].timestamp_ms + MAX_AGE_MS + 50) / 1000 - time.time()))
        self.server.cli("table", "expire", self.name)
        assert self.snapshots()[0].snapshot_id != before[0].snapshot_id, f"nothing expired of {self.history()}"

    def bury_last_commit(self):
        """Puts other commits on top of an idle stream's last one. Expiry must keep just the chain that leads to it."""
        self.append()
        self.compact()
        self.append()
        self.expire()
        assert self.history() == ["stream", "append", "replace", "append"], self.history()

    def maintain_unasked(self, deliver):
        """Has the stream `deliver` batches until the server has, by itself, both compacted and expired."""
        self.server.cli("table", "maintenance", self.name, "--compaction", "on", "--expiry", "on")
        deliver()
        first = self.snapshots()[0].snapshot_id
        compacted = expired = False
        while not (compacted and expired):
            time.sleep(0.5)
            deliver()
            compacted = compacted or "replace" in self.history()
            expired = self.snapshots()[0].snapshot_id != first
        deliver()

"""Writers of every kind keep a ledger of what was acknowledged, while the server is killed again and again."""

import itertools
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests
from botocore.exceptions import BotoCoreError

from harness.appends import bucket_and_key, prepare_append
from harness.clients import s3_client
from harness.rest import Catalog
from harness.server import wait_until
from rest.calls import set_properties, state, transaction


class Writer:
    """`step` makes one write. `settle` holds the restarted server against what was acknowledged."""

    def __init__(self, server, *tables):
        self.catalog, self.s3, self.tables = Catalog(server), s3_client(server), tables
        self.steps = 0

    def run(self):
        with suppress(requests.RequestException, BotoCoreError):
            while True:
                self.step()
                self.steps += 1

    def read(self, location):
        with suppress(self.s3.exceptions.NoSuchKey):
            return self.s3.get_object(**bucket_and_key(location))["Body"].read()


class Uploader(Writer):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.stored, self.pending = {}, None

    def step(self):
        location, data = self.pending = f"{self.tables[0].location}/{uuid.uuid4()}", random.randbytes(100_000)
        at = bucket_and_key(location)
        if self.steps % 2:
            self.s3.put_object(**at, Body=data)
        else:
            at["UploadId"] = self.s3.create_multipart_upload(**at)["UploadId"]
            part = {"PartNumber": 1, "ETag": self.s3.upload_part(**at, PartNumber=1, Body=data)["ETag"]}
            self.s3.complete_multipart_upload(**at, MultipartUpload={"Parts": [part]})
        self.stored[location] = data

    def settle(self):
        assert all(self.read(location) == data for location, data in self.stored.items())
        location, data = self.pending
        if self.read(location) != data:
            # What did not appear has left its key free.
            self.s3.put_object(**bucket_and_key(location), Body=b"other")
        self.stored.clear()


class Appender(Writer):
    head = pending = None

    def step(self):
        self.pending = prepare_append(self.tables[0], self.head).upload(self.s3)
        self.catalog.call("POST", self.tables[0].path, self.pending.change())
        self.head = self.pending

    def settle(self):
        current = state(self.catalog, self.tables[0])[1]["current-snapshot-id"]
        assert current in (self.head.id, self.pending.id)
        self.head = self.pending if current == self.pending.id else self.head
        assert {location: self.read(location) for location in self.head.files} == self.head.files


class Transactor(Writer):
    acknowledged = 0

    def step(self):
        change = {"updates": [set_properties(count=str(self.acknowledged + 1))]}
        self.catalog.call("POST", "/transactions/commit", transaction(*[(table, change) for table in self.tables]))
        self.acknowledged += 1

    def settle(self):
        counts = {int(state(self.catalog, table)[1]["properties"]["count"]) for table in self.tables}
        assert counts in ({self.acknowledged}, {self.acknowledged + 1})
        (self.acknowledged,) = counts


class Repeater(Writer):
    """Shares its table with others, and repeats under the same Idempotency-Key a commit that can succeed only once."""

    def __init__(self, server, table, append):
        super().__init__(server, table)
        self.append, self.tags = append, []

    def step(self):
        self.tags.append(str(uuid.uuid4()))
        self.send(self.tags[-1])

    def send(self, tag):
        commit = {
            "requirements": [{"type": "assert-ref-snapshot-id", "ref": tag, "snapshot-id": None}],
            "updates": [{"action": "set-snapshot-ref", "ref-name": tag, "type": "tag", "snapshot-id": self.append.id}],
        }
        return self.catalog.call("POST", self.tables[0].path, commit, headers={"Idempotency-Key": tag})

    def settle(self):
        assert set(self.tags) <= self.send(self.tags[-1])["metadata"]["refs"].keys()


def make_writers(server):
    catalog, names = Catalog(server), itertools.count()

    def table():
        return catalog.create_table("default", f"t{next(names)}")

    shared = table()
    append = prepare_append(shared).upload(s3_client(server))
    catalog.call("POST", shared.path, append.change())
    return [
        Uploader(server, shared),
        Appender(server, table()),
        Transactor(server, table(), table(), table()),
        *(Repeater(server, shared, append) for _ in range(3)),
    ]


@pytest.mark.parametrize("kills", [12, pytest.param(1000, marks=pytest.mark.long)])
def test_what_was_acknowledged_survives(own_server, kills):
    writers = make_writers(own_server)
    with ThreadPoolExecutor(len(writers)) as pool:
        for _ in range(kills):
            progress = [(writer, writer.steps, pool.submit(writer.run)) for writer in writers]
            try:
                wait_until(lambda now=progress: all(each.steps > steps or run.done() for each, steps, run in now))
                time.sleep(random.uniform(0, 0.05))
            finally:
                own_server.kill()
            for *_, run in progress:
                run.result()
            own_server.start()
            for writer in writers:
                writer.settle()

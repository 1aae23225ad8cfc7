"""A disk of 64 MiB, which fills."""

import itertools
import os

import pytest
from botocore.exceptions import ClientError

from harness.metrics import scrape
from harness.rest import Catalog
from harness.server import Server, wait_until
from harness.tended_table import TendedTable


@pytest.fixture
def tended(tmp_path):
    # Housekeeping, which gives the warning, runs as often as the trash expires.
    server = Server(tmp_path, "--trash-retention", "1s")
    server.use_small_disk(64)
    with server:
        tended = TendedTable(server)
        tended.append(1, 2, 3)
        yield tended


def upload_until_refused(tended, table):
    for number in itertools.count():
        tended.s3.put_object(Bucket="lake", Key=table.key(f"data/{number}"), Body=os.urandom(200_000))


def test_writes_are_refused_while_reads_and_drops_go_on_and_free_it(tended):
    catalog = Catalog(tended.server)
    hog = catalog.create_table("default", "hog")
    with pytest.raises(ClientError, match="disk is full") as refusal:
        upload_until_refused(tended, hog)
    assert refusal.value.response["ResponseMetadata"]["HTTPStatusCode"] == 507
    wait_until(lambda: "The disk is nearly full" in tended.server.log.read_text())
    assert tended.ids() == [1, 2, 3]

    catalog.call("DELETE", hog.path)
    wait_until(lambda: scrape(tended.server)["nilas_disk_free_bytes"] > 30 << 20)
    tended.append(4)
    assert tended.ids() == [1, 2, 3, 4]


def test_when_something_else_takes_the_last_byte(tended):
    catalog, filler = Catalog(tended.server), tended.server.disk / "filler"
    spare = catalog.create_table("default", "spare")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(64 << 20))

    refusal = catalog.commit(spare, [{"action": "set-properties", "updates": {"a": "b"}}])
    assert (refusal.status_code, "disk is full" in refusal.text) == (507, True)
    assert tended.ids() == [1, 2, 3]
    catalog.call("DELETE", spare.path)

    filler.unlink()
    tended.append(4)
    assert tended.ids() == [1, 2, 3, 4]
    assert tended.server.cli_json("data", "check")["damage"] == []

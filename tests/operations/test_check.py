"""`nilas data check`, and reads of damaged files."""

import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from botocore.exceptions import BotoCoreError, ClientError

from harness.metrics import scrape
from harness.tended_table import NAME
from operations.damage import DAMAGE, flip_a_bit


def test_it_reads_everything_through_the_server_beside_it_and_without_it(tended):
    server = tended.server
    sizes = [path.stat().st_size for path in tended.folder.rglob("*") if path.is_file()]
    expected = {"tables": 1, "files": len(sizes), "bytes": sum(sizes), "damage": []}
    assert server.cli_json("data", "check") == expected
    assert json.loads(server.data_cli("check", "--json").stdout) == expected
    server.kill()
    assert "Nothing is damaged" in server.data_cli("check").stdout


@pytest.mark.parametrize("harm", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.parquet", "*-m0.avro", "snap-*.avro", "00002-*.json"])
def test_it_names_the_table_and_the_file(tended, pattern, harm):
    file = next(tended.folder.rglob(pattern))
    DAMAGE[harm](file)
    result = tended.server.cli("data", "check", check=False)
    assert result.returncode == 1
    first = result.stdout.splitlines()[0]
    assert all(part in first for part in (NAME, file.name, harm))


def test_it_finds_a_reference_to_a_file_that_the_catalog_has_forgotten(tended):
    tended.server.stop()
    with closing(sqlite3.connect(tended.server.data / "catalog.db")) as store, store:
        store.execute("DELETE FROM objects WHERE path LIKE '%.parquet'")
    assert ".parquet does not exist" in tended.server.data_cli("check").stdout


def test_it_finds_a_damaged_catalog_store(tended):
    tended.server.stop()
    file = tended.server.data / "catalog.db"
    with closing(sqlite3.connect(file)) as store:
        (page,) = store.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'objects_by_path'").fetchone()
        (page_bytes,) = store.execute("PRAGMA page_size").fetchone()
    flip_a_bit(file, page * page_bytes - 5)
    result = tended.server.data_cli("check")
    assert (result.returncode, "catalog.db is damaged" in result.stdout) == (1, True)


def test_writers_and_clean_up_cause_no_false_alarm(tended):
    def churn():
        for row in range(10, 25):
            tended.append(row)
            tended.run("reclaim", "--yes")

    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        while not churning.done():
            assert tended.server.cli_json("data", "check")["damage"] == []
        churning.result()


def test_a_read_of_rotted_bytes_fails_and_other_ranges_are_served(tended):
    data, at = random.randbytes(1 << 20), {"Bucket": "lake", "Key": tended.key("data/large")}
    tended.s3.put_object(**at, Body=data)
    flip_a_bit(tended.folder / "data/large", 700_000)
    assert tended.s3.get_object(**at, Range="bytes=0-99999")["Body"].read() == data[:100_000]
    with pytest.raises(ClientError, match="fails its checksum"):
        tended.s3.get_object(**at, Range="bytes=699990-700010")
    with pytest.raises(BotoCoreError):
        tended.s3.get_object(**at)["Body"].read()
    assert scrape(tended.server)["nilas_damaged_reads_total"] == 2

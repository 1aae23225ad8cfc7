"""Spark Structured Streaming delivers each row once, whatever maintenance and restarts do meanwhile."""

import json
from contextlib import contextmanager

import pyarrow.parquet
import pytest

from harness.environment import unique_name
from harness.server import wait_until
from harness.spark import Spark, SparkError, catalog_properties
from maintenance.streamed_table import QUICK_RETRIES, StreamedTable

# While the file `hold` exists, a batch that has been planned stops at its first row and makes the file `held`.
GATE = """
import os, time
from pyspark.sql.functions import udf

def gate(value, hold=f"{folder}/hold", held=f"{folder}/held"):
    while os.path.exists(hold):
        open(held, "w").close()
        time.sleep(0.02)
    return value

def gated(rows):
    rows = rows.coalesce(1).withColumn("id", udf(gate, "long")("id"))
    return rows.writeStream.option("checkpointLocation", f"{folder}/checkpoint")
"""
FILES_TO_TABLE = 'gated(spark.readStream.schema("id long, label string").json(f"{folder}/in")).toTable(table)'
TABLE_TO_FILES = 'gated(spark.readStream.table(table)).format("parquet").start(f"{folder}/out")'


class Stream:
    """A query between `table` and files in `folder`. Each start resumes from the same checkpoint."""

    def __init__(self, query, table, folder):
        self.query = query
        self.table = table
        self.folder = folder
        (folder / "in").mkdir()

    def start(self, spark):
        self.spark = spark
        catalog = unique_name("streaming")
        spark.add_catalog(catalog, catalog_properties(self.table.server) | QUICK_RETRIES)
        name = self.table.name.replace("lake", catalog, 1)
        spark.python(f"{GATE}\nspark.stream_under_test = {self.query}", table=name, folder=str(self.folder))

    def stop(self):
        self.spark.python("spark.stream_under_test.stop()")

    def restart(self):
        self.stop()
        self.start(self.spark)

    def catch_up(self):
        self.spark.python("spark.stream_under_test.processAllAvailable()")

    def feed(self):
        """Gives the query one batch to write."""
        draft = self.folder / unique_name("batch")
        draft.write_text("\n".join(map(json.dumps, self.table.new_rows("streamed"))))
        draft.rename(self.folder / "in" / draft.name)

    def write_batch(self):
        self.feed()
        self.catch_up()

    @contextmanager
    def during_a_batch(self, cause):
        """`cause` gives the query its rows."""
        (self.folder / "held").unlink(missing_ok=True)
        (self.folder / "hold").touch()
        try:
            cause()
            wait_until((self.folder / "held").exists)
            yield
        finally:
            (self.folder / "hold").unlink()

    def forget_last_commit(self):
        """Leaves the checkpoint as a crash just after the table's commit would."""
        commits = self.folder / "checkpoint" / "commits"
        last = max(int(file.name) for file in commits.glob("[0-9]*"))
        (commits / str(last)).unlink()
        (commits / f".{last}.crc").unlink()

    def rows_read(self):
        """Since the last start."""
        return self.spark.python(
            "result = sum(each['numInputRows'] for each in spark.stream_under_test.recentProgress)"
        )

    def output(self):
        return sorted((row["id"], row["label"]) for row in pyarrow.parquet.read_table(self.folder / "out").to_pylist())


@pytest.fixture(params=["spark35", pytest.param("spark41", marks=pytest.mark.long)])
def spark(request, own_server):
    """Its queries end before the server does."""
    session = request.getfixturevalue(request.param)
    yield session
    session.python("for query in spark.streams.active: query.stop()")


# In Iceberg 1.10.1 a reader writes its checkpoint through the table's S3FileIO, which cannot reach a local folder.
reading = pytest.mark.parametrize("spark", ["spark41"], indirect=True)


@pytest.fixture
def table(own_server):
    return StreamedTable(own_server, "events")


def test_a_writer_delivers_each_row_once(spark, table, own_server, tmp_path):
    stream = Stream(FILES_TO_TABLE, table, tmp_path)
    stream.start(spark)
    stream.write_batch()
    stream.write_batch()
    table.bury_last_commit()
    stream.write_batch()

    with stream.during_a_batch(stream.feed):
        table.bury_last_commit()
        own_server.restart(kill=True)
    stream.catch_up()
    assert table.rows() == table.sent

    with stream.during_a_batch(stream.feed):
        own_server.kill()
    with pytest.raises(SparkError, match="Connection refused"):
        stream.catch_up()
    own_server.start()
    table.bury_last_commit()
    stream.restart()
    stream.catch_up()
    assert table.rows() == table.sent

    # Spark runs the last batch again, and only the table's history can tell it not to commit.
    stream.stop()
    stream.forget_last_commit()
    table.bury_last_commit()
    own_server.restart(kill=True)
    stream.start(spark)
    stream.write_batch()
    assert stream.rows_read() == 20
    assert table.rows() == table.sent


def test_a_writer_repeats_a_batch_once_its_last_commit_has_expired(spark, table, tmp_path):
    """What the test above would find if expiry did not look out for writers."""
    stream = Stream(FILES_TO_TABLE, table, tmp_path)
    stream.start(spark)
    stream.write_batch()
    batch = list(table.sent)
    stream.stop()
    stream.forget_last_commit()
    table.append()
    table.stop_protecting_writers()
    table.expire()
    stream.start(spark)
    stream.catch_up()
    assert table.rows() == sorted(table.sent + batch)


@pytest.mark.long
def test_a_writer_whose_process_is_killed_during_a_batch(spark, table, tmp_path):
    stream = Stream(FILES_TO_TABLE, table, tmp_path)
    with Spark(spark.version, tmp_path / "spark") as doomed:
        stream.start(doomed)
        stream.write_batch()
        stream.write_batch()
        (tmp_path / "hold").touch()
        stream.feed()
        wait_until((tmp_path / "held").exists)
    (tmp_path / "hold").unlink()
    table.bury_last_commit()
    stream.start(spark)
    stream.write_batch()
    assert table.rows() == table.sent


@pytest.mark.long
def test_a_writer_beside_automatic_maintenance(spark, table, tmp_path):
    stream = Stream(FILES_TO_TABLE, table, tmp_path)
    stream.start(spark)
    table.maintain_unasked(stream.write_batch)
    assert table.rows() == table.sent


@reading
def test_a_reader_gets_each_row_once(spark, table, own_server, tmp_path):
    table.append()
    table.append()
    table.compact()
    table.append()
    stream = Stream(TABLE_TO_FILES, table, tmp_path)
    stream.start(spark)
    stream.catch_up()
    table.expire()
    table.compact()
    stream.catch_up()
    assert stream.output() == table.sent

    # The file that this batch reads is replaced, and the snapshot that it starts from expires.
    with stream.during_a_batch(table.append):
        table.expire()
        table.compact()
        own_server.restart(kill=True)
    table.append()
    stream.catch_up()
    assert stream.output() == table.sent

    stream.stop()
    table.expire()
    table.compact()
    table.append()
    table.compact()
    table.append()
    assert table.history() == ["append", "replace", "append", "replace", "append"]
    own_server.restart(kill=True)
    stream.start(spark)
    stream.catch_up()
    assert stream.output() == table.sent


@reading
def test_a_reader_that_expiry_overtakes_fails_and_skips_nothing(spark, table, tmp_path):
    table.append()
    stream = Stream(TABLE_TO_FILES, table, tmp_path)
    stream.start(spark)
    stream.catch_up()
    stream.stop()
    delivered = list(table.sent)
    table.append()
    table.append()
    table.expire()
    stream.start(spark)
    with pytest.raises(SparkError, match="expired or removed"):
        stream.catch_up()
    assert stream.output() == delivered

"""A Spark session outlives the server."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.environment import unique_name
from harness.spark import catalog_properties


@pytest.fixture
def place(spark, own_server):
    """The namespace `default` of a server that the test may stop."""
    name = unique_name("restarted")
    spark.add_catalog(name, catalog_properties(own_server))
    return f"{name}.default"


@pytest.mark.parametrize("kill", [False, True], ids=["stop", "kill"])
def test_a_restart_between_statements(spark, own_server, place, kill):
    table = f"{place}.t"
    spark.sql(f"CREATE TABLE {table} (id INT, word STRING) USING iceberg")
    spark.sql(f"INSERT INTO {table} VALUES (1, 'before'), (2, 'before')")
    [(first,)] = spark.sql(f"SELECT snapshot_id FROM {table}.snapshots")

    own_server.restart(kill=kill)
    spark.sql(f"UPDATE {table} SET word = 'after' WHERE id = 2")
    own_server.restart(kill=kill)

    spark.sql(f"REFRESH TABLE {table}")
    assert spark.sql(f"SELECT * FROM {table} ORDER BY id") == [(1, "before"), (2, "after")]
    assert spark.sql(f"SELECT * FROM {table} VERSION AS OF {first} ORDER BY id") == [(1, "before"), (2, "before")]


WAITING_CTAS = """
import os, time
from pyspark.sql.functions import udf

def wait_for_restart(value, reached=reached, resume=resume):
    open(reached, "w").close()
    while not os.path.exists(resume):
        time.sleep(0.01)
    return value

rows = spark.range(0, 4, 1, 1).select(udf(wait_for_restart, "long")("id").alias("id"))
rows.writeTo(table).using("iceberg").create()
"""


def test_a_kill_between_staging_a_table_and_committing_it(spark, own_server, place, tmp_path):
    reached, resume = tmp_path / "reached", tmp_path / "resume"
    with ThreadPoolExecutor() as pool:
        ctas = pool.submit(spark.python, WAITING_CTAS, table=f"{place}.t", reached=str(reached), resume=str(resume))
        try:
            while not reached.exists() and not ctas.done():
                time.sleep(0.01)
            own_server.restart(kill=True)
        finally:
            resume.touch()
        ctas.result()
    assert spark.sql(f"SELECT * FROM {place}.t ORDER BY id") == [(0,), (1,), (2,), (3,)]

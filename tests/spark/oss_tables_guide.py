"""Every kind of statement in Alibaba's guide to OSS Tables on Spark."""

import pytest

from harness.environment import unique_name
from harness.spark import SparkError

REGION = "cn-qingdao"
CATALOG = "harbour"


def guide_properties(endpoint):
    """The guide's catalog properties, with nothing added: no path style, and no region for the storage."""
    return {
        "catalog-impl": "org.apache.iceberg.rest.RESTCatalog",
        "uri": f"{endpoint}/iceberg",
        "warehouse": f"acs:osstables:{REGION}:4815162342108000:bucket/lake",
        "rest.sigv4-enabled": "true",
        "rest.signing-region": REGION,
        "rest.signing-name": "osstables",
        "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint": endpoint,
    }


def follow_the_guide(session):
    def sql(statement):
        """Rows as text, which is all that spark-sql gives."""
        return [tuple(map(str, row)) for row in session.sql(statement)]

    name = unique_name("fleet")
    namespace = f"{CATALOG}.{name}"
    assert ("default",) in sql(f"SHOW NAMESPACES IN {CATALOG}")
    sql(f"CREATE NAMESPACE {namespace}")
    assert (name,) in sql(f"SHOW NAMESPACES IN {CATALOG}")

    create_tables(sql, namespace)
    write_and_query(sql, f"{namespace}.ships")
    use_partitions(sql, f"{namespace}.calls")
    travel_in_time(sql, f"{namespace}.ships")
    drop_everything(sql, namespace)
    assert (name,) not in sql(f"SHOW NAMESPACES IN {CATALOG}")


def table_names(sql, namespace):
    # PySpark gives the namespace, the name and a flag; spark-sql prints the name alone.
    return sorted(row[len(row) // 2] for row in sql(f"SHOW TABLES IN {namespace}"))


def create_tables(sql, namespace):
    sql(f"""CREATE TABLE {namespace}.ships (
        hull BIGINT NOT NULL COMMENT 'Hull number', name STRING COMMENT 'Painted name',
        flag STRING COMMENT 'Flag state', launched TIMESTAMP COMMENT 'First afloat') USING iceberg""")
    sql(f"""CREATE TABLE {namespace}.calls (hull BIGINT NOT NULL, kind STRING, cargo STRING, moored TIMESTAMP)
        USING iceberg PARTITIONED BY (days(moored))""")
    assert table_names(sql, namespace) == ["calls", "ships"]
    assert sql(f"DESCRIBE TABLE {namespace}.ships") == [
        ("hull", "bigint", "Hull number"),
        ("name", "string", "Painted name"),
        ("flag", "string", "Flag state"),
        ("launched", "timestamp", "First afloat"),
    ]


TERN = ("11", "Tern", "NO", "2019-03-04 08:15:00")
SKUA = ("12", "Skua", "FI", "2020-06-21 12:00:00")
AUK = ("13", "Auk", "NO", "2021-11-30 23:45:00")
PETREL = ("13", "Petrel", "NO", "2021-11-30 23:45:00")


def write_and_query(sql, ships):
    values = ", ".join("({}, '{}', '{}', TIMESTAMP '{}')".format(*ship) for ship in (TERN, SKUA, AUK))
    sql(f"INSERT INTO {ships} VALUES {values}")
    assert sorted(sql(f"SELECT * FROM {ships}")) == [TERN, SKUA, AUK]
    assert sql(f"SELECT * FROM {ships} WHERE hull = 12") == [SKUA]
    assert sql(f"SELECT COUNT(*) AS total FROM {ships}") == [("3",)]
    assert sorted(sql(f"SELECT flag, COUNT(*) AS n FROM {ships} GROUP BY flag")) == [("FI", "1"), ("NO", "2")]
    sql(f"UPDATE {ships} SET name = 'Petrel' WHERE hull = 13")
    sql(f"DELETE FROM {ships} WHERE hull = 11")
    assert sql(f"SELECT * FROM {ships} ORDER BY hull") == [SKUA, PETREL]


def use_partitions(sql, calls):
    rows = [
        ("11", "load", '{"goods": "salt"}', "2025-02-10 06:30:00"),
        ("12", "unload", '{"goods": "timber"}', "2025-02-10 23:59:59"),
        ("13", "load", '{"goods": "cod"}', "2025-02-11 00:00:00"),
    ]
    sql(f"INSERT INTO {calls} VALUES " + ", ".join("({}, '{}', '{}', TIMESTAMP '{}')".format(*row) for row in rows))
    first_day = "moored >= TIMESTAMP '2025-02-10 00:00:00' AND moored < TIMESTAMP '2025-02-11 00:00:00'"
    assert sorted(sql(f"SELECT * FROM {calls} WHERE {first_day}")) == rows[:2]
    assert sorted(sql(f"SELECT kind, COUNT(*) AS n FROM {calls} GROUP BY kind")) == [("load", "2"), ("unload", "1")]
    assert sql(f"SELECT partition.moored_day, record_count FROM {calls}.files ORDER BY 1") == [
        ("2025-02-10", "2"),
        ("2025-02-11", "1"),
    ]


def travel_in_time(sql, ships):
    history = sql(f"SELECT snapshot_id, committed_at, operation FROM {ships}.snapshots ORDER BY committed_at")
    assert [operation for _, _, operation in history[:2]] == ["append", "overwrite"]
    states = [[TERN, SKUA, AUK], [TERN, SKUA, PETREL], [SKUA, PETREL]]
    for (snapshot, committed, _), rows in zip(history, states, strict=True):
        assert sorted(sql(f"SELECT * FROM {ships} VERSION AS OF {snapshot}")) == rows
        assert sorted(sql(f"SELECT * FROM {ships} TIMESTAMP AS OF TIMESTAMP '{committed}'")) == rows
    with pytest.raises(SparkError, match="Cannot find a snapshot older than"):
        sql(f"SELECT * FROM {ships} TIMESTAMP AS OF TIMESTAMP '2001-01-01 00:00:00'")

    # spark-sql prints binary bounds raw, so one row may spill over several lines.
    files = [row for row in sql(f"SELECT * FROM {ships}.files") if "PARQUET" in row]
    assert all(path.startswith("s3://lake/") for _, path, *_ in files)
    assert sum(int(file[4]) for file in files) == 2


def drop_everything(sql, namespace):
    with pytest.raises(SparkError, match=r"(?i)not.empty"):
        sql(f"DROP NAMESPACE {namespace}")
    sql(f"DROP TABLE {namespace}.ships PURGE")
    assert table_names(sql, namespace) == ["calls"]
    with pytest.raises(SparkError, match="TABLE_OR_VIEW_NOT_FOUND"):
        sql(f"SELECT * FROM {namespace}.ships")
    sql(f"DROP TABLE {namespace}.calls")
    sql(f"DROP NAMESPACE {namespace}")

"""Alibaba's two guides to DLF on Spark, with their settings and kinds of statement, in their three task types.

One Spark holds both set-ups, under two names. Its user is no admin, and it has no storage key or storage address.
"""

import re

import pytest

from harness.environment import unique_name
from harness.spark import EXTENSIONS, catalog_settings
from spark import task_types

# A step is a statement and its rows in any order, a pattern that its error must match, or None for any success.


def guide_properties(uri, key):
    return {
        "catalog-impl": "org.apache.iceberg.rest.RESTCatalog",
        "uri": uri,
        "warehouse": "lake",
        "io-impl": "org.apache.iceberg.rest.DlfFileIO",
        "rest.auth.type": "sigv4",
        "rest.auth.sigv4.delegate-auth-type": "none",
        "rest.signing-region": "cn-chengdu",
        "rest.signing-name": "DlfNext",
        "rest.access-key-id": key.access_key_id,
        "rest.secret-access-key": key.secret_access_key,
    }


def create_seals(table):
    return f"CREATE TABLE {table} (tag BIGINT NOT NULL COMMENT 'flipper tag', name STRING) USING iceberg"


def plain_table_steps(table):
    yield create_seals(table), None
    yield f"INSERT INTO {table} VALUES (7, 'Nuka'), (8, 'Siku'), (9, 'Miki')", None
    yield f"SELECT * FROM {table}", [["7", "Nuka"], ["8", "Siku"], ["9", "Miki"]]
    yield f"SELECT * FROM {table} WHERE tag = 8", [["8", "Siku"]]
    yield f"UPDATE {table} SET name = 'Aput' WHERE tag = 9", None
    yield f"SELECT * FROM {table} WHERE tag = 9", [["9", "Aput"]]
    yield f"DELETE FROM {table} WHERE tag = 7", None
    yield f"SELECT * FROM {table}", [["8", "Siku"], ["9", "Aput"]]


def dlf_guide_steps(catalog, database):
    # With no catalog in its name, a database is made in Spark's own catalog unless another is the default.
    yield f"CREATE DATABASE IF NOT EXISTS {database}", None
    yield create_seals(f"{catalog}.{database}.seals"), "Namespace does not exist"
    yield f"SET spark.sql.defaultCatalog={catalog}", None
    yield f"CREATE DATABASE IF NOT EXISTS {database}", None
    yield from plain_table_steps(f"{catalog}.{database}.seals")

    table = f"{catalog}.{database}.dives"
    columns = "tag BIGINT, note STRING, bay STRING, seen TIMESTAMP"
    yield f"CREATE TABLE {table} ({columns}) USING iceberg PARTITIONED BY (bay)", None
    rows = [(34, "E", "04-01 06"), (34, "W", "04-02 07"), (1, "E", "04-01 23"), (2, "N", "04-03 00")]
    values = ", ".join(f"({tag}, 'deep', '{bay}', to_timestamp('2024-{hour}:00:00'))" for tag, bay, hour in rows)
    yield f"INSERT INTO {table} VALUES {values}", None
    select = f"SELECT tag, bay FROM {table}"
    yield select, [["1", "E"], ["2", "N"], ["34", "E"], ["34", "W"]]
    yield f"{select} WHERE bay = 'E'", [["1", "E"], ["34", "E"]]
    yield f"SELECT bay, COUNT(*) AS count FROM {table} GROUP BY bay", [["E", "2"], ["N", "1"], ["W", "1"]]

    # Iceberg's spec gives 2017239379 as the hash of 34, which is 3 modulo 16.
    bucket, day = "bucket(16, tag) = 3", "days(seen) = '2024-04-01'"
    # The bare names are found only while the catalog is the current one, with no database chosen.
    unresolved = [(f"{select} WHERE {condition}", "UNRESOLVED_ROUTINE") for condition in (bucket, day)]
    yield "SET spark.sql.defaultCatalog=spark_catalog", None
    yield from unresolved
    yield f"USE {catalog}", None
    yield f"{select} WHERE {bucket}", [["34", "E"], ["34", "W"]]
    yield f"{select} WHERE {day}", [["1", "E"], ["34", "E"]]
    yield f"USE {catalog}.{database}", None
    yield from unresolved
    bucket, day = f"{catalog}.system.{bucket}", f"{catalog}.system.{day}"
    yield f"{select} WHERE {bucket} AND {day} AND bay = 'E'", [["34", "E"]]


def emr_guide_steps(catalog, database):
    yield f"CREATE DATABASE IF NOT EXISTS {catalog}.{database}", None
    yield from plain_table_steps(f"{catalog}.{database}.seals")

    table = f"{catalog}.{database}.dives"
    columns = "tag BIGINT, bay STRING, seen TIMESTAMP, day DATE"
    yield f"CREATE TABLE {table} ({columns}) USING iceberg PARTITIONED BY (day, bay)", None
    rows = [(1, "E", "2024-05-01"), (2, "W", "2024-05-01"), (3, "E", "2024-05-02")]
    values = ", ".join(f"({tag}, '{bay}', timestamp'{day} 10:00:00', date'{day}')" for tag, bay, day in rows)
    yield f"INSERT INTO {table} VALUES {values}", None
    yield f"SELECT tag, bay, day FROM {table}", [list(map(str, row)) for row in rows]
    yield f"SELECT tag FROM {table} WHERE day='2024-05-01'", [["1"], ["2"]]
    yield f"SELECT tag FROM {table} WHERE bay = 'E'", [["1"], ["3"]]
    yield f"SELECT tag FROM {table} WHERE day='2024-05-01' AND bay = 'E'", [["1"]]
    yield f"SELECT bay, COUNT(*) AS count FROM {table} GROUP BY bay", [["E", "2"], ["W", "1"]]

    yield f"DROP DATABASE {catalog}.{database}", "(?i)not.empty"
    yield f"DROP TABLE {table}", None
    yield f"DROP TABLE {catalog}.{database}.seals", None
    yield f"DROP DATABASE {catalog}.{database}", None


def reader_steps(catalog, database, reader):
    yield f"SELECT name FROM {catalog}.{database}.seals", [["Aput"], ["Siku"]]
    command = f"nilas grant add update --on lake.{database}.seals --to {reader.name}"
    yield f"INSERT INTO {catalog}.{database}.seals VALUES (1, 'Nanuq')", command


def is_as_expected(outcome, expected):
    if isinstance(expected, str):
        return isinstance(outcome, str) and re.search(expected, outcome)
    return isinstance(outcome, list) and (expected is None or sorted(outcome) == expected)


@pytest.mark.parametrize("task_type", [task_types.sql_session, task_types.thrift_server, task_types.batch_job])
def test_both_guides(server, administration, tmp_path, task_type):
    editor, reader = administration.create_user(), administration.create_user("reader", "lake")
    administration.grant("editor", "lake", administration.create_role(editor))
    settings = (
        EXTENSIONS
        | catalog_settings("dlf", guide_properties(f"{server.endpoint}/iceberg", editor.key))
        | catalog_settings("emr", guide_properties(server.endpoint, editor.key))
        | catalog_settings("viewer", guide_properties(server.endpoint, reader.key))
    )
    database = unique_name("colony")
    steps = [
        *emr_guide_steps("emr", unique_name("colony")),
        *dlf_guide_steps("dlf", database),
        *reader_steps("viewer", database, reader),
    ]

    outcomes = task_type([statement for statement, _ in steps], settings, tmp_path)

    wrong = [
        f"{statement}\n  expected {expected}\n  got {str(outcome)[:600]}"
        for (statement, expected), outcome in zip(steps, outcomes, strict=True)
        if not is_as_expected(outcome, expected)
    ]
    assert not wrong, "\n".join(wrong)
    assert administration.audit(who=editor.name, refused="true") == []

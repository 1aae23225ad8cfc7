"""`nilas table preview`, `history`, `files` and `rollback`, `nilas status`, and completion."""

import os
import subprocess

import pyarrow as pa
import pytest

from harness.access import Administration
from harness.compacted import add_file, delete_equal, full_name, new_table, with_ids
from harness.environment import BUILD
from harness.tended_table import NAME, TendedTable


@pytest.fixture
def tended(own_server):
    return TendedTable(own_server)


@pytest.mark.parametrize("version", [2, 3])
def test_a_preview_has_the_rows_that_spark_reads(server, spark41, namespace, version):
    name = f"lake.{namespace}.t"
    spark41.sql(
        f"""CREATE TABLE {name} (id BIGINT, part INT, old STRING) PARTITIONED BY (part)
        TBLPROPERTIES ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read')"""
    )
    spark41.sql(f"INSERT INTO {name} SELECT id, id % 3, 'x' FROM range(40)")
    spark41.sql(f"DELETE FROM {name} WHERE id % 5 != 0")
    spark41.sql(f"ALTER TABLE {name} RENAME COLUMN old TO renamed")
    spark41.sql(f"ALTER TABLE {name} ADD COLUMN added DATE")
    rows = [tuple(row.values()) for row in server.cli_json("table", "preview", name)]
    assert sorted(rows) == sorted(spark41.sql(f"SELECT * FROM {name}"))
    assert len(server.cli_json("table", "preview", name, "--limit", "7")) == 7


def test_a_preview_applies_equality_deletes(server, spark35):
    table = new_table(server, pa.schema({"id": pa.int64()}))
    table.append(pa.table({"id": [1, 2, 3]}))
    delete_equal(spark35, table, [1], [with_ids(table, pa.table({"id": [2]}))])
    assert server.cli_json("table", "preview", full_name(table)) == [{"id": 1}, {"id": 3}]


def test_a_preview_shows_each_kind_of_value(server):
    point = pa.struct({"x": pa.float32(), "tags": pa.list_(pa.string())})
    kinds = {"big": pa.int64(), "points": pa.list_(point), "map": pa.map_(pa.string(), pa.int32()), "text": pa.string()}
    table = new_table(server, pa.schema(kinds))
    points = [{"x": 0.1, "tags": ["a", None]}, None, {"x": None, "tags": []}, {"x": 2.0, "tags": None}]
    rows = [
        {"big": 2**63 - 1, "points": points, "map": [["k", None], ["冰", 1]], "text": "\x1b[31m"},
        {"big": None, "points": [], "map": None, "text": "冰" * 500},
    ]
    table.append(
        pa.Table.from_pylist([row | {"map": row["map"] and dict(row["map"])} for row in rows], pa.schema(kinds))
    )
    assert server.cli_json("table", "preview", full_name(table)) == [rows[0], rows[1] | {"text": "冰" * 341 + "…"}]
    printed = server.cli("table", "preview", full_name(table)).stdout
    assert all(text in printed for text in (str(2**63 - 1), "NULL", '"x": 0.1,'))
    assert "\x1b" not in printed


def test_a_preview_says_what_it_leaves_out(server):
    table = new_table(server, pa.schema({"id": pa.int64()}))
    table.append(pa.table({"id": [1]}))
    add_file(table, b"ORC", 1, file_format="ORC")
    result = server.cli("table", "preview", full_name(table))
    assert (result.stdout.split(), result.stderr) == (["id", "1"], "Files in ORC format are left out.\n")


def test_history_and_rollback(tended):
    server, first, second = tended.server, tended.append(1), tended.append(2, 3)
    tended.load().manage_snapshots().create_tag(second, "latest").commit()
    assert f"nilas table rollback {NAME} {second}" in server.cli("table", "rollback", NAME, str(first)).stdout
    assert tended.ids() == [1]
    history = [(each["id"], each["onMain"], each["refs"]) for each in tended.run("history")]
    assert history == [(str(second), False, ["latest"]), (str(first), True, ["main"])]
    assert server.cli("table", "history", NAME).stdout.splitlines()[1].split()[0] == str(second)

    server.cli("table", "rollback", NAME, "latest")
    assert tended.ids() == [1, 2, 3]
    assert "no snapshot, tag or branch '7'" in server.cli("table", "rollback", NAME, "7", check=False).stderr


def test_files_and_space(tended):
    tended.append(1, 2)
    tended.append(3)
    tended.duckdb.execute('DELETE FROM lake."default".readings WHERE id = 1')
    tended.upload("data/abandoned")
    files = tended.run("files")
    assert [(file["content"], file["records"]) for file in files] == [("data", 1), ("data", 2), ("position deletes", 1)]
    assert all(tended.server.stored(file["path"]).stat().st_size == file["bytes"] for file in files)

    def space():
        return Administration(tended.server).call("GET", f"/tables/{NAME}/space")

    on_disk = sum((tended.folder / path).stat().st_size for path in tended.on_disk())
    before = space()
    assert before["liveBytes"] + before["historyBytes"] + before["waitingBytes"] == on_disk
    assert (before["waitingBytes"], before["fileSizes"][0]["files"]) == (len("never committed"), 2)
    tended.run("reclaim", "--yes")
    assert before["historyBytes"] > space()["historyBytes"] == 0


def test_status_names_a_failing_table_to_those_who_may_see_it(tended):
    server = tended.server
    assert "No table needs attention" in server.cli("status").stderr
    tended.append(1)
    tended.append(2)
    lost = next(tended.folder.rglob("*.parquet"))
    lost.unlink()
    assert server.cli("table", "compact", NAME, check=False).returncode == 1
    (concern,) = server.cli_json("status")["attention"]
    assert (concern["table"], concern["failing"], lost.name in concern["reason"]) == (NAME, True, True)
    assert server.cli_json("status", credentials=Administration(server).create_user().key)["attention"] == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ta", ["table"]),
        ("table r", ["reclaim", "rename", "restore", "rollback"]),
        ("serve --log-f", ["--log-format"]),
        ("table show lake.d", [NAME]),
        ("bucket drop ''", ["lake"]),
        ("nonsense x", []),
    ],
)
def test_bash_completes(tended, line, expected):
    script = f"""eval "$(nilas completion bash)"; COMP_WORDS=(nilas {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
    _nilas; echo "${{COMPREPLY[@]}}" """
    env = os.environ | tended.server.client_environment() | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True).split() == expected

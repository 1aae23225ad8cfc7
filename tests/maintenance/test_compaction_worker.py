"""The worker as a process: it keeps to its memory, and its failures end one job and nothing else."""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from pyiceberg.transforms import IdentityTransform

from harness.compacted import (
    add_file,
    await_worker,
    compact,
    duckdb_rows,
    full_name,
    live_files,
    new_table,
    open_parquet,
    parquet_bytes,
    with_ids,
)
from harness.server import Server, wait_until

SCHEMA = pa.schema({"id": pa.int64(), "text": pa.string(), "parts": pa.list_(pa.int32())})
DIGEST = "SELECT count(*), sum(hash(t)) FROM {} t"


@pytest.fixture(scope="module")
def cramped(tmp_path_factory):
    """A job fails if its worker is seen to take more than this."""
    with Server(tmp_path_factory.mktemp("cramped"), "--worker-memory", "32MiB") as server:
        yield server


def fill(table, files, rows, text_bytes=100):
    rng = random.Random(rows)
    for _ in range(files):
        ids = [rng.getrandbits(40) for _ in range(rows)]
        texts = [None if number % 10 == 0 else f"{number:{text_bytes}}" for number in ids]
        table.append(pa.table([ids, texts, [[1] * (number % 4) for number in ids]], schema=SCHEMA))
    return table


def scratch_files(server):
    return [path for folder in server.data.glob("scratch*") for path in folder.rglob("*")]


@pytest.mark.parametrize("files", [4, pytest.param(24, marks=pytest.mark.long)], ids=["one merge", "two merges"])
def test_a_sort_of_several_times_the_memory(cramped, files):
    # PyIceberg puts 20,000 rows in a page, and a page must fit in the memory.
    table = fill(new_table(cramped, SCHEMA), files, 100_000, 300)
    table.update_sort_order().asc("id", IdentityTransform()).commit()
    before = duckdb_rows(cramped, table, DIGEST)
    compact(cramped, table)
    [output] = live_files(table)
    ids = open_parquet(table, output).read(["id"])["id"].to_pylist()
    assert ids == sorted(ids)
    assert duckdb_rows(cramped, table, DIGEST) == before
    assert not scratch_files(cramped)


def test_a_small_file_that_unpacks_to_more_than_the_memory(cramped):
    table = new_table(cramped, SCHEMA)
    texts = pa.DictionaryArray.from_arrays([number % 2 for number in range(1000)], ["short", "long" * 50_000])
    schema = pa.schema([table.schema().as_arrow().field("text").with_type(texts.type)])
    for _ in range(2):
        add_file(table, parquet_bytes(pa.table([texts], schema=schema), store_schema=False), len(texts))
    compact(cramped, table)
    assert len(live_files(table)) == 1
    assert duckdb_rows(cramped, table, "SELECT sum(length(text)) FROM {}") == [(1000 * 200_005,)]


def test_a_row_that_is_larger_than_the_memory_fails_the_job(cramped):
    table = new_table(cramped, SCHEMA)
    for _ in range(6):
        table.append(pa.table({"text": ["x" * 40_000_000]}))
    result = cramped.cli("table", "compact", full_name(table), check=False)
    assert "needed more than its 32 MiB" in result.stderr
    assert table.location() in result.stderr
    assert len(live_files(table)) == 6


def flip(content, at):
    return content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :]


@pytest.mark.parametrize(
    "spoil",
    [lambda good: good[:-20], lambda good: flip(good, len(good) // 4), lambda good: b"\x15" * 900 + good[900:]],
    ids=["cut short", "a changed byte", "no page header"],
)
def test_a_corrupt_file_fails_one_job_by_name(server, spoil):
    table, other = (fill(new_table(server, SCHEMA), 2, 100) for _ in range(2))
    rows = with_ids(table, pa.table({"id": range(1000)}))
    path = add_file(table, spoil(parquet_bytes(rows, write_page_checksum=True)), len(rows))
    snapshot = table.current_snapshot()
    result = server.cli("table", "compact", full_name(table), check=False)
    assert result.returncode
    assert f"Cannot read {path}" in result.stderr
    assert table.refresh().current_snapshot() == snapshot
    compact(server, other)
    assert len(live_files(other)) == 1


def test_a_file_that_rotted_on_disk_is_not_copied(own_server):
    table = fill(new_table(own_server, SCHEMA), 2, 100)
    path = live_files(table)[0].file_path
    stored = own_server.data / "storage" / path.removeprefix("s3://")
    stored.write_bytes(flip(stored.read_bytes(), 100))
    result = own_server.cli("table", "compact", full_name(table), check=False)
    assert path in result.stderr
    assert "fails its checksum" in result.stderr
    assert not scratch_files(own_server)


@pytest.fixture
def busy(own_server):
    """A table, the command that is compacting it, and the id of the worker, which is some way into a slow rewrite."""
    table = fill(new_table(own_server, SCHEMA), 3, 50_000)
    table.transaction().set_properties({"write.parquet.compression-level": "22"}).commit_transaction()
    with ThreadPoolExecutor() as threads:
        command = threads.submit(own_server.cli, "table", "compact", full_name(table), check=False)
        worker = await_worker(own_server)
        wait_until(lambda: any(path.name.isdigit() for path in scratch_files(own_server)))
        yield table, command, worker


def is_running(process_id):
    try:
        return "zombie" not in Path(f"/proc/{process_id}/status").read_text()
    except OSError:
        return False


def test_a_killed_worker_fails_one_job(own_server, busy):
    table, command, worker = busy
    process = Path(f"/proc/{worker}")
    assert os.getpriority(os.PRIO_PROCESS, worker) >= 10
    assert not (process / "environ").read_bytes()
    held = [os.path.realpath(link) for link in (process / "fd").iterdir()]
    assert not [target for target in held if "socket:" in target or "catalog.db" in target]

    os.kill(worker, signal.SIGKILL)

    message = command.result().stderr
    assert "killed by signal 9" in message
    assert any(file.file_path in message for file in live_files(table))
    assert not scratch_files(own_server)
    table.transaction().remove_properties("write.parquet.compression-level").commit_transaction()
    compact(own_server, table)
    assert [file.record_count for file in live_files(table)] == [150_000]


@pytest.mark.parametrize("kill", [False, True], ids=["stopped", "killed"])
def test_the_worker_ends_with_the_server(own_server, busy, kill):
    table, _, worker = busy
    # It cannot finish by itself, nor notice that its pipe has closed.
    os.kill(worker, signal.SIGSTOP)
    own_server.restart(kill=kill)
    wait_until(lambda: not is_running(worker))
    assert not scratch_files(own_server)
    assert len(live_files(table)) == 3

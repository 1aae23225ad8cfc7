import json
import os
import pty
import subprocess

import pyarrow
import pytest

from cli.terminal import failure
from harness.access import Administration
from harness.clients import pyiceberg_catalog
from harness.environment import unique_name
from harness.server import NILAS


@pytest.fixture
def name(server, namespace):
    """That of a table with three snapshots, which nothing maintains unasked."""
    rows = pyarrow.table({"id": [1]})
    table = pyiceberg_catalog(server).create_table((namespace, "t"), rows.schema)
    server.cli("table", "maintenance", f"lake.{namespace}.t", "--compaction", "off", "--expiry", "off")
    for _ in range(3):
        table.append(rows)
    return f"lake.{namespace}.t"


def figure(server, name, field):
    return server.cli_json("table", "show", name)[field]


def test_table_settings(server, name):
    server.cli("table", "maintenance", name, "--target-file-size", "1 GB", "--max-snapshot-age", "36h")
    shown = server.cli_json("table", "maintenance", name, "--min-snapshots", "4")
    wanted = {"compaction": False, "targetFileBytes": 2**30, "minSnapshots": 4, "maxSnapshotAgeMs": 36 * 3_600_000}
    assert {field: shown[field] for field in wanted} == wanted
    text = server.cli("table", "maintenance", name).stdout
    assert "Target file size  1.0 GiB\n" in text
    assert "Max snapshot age  36h\n" in text

    for flag, value, cause in [
        ("--compaction", "maybe", "on or off"),
        ("--target-file-size", "512", "such as 128MiB"),
        ("--max-snapshot-age", "5", "such as 90s"),
        ("--min-snapshots", "0", "At least one"),
        ("--strategy", "sort", "needs a sort order"),
    ]:
        assert cause in failure(server, "table", "maintenance", name, flag, value)


def test_bucket_settings(server):
    bucket = unique_name("swept").replace("_", "-")
    server.cli("bucket", "create", bucket)
    server.cli("bucket", "maintenance", bucket, "--unreferenced", "90s", "--sweep", "off")
    shown = server.cli_json("bucket", "maintenance", bucket, "--non-current", "7d")
    assert shown == {"bucket": bucket, "sweep": False, "unreferencedMs": 90_000, "nonCurrentMs": 604_800_000}


def test_a_run_happens_though_switched_off_and_a_dry_one_does_not(server, name):
    server.cli("table", "maintenance", name, "--max-snapshot-age", "0s")
    assert "nothing was changed" in server.cli("table", "expire", name, "--dry-run").stdout
    assert figure(server, name, "snapshots") == 3
    run = server.cli_json("table", "expire", name)
    assert (run["state"], run["changed"], run["requestedBy"]) == ("succeeded", True, "admin")
    assert figure(server, name, "snapshots") == 1
    assert run in server.cli_json("table", "maintenance", name)["history"]
    assert run["summary"] in server.cli("table", "maintenance", name).stdout
    assert server.cli_json("table", "sweep", name)["job"] == "sweep"


def test_compact_waits_for_its_commit(server, name):
    server.cli("table", "compact", name)
    assert (figure(server, name, "dataFiles"), figure(server, name, "records")) == (1, 3)


def test_reclaim_asks_first(server, name):
    assert "for good?" in failure(server, "table", "reclaim", name, stdin="no\n")
    server.cli("table", "reclaim", name, "--dry-run")
    assert figure(server, name, "snapshots") == 3
    server.cli("table", "reclaim", name, stdin="yes\n")
    assert (figure(server, name, "snapshots"), figure(server, name, "records")) == (1, 3)


def test_a_misspelt_field_starts_nothing(server, name):
    reply = Administration(server).request("POST", f"/tables/{name}/runs", {"job": "reclaim", "dry_run": True})
    assert (reply.status_code, "This call has no field 'dry_run'" in reply.text) == (400, True)


def test_a_failed_run_fails_the_command(server, s3tables, namespace, name):
    table_id = figure(server, name, "location").rsplit("/", 1)[1]
    file = next(server.data.rglob(f"{table_id}/data/*.parquet"))
    file.write_bytes(bytes(file.stat().st_size))
    result = server.cli("table", "compact", name, "--json", check=False)
    assert (result.returncode, json.loads(result.stdout)["state"]) == (1, "failed")
    assert file.name in result.stderr

    status = s3tables.get_table_maintenance_job_status(tableBucketARN="lake", namespace=namespace, name="t")["status"]
    assert file.name in status["icebergCompaction"]["failureMessage"]


def test_progress_shows_only_on_a_terminal(server, name):
    assert server.cli("table", "expire", name).stderr == ""
    screen, terminal = pty.openpty()
    environment = os.environ | server.client_environment() | {"TERM": "xterm"}
    subprocess.run([NILAS, "table", "expire", name], env=environment, stderr=terminal, check=True)
    drawn = os.read(screen, 65536).decode()
    os.close(terminal)
    os.close(screen)
    assert "queued..." in drawn
    assert drawn.endswith("\r\x1b[K\x1b[?7l\x1b[?7h")

"""`nilas data backup` and `restore`."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.access import Administration
from harness.server import Server
from harness.tended_table import NAME
from operations.damage import flip_a_bit
from operations.readings import ids_on


def back_up(server, folder):
    result = server.data_cli("backup", folder, "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def restored(backup, folder):
    server = Server(folder)
    result = server.data_cli("restore", backup)
    assert result.returncode == 0, result.stdout + result.stderr
    return server


def test_a_new_machine_has_the_tables_the_trash_and_the_users(tended, tmp_path):
    user = Administration(tended.server).create_user("reader", NAME)
    tended.catalog.create_table("default.old", tended.load().schema()).append(tended.rows(9))
    tended.catalog.drop_table("default.old")
    back_up(tended.server, tmp_path / "backup")
    tended.append(4)
    tended.server.kill()
    shutil.rmtree(tended.server.data)

    with restored(tmp_path / "backup", tmp_path / "new") as server:
        assert ids_on(server, user.key) == [1, 2, 3]
        server.cli("table", "restore", "lake.default.old")
        assert ids_on(server, name="default.old") == [9]
        assert server.cli_json("data", "check")["damage"] == []


def test_the_next_backup_copies_what_is_new_and_drops_what_was_freed(tended, tmp_path):
    backup = tmp_path / "backup"
    assert back_up(tended.server, backup)["copiedFiles"] == len(tended.on_disk())
    assert back_up(tended.server, backup)["copiedFiles"] == 0
    before = tended.on_disk()
    tended.load().delete("id = 3")
    tended.run("reclaim", "--yes")
    assert back_up(tended.server, backup)["copiedFiles"] == len(tended.on_disk() - before)
    copy = backup / tended.folder.relative_to(tended.server.data)
    assert {str(path.relative_to(copy)) for path in copy.rglob("*") if path.is_file()} == tended.on_disk()


def test_each_backup_beside_a_writer_and_clean_up_is_one_moment(tended, tmp_path):
    acknowledged = [3]

    def churn():
        for row in range(4, 30):
            tended.append(row)
            acknowledged.append(row)
            tended.run("compact" if row % 3 == 0 else "reclaim", *([] if row % 3 == 0 else ["--yes"]))

    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        while not churning.done():
            least = acknowledged[-1]
            back_up(tended.server, tmp_path / "backup")
            with restored(tmp_path / "backup", tmp_path / "new") as server:
                ids = ids_on(server)
            assert ids == list(range(1, max(ids[-1], least) + 1))
            shutil.rmtree(tmp_path / "new")
        churning.result()


def test_damage_in_the_source_is_named_and_never_replaces_a_good_copy(tended, tmp_path):
    back_up(tended.server, tmp_path / "backup")
    file = next(tended.folder.rglob("*.parquet"))
    flip_a_bit(file)
    back_up(tended.server, tmp_path / "backup")
    with restored(tmp_path / "backup", tmp_path / "new") as server:
        assert ids_on(server) == [1, 2, 3]
    result = tended.server.data_cli("backup", tmp_path / "second")
    assert (result.returncode, file.name in result.stdout) == (1, True)


def test_nothing_that_holds_other_data_is_written_over(tended, tmp_path):
    server, backup = tended.server, tmp_path / "backup"
    back_up(server, backup)
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/ice.jpg").touch()
    with Server(tmp_path / "other") as other:
        assert "another installation" in other.data_cli("backup", backup).stderr
    assert "is a data directory" in server.data_cli("backup", other.data).stderr
    assert "holds other files" in server.data_cli("backup", tmp_path / "photos").stderr
    assert "apart from" in server.data_cli("backup", server.data / "inside").stderr
    assert "holds an installation" in other.data_cli("restore", backup).stderr
    assert "is not a backup" in Server(tmp_path / "new").data_cli("restore", other.data).stderr
    other.data = backup
    with pytest.raises(RuntimeError, match="is a backup"):
        other.start()

"""`nilas table reclaim` on tables that real clients wrote."""

import pyarrow.parquet
import pytest

from harness.server import Server
from harness.tended_table import NAME, TendedTable


@pytest.fixture
def tended(own_server):
    return TendedTable(own_server)


def ids_on_disk(tended):
    return sorted(
        each.as_py() for path in tended.folder.rglob("*.parquet") for each in pyarrow.parquet.read_table(path)["id"]
    )


def test_a_deleted_row_leaves_the_disk_once_no_tag_holds_it(tended):
    first = tended.append(1, 2, 3)
    tended.load().manage_snapshots().create_tag(first, "audited").commit()
    tended.load().delete("id = 2")
    assert "the tag 'audited'" in tended.server.cli("table", "reclaim", NAME, "--yes").stdout
    assert tended.ids(first) == [1, 2, 3]

    tended.load().manage_snapshots().remove_tag("audited").commit()
    files = tended.on_disk()
    planned = tended.run("reclaim", "--dry-run")
    assert tended.on_disk() == files
    assert tended.run("reclaim", "--yes")["counts"] == planned["counts"]
    assert ids_on_disk(tended) == [1, 3]
    assert tended.on_disk() == tended.referenced()
    assert len(list(tended.folder.glob("metadata/*.json"))) == 1

    tended.server.restart(kill=True)
    tended.append(4)
    assert tended.ids() == [1, 3, 4]


def test_it_says_that_delete_files_only_hide_rows(tended):
    tended.append(1, 2)
    tended.duckdb.execute('DELETE FROM lake."default".readings WHERE id = 2')
    assert any("Compact the table" in note for note in tended.run("reclaim", "--yes")["notes"])
    assert tended.ids() == [1]


def test_a_statement_that_is_under_way_keeps_its_files(tended):
    tended.append(1)
    tended.append(2)
    with tended.load().transaction() as writer:
        writer.append(tended.rows(3))
        assert tended.run("reclaim", "--yes")["counts"]["pendingFiles"] == 3
    assert tended.ids() == [1, 2, 3]


def test_it_works_on_a_disk_with_no_byte_free(tmp_path):
    server = Server(tmp_path)
    server.use_small_disk(32)
    with server:
        disk = server.disk
        tended = TendedTable(server)
        tended.append(1, 2, 3)
        tended.load().delete("id = 2")
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(32 << 20))

        assert tended.run("reclaim", "--yes")["counts"]["expiredSnapshots"] == 1
        assert len(list(disk.rglob("*.parquet"))) == 1
        assert tended.ids() == [1, 3]

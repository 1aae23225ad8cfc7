"""Packs a small data directory in this build's format: make.py FILE. Run it once for each format version."""

import sys
import tarfile
import tempfile
from pathlib import Path

from access.world import VIEW_VERSION
from harness.clients import pyiceberg_catalog
from harness.rest import SCHEMA, Catalog
from harness.server import Server
from harness.tended_table import NAME, TendedTable


def fill(server):
    tended = TendedTable(server)
    first = tended.append(1, 2)
    tended.load().manage_snapshots().create_tag(first, "first").commit()
    tended.append(3, 4)
    tended.run("compact")
    tended.duckdb.execute('DELETE FROM lake."default".readings WHERE id = 2')
    tended.upload("冰" * 100)
    at = {"Bucket": "lake", "Key": tended.key("unfinished")}
    tended.s3.upload_part(
        **at, UploadId=tended.s3.create_multipart_upload(**at)["UploadId"], PartNumber=1, Body=b"part"
    )

    tended.catalog.create_namespace(("north", "sea ice"), {"owner": "ana"})
    tended.catalog.create_table("default.old", tended.load().schema()).append(tended.rows(9))
    server.cli("table", "maintenance", "lake.default.old", "--compaction", "off", "--expiry", "off")
    tended.catalog.drop_table("default.old")
    view = {"name": "recent", "schema": SCHEMA, "view-version": VIEW_VERSION, "properties": {}}
    Catalog(server).call("POST", "/namespaces/default/views", view)
    (server.data / ".ana.json").write_text(server.cli("user", "create", "ana", "--json").stdout)
    server.cli("role", "create", "analysts")
    server.cli("role", "add", "analysts", "ana")
    server.cli("grant", "add", "reader", "--on", NAME, "--to", "analysts")
    server.cli("bucket", "create", "depot", "--kind", "warehouse")
    tended.s3.put_object(Bucket="depot", Key="files/note", Body=b"loose")
    depot = pyiceberg_catalog(server, bucket="depot")
    depot.create_namespace("db")
    depot.create_table("db.t", tended.load().schema()).append(tended.rows(7))
    # What a kill leaves in the journal and in SQLite's log is part of the format too.
    server.restart()
    tended.append(5)
    server.kill()


def anonymous(member):
    return None if ".reserve" in member.name else member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as running:
        fill(running)
        with tarfile.open(sys.argv[1], "w:xz") as archive:
            archive.add(running.data, "data", filter=anonymous)

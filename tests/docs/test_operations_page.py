from docs.reader import Reader
from harness.rest import Catalog


def test_every_example_that_needs_no_root(own_server, tmp_path):
    Catalog(own_server).create_table("default", "floes")
    reader = Reader("operations.md", own_server, tmp_path)
    reader.env["NILAS_DATA"] = str(own_server.data)
    for heading in ("Check", "Back up", "Restore"):
        reader.shell(heading)
    assert len(list(tmp_path.glob("restored/storage/lake/*/metadata/*.metadata.json"))) == 1
    assert list(reader.unread) == [("Install", "sh")]

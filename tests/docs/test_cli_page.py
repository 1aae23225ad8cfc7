from docs.reader import Reader


def test_every_example(own_server, tmp_path):
    reader = Reader("cli.md", own_server, tmp_path)
    reader.shell("Buckets, namespaces and tables")
    reader.shell("Inside a table")
    reader.shell("Maintenance")
    assert own_server.cli_json("table", "show", "arctic.buoys.soundings")["sortedBy"] == ["taken desc"]
    reader.shell("The trash")
    assert own_server.cli_json("table", "list") == own_server.cli_json("trash", "list") == []
    assert not reader.unread

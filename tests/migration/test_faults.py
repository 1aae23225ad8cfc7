"""A source that is not whole, and copies that are cut short or must not be made."""

import shutil

import pytest

from harness.access import Administration
from harness.clients import pyiceberg_catalog, s3_client
from harness.environment import unique_name
from harness.warehouse import WAREHOUSE
from migration.histories import fingerprint
from warehouse.folders import Keys, first_metadata, text


@pytest.fixture(scope="module")
def original(spark_on_depot, tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("original"), unique_name("source")
    spark_on_depot.add_catalog(name, {"type": "hadoop", "warehouse": str(folder)})
    spark_on_depot.sql(
        f"CREATE TABLE {name}.db.t USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read') "
        "AS SELECT id, uuid() AS label FROM range(0, 90000, 1, 3)"
    )
    spark_on_depot.sql(f"DELETE FROM {name}.db.t WHERE id = 5")
    shutil.move(folder / "db/t", folder / "moved")
    return folder / "moved"


@pytest.fixture
def source(original, tmp_path):
    """A table that no longer lies where its metadata says."""
    return shutil.copytree(original, tmp_path / "a folder é")


def flip(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0x10
    file.write_bytes(content)


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-20]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
}
FILES = ["data/00001-*1.parquet", "data/*-deletes.parquet", "metadata/*-m0.avro", "metadata/snap-*.avro"]


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [*((pattern, damage) for pattern in FILES for damage in DAMAGE.values()), (FILES[0], flip)],
)
def test_a_bad_file_is_named_and_the_import_resumes_once_it_is_mended(server, namespace, source, pattern, damage):
    file = next(source.glob(pattern))
    whole, command = file.read_bytes(), ["table", "import", f"{source}/", f"lake.{namespace}.t"]
    damage(file)
    refusal = server.cli(*command, check=False)
    assert (refusal.returncode, file.name in refusal.stderr) == (1, True), refusal.stderr
    assert server.cli_json("table", "list", f"lake.{namespace}") == []

    file.write_bytes(whole)
    outcome = server.cli_json(*command)
    assert outcome["resumedFiles"] > 0 or damage is not flip
    assert pyiceberg_catalog(server).load_table(f"{namespace}.t").scan().to_arrow().num_rows == 89_999


def test_what_is_refused(server, catalog, namespace, source, tmp_path, monkeypatch):
    def refusal(*arguments, **options):
        result = server.cli("table", *map(str, arguments), check=False, **options)
        assert result.returncode == 1
        return result.stderr

    taken, free = f"lake.{namespace}.taken", f"lake.{namespace}.free"
    catalog.create_table(namespace, "taken")
    reader = Administration(server).create_user("reader", "lake")
    assert "already exists" in refusal("import", source, taken)
    assert "create-table" in refusal("import", source, free, credentials=reader.key)
    assert "no Iceberg table" in refusal("import", tmp_path, free)
    assert "only files on this machine or on an S3" in refusal("import", "hdfs://cluster/t", free)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("https_proxy", server.endpoint)  # Whatever happens, nothing leaves this machine.
    assert "--source-endpoint" in refusal("import", "oss://old/t", free)
    assert "Bucket does not exist" in refusal("import", source, "nowhere.db.t")
    server.cli("table", "import", str(source), free)
    assert "imported before" in refusal("import", source, free)
    before = fingerprint(source)
    assert "not empty" in refusal("export", free, source)
    assert fingerprint(source) == before


def test_an_export_that_failed_is_no_table_and_resumes(own_server, source, tmp_path):
    location = own_server.cli_json("table", "import", str(source), "lake.db.t")["location"]
    file, out = next(own_server.stored(location).glob(FILES[0])), tmp_path / "out"
    file.rename(tmp_path / "aside")
    # The server's failure may pass, so it is tried for a while.
    assert file.name in own_server.cli("table", "export", "lake.db.t", str(out), check=False).stderr
    assert not list(out.glob("metadata/*.json"))
    (tmp_path / "aside").rename(file)
    assert own_server.cli_json("table", "export", "lake.db.t", str(out))["resumedFiles"] == 2
    assert not list(out.rglob(".*"))
    assert own_server.cli_json("table", "import", str(out), "lake.db.again")["snapshots"] == 2


def test_a_table_elsewhere_cannot_name_a_file_of_this_machine(server, namespace, depot, tmp_path, monkeypatch):
    private, key = tmp_path / "private", f"{unique_name('old')}/t.metadata.json"
    private.write_text("mine")
    named = {"snapshot-id": 1, "statistics-path": str(private), "file-size-in-bytes": 4}
    Keys(s3_client(depot)).put(key, text(first_metadata("old") | {"partition-statistics": [named]}))
    monkeypatch.setenv("NILAS_SOURCE_ACCESS_KEY_ID", depot.admin.access_key_id)
    monkeypatch.setenv("NILAS_SOURCE_SECRET_ACCESS_KEY", depot.admin.secret_access_key)
    source = [f"s3://{WAREHOUSE}/{key}", "--source-endpoint", depot.endpoint]
    refusal = server.cli("table", "import", *source, f"lake.{namespace}.t", check=False)
    assert f"names {private} of this machine" in refusal.stderr
    assert server.cli_json("table", "list", f"lake.{namespace}") == []

import os
import re
import subprocess
import sys

import pytest

from cli.terminal import failure
from harness.access import Administration, session_token
from harness.clients import bare_duckdb
from harness.environment import Credentials
from harness.server import NILAS, Server
from harness.spark import Spark

AWKWARD = Credentials("awkward.key-1", "a'b\"c\\d$e:f#g%20+h&i=j`k;{l}")
APPEND = """
import pyarrow
from pyiceberg.catalog import load_catalog
rows = pyarrow.table({"id": [7]})
load_catalog("cold-store").create_table("ice.floes", rows.schema).append(rows)
"""


@pytest.fixture
def awkward_server(tmp_path):
    server = Server(tmp_path / "server")
    server.admin = AWKWARD
    with server:
        server.cli("bucket", "create", "cold-store")
        server.cli("namespace", "create", "cold-store.ice")
        yield server


@pytest.mark.parametrize("temporary", [False, True])
def test_each_format_carries_any_key(awkward_server, tmp_path, temporary):
    key = session_token(awkward_server, AWKWARD) if temporary else AWKWARD

    def settings(engine, *flags):
        return awkward_server.cli("connect", engine, *flags, credentials=key).stdout

    (tmp_path / ".pyiceberg.yaml").write_text(settings("pyiceberg", "--bucket", "cold-store"))
    subprocess.run([sys.executable, "-c", APPEND], cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)}, check=True)

    with bare_duckdb() as duckdb:
        # The pinned extensions are loaded already.
        duckdb.execute(re.sub(r"(INSTALL|LOAD) \w+;", "", settings("duckdb", "--bucket", "cold-store")))
        assert duckdb.sql('FROM "cold-store".ice.floes').fetchall() == [(7,)]

    script = f'{settings("env")}"{NILAS}" table list'
    shell = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert "cold-store.ice.floes" in shell.stdout, shell.stderr


@pytest.mark.long
def test_spark_reads_its_properties_file(awkward_server, tmp_path):
    file = tmp_path / "conf" / "spark-defaults.conf"
    file.parent.mkdir()
    file.write_text(awkward_server.cli("connect", "spark", "--bucket", "cold-store").stdout)
    awkward_server.cli("table", "create", "cold-store.ice.t", "id long, tags list<string>", "--partition-by", "id")
    with Spark("3.5", tmp_path, {}, {"SPARK_CONF_DIR": str(file.parent), "AWS_REGION": None}) as spark:
        spark.sql("INSERT INTO ice.t VALUES (7, array('a'))")
        assert spark.sql("SELECT id, tags[0] FROM `cold-store`.ice.t") == [(7, "a")]


def test_the_default_bucket(awkward_server):
    def chosen(key):
        return awkward_server.cli_json("connect", "spark", credentials=key)["spark.sql.defaultCatalog"]

    administration = Administration(awkward_server)
    assert chosen(AWKWARD) == "lake"
    assert chosen(administration.create_user("reader", "cold-store.ice").key) == "cold-store"
    assert "--bucket" in failure(awkward_server, "connect", "spark", credentials=administration.create_user().key)
    assert "Bucket does not exist: none" in failure(awkward_server, "connect", "duckdb", "--bucket", "none")
    assert "signature" in failure(awkward_server, "connect", "env", credentials=Credentials("awkward.key-1", "wrong"))

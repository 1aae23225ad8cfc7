"""The archive of `./dev package`, unpacked elsewhere and run where the checkout cannot be seen."""

import re
import subprocess
import tarfile

import pytest
import requests

from harness.environment import DEV, ROOT
from harness.server import Server
from harness.spark import EXTENSIONS, Spark, catalog_settings
from harness.tended_table import TendedTable
from spark.oss_tables_guide import CATALOG, REGION, follow_the_guide, guide_properties


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    archive = subprocess.check_output([DEV / "runtime/bin/python", ROOT / "tools/package.py"], text=True).strip()
    folder = tmp_path_factory.mktemp("a folder with spaces")
    with tarfile.open(archive) as package:
        package.extractall(folder, filter="data")
    return next(folder.iterdir())


def test_it_runs_the_oss_tables_guide_a_compaction_and_the_console(unpacked, tmp_path):
    server = Server(tmp_path)
    server.program = unpacked / "bin/nilas"
    hide = f'mount -t tmpfs none "{DEV}"; mount -t tmpfs none "{ROOT}"; cd /; exec "$@"'
    server.launcher = ["unshare", "-rm", "sh", "-ec", hide, "sh"]
    with server:
        settings = EXTENSIONS | catalog_settings(CATALOG, guide_properties(server.endpoint))
        with Spark("3.5", tmp_path, settings, server.admin.environment() | {"AWS_REGION": REGION}) as spark:
            follow_the_guide(spark)
        tended = TendedTable(server)
        tended.append(1)
        tended.append(2)
        assert tended.run("compact")["counts"]["removedDataFiles"] == 2
        assert tended.ids() == [1, 2]
        assert "Sign in to Nilas" in requests.get(f"{server.endpoint}/assets/console.js").text


def test_it_needs_nothing_but_glibc_2_28(unpacked):
    binaries = [*unpacked.glob("bin/*"), *unpacked.glob("lib/*")]
    (objdump,) = DEV.glob("toolchain/bin/*-objdump")
    headers = subprocess.check_output([objdump, "-p", *binaries], text=True)
    outside = set(re.findall(r"NEEDED +(\S+)", headers)) - {file.name for file in binaries}
    assert all(re.match(r"(lib(c|m|dl|rt|pthread|resolv|util)\.so|ld-linux)", name) for name in outside), outside
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
    assert set(re.findall(r"R(?:UN)?PATH +(.*)", headers)) == {"$ORIGIN/../lib"}
    assert list(unpacked.glob("licenses/libarrow/*"))

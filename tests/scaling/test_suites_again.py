"""The store tests, the compatibility kit and the guides, on PostgreSQL with each S3 service."""

import os
import subprocess
import sys

import pytest

from harness.back_ends import STORAGE_KEY, new_database
from harness.environment import BUILD, ROOT
from harness.services import SeaweedFs

SUITES = [
    "kit",
    "spark/test_oss_tables_guide.py",
    "spark/test_dlf_guides.py",
    "spark/test_partition_values.py",
    "warehouse/test_guide.py",
    "warehouse/test_versions.py",
]


@pytest.fixture(scope="module", params=["minio", pytest.param("seaweedfs", marks=pytest.mark.long)])
def service(request, tmp_path_factory):
    if request.param == "minio":
        yield request.getfixturevalue("minio")
    else:
        with SeaweedFs(tmp_path_factory.mktemp("seaweedfs")) as running:
            yield running


def passes(command, variables):
    result = subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-8000:] + result.stderr[-2000:]


def test_the_stores(postgres, service):
    variables = {"TEST_POSTGRES": new_database(postgres.url), "TEST_S3": service.endpoint} | STORAGE_KEY.environment()
    passes([BUILD / "storage_tests", "--gtest_brief=1"], variables)


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_the_kit_and_the_guides(postgres, service, tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"--basetemp={tmp_path}/inner", "-k", "not eight"]
    passes(
        [*command, *(f"tests/{suite}" for suite in SUITES)],
        {"TEST_POSTGRES": postgres.url, "TEST_S3": service.endpoint},
    )

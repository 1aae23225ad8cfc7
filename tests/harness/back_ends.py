"""What puts a server on PostgreSQL and an S3 service."""

import os
import subprocess

from harness.environment import DEV, Credentials, unique_name

PROGRAMS = DEV / "servers" / "bin"
STORAGE_KEY = Credentials("STORAGETESTKEY000001", "another-secret-for-tests-only-0123456789")
MASTER_KEY = "5f" * 32


def psql(url: str, statement: str) -> str:
    command = [str(PROGRAMS / "psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement, url]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def new_database(postgres: str) -> str:
    name = unique_name("nilas")
    psql(f"{postgres}/postgres", f"CREATE DATABASE {name}")
    return f"{postgres}/{name}"


def new_installation(postgres: str | None, s3_endpoint: str | None) -> dict[str, str]:
    """The variables of its servers, with a database and a prefix of its own."""
    variables = {}
    if postgres:
        variables |= {"NILAS_CATALOG": new_database(postgres), "NILAS_MASTER_KEY": MASTER_KEY}
    if s3_endpoint:
        variables |= {
            "NILAS_STORAGE": f"s3://files/{unique_name('nilas')}",
            "NILAS_STORAGE_ENDPOINT": s3_endpoint,
            "NILAS_STORAGE_ACCESS_KEY_ID": STORAGE_KEY.access_key_id,
            "NILAS_STORAGE_SECRET_ACCESS_KEY": STORAGE_KEY.secret_access_key,
        }
    return variables


def back_ends_under_test() -> dict[str, str]:
    """None, unless tests/scaling is running other suites again, and has named them."""
    return new_installation(os.environ.get("TEST_POSTGRES"), os.environ.get("TEST_S3"))

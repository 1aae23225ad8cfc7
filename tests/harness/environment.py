"""Where `./dev` puts things, and the environment that keeps clients on this machine."""

import os
import socket
import uuid
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEV = (ROOT / ".dev").resolve()
BUILD = ROOT / "build" / os.environ.get("TEST_PRESET", "release")
REGION = "us-east-1"
BUCKET = "lake"


@dataclass(frozen=True)
class Credentials:
    access_key_id: str
    secret_access_key: str
    session_token: str | None = None

    def environment(self) -> dict[str, str]:
        """The variables from which the AWS SDKs and the CLI read this key."""
        variables = {"AWS_ACCESS_KEY_ID": self.access_key_id, "AWS_SECRET_ACCESS_KEY": self.secret_access_key}
        if self.session_token:
            variables["AWS_SESSION_TOKEN"] = self.session_token
        return variables


def isolate_process() -> None:
    """Hides the developer's own keys, servers and proxies from this process and its children."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "NILAS_", "SPARK_", "PYSPARK_", "HADOOP_", "PYICEBERG_")):
            del os.environ[name]
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true",
        AWS_REGION=REGION,
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        SPARK_LOCAL_IP="127.0.0.1",
        no_proxy="*",
        NO_PROXY="*",
    )


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
        return port


def unique_name(stem: str) -> str:
    """A name that is valid for a namespace, a table or a catalog, and that no other test uses."""
    return f"{stem}_{uuid.uuid4().hex[:10]}"


def tail(log: Path, lines: int = 40) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-lines:])

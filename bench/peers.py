"""Nilas and its peers, each started as its own documentation says, for one benchmark to call alike."""

import os
import socket
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from harness.environment import BUCKET, DEV, REGION, free_port
from harness.java import java_command
from harness.rest import SignedClient
from harness.server import ADMIN, Server, wait_until

PROGRAMS = DEV / "servers" / "bin"


@dataclass(frozen=True)
class Target:
    """A catalog has the namespace `default`. Every server takes the key ADMIN, or ignores it."""

    name: str
    pid: int
    catalog_port: int | None = None
    # The path that the catalog's routes follow.
    prefix: str = ""
    storage_port: int | None = None
    # Nothing when files go in a table's location.
    plain_bucket: str | None = None
    # A Java server is slow until it has compiled what it runs.
    warm_up_seconds: int = 1
    ca_bundle: str | None = None

    def url(self, port: int | None) -> str:
        return f"{'https' if self.ca_bundle else 'http'}://127.0.0.1:{port}"

    def catalog(self) -> SignedClient:
        return SignedClient(self.url(self.catalog_port) + self.prefix, ADMIN, ca_bundle=self.ca_bundle)

    def client(self, service: str) -> Any:
        key = {"aws_access_key_id": ADMIN.access_key_id, "aws_secret_access_key": ADMIN.secret_access_key}
        return boto3.client(
            service, endpoint_url=self.url(self.storage_port), verify=self.ca_bundle, region_name=REGION, **key
        )


@contextmanager
def running(folder: Path, command: list[str], env: Mapping[str, str]) -> Iterator[int]:
    """Some peers listen on every interface, so they run only where there is none but loopback."""
    if any(Path(f"/proc/self/net/{name}").read_text().count("\n") > 1 for name in ("route", "arp")):
        raise RuntimeError("The peers need a network namespace of their own: run this through ./dev bench")
    folder.mkdir()
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | dict(env), stdout=log, stderr=log)
        try:
            yield process.pid
        finally:
            process.kill()
            process.wait()


def once_ready(port: int, first_call: Callable[[], object]) -> None:
    def succeeds() -> bool:
        with suppress(OSError, RuntimeError, BotoCoreError, ClientError):
            socket.create_connection(("127.0.0.1", port)).close()
            first_call()
            return True
        return False

    wait_until(succeeds, pause_seconds=0.3)


def create_namespace(target: Target) -> None:
    once_ready(
        target.catalog_port or 0, lambda: target.catalog().call("POST", "/namespaces", {"namespace": ["default"]})
    )


def target_of(server: Server) -> Target:
    return Target("Nilas", server.pid, server.port, f"/iceberg/v1/{BUCKET}", server.port, ca_bundle=server.ca_bundle)


@contextmanager
def nilas(folder: Path) -> Iterator[Target]:
    with Server(folder) as server:
        yield target_of(server)


@contextmanager
def reference(folder: Path) -> Iterator[Target]:
    """With its files in memory, where it is five times as fast as on disk."""
    port = free_port()
    settings = {
        "CATALOG_URI": f"jdbc:sqlite:{folder}/catalog.db?journal_mode=WAL",
        "CATALOG_WAREHOUSE": f"s3://{BUCKET}",
        "CATALOG_REST_PORT": str(port),
        "CATALOG_IO__IMPL": "org.apache.iceberg.inmemory.InMemoryFileIO",
    }
    with running(folder, java_command("kit", "org.apache.iceberg.rest.RESTCatalogServer", options=()), settings) as pid:
        target = Target("Reference", pid, port, "/v1", warm_up_seconds=6)
        create_namespace(target)
        yield target


@contextmanager
def seaweedfs(folder: Path) -> Iterator[Target]:
    quiet = ["-master.telemetry=false", "-webdav=false", "-admin.ui=false"]
    command = [str(PROGRAMS / "weed"), "mini", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", *quiet]
    with running(folder, command, ADMIN.environment()) as pid:
        target = Target("SeaweedFS", pid, 8181, f"/v1/{BUCKET}", 8333, "files")
        once_ready(8333, lambda: target.client("s3tables").create_table_bucket(name=BUCKET))
        target.client("s3").create_bucket(Bucket=target.plain_bucket)
        # The first upload makes the bucket's volumes, and those beside it would stall.
        target.client("s3").put_object(Bucket=target.plain_bucket, Key="first", Body=b"first")
        create_namespace(target)
        yield target


@contextmanager
def minio(folder: Path) -> Iterator[Target]:
    port = free_port()
    settings = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(folder)}
    settings |= {"MINIO_ROOT_USER": ADMIN.access_key_id, "MINIO_ROOT_PASSWORD": ADMIN.secret_access_key}
    command = [str(PROGRAMS / "minio"), "server", str(folder / "data"), "--address", f"127.0.0.1:{port}"]
    with running(folder, command, settings) as pid:
        target = Target("MinIO", pid, storage_port=port, plain_bucket="files")
        once_ready(port, lambda: target.client("s3").create_bucket(Bucket=target.plain_bucket))
        yield target


SERVERS: dict[str, Callable[[Path], AbstractContextManager[Target]]] = {
    "nilas": nilas,
    "reference": reference,
    "seaweedfs": seaweedfs,
    "minio": minio,
}

"""Real servers of other makers, each on free loopback ports with its files and its log in a folder of its own."""

import getpass
import grp
import os
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from harness.back_ends import PROGRAMS, STORAGE_KEY, psql
from harness.environment import REGION, ROOT, free_port, tail
from harness.java import QUICK_START, java_command, spark_java_command
from harness.server import wait_until

JAVA_SOURCES = Path(__file__).with_name("java_services")


class Service:
    """As a context manager it starts on entry, and is killed on exit."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.log = folder / "log"
        self.port = free_port()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def command(self) -> list[str]:
        raise NotImplementedError

    def environment(self) -> Mapping[str, str]:
        return {}

    def prepare(self) -> None:
        """Raises until the server is ready."""
        socket.create_connection(("127.0.0.1", self.port)).close()

    @property
    def pid(self) -> int:
        assert self._process, "it is not running"
        return self._process.pid

    def start(self) -> None:
        with self.log.open("ab") as log:
            env = os.environ | {"HOME": str(self.folder)} | dict(self.environment())
            self._process = subprocess.Popen(
                self.command(), cwd=self.folder, env=env, stdout=log, stderr=log, process_group=0
            )
        wait_until(self._is_ready, pause_seconds=0.1)

    def end(self, how: signal.Signals = signal.SIGKILL) -> None:
        if self._process:
            os.killpg(self.pid, how)
            self._process.wait()
        self._process = None

    def _is_ready(self) -> bool:
        assert self._process
        assert self._process.poll() is None, tail(self.log)
        with suppress(OSError, BotoCoreError, ClientError, subprocess.CalledProcessError):
            self.prepare()
            return True
        return False


class S3Service(Service):
    """It takes STORAGE_KEY, and has the bucket `files`."""

    bucket = "files"

    @property
    def endpoint(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def client(self) -> Any:
        return boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            region_name=REGION,
            aws_access_key_id=STORAGE_KEY.access_key_id,
            aws_secret_access_key=STORAGE_KEY.secret_access_key,
            config=Config(retries={"total_max_attempts": 1}),
        )

    def keys(self, prefix: str = "") -> list[str]:
        pages = self.client().get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=prefix)
        return [item["Key"] for page in pages for item in page.get("Contents", [])]

    def prepare(self) -> None:
        super().prepare()
        client = self.client()
        if not client.list_buckets().get("Buckets"):
            client.create_bucket(Bucket=self.bucket)
        # SeaweedFS makes a bucket's volumes at its first upload, and those beside that would stall.
        client.put_object(Bucket=self.bucket, Key="first", Body=b"first")


class Minio(S3Service):
    def command(self) -> list[str]:
        return [str(PROGRAMS / "minio"), "server", str(self.folder / "data"), "--address", f"127.0.0.1:{self.port}"]

    def environment(self) -> Mapping[str, str]:
        key = {"MINIO_ROOT_USER": STORAGE_KEY.access_key_id, "MINIO_ROOT_PASSWORD": STORAGE_KEY.secret_access_key}
        return {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"} | key


class SeaweedFs(S3Service):
    def command(self) -> list[str]:
        parts = ("master", "volume", "filer", "admin")
        ports = [f"-{part}.port{kind}={free_port()}" for part in parts for kind in ("", ".grpc")]
        ports += [f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
        quiet = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-webdav=false", "-admin.ui=false"]
        return [str(PROGRAMS / "weed"), "mini", f"-dir={self.folder}", *quiet, *ports]

    def environment(self) -> Mapping[str, str]:
        return STORAGE_KEY.environment()


class HiveMetastore(Service):
    """Hive 2.3's own, on a database in memory. Its clients must switch Hive's locks off."""

    @property
    def uri(self) -> str:
        return f"thrift://127.0.0.1:{self.port}"

    def command(self) -> list[str]:
        return spark_java_command(JAVA_SOURCES / "LoopbackMetastore.java", str(self.port), f"file:{self.folder}/files")


class ReferenceCatalog(Service):
    """Iceberg's reference REST server, with its tables' files in an S3 service. `database` is a JDBC address."""

    def __init__(
        self, folder: Path, storage: S3Service, database: str = "", options: Sequence[str] = QUICK_START
    ) -> None:
        super().__init__(folder)
        self.uri = f"http://127.0.0.1:{self.port}"
        self.storage_properties = {
            "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
            "s3.endpoint": storage.endpoint,
            "s3.path-style-access": "true",
            "s3.access-key-id": STORAGE_KEY.access_key_id,
            "s3.secret-access-key": STORAGE_KEY.secret_access_key,
        }
        self._options = options
        self._settings = {
            "uri": database or f"jdbc:sqlite:{folder}/catalog.db",
            "warehouse": f"s3://{storage.bucket}/reference",
        }

    def command(self) -> list[str]:
        settings = (f"{name}={value}" for name, value in (self._settings | self.storage_properties).items())
        return java_command(
            "kit", JAVA_SOURCES / "LoopbackReference.java", str(self.port), *settings, options=self._options
        )


class Postgres(Service):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.url = f"postgresql://nilas@127.0.0.1:{self.port}"
        # It refuses to run as root.
        self._launcher = ["unshare", "-U"] if os.geteuid() == 0 else []
        options = ["--no-sync", "--auth=trust", "--username=nilas", "--encoding=UTF8"]
        subprocess.run(
            [*self._launcher, PROGRAMS / "initdb", *options, folder / "data"], check=True, capture_output=True
        )

    def command(self) -> list[str]:
        place = ["-D", str(self.folder / "data"), "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [*self._launcher, str(PROGRAMS / "postgres"), *place]

    def prepare(self) -> None:
        psql(f"{self.url}/postgres", "SELECT 1")

    def end(self, how: signal.Signals = signal.SIGQUIT) -> None:
        """As in a crash: nothing more is written, and the next start recovers from the log."""
        super().end(how)


class Nginx(Service):
    """With the configuration that docs/scaling.md gives, before these ports."""

    def __init__(self, folder: Path, ports: Sequence[int]) -> None:
        super().__init__(folder)
        page = (ROOT / "docs/scaling.md").read_text().split("```nginx\n")[1].split("```")[0]
        page = page.replace("listen 8181", f"listen 127.0.0.1:{self.port}")
        for number, port in enumerate(ports, start=1):
            page = page.replace(f"nilas{number}:8181", f"127.0.0.1:{port}")
        folders = "".join(
            f"{use}_temp_path {folder}/{use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        account = f"{getpass.getuser()} {grp.getgrgid(os.getgid()).gr_name}"
        alone = f"user {account}; daemon off; master_process off; pid {folder}/pid; events {{}}"
        (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {folders} {page} }}")

    def command(self) -> list[str]:
        return [str(PROGRAMS / "nginx"), "-e", "stderr", "-c", str(self.folder / "nginx.conf")]

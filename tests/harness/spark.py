"""Stock Spark, each version in its own virtualenv and each session in its own process."""

import multiprocessing
import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from harness.environment import BUCKET, DEV, REGION, Credentials, tail
from harness.java import QUICK_START, SPARK_JAVA_HOME, class_path
from harness.server import Server

type Version = Literal["3.5", "4.1"]

EXTENSIONS = {"spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"}


class SparkError(Exception):
    """A statement failed. The message is Spark's."""


def spark_jars(version: Version) -> list[str]:
    """Iceberg's Spark runtime and its AWS bundle."""
    return class_path("spark-3.5" if version == "3.5" else "spark-4.1").split(":")


def with_s3a() -> dict[str, str]:
    """The setting that gives Spark 3.5 Hadoop's S3 client too."""
    return {"spark.driver.extraClassPath": ":".join([*spark_jars("3.5"), class_path("s3a")])}


def spark_environment(version: Version, changes: Mapping[str, str | None] | None = None) -> dict[str, str]:
    """An environment with no keys, in which `python`, `spark-sql` and `spark-submit` are that Spark's.

    A change to None removes the variable.
    """
    variables = os.environ | {
        "PATH": f"{DEV / f'spark-{version}' / 'bin'}:{os.environ['PATH']}",
        "JAVA_HOME": str(SPARK_JAVA_HOME),
        "JAVA_TOOL_OPTIONS": " ".join(QUICK_START),
        "SPARK_CONF_DIR": str(Path(__file__).with_name("spark_conf")),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
    }
    return {name: value for name, value in {**variables, **(changes or {})}.items() if value is not None}


def catalog_settings(name: str, properties: Mapping[str, str]) -> dict[str, str]:
    """Spark's settings for an Iceberg catalog `name` with these catalog properties."""
    prefix = f"spark.sql.catalog.{name}"
    return {prefix: "org.apache.iceberg.spark.SparkCatalog"} | {f"{prefix}.{k}": v for k, v in properties.items()}


def catalog_properties(
    server: Server, credentials: Credentials | None = None, *, bucket: str = BUCKET
) -> dict[str, str]:
    """What Iceberg's Java REST client needs to reach a bucket, signing with SigV4."""
    key = credentials or server.admin
    properties = {
        "catalog-impl": "org.apache.iceberg.rest.RESTCatalog",
        "uri": f"{server.endpoint}/iceberg",
        "warehouse": bucket,
        "rest.auth.type": "sigv4",
        "rest.signing-name": "s3tables",
        "rest.signing-region": REGION,
        "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint": server.endpoint,
        "client.region": REGION,
    }
    for plane in ("rest", "s3"):
        properties[f"{plane}.access-key-id"] = key.access_key_id
        properties[f"{plane}.secret-access-key"] = key.secret_access_key
        if key.session_token:
            properties[f"{plane}.session-token"] = key.session_token
    return properties


class Spark:
    """A PySpark session with Iceberg's jars and SQL extensions, working and logging in `folder`.

    It starts in the background; the first call waits for it. Calls come from one thread at a time.
    """

    def __init__(
        self,
        version: Version,
        folder: Path,
        settings: Mapping[str, str] | None = None,
        env: Mapping[str, str | None] | None = None,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.version = version
        self.log = folder / "spark.log"
        self._connection, far_end = multiprocessing.Pipe()
        with far_end, self.log.open("ab") as log:
            self._process = subprocess.Popen(
                ["python", "-P", str(Path(__file__).with_name("spark_driver.py")), str(far_end.fileno())],
                cwd=folder,
                env=spark_environment(version, env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[far_end.fileno()],
                process_group=0,
            )
        chosen = {**EXTENSIONS, "spark.local.dir": str(folder), **(settings or {})}
        if "spark.jars" not in chosen:
            chosen.setdefault("spark.driver.extraClassPath", ":".join(spark_jars(version)))
        self._connection.send(chosen)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def sql(self, statement: str) -> list[tuple[Any, ...]]:
        """The statement's rows. Timestamps come as naive datetimes, in UTC."""
        rows: list[tuple[Any, ...]] = self.python("result = spark.sql(statement).collect()", statement=statement)
        return rows

    def python(self, code: str, **variables: Any) -> Any:
        """Runs `code` beside the session, with `spark` and `variables` defined, and returns its `result`."""
        try:
            self._connection.send((code, variables))
            error, result = self._connection.recv()
        except EOFError, OSError:
            raise RuntimeError(f"Spark has ended:\n{tail(self.log)}") from None
        if error:
            raise SparkError(error)
        return result

    def add_catalog(self, name: str, properties: Mapping[str, str]) -> None:
        """Spark reads a catalog's settings at its first use, so `name` must be new to this session."""
        self.python("for pair in settings.items(): spark.conf.set(*pair)", settings=catalog_settings(name, properties))

    def close(self) -> None:
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._connection.close()

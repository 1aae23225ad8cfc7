"""Java, the pinned jars, and small Java programs of the tests' own."""

import hashlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from harness.environment import DEV, ROOT

JAVA_HOME = DEV / "runtime" / "lib" / "jvm"
SPARK_JAVA_HOME = DEV / "spark" / "lib" / "jvm"

# These JVMs live for seconds or minutes on few cores, where the optimizing compiler costs more than it gains.
# Benchmarks must not use them: they would slow a peer down.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:ReservedCodeCacheSize=256m", "-XX:-UsePerfData")

# The profiles of tools/pins/pom.xml. "kit" is Iceberg 1.10.1 with its kit and reference server; "iceberg" is 1.12.0.
type Jars = Literal["kit", "iceberg", "spark-3.5", "spark-4.1", "s3a", "kafka", "kafka-sink"]


def class_path(jars: Jars) -> str:
    return (DEV / f"classpath-{jars}" / "list").read_text().strip()


def java_command(jars: Jars, main: str | Path, *arguments: str, options: Sequence[str] = QUICK_START) -> list[str]:
    """The command that runs `main`: a class in the jars, or a source file whose class is named after it."""
    path = class_path(jars)
    if isinstance(main, Path):
        path, main = f"{_compile(main, path)}:{path}", main.stem
    return [str(JAVA_HOME / "bin" / "java"), *options, "-Dfile.encoding=UTF-8", "-cp", path, main, *arguments]


def spark_java_command(main: Path, *arguments: str) -> list[str]:
    """The same with Spark 3.5's Java, its Hadoop and Hive, Iceberg, and Hadoop's S3 client."""
    [own] = (DEV / "spark-3.5").glob("lib/*/site-packages/pyspark/jars")
    path = f"{class_path('spark-3.5')}:{class_path('s3a')}:{own}/*"
    classes = _compile(main, path, SPARK_JAVA_HOME)
    logging = f"-Dlog4j2.configurationFile={Path(__file__).with_name('spark_conf') / 'log4j2.properties'}"
    return [str(SPARK_JAVA_HOME / "bin/java"), *QUICK_START, logging, "-cp", f"{classes}:{path}", main.stem, *arguments]


def run_java(
    jars: Jars, main: str | Path, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None
) -> str:
    """Runs `main` to its end and returns what it printed. A failure raises with its standard error."""
    return _run(java_command(jars, main, *arguments), stdin, env)


def _compile(source: Path, path: str, home: Path = JAVA_HOME) -> Path:
    """Compiles `source` with the Java files beside it, once for each version of them."""
    sources = sorted(source.parent.glob("*.java"))
    version = hashlib.sha256(b"".join([path.encode(), *(file.read_bytes() for file in sources)])).hexdigest()
    classes = ROOT / "build" / "java" / f"{source.stem}-{version[:16]}"
    if not (classes / "done").exists():
        javac = [str(home / "bin" / "javac"), *(f"-J{option}" for option in QUICK_START), "-proc:none"]
        _run(
            [
                *javac,
                "-encoding",
                "UTF-8",
                "-cp",
                path,
                "-sourcepath",
                str(source.parent),
                "-d",
                str(classes),
                str(source),
            ]
        )
        (classes / "done").touch()
    return classes


def _run(command: list[str], stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    result = subprocess.run(command, input=stdin, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{Path(command[0]).name} ended with status {result.returncode}:\n{result.stderr[-8000:]}")
    return result.stdout

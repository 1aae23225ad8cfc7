"""`nilas table import` beside plain copies of the same files, from a folder and from MinIO."""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from compaction import LOAD, generate_lineitem, seconds
from harness.back_ends import STORAGE_KEY
from harness.clients import s3_client
from harness.environment import isolate_process, unique_name
from harness.server import NILAS, Server
from harness.services import Minio
from harness.spark import Spark, catalog_settings

# TPC-H's scale factor, and the number of files.
CASES = [(3, 24), (0.2, 2000)]
ROUNDS = 3


def median_seconds(action: Callable[[], object]) -> float:
    def once() -> float:
        os.sync()
        return seconds(action)

    return statistics.median(once() for _ in range(ROUNDS))


def compare(server: Server, minio: Minio, table: Path) -> None:
    files = [file for file in table.rglob("*") if file.is_file() and not file.name.startswith(".")]
    source, target, peaks = minio.client(), s3_client(server, max_pool_connections=16), []
    source_key = {f"NILAS_SOURCE_{name[4:]}": value for name, value in STORAGE_KEY.environment().items()}

    def each_file(copy: Callable[[Path], object]) -> None:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(copy, files))

    def key(file: Path) -> str:
        return str(file.relative_to(table.parent))

    def run_import(*place: str) -> None:
        name = f"lake.default.{unique_name('t')}"
        command = [str(NILAS), "table", "import", *place, name]
        with subprocess.Popen(
            command, env=server.client_environment() | source_key, stdout=subprocess.DEVNULL
        ) as process:
            peak = 0
            while process.poll() is None:
                peak = peak_kib(process.pid) or peak
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.005)
        assert process.returncode == 0
        peaks.append(peak / 1024)
        server.cli("table", "drop", name)  # Or it would be compacted during the next round.

    def copy_on_disk() -> None:
        subprocess.run(["cp", "-r", table, table.with_name(unique_name("copy"))], check=True)
        os.sync()

    def from_minio(file: Path) -> None:
        body = source.get_object(Bucket=minio.bucket, Key=key(file))["Body"].read()
        target.put_object(Bucket="plain", Key=f"{key(file)}.copy", Body=body)

    each_file(lambda file: source.put_object(Bucket=minio.bucket, Key=key(file), Body=file.read_bytes()))
    times = [
        median_seconds(lambda: run_import(str(table))),
        median_seconds(copy_on_disk),
        median_seconds(
            lambda: each_file(
                lambda file: target.put_object(Bucket="plain", Key=f"{key(file)}.copy", Body=file.read_bytes())
            )
        ),
        median_seconds(lambda: run_import(f"s3://{minio.bucket}/{table.name}", "--source-endpoint", minio.endpoint)),
        median_seconds(lambda: each_file(from_minio)),
    ]
    size = sum(file.stat().st_size for file in files) >> 20
    print(
        f"| {len(files):,} files, {size} MiB | {' | '.join(f'{each:.2f}' for each in times)} | {max(peaks):.0f} |",
        flush=True,
    )


def peak_kib(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) if found else 0


def main() -> None:
    isolate_process()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Spark("3.5", folder / "spark", catalog_settings("old", {"type": "hadoop", "warehouse": name})) as spark:
            for number, (scale, files) in enumerate(CASES):
                rows = generate_lineitem(scale, folder)
                spark.sql(f"CREATE TABLE old.db.t{number} USING iceberg AS SELECT * FROM parquet.`{rows}` LIMIT 0")
                spark.python(LOAD, source=str(rows), files=files, name=f"old.db.t{number}")
                shutil.rmtree(rows)
        print(
            "| Seconds | Import a folder | `cp -r` and `sync` | boto3 into Nilas | Import from MinIO "
            "| boto3 from MinIO into Nilas | Import's peak, MiB |"
        )
        print("|---" * 7 + "|")
        with Server(folder / "nilas") as server, Minio(folder / "minio") as minio:
            server.cli("bucket", "create", "plain", "--kind", "warehouse")
            for number in range(len(CASES)):
                compare(server, minio, folder / f"db/t{number}")


if __name__ == "__main__":
    main()

"""How many acknowledged commits eight writers of the FileSystem catalog lose, on Nilas and on MinIO."""

import tempfile
from pathlib import Path

from harness.back_ends import STORAGE_KEY
from harness.environment import isolate_process
from harness.file_system_race import race
from harness.server import Server
from harness.services import Minio

WRITERS, COMMITS_EACH = 8, 25


def main() -> None:
    isolate_process()
    with (
        tempfile.TemporaryDirectory() as name,
        Server(Path(name, "nilas")) as nilas,
        Minio(Path(name, "minio")) as minio,
    ):
        nilas.cli("bucket", "create", minio.bucket, "--kind", "warehouse")
        for title, endpoint, key in [("Nilas", nilas.endpoint, nilas.admin), ("MinIO", minio.endpoint, STORAGE_KEY)]:
            outcome = race(endpoint, key, minio.bucket, WRITERS, COMMITS_EACH)
            lost = len(set(outcome.acknowledged) - set(outcome.in_table))
            print(f"{title}: {len(outcome.acknowledged)} of {WRITERS * COMMITS_EACH} acknowledged, {lost} of them lost")


if __name__ == "__main__":
    main()

"""Writers of Iceberg's FileSystem catalog, each in its own process, that all append to one table."""

import os
import subprocess
from dataclasses import dataclass

from harness.environment import Credentials
from harness.java import spark_java_command
from harness.services import JAVA_SOURCES


@dataclass(frozen=True)
class Race:
    # A file for each commit.
    acknowledged: list[str]
    in_table: list[str]


def race(endpoint: str, key: Credentials, bucket: str, writers: int, commits_each: int) -> Race:
    env = os.environ | key.environment()
    command = spark_java_command(JAVA_SOURCES / "FileSystemWriter.java", endpoint, f"s3a://{bucket}/warehouse")
    subprocess.run([*command, "create"], env=env, check=True)
    pipe = subprocess.PIPE
    processes = [
        subprocess.Popen([*command, f"writer{number}", str(commits_each)], env=env, stdin=pipe, stdout=pipe, text=True)
        for number in range(writers)
    ]
    try:
        for process in processes:
            assert process.stdout
            assert process.stdout.readline() == "ready\n"
        for process in processes:
            print(file=process.stdin, flush=True)
        acknowledged = [path for process in processes for path in process.communicate()[0].split()]
    finally:
        for process in processes:
            process.kill()
    return Race(sorted(acknowledged), sorted(subprocess.check_output([*command, "read"], env=env, text=True).split()))

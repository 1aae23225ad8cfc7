"""Spark's three ways to run SQL. Each gives, for each statement, its rows as lists of text, or its error as text."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from harness.environment import free_port, tail
from harness.spark import SparkError, spark_environment, spark_jars
from harness.spark_sql import SparkSqlShell

START_SECONDS = 300


def launch_flags(settings):
    flags = [flag for name, value in settings.items() for flag in ("--conf", f"{name}={value}")]
    # Spark's own catalog stays in memory: a Hive one is slow to start.
    flags += ["--conf", "spark.sql.catalogImplementation=in-memory"]
    return ["--driver-class-path", ":".join(spark_jars("3.5")), *flags]


def run(command, folder):
    env = spark_environment("3.5", {"HOME": str(folder)})
    done = subprocess.run(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return done.returncode, done.stdout.decode(errors="replace")


def sql_session(statements, settings, folder):
    outcomes = []
    with SparkSqlShell(["spark-sql", *launch_flags(settings)], folder, spark_environment("3.5")) as shell:
        for statement in statements:
            logged = shell.log.stat().st_size
            try:
                outcomes.append([list(row) for row in shell.sql(statement)])
            except SparkError:
                outcomes.append(shell.log.read_bytes()[logged:].decode(errors="replace"))
    return outcomes


def batch_job(statements, settings, folder):
    (folder / "statements.json").write_text(json.dumps(statements))
    job = Path(__file__).with_name("batch_job.py")
    status, output = run(["spark-submit", *launch_flags(settings), job, "statements.json", "outcomes.json"], folder)
    assert status == 0, output[-4000:]
    return json.loads((folder / "outcomes.json").read_text())


@contextmanager
def running_thrift_server(settings, folder):
    """Yields its JDBC address."""
    port, log = free_port(), folder / "thrift-server.log"
    command = ["spark-submit", "--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"]
    command += [*launch_flags(settings), "spark-internal"]
    for setting in ("hive.server2.thrift.bind.host=127.0.0.1", f"hive.server2.thrift.port={port}"):
        command += ["--hiveconf", setting]
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=spark_environment("3.5"), stdout=output, stderr=output, process_group=0
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(port):
            assert process.poll() is None, tail(log)
            assert time.monotonic() < deadline, tail(log)
            time.sleep(0.1)
        yield f"jdbc:hive2://127.0.0.1:{port}"
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def thrift_server(statements, settings, folder):
    # Each goes in a flag: from a file, beeline mixes its line editor's output into the rows.
    marker = ["-e", "SELECT '<next>'"]
    script = [flag for statement in statements for flag in (*marker, "-e", statement)]
    with running_thrift_server(settings, folder) as address:
        options = ["--silent=true", "--force=true", "--showHeader=false", "--outputformat=tsv2"]
        _, output = run(["beeline", "-u", address, *options, *script, *marker], folder)
    printed = output.replace(f"0: {address}> ", "").split("<next>\n")[1:-1]
    assert len(printed) == len(statements), output[-4000:]
    return [text if "Error: " in text else [line.split("\t") for line in text.splitlines() if line] for text in printed]

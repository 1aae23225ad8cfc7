"""The far end of harness.spark.Spark. It runs in a Spark's own virtualenv: spark_driver.py SOCKET_FD."""

import re
import sys
from multiprocessing.connection import Connection
from typing import Any

from pyspark.sql import SparkSession


def plain(value: Any) -> Any:
    """Replaces Spark's classes, which the other end lacks, with Python's."""
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return bytes(value) if isinstance(value, bytearray) else value


def serve(connection: Connection) -> None:
    builder = SparkSession.builder
    for name, value in connection.recv().items():
        builder = builder.config(name, value)
    spark = builder.getOrCreate()
    while True:
        code, variables = connection.recv()
        scope = {"spark": spark, "result": None, **variables}
        try:
            exec(code, scope)
            connection.send((None, plain(scope["result"])))
        except Exception as error:
            without_frames = re.sub(r"\n\t+(at |\.\.\. ).*", "", str(error))
            connection.send((f"{type(error).__name__}: {without_frames}", None))


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))

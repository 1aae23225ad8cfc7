"""A job for spark-submit: batch_job.py STATEMENTS_FILE OUTCOMES_FILE, both JSON."""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession


def outcome(spark, statement):
    try:
        return [[str(cell) for cell in row] for row in spark.sql(statement).collect()]
    except Exception as error:
        return str(error)


if __name__ == "__main__":
    session = SparkSession.builder.getOrCreate()
    statements = json.loads(Path(sys.argv[1]).read_text())
    Path(sys.argv[2]).write_text(json.dumps([outcome(session, statement) for statement in statements]))

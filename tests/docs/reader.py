"""Follows a page of docs/ as its reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from harness.clients import bare_duckdb
from harness.environment import BUILD, ROOT
from harness.spark import spark_environment, spark_jars
from harness.spark_sql import SparkSqlShell


class Reader:
    """Works in `folder`, which holds Spark's jars, with `nilas` on the PATH and the server's key in the environment."""

    def __init__(self, page, server, folder):
        text = (ROOT / "docs" / page).read_text()
        text = text.replace("127.0.0.1:8181", f"127.0.0.1:{server.port}")
        text = text.replace("YOUR_KEY_ID", server.admin.access_key_id)
        text = text.replace("YOUR_SECRET", server.admin.secret_access_key)
        self.unread = {}
        heading = None
        for match in re.finditer(r"^#+ ([^\n]+)|^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            heading = match[1] or heading
            if match[3]:
                assert self.unread.setdefault((heading, match[2]), match[3]) == match[3], f"two examples in {heading}"

        self.folder = folder
        self.env = spark_environment("3.5", server.client_environment() | {"HOME": str(folder)})
        self.env["PATH"] = f"{BUILD}{os.pathsep}{self.env['PATH']}"
        for file in [*map(Path, spark_jars("3.5")), ROOT / "dev"]:
            (folder / file.name).symlink_to(file)

    def take(self, heading, language):
        return self.unread.pop((heading, language))

    def shell(self, heading):
        self._run("bash", "-ec", self.take(heading, "sh"))

    def python(self, heading, interpreter=sys.executable):
        """What the example prints."""
        return self._run(interpreter, "-c", self.take(heading, "python"))

    def spark_sql(self, heading):
        """The spark-sql that the example opens."""
        return SparkSqlShell(["bash", "-ec", self.take(heading, "sh")], self.folder, self.env)

    def sql(self, heading, session):
        """The rows of the example's last statement."""
        return [session.sql(statement) for statement in self.take(heading, "sql").split(";")[:-1]][-1]

    def duckdb(self, heading, init=""):
        """The rows of the example's last statement."""
        with bare_duckdb() as connection:
            connection.execute(f"SET file_search_path = '{self.folder}'")
            # The pinned extensions are loaded already, and INSTALL would download others.
            connection.execute(re.sub(r"(?i)\b(INSTALL|LOAD) \w+;", "", init) + self.take(heading, "sql"))
            return connection.fetchall()

    def _run(self, *command):
        result = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

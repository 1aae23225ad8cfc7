"""The `spark-sql` shell, driven one statement at a time through its prompt."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from harness.environment import tail
from harness.spark import SparkError


class SparkSqlShell:
    """Runs `command`, which opens spark-sql, working and logging in `folder`."""

    def __init__(self, command: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
        self.log = folder / "spark-sql.log"
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                errors="replace",
                process_group=0,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self._process.pid, signal.SIGTERM)
        self._process.communicate()

    def sql(self, statement: str) -> list[tuple[str, ...]]:
        """The statement's rows, as the shell prints them."""
        assert self._process.stdin
        assert self._process.stdout
        # The shell abandons a line at its first failure, so the second marker shows that the statement succeeded.
        self._process.stdin.write(
            f"SELECT '<begin>'; {' '.join(statement.split())}; SELECT '<end>';\nSELECT '<idle>';\n"
        )
        self._process.stdin.flush()
        lines = []
        for line in self._process.stdout:
            if line == "<idle>\n":
                break
            lines.append(line.removesuffix("\n"))
        if "<end>" not in lines:
            raise SparkError(f"{statement}\n{tail(self.log, 150)}")
        rows = lines[lines.index("<begin>") + 1 : lines.index("<end>")]
        return [tuple(cell.strip() for cell in row.split("\t")) for row in rows]

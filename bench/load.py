"""The benchmarks' load generator: wrk, on one thread, sending requests that were signed beforehand."""

import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from harness.environment import DEV
from harness.wire import Request

WRK = DEV / "servers" / "bin" / "wrk"
SCRIPT = Path(__file__).with_suffix(".lua")
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Measurement:
    calls: int
    seconds: float
    received_bytes: int
    p50_ms: float
    p99_ms: float

    @property
    def rate(self) -> float:
        return self.calls / self.seconds


def _write(requests: Iterable[Request], file: IO[bytes]) -> None:
    previous = None
    for request in requests:
        head, same = request.head(), request.body == previous
        file.write(f"{len(head)} {'same' if same else len(request.body)}\n".encode() + head)
        file.write(b"" if same else request.body)
        previous = request.body
    file.flush()


def measure(
    port: int,
    requests: Iterable[Request],
    *,
    connections: int,
    seconds: int,
    cycle: bool = True,
    strict: bool = True,
    tls: bool = False,
) -> Measurement:
    """Sends the requests in order to a loopback port for `seconds`; without `cycle`, only until they run out.

    Only the calls that succeed count. With `strict` it raises if any fails.
    """
    with tempfile.NamedTemporaryFile() as file:
        _write(requests, file)
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", f"--timeout={PATIENCE_SECONDS}s", f"--script={SCRIPT}"]
        command = [
            str(WRK),
            *options,
            f"{'https' if tls else 'http'}://127.0.0.1:{port}",
            "--",
            file.name,
            "cycle" if cycle else "once",
        ]
        output = subprocess.check_output(command, text=True, timeout=seconds + PATIENCE_SECONDS)
    calls, duration_us, received, p50_us, p99_us, failures = map(int, output.splitlines()[-1].split())
    if (failures and strict) or calls <= failures:
        raise RuntimeError(f"{failures} of {calls} calls failed:\n{output}")
    return Measurement(calls - failures, duration_us / 1e6, received, p50_us / 1e3, p99_us / 1e3)


def memory_mib(pid: int, *, peak: bool = False) -> float:
    """A process's resident memory: now, or the most that it has been."""
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields["VmHWM" if peak else "VmRSS"].split()[0]) / 1024

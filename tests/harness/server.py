"""The real `nilas` binary, as a server and as a command-line client."""

import http.client
import json
import os
import signal
import ssl
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from harness.back_ends import back_ends_under_test
from harness.certificates import Authority
from harness.environment import BUILD, Credentials, free_port, tail

NILAS = BUILD / "nilas"
ADMIN = Credentials("NILASTESTADMIN000001", "a-secret-for-tests-only-0123456789abcdef")
PATIENCE_SECONDS = 60


def wait_until(holds: Callable[[], object], *, pause_seconds: float = 0.01) -> None:
    """For what a server does in its own time."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, f"still not so after {PATIENCE_SECONDS} s"
        time.sleep(pause_seconds)


class Server:
    """`nilas serve FLAG...` on a free loopback port, keeping its data and its log in `folder`.

    As a context manager it starts on entry, and on exit it stops and must exit cleanly. With `tls` it speaks HTTPS.
    """

    def __init__(
        self, folder: Path, *flags: str, env: Mapping[str, str] | None = None, tls: Authority | None = None
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data = folder / "data"
        self.log = folder / "server.log"
        self.port = free_port()
        self.endpoint = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.ca_bundle = str(tls.certificate) if tls else None
        self.admin = ADMIN
        self.flags = [*flags, *(("--tls-cert", str(tls.chain), "--tls-key", str(tls.key)) if tls else ())]
        # A command that ends by executing its arguments, to run the server in.
        self.launcher: list[str] = []
        self.program = NILAS
        self.env = back_ends_under_test() | dict(env or {})
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        # A new server sets space aside in the background, which tests that watch its files must not see.
        wait_until(lambda: "NILAS_STORAGE" in self.env or (self.disk / "storage/.reserve/space").exists())
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self.stop()

    def __getstate__(self) -> dict[str, Any]:
        """Another process can be its client, and cannot stop it."""
        return self.__dict__ | {"_process": None}

    @property
    def pid(self) -> int:
        assert self._process, "the server is not running"
        return self._process.pid

    def stored(self, location: str) -> Path:
        """Where the file or folder at an s3:// address lies on disk."""
        return self.data / "storage" / location.removeprefix("s3://")

    def use_small_disk(self, mebibytes: int) -> None:
        """Before the start: the server gets a disk of its own, which `disk` leads to while it runs."""
        self.data.mkdir()
        mount = f'mount -t tmpfs -o size={mebibytes}m none "{self.data}"; exec "$@"'
        self.launcher = ["unshare", "-rm", "sh", "-ec", mount, "sh"]

    @property
    def disk(self) -> Path:
        """The data directory as the running server sees it."""
        return Path(f"/proc/{self.pid}/root{self.data.absolute()}")

    def start(self) -> None:
        """Returns once the server is ready. The port and the data are the same at each start."""
        assert not self._process, "the server is running already"
        place = ["--data", str(self.data), "--listen", f"127.0.0.1:{self.port}"]
        command = [*self.launcher, str(self.program), "serve", *place, *self.flags]
        admin = {
            "NILAS_ADMIN_ACCESS_KEY_ID": self.admin.access_key_id,
            "NILAS_ADMIN_SECRET_ACCESS_KEY": self.admin.secret_access_key,
        }
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(command, env=os.environ | admin | self.env, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                status = self._end(signal.SIGKILL)
                raise RuntimeError(f"the server did not become ready (status {status}):\n{tail(self.log)}")
            time.sleep(0.002)

    def stop(self) -> None:
        """Sends SIGTERM, and raises unless the server then exits with status 0."""
        if status := self._end(signal.SIGTERM):
            raise RuntimeError(f"the server ended with status {status}:\n{tail(self.log)}")

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def restart(self, *, kill: bool = False) -> None:
        if kill:
            self.kill()
        else:
            self.stop()
        self.start()

    def client_environment(self, credentials: Credentials | None = None) -> dict[str, str]:
        """The variables that lead the CLI to this server."""
        trust = {"AWS_CA_BUNDLE": self.ca_bundle} if self.ca_bundle else {}
        return {"NILAS_ENDPOINT": self.endpoint} | trust | (credentials or self.admin).environment()

    def cli(
        self, *arguments: str, credentials: Credentials | None = None, check: bool = True, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Runs `nilas ARGUMENT...` against this server. With `check`, a failure raises with its message."""
        result = subprocess.run(
            [str(self.program), *arguments],
            env=os.environ | (self.env if arguments[:1] == ("data",) else {}) | self.client_environment(credentials),
            input=stdin,
            capture_output=True,
            text=True,
        )
        if check and result.returncode:
            raise RuntimeError(f"nilas {' '.join(arguments)} ended with status {result.returncode}: {result.stderr}")
        return result

    def data_cli(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        """Runs `nilas data ARGUMENT...` on the data directory. It does not raise."""
        return self.cli("data", *map(str, arguments), "--data", str(self.data), check=False)

    def cli_json(self, *arguments: str, credentials: Credentials | None = None) -> Any:
        return json.loads(self.cli(*arguments, "--json", credentials=credentials).stdout)

    def _is_ready(self) -> bool:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=5)
        if self.ca_bundle:
            trust = ssl.create_default_context(cafile=self.ca_bundle)
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=5, context=trust)
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    def _end(self, how: signal.Signals) -> int:
        process, self._process = self._process, None
        assert process, "the server is not running"
        process.send_signal(how)
        try:
            return process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.wait()

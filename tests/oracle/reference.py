"""Iceberg's reference server, and the outcome of a request to it or to Nilas."""

import http.client
import itertools
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from harness.java import java_command

type Json = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    status: int
    reply: Json

    @classmethod
    def of(cls, status: int, text: bytes) -> Self:
        try:
            return cls(status, json.loads(text))
        except ValueError:  # The reference server answers in HTML when it cannot parse a request.
            page = text.decode("latin-1")
            messages = re.findall(r"<th>MESSAGE:</th><td>(.*?)</td>", page, re.DOTALL)
            return cls(status, {"error": {"message": messages[0] if messages else page}})

    @property
    def accepted(self) -> bool:
        return self.status == 200

    def __str__(self) -> str:
        return "200" if self.accepted else f"{self.status} {self.reply['error']['message']}"


class Reference:
    """As a context manager, it runs the server. Each table or view in it serves one comparison."""

    def __enter__(self) -> Self:
        command = java_command("kit", Path(__file__).with_name("ReferenceServer.java"))
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdout
        self._connection = http.client.HTTPConnection("127.0.0.1", int(self._process.stdout.readline()), timeout=60)
        self._numbers = itertools.count()
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
        self._process.communicate()

    def new_name(self) -> str:
        return f"n{next(self._numbers)}"

    def adopt(self, name: str, loaded: Json) -> Outcome:
        """Has Java read and use a table or view of Nilas. The reply is its metadata as Java writes it."""
        return self._post(f"/adopt/{name}", loaded)

    def post(self, path: str, body: Json) -> Outcome:
        """`path` follows that of the namespace."""
        return self._post(f"/v1/namespaces/ns{path}", body)

    def _post(self, path: str, body: Json) -> Outcome:
        # After some failures the server closes the connection without saying so.
        self._connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        reply = self._connection.getresponse()
        outcome = Outcome.of(reply.status, reply.read())
        if not outcome.accepted:
            self._connection.close()
        return outcome

"""Sends each request to both servers. The reference starts each from Nilas's state, so differences never add up."""

import json
import time
from collections import Counter
from dataclasses import dataclass

from harness.rest import Catalog, namespace_path
from oracle.differences import Step, agree, in_one_form
from oracle.reference import Json, Outcome, Reference


@dataclass
class Subject:
    """A table or a view, by its names in the two servers."""

    kind: str
    name: str
    twin: str
    # Nilas's last reply, and whether that described a table that is only staged.
    loaded: Json
    staged: bool = False

    @property
    def metadata(self) -> Json:
        return dict(self.loaded["metadata"])


class Comparison:
    def __init__(self, catalog: Catalog, namespace: str, reference: Reference) -> None:
        self._catalog = catalog
        self._namespace = namespace_path(namespace)
        self._reference = reference
        self.reasons: Counter[str] = Counter()

    def create(self, kind: str, request: Json) -> Subject | None:
        """`kind` is "tables" or "views". Returns what Nilas created, if anything."""
        name = self._reference.new_name()
        ours = self._compare(f"/{kind}", f"/{kind}", request | {"name": name}, None)
        if not ours.accepted:
            return None
        subject = Subject(kind, name, "", ours.reply, staged=request.get("stage-create", False))
        self._share(subject)
        return subject

    def commit(self, subject: Subject, requirements: list[Json], updates: list[Json]) -> Outcome:
        request = {"requirements": requirements, "updates": updates}
        before = None if subject.staged else subject.loaded
        ours = self._compare(f"/{subject.kind}/{subject.name}", f"/{subject.kind}/{subject.twin}", request, before)
        if ours.accepted:
            subject.loaded, subject.staged = ours.reply, False
        elif before:
            loaded = self._catalog.call("GET", f"{self._namespace}/{subject.kind}/{subject.name}")
            assert loaded["metadata"] == before["metadata"], f"a refused commit had an effect: {json.dumps(request)}"
        self._share(subject)
        return ours

    def _share(self, subject: Subject) -> None:
        subject.twin = self._reference.new_name()
        if subject.staged:
            return
        read = self._reference.adopt(subject.twin, subject.loaded)
        assert read.accepted, f"Java cannot use what Nilas accepted: {read}\n{json.dumps(subject.metadata)}"
        assert in_one_form(subject.metadata) == in_one_form(read.reply), "Java reads the metadata as something else"

    def _compare(self, our_path: str, their_path: str, request: Json, before: Json | None) -> Outcome:
        started_ms = time.time_ns() // 1_000_000
        reply = self._catalog.request("POST", self._namespace + our_path, request)
        ours = Outcome.of(reply.status_code, reply.content)
        theirs = self._reference.post(their_path, request)
        ended_ms = time.time_ns() // 1_000_000

        context = f"request: {json.dumps(request)}\nbefore: {json.dumps(before and before['metadata'])}"
        reason = agree(ours, theirs)
        assert reason, f"Nilas: {ours}\nreference: {theirs}\n{context}"
        self.reasons[reason] += 1
        if ours.accepted and theirs.accepted:
            wrote = not before or ours.reply["metadata-location"] != before["metadata-location"]
            step = Step(before and before["metadata"], request, wrote, started_ms, ended_ms)
            actual, expected = step.comparable(ours.reply["metadata"], theirs.reply["metadata"])
            assert actual == expected, context
        return ours

"""Every way in which Nilas differs on purpose from the reference server of Iceberg 1.10.1. Any other is a fault."""

import json
import re
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from oracle.reference import Json, Outcome

# Nilas refuses these, which the reference accepts: the reason, and a pattern for Nilas's message.
STRICTER = {
    "format v4 is not adopted": r"Unsupported format version",
    "Parquet and Spark have no such type": r"Invalid type '(decimal|fixed)",
    "the default does not fit its column": r"Invalid default for field .* of type (decimal|time)",
    "later Java commits, scans or writes would fail": r"Table property \S+ must ",
    "Java could not read the partitions": r"Conflicting partition fields|field id more than once|unknown transform",
    "the snapshot could not be read": r"'manifest-list'",
    "time travel would fail": r"needs schema",
    "the next id would overflow, or is reserved": r"Invalid field id|would overflow|cannot have id -1",
    "the spec has no negative numbers here": r"of snapshot \S+ cannot be negative",
    "a snapshot's ancestry would never end": r"its own parent",
    "PyIceberg could not load the table": r"operation must be",
    "main is a branch, as later versions of Java insist": r"Cannot set main to a tag",
    "the reference would take any JSON for a level": r"element of 'default-namespace'",
    "strict decoders need padded Base64": r"must be Base64",
    "a property is checked when it is set, even if it is then removed": r"num-entries must be positive",
    "the view could not be queried": r"it has no query",
}

# Nilas accepts these, which the reference refuses: the reason, and a pattern for the reference's message.
MORE_LENIENT = {
    "-1 also names an added item that was there already": r"Cannot set last (added|version)",
    "the logs are kept in order whatever a client's clock says": r"Expected sorted|Invalid update timestamp",
    "the last sequence number never falls": r"greater than last sequence number",
    "any number of unknown snapshots may be removed": r"arraySize cannot be negative",
    "a default is rewritten in the spec's form": r"Cannot parse default as",
    "a null counts as absent": r"Cannot parse .*: null|literal from null",
    "only the end of a commit must be consistent": r"sourced from different field",
    "a column with an empty name may be a source": r"Invalid column name: \(empty\)",
    "Nilas chooses locations": r"path must not be null or empty",
    "Nilas chooses the ids of specs and orders": r"missing int: (spec|order)-id|order ID (must be 0|0 is reserved)",
}

# The reference answers 400 to these. Nilas answers 409, as Iceberg 1.11 does, so that the client tries again.
RETRIED = r"older than last sequence number|first-row-id is behind"


def agree(ours: Outcome, theirs: Outcome) -> str | None:
    """Why the two outcomes may be as they are: "same", the reason for a difference, or None if they may not."""
    if ours.status not in (200, 400, 409):
        return None
    if ours.accepted:
        return "same" if theirs.accepted else _reason(MORE_LENIENT, theirs)
    if ours.status == 409 and re.search(RETRIED, str(ours)):
        return None if theirs.accepted or theirs.status == 409 else "stale numbers are retried"
    if 409 in (ours.status, theirs.status):
        return "same" if _failed_requirement(ours) == _failed_requirement(theirs) else None
    return _reason(STRICTER, ours) if theirs.accepted else "same"


def _reason(patterns: dict[str, str], outcome: Outcome) -> str | None:
    return next((reason for reason, pattern in patterns.items() if re.search(pattern, str(outcome))), None)


def _failed_requirement(outcome: Outcome) -> str:
    # Java swaps the two UUIDs, and the servers know the table by different names.
    return re.sub(r"(UUID does not match|already exists).*", r"\1", str(outcome))


def _with_short_times(item: Json) -> Json:
    for key in ("initial-default", "write-default"):
        if isinstance(item.get(key), str):
            item[key] = re.sub(r"(:\d\d)(\.\d*[1-9])?\.?0*(\+00:00)?$", r"\1\2\3", item[key])
    return item


def in_one_form(metadata: Json) -> Json:
    """The metadata without the choices that mean nothing: the order of sets, empty fields and trailing zeros."""
    result: Json = json.loads(json.dumps(metadata), object_hook=_with_short_times)
    for schema in [*result["schemas"], result.get("schema", {})]:
        schema.get("identifier-field-ids", []).sort()
    for key in ("statistics", "partition-statistics"):
        result.get(key, []).sort(key=itemgetter("snapshot-id"))
    result.get("versions", []).sort(key=itemgetter("version-id"))
    for snapshot in result.get("snapshots", []):
        snapshot.setdefault("sequence-number", 0)
        if "first-row-id" not in snapshot:
            snapshot.pop("added-rows", None)
    blobs = [blob for file in result.get("statistics", []) for blob in file["blob-metadata"]]
    for holder in [result, *blobs, *result.get("encryption-keys", [])]:
        holder.setdefault("properties", {})
    return result


@dataclass(frozen=True)
class Step:
    """One request that both servers accepted."""

    # The metadata that both began with, unless the request was a create.
    before: Json | None
    request: Json
    # Whether Nilas wrote a metadata file.
    wrote: bool
    started_ms: int
    ended_ms: int

    def comparable(self, ours: Json, theirs: Json) -> tuple[Json, Json]:
        """Both results, which must now be equal: ours with its clock hidden, and theirs as Nilas means to differ."""
        ours, theirs = in_one_form(ours), in_one_form(theirs)
        # Nilas chooses locations, and each server its UUIDs.
        theirs["location"] = ours["location"]
        if "updates" not in self.request:
            theirs |= {key: ours[key] for key in ("table-uuid", "view-uuid") if key in ours}
        if "view-uuid" in ours:
            self._adjust_view(theirs)
        else:
            self._adjust_table(ours, theirs)
        return self._without_clock(ours), self._without_clock(theirs)

    def _adjust_view(self, theirs: Json) -> None:
        if self.before and not self.wrote:  # An update that sets what is there already expires no versions.
            theirs |= {key: in_one_form(self.before)[key] for key in ("versions", "version-log")}
        if self.before is None:  # The reference puts its own summary in place of the client's.
            theirs["versions"][0]["summary"] = self.request["view-version"]["summary"]

    def _adjust_table(self, ours: Json, theirs: Json) -> None:
        before = self.before or {}
        added = [one["snapshot"] for one in self.request.get("updates", []) if one["action"] == "add-snapshot"]
        # The reference notes when it staged a table.
        theirs["properties"].pop("created-at", None)
        # A new table's writers retry sooner and more often.
        if "updates" not in self.request:
            retries = {"commit.retry.min-wait-ms": "1", "commit.retry.num-retries": "12"}
            theirs["properties"] = retries | theirs["properties"]
        # An update that sets what is there already writes no file.
        if not self.wrote and before:
            theirs["metadata-log"] = before["metadata-log"]
        # The last sequence number never falls, and row ids that a snapshot skipped are not given out again.
        if "last-sequence-number" in theirs:
            numbers = [snapshot.get("sequence-number") or 0 for snapshot in added]
            theirs["last-sequence-number"] = max([before.get("last-sequence-number", 0), *numbers])
        if theirs.get("next-row-id", 0) < ours.get("next-row-id", 0):
            theirs["next-row-id"] = added[-1]["first-row-id"] + added[-1]["added-rows"]
        # Times come from the server's clock, but for the snapshot log's, which never run backwards or far ahead.
        theirs["last-updated-ms"] = self.ended_ms if self.wrote or not before else before["last-updated-ms"]
        latest = 0
        for entry in [*before.get("snapshot-log", [])[-1:], *theirs["snapshot-log"]]:
            if entry not in before.get("snapshot-log", []):
                is_far_ahead = entry["timestamp-ms"] > self.ended_ms + 60_000
                entry["timestamp-ms"] = max(latest, self.ended_ms if is_far_ahead else entry["timestamp-ms"])
            latest = max(latest, entry["timestamp-ms"])

    def _without_clock(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self._without_clock(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._without_clock(item) for item in value]
        is_time = key in ("timestamp-ms", "last-updated-ms")
        return "now" if is_time and self.started_ms <= value <= self.ended_ms else value

"""Random requests to create a table and to commit to it."""

import time
from random import Random
from typing import Any

from oracle.damage import damaged
from oracle.reference import Json
from oracle.schemas import SchemaMaker, chance, partition_spec, sort_order

# Within a table's location; the test puts them there.
MANIFEST_LIST = "metadata/empty-list.avro"
STATISTICS_FILE = "metadata/statistics.puffin"

DAY_MS = 86_400_000
PROPERTIES = {
    "owner": ["ice", "气象站", ""],
    "comment": ['a "b"\n\\'],
    "uuid": ["reserved"],
    "commit.retry.num-retries": ["0", "8", "8", "-1", "many"],
    "write.metadata.previous-versions-max": ["1", "3", "0", "50", "few"],
    "write.parquet.compression-codec": ["snappy"],
    "write.metadata.metrics.column.c1": ["full"],
    "history.expire.min-snapshots-to-keep": ["2", "5", "2.5"],
    "read.split.target-size": ["1024", "4096", "128m"],
}


def properties(random: Random) -> dict[str, str]:
    return {key: random.choice(PROPERTIES[key]) for key in random.sample(list(PROPERTIES), random.randint(0, 2))}


def create_table(random: Random, version: int) -> Json:
    schema = SchemaMaker(random, version, last_id=random.choice([-1, 0, 40])).schema()
    parts = {"schema": schema}
    if chance(random, 70):
        parts["partition-spec"] = partition_spec(random, schema, random.choice([1000, 1007]))
    if chance(random, 50):
        parts["write-order"] = sort_order(random, schema)
    chosen = {} if version == 2 and chance(random, 50) else {"format-version": str(version)}
    if chance(random, 4):
        chosen = {"format-version": random.choice(["0", "4", "5", "two"])}
    return (damaged(random, parts) if chance(random, 10) else parts) | {"properties": properties(random) | chosen}


def update(action: str, **fields: Any) -> Json:
    return {"action": action} | {key.replace("_", "-"): value for key, value in fields.items()}


def create_updates(staged: Json) -> list[Json]:
    """What a client sends to commit a staged table, before its own changes."""
    return [
        update("assign-uuid", uuid=staged["table-uuid"]),
        update("upgrade-format-version", format_version=staged["format-version"]),
        update("add-schema", schema=staged["schemas"][0]),
        update("set-current-schema", schema_id=-1),
        update("add-spec", spec=staged["partition-specs"][0]),
        update("set-default-spec", spec_id=-1),
        update("add-sort-order", sort_order=staged["sort-orders"][0]),
        update("set-default-sort-order", sort_order_id=-1),
        update("set-location", location=staged["location"]),
        update("set-properties", updates=staged["properties"]),
    ]


def requirement(random: Random, table: Json, holds: bool) -> Json:
    """One that holds or one that fails, though a random `assert-create` never holds."""
    offset = 0 if holds else random.choice([-1, 1])
    ref = random.choice([*table["refs"], "absent"])
    ref_id = table["refs"].get(ref, {}).get("snapshot-id")
    wrong_ref_id = random.choice([17, None if ref_id else 18])
    uuid = table["table-uuid"].upper() if holds else "00000000-0000-4000-8000-000000000000"
    choices = [
        {"type": "assert-table-uuid", "uuid": uuid},
        {"type": "assert-ref-snapshot-id", "ref": ref, "snapshot-id": ref_id if holds else wrong_ref_id},
        *([] if holds else [{"type": "assert-create"}]),
    ]
    for name, key in [
        ("last-assigned-field-id", "last-column-id"),
        ("current-schema-id", "current-schema-id"),
        ("last-assigned-partition-id", "last-partition-id"),
        ("default-spec-id", "default-spec-id"),
        ("default-sort-order-id", "default-sort-order-id"),
    ]:
        choices.append({"type": f"assert-{name}", name: table[key] + offset})
    return random.choice(choices)


class TableUpdates:
    """Makes the updates of one commit, keeping track of enough to make most of them possible."""

    def __init__(self, random: Random, table: Json) -> None:
        self.random = random
        self.table = table
        self.version = table["format-version"]
        self.schema = next(schema for schema in table["schemas"] if schema["schema-id"] == table["current-schema-id"])
        self.snapshot_ids = [snapshot["snapshot-id"] for snapshot in table["snapshots"]]
        self.sequence_number = table.get("last-sequence-number", 0)
        self.row_id = table.get("next-row-id", 0)

    def some(self) -> list[Json]:
        moves = [self._append] * 4 + [self._evolve_schema, self._evolve_spec, self._evolve_order, self._move_ref] * 2
        moves += [self._choose, self._prune, self._statistics, self._keys, self._settings] * 2
        moves += [self._expire] * (2 if self.snapshot_ids else 0)
        return [one for move in self.random.choices(moves, k=self.random.choice([1, 1, 2, 3])) for one in move()]

    def _ids(self, items: str, key: str) -> list[int]:
        return [item[key] for item in self.table[items]]

    def _snapshot_id(self) -> int:
        return self.random.choice(self.snapshot_ids) if self.snapshot_ids and chance(self.random, 93) else 404

    def _add_and_choose(self, add: Json, choose: Json) -> list[Json]:
        return [add, choose] if chance(self.random, 75) else [add]

    def _evolve_schema(self) -> list[Json]:
        schema = SchemaMaker(self.random, self.version, self.table["last-column-id"]).evolved(self.schema)
        if chance(self.random, 10):
            schema = self.random.choice(self.table["schemas"])
        return self._add_and_choose(update("add-schema", schema=schema), update("set-current-schema", schema_id=-1))

    def _evolve_spec(self) -> list[Json]:
        first_id = 1000 if self.version == 1 and chance(self.random, 85) else self.table["last-partition-id"] + 1
        spec = partition_spec(self.random, self.schema, first_id)
        if self.version == 1 and chance(self.random, 60):
            # A v1 spec keeps its old fields in place, as void ones when they are dropped.
            kept = max((old["fields"] for old in self.table["partition-specs"]), key=len)
            fields = [field | {"transform": "void", "name": f"v{field['field-id']}"} for field in kept] + spec["fields"]
            spec["fields"] = [field | {"field-id": 1000 + number} for number, field in enumerate(fields)]
        return self._add_and_choose(update("add-spec", spec=spec), update("set-default-spec", spec_id=-1))

    def _evolve_order(self) -> list[Json]:
        add = update("add-sort-order", sort_order=sort_order(self.random, self.schema))
        return self._add_and_choose(add, update("set-default-sort-order", sort_order_id=-1))

    def _choose(self) -> list[Json]:
        action, key, ids = self.random.choice(
            [
                ("set-current-schema", "schema-id", self._ids("schemas", "schema-id")),
                ("set-default-spec", "spec-id", self._ids("partition-specs", "spec-id")),
                ("set-default-sort-order", "sort-order-id", self._ids("sort-orders", "order-id")),
            ]
        )
        return [{"action": action, key: self.random.choice([*ids, *ids, -1, 99])}]

    def _prune(self) -> list[Json]:
        if chance(self.random, 50):
            return [update("remove-schemas", schema_ids=[self.random.choice([*self._ids("schemas", "schema-id"), 99])])]
        spec_id = self.random.choice([*self._ids("partition-specs", "spec-id"), 99])
        return [update("remove-partition-specs", spec_ids=[spec_id])]

    def _append(self) -> list[Json]:
        random = self.random
        skew_ms = random.choice([-DAY_MS, -500, DAY_MS]) if chance(random, 8) else 0
        snapshot: Json = {
            "snapshot-id": self._snapshot_id() if chance(random, 3) else random.getrandbits(63),
            "timestamp-ms": time.time_ns() // 1_000_000 + skew_ms,
            "manifest-list": f"{self.table['location']}/{MANIFEST_LIST}",
            "summary": {"operation": random.choice(["append", "overwrite", "delete", "replace"]), "engine": "oracle"},
            "schema-id": self.table["current-schema-id"],
        }
        if self.snapshot_ids and chance(random, 85):
            snapshot["parent-snapshot-id"] = self.snapshot_ids[-1]
        if self.version > 1 or chance(random, 3):
            snapshot["sequence-number"] = max(0, self.sequence_number + random.choice([1] * 9 + [4, 0, -1]))
            self.sequence_number = max(self.sequence_number, snapshot["sequence-number"])
        if self.version == 3 or chance(random, 3):
            first, added = max(0, self.row_id + random.choice([0] * 12 + [5, -1])), random.randint(0, 50)
            snapshot |= {"first-row-id": first, "added-rows": added}
            self.row_id = first + added
        self.snapshot_ids.append(snapshot["snapshot-id"])
        branch = random.choice(["main", "main", "main", "audit"])
        ref = update("set-snapshot-ref", ref_name=branch, type="branch", snapshot_id=snapshot["snapshot-id"])
        return self._add_and_choose(update("add-snapshot", snapshot=snapshot), ref)

    def _move_ref(self) -> list[Json]:
        name = self.random.choice(["main", "audit", "v1.0", "年末"])
        if chance(self.random, 30):
            return [update("remove-snapshot-ref", ref_name=name)]
        kind = "branch" if chance(self.random, 90 if name == "main" else 50) else "tag"
        ref = update("set-snapshot-ref", ref_name=name, type=kind, snapshot_id=self._snapshot_id())
        for key in ("min-snapshots-to-keep", "max-snapshot-age-ms", "max-ref-age-ms"):
            if chance(self.random, 15):
                ref[key] = self.random.choice([1, 7, 86_400, 86_400, 0])
        return [ref]

    def _expire(self) -> list[Json]:
        ids = sorted({self._snapshot_id() for _ in range(1 + len(self.snapshot_ids) // 3)})
        return [update("remove-snapshots", snapshot_ids=ids)]

    def _statistics(self) -> list[Json]:
        id_ = self._snapshot_id()
        path = f"{self.table['location']}/{STATISTICS_FILE}"
        file = {"snapshot-id": id_, "statistics-path": path, "file-size-in-bytes": self.random.randint(8, 9)}
        blob = {"type": "theta", "snapshot-id": id_, "sequence-number": 1, "fields": [1], "properties": {"ndv": "3"}}
        choices = [
            update("set-statistics", statistics=file | {"file-footer-size-in-bytes": 4, "blob-metadata": [blob]}),
            update("set-partition-statistics", partition_statistics=file),
            update("remove-statistics", snapshot_id=id_),
            update("remove-partition-statistics", snapshot_id=id_),
        ]
        return self.random.sample(choices, 2)

    def _keys(self) -> list[Json]:
        key_id = self.random.choice(["k1", "k2", "k3"])
        if chance(self.random, 40):
            return [update("remove-encryption-key", key_id=key_id)]
        key = {"key-id": key_id, "encrypted-key-metadata": self.random.choice(["AAEC", "/w==", "AAEC", "no*"])}
        return [update("add-encryption-key", encryption_key=key | {"encrypted-by-id": "kms", "properties": {"a": "b"}})]

    def _settings(self) -> list[Json]:
        other_uuid = "00000000-0000-4000-8000-000000000001"
        choices = [
            update("set-properties", updates=properties(self.random)),
            update("set-properties", updated=properties(self.random)),
            update("remove-properties", removals=self.random.sample(list(PROPERTIES), 3)),
            update("assign-uuid", uuid=self.table["table-uuid"] if chance(self.random, 80) else other_uuid),
            update("set-location", location=self.random.choice([self.table["location"] + "/", "s3://lake/elsewhere"])),
            update("upgrade-format-version", format_version=self.version + self.random.choice([0, 0, 0, 1, -1])),
        ]
        return self.random.sample(choices, 2)

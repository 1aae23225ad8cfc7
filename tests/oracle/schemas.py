"""Random schemas, partition specs and sort orders. Most are valid, and the rest are wrong in one small way."""

import copy
import itertools
from collections.abc import Iterator
from random import Random
from typing import Any

from oracle.reference import Json

# Each type with defaults to try: first those that are values of it, then some that are nearly.
TYPES: dict[str, tuple[list[Any], list[Any]]] = {
    "boolean": ([True, False], ["true", 1]),
    "int": ([0, -(2**31)], [2**31, 1.5, "1"]),
    "long": ([2**63 - 1, -7], [2**63, 2.0]),
    "float": ([1.5, -0.25], [3, "NaN"]),
    "double": ([2.0, 1e300], [3, "Infinity"]),
    "decimal(9, 2)": (["12.50", "-0.01"], ["12.5", "1.234", "1e1", 12.5, "12345678.00"]),
    "decimal(38,0)": (["9" * 38], ["1.0", ""]),
    "date": (["2024-02-29", "0001-01-01", "+10000-01-01", "-0001-12-31"], ["2023-02-29", "2024-2-9", 19000]),
    "time": (["23:59:59.999999", "07:30:00"], ["24:00:00", "07:30", "7:30:00"]),
    "timestamp": (["1969-12-31T23:59:59.5"], ["2020-01-01 00:00:00", "2020-01-01T00:00:00.1234567"]),
    "timestamptz": (["2020-01-01T10:00:00+00:00"], ["2020-01-01T10:00:00+02:00", "2020-01-01T10:00:00Z"]),
    "string": (["", '雪 "\\\n'], [5]),
    "uuid": (["0c6e2a1f-93b4-4f7d-8e55-1a2b3c4d5e6f"], ["0c6e2a1f"]),
    "fixed[2]": (["00FF"], ["00ff", "00", "00FG"]),
    "binary": (["", "0A1B2C"], ["ABC"]),
}
V3_TYPES: dict[str, tuple[list[Any], list[Any]]] = {
    "timestamp_ns": (["1970-01-02T00:00:00.000000001", "2020-01-01T00:00:00"], ["2300-01-01T00:00:00"]),
    "timestamptz_ns": (["1970-01-01T00:00:01+00:00"], ["2020-01-01T00:00:00"]),
    "unknown": ([], [1]),
    "variant": ([], [{}]),
    "geometry": ([], ["POINT (1 2)"]),
    "geometry(srid:3857)": ([], []),
    "geography": ([], []),
    "geography(srid:4269, karney)": ([], []),
}
ODD_TYPES = ["LONG", "decimal(39, 2)", "decimal(2, 5)", "fixed[0]", "text", "geometry()", "geography(a, flat)", "list"]
ODD_TRANSFORMS = ["bucket[0]", "truncate[4294967296]", "Bucket[4]", "hilbert", "void", "hour", "truncate[2]", "day"]


def chance(random: Random, percent: float) -> bool:
    return random.random() * 100 < percent


class SchemaMaker:
    """Makes fields whose ids count up from above `last_id`."""

    def __init__(self, random: Random, version: int, last_id: int = 0) -> None:
        self.random = random
        self.version = version
        self.ids = itertools.count(last_id + 1, random.choice([1, 1, 3]))

    def schema(self) -> Json:
        return self._with_identifiers(self._struct(0, self.random.randint(2, 6)))

    def evolved(self, schema: Json) -> Json:
        """`schema` with a column added, dropped, renamed, moved or given another type."""
        fields = copy.deepcopy(schema["fields"])
        column = self.random.choice(fields) if fields else None
        match self.random.choice(["add", "add", "add", "drop", "rename", "move", "retype", "readd"]):
            case "drop" if column:
                fields.remove(column)
            case "rename" if column:
                column["name"] = self.random.choice([column["name"] + "x", fields[0]["name"], "p0", "a.b"])
            case "move":
                self.random.shuffle(fields)
            case "retype" if column:
                column["type"] = self._type(1)
            case "readd" if column:
                fields[fields.index(column)] = self._field(0) | {"name": column["name"]}
            case _:
                fields.append(self._field(0))
        return self._with_identifiers({"type": "struct", "fields": fields})

    def _with_identifiers(self, struct: Json) -> Json:
        struct["schema-id"] = self.random.randint(0, 9)
        candidates = [id_ for id_, _, _ in columns(struct)] if chance(self.random, 4) else []
        if chance(self.random, 25):
            candidates += [
                f["id"] for f in struct["fields"] if f["required"] and f["type"] in ("int", "long", "string")
            ]
        if candidates:
            struct["identifier-field-ids"] = self.random.sample(candidates, min(2, len(candidates)))
        return struct

    def _struct(self, depth: int, size: int) -> Json:
        return {"type": "struct", "fields": [self._field(depth) for _ in range(size)]}

    def _field(self, depth: int) -> Json:
        id_, type_ = next(self.ids), self._type(depth)
        required = chance(self.random, 5 if type_ == "unknown" else 40)
        field = {"id": id_, "name": self.random.choice("cC列") + str(id_), "required": required, "type": type_}
        if chance(self.random, 10):
            field["doc"] = self.random.choice(["", "in °C"])
        good, odd = (TYPES | V3_TYPES).get(type_, ([], [])) if isinstance(type_, str) else ([], [{}, []])
        for key, percent in (("initial-default", 20 if self.version == 3 else 0.5), ("write-default", 15)):
            if chance(self.random, percent) and (values := odd if chance(self.random, 12) else good):
                field[key] = self.random.choice(values)
        return field

    def _type(self, depth: int) -> Any:
        if chance(self.random, 0.7):
            return self.random.choice([*ODD_TYPES, *V3_TYPES])
        if depth > 2 or chance(self.random, 80):
            return self.random.choice([*TYPES, "long", "timestamp", *(V3_TYPES if self.version == 3 else ())])
        match self.random.choice(["struct", "list", "map"]):
            case "list":
                return {"type": "list"} | self._member("element", depth) | {"element-required": chance(self.random, 50)}
            case "map":
                members = self._member("key", depth + 1) | self._member("value", depth)
                return {"type": "map"} | members | {"value-required": chance(self.random, 50)}
        return self._struct(depth + 1, self.random.randint(0, 3))

    def _member(self, name: str, depth: int) -> Json:
        return {f"{name}-id": next(self.ids), name: self._type(depth + 1)}


def columns(type_: Any) -> Iterator[tuple[int, str, Any]]:
    """The id, name and type of each field, at any depth."""
    if isinstance(type_, dict):
        members = [(field["id"], field["name"], field["type"]) for field in type_.get("fields", [])]
        members += [(type_[f"{name}-id"], name, type_[name]) for name in ("element", "key", "value") if name in type_]
        for member in members:
            yield member
            yield from columns(member[2])


def _transformed(random: Random, schema: Json) -> list[tuple[int, str, str]]:
    """Up to three source ids, each with its column's name and a transform."""
    usable = [column for column in columns(schema) if str(column[2]) in TYPES or chance(random, 10)]
    chosen = []
    for id_, name, type_ in random.sample(usable, min(len(usable), random.choice([0, 1, 1, 2, 3]))):
        transforms = ["identity"]
        if type_ not in ("boolean", "float", "double"):
            transforms.append("bucket[16]")
        if type_ in ("int", "long", "string", "binary", "decimal(9, 2)"):
            transforms.append("truncate[10]")
        if str(type_).startswith(("date", "timestamp")):
            transforms += ["year", "month", "day"]
        transform = random.choice(ODD_TRANSFORMS if chance(random, 10) else transforms)
        chosen.append((9999 if chance(random, 2) else id_, name, transform))
    return chosen


def partition_spec(random: Random, schema: Json, first_field_id: int = 1000) -> Json:
    fields = []
    for number, (source_id, column, transform) in enumerate(_transformed(random, schema)):
        name = column if transform == "identity" else f"p{number}"
        if chance(random, 4):
            name = random.choice(["", "p0", column, schema["fields"][0]["name"]])
        field_id = 1000 if chance(random, 4) else first_field_id + number
        fields.append({"name": name, "transform": transform, "source-id": source_id, "field-id": field_id})
    return {"spec-id": random.randint(0, 5), "fields": fields}


def sort_order(random: Random, schema: Json) -> Json:
    fields = [
        {
            "transform": transform,
            "source-id": source_id,
            "direction": random.choice(["asc", "desc", "DESC"]),
            "null-order": random.choice(["nulls-first", "nulls-last"]),
        }
        for source_id, _, transform in _transformed(random, schema)
    ]
    return {"order-id": random.randint(1, 5) if fields or chance(random, 5) else 0, "fields": fields}

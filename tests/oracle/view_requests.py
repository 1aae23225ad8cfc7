"""Random requests to create a view and to commit to it."""

from random import Random

from oracle.damage import damaged
from oracle.reference import Json
from oracle.schemas import SchemaMaker, chance
from oracle.table_requests import update

PROPERTIES = {
    "comment": ["daily", "每日"],
    "version.history.num-entries": ["1", "2", "3", "4", "0", "all"],
    "replace.drop-dialect.allowed": ["true", "TRUE", "false"],
}


def _properties(random: Random) -> dict[str, str]:
    return {key: random.choice(values) for key, values in PROPERTIES.items() if chance(random, 35)}


def _version(random: Random, schema_id: int) -> Json:
    dialects = random.choice([["spark"]] * 6 + [["Spark", "trino"], ["trino"], ["spark", "SPARK"]])
    version = {
        "version-id": random.choice([1, 1, 2, 3, 20]),
        "timestamp-ms": random.randint(1, 10**12),
        "schema-id": schema_id,
        "summary": random.choice([{}, {}, {"engine-name": "oracle"}]),
        "default-namespace": random.choice([["ns"], ["ns"], ["a", "b"], []]),
        "representations": [{"type": "sql", "sql": f"select {random.randint(1, 2)}", "dialect": d} for d in dialects],
    }
    return version | ({"default-catalog": "lake"} if chance(random, 15) else {})


def create_view(random: Random) -> Json:
    parts = {"schema": SchemaMaker(random, 3, last_id=4).schema(), "view-version": _version(random, 7)}
    return (damaged(random, parts) if chance(random, 15) else parts) | {"properties": _properties(random)}


def view_requirement(view: Json, holds: bool) -> Json:
    return {"type": "assert-view-uuid", "uuid": view["view-uuid"] if holds else "00000000-0000-4000-8000-000000000000"}


def view_updates(random: Random, view: Json) -> list[Json]:
    schema_id = random.choice([schema["schema-id"] for schema in view["schemas"]] * 12 + [99])
    version_ids = [version["version-id"] for version in view["versions"]]
    choose_added = update("set-current-view-version", view_version_id=-1)
    replace = [update("add-view-version", view_version=_version(random, schema_id)), choose_added]
    schema = random.choice([SchemaMaker(random, 3).schema()] * 3 + view["schemas"][:1])
    # Iceberg 1.10.1 loses a version that is on schema -1 if it has to give it another id.
    on_added_schema = _version(random, -1) | {"version-id": max([20, *version_ids]) + 5}
    moves = [
        replace,
        replace,
        [update("add-schema", schema=schema), update("add-view-version", view_version=on_added_schema), choose_added],
        [update("add-view-version", view_version=_version(random, schema_id))],
        [update("set-current-view-version", view_version_id=random.choice([*version_ids, *version_ids, -1, 99]))],
        [update("set-properties", updates=_properties(random))],
        [update("remove-properties", removals=random.sample(list(PROPERTIES), 1))],
        [update("set-location", location=random.choice([view["location"], "s3://lake/elsewhere"]))],
        [update("assign-uuid", uuid=view_requirement(view, chance(random, 70))["uuid"])],
        [update("upgrade-format-version", format_version=random.choice([1, 1, 1, 0, 2]))],
    ]
    return [one for move in random.sample(moves, random.choice([1, 1, 2, 3])) for one in move]

"""Random tables with random histories. Spark and DuckDB must find the same rows before and after a compaction."""

import contextlib
import random

import pyarrow as pa
import pytest
from duckdb import ConstraintException

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.compacted import (
    check_metrics,
    compact,
    delete_equal,
    full_name,
    live_files,
    on_request_only,
    open_parquet,
)

# Each primitive type with values that are hard to keep, and an expression that spreads a number over its range.
FLOATS = ["'NaN'", "'-0.0'", "0", "'Infinity'", "'-Infinity'"]
PRIMITIVES = {
    "boolean": ([], "{} % 2 = 0"),
    "int": (["-2147483648", "2147483647"], "{} % 50"),
    "bigint": (["-9223372036854775808", "9223372036854775807"], "{}"),
    "float": (FLOATS, "{} % 1000 / 8"),
    "double": (FLOATS, "{} / 1e9"),
    "decimal(7,2)": (["-99999.99"], "{} % 100000 / 100"),
    "decimal(15,3)": (["999999999999.999"], "{} % 1000000 / 1000"),
    "decimal(30,4)": (["-99999999999999999999999999.9999", "0"], "{}"),
    "date": (["'1969-12-31'"], "date_from_unix_date(CAST({} % 900 AS int))"),
    "timestamp": (["'1969-12-31 23:59:59.999999'"], "timestamp_micros({} % 200000000000)"),
    "timestamp_ntz": ([], "timestamp_micros({} % 2000000000000000)"),
    "string": (["''", "repeat('冰', 20)", "repeat('z', 5000)"], "concat('w', {} % 300)"),
    "binary": (["X''", "X'0001'", "unhex(repeat('FF', 20))"], "unhex(md5(CAST({} AS string)))"),
}
PROMOTIONS = {"int": "bigint", "float": "double", "decimal(7,2)": "decimal(12,2)", "decimal(15,3)": "decimal(25,3)"}
PROMOTED_FROM = {"decimal(12,2)": "decimal(7,2)", "decimal(25,3)": "decimal(15,3)"}
# Columns that every table keeps, for partitions, keys, orders and filters.
KEPT = {"kind": "int", "word": "string", "ratio": "double", "seen": "timestamp"}
PARTITIONS = ["bucket(3, id)", "truncate(1, word)", "days(seen)", "truncate(40, kind)"]
ORDERS = [
    "kind DESC NULLS LAST, word",
    "ratio, id DESC",
    "bucket(4, id), seen NULLS LAST",
    "truncate(2, word), ratio DESC",
]
FILTERS = [
    "true",
    "id BETWEEN 150 AND 420",
    "kind < 0",
    "kind IS NULL",
    "word = 'w7' OR word > 'y'",
    "word LIKE '冰%'",
    "ratio < -1",
    "ratio = CAST('NaN' AS double)",
    "seen >= TIMESTAMP '1970-01-02 00:00:00'",
]


def random_type(rng, depth=0):
    """A primitive's name, a dict for a struct, a list of the element, or a tuple of a map's value."""
    shape = rng.choice(["primitive"] * (2 * depth) + ["struct", "list", "map"]) if depth < 3 else "primitive"
    if shape == "struct":
        return {f"f{place}": random_type(rng, depth + 1) for place in range(rng.randint(2, 3))}
    if shape == "primitive":
        return rng.choice(list(PRIMITIVES))
    return [random_type(rng, depth + 1)] if shape == "list" else (random_type(rng, depth + 1),)


def type_sql(kind):
    if isinstance(kind, dict):
        return f"struct<{', '.join(f'{name}: {type_sql(member)}' for name, member in kind.items())}>"
    if isinstance(kind, str):
        return kind
    return f"array<{type_sql(kind[0])}>" if isinstance(kind, list) else f"map<int, {type_sql(kind[0])}>"


def value_sql(rng, kind, source="id", depth=0):
    """An expression whose value, null at times, depends only on `source`."""
    number = f"xxhash64({source}, {rng.randrange(10**6)})"
    if isinstance(kind, dict):
        members = (f"'{name}', {value_sql(rng, member, source, depth)}" for name, member in kind.items())
        choices, usual = [], f"named_struct({', '.join(members)})"
    elif isinstance(kind, str):
        choices, spread = PRIMITIVES[PROMOTED_FROM.get(kind, kind)]
        usual = spread.format(number)
    else:
        item, places = f"x{depth}", f"slice(array(1, 2, 3), 1, CAST(pmod({number}, 4) AS int))"
        choices, usual = [], f"transform({places}, {item} -> {value_sql(rng, kind[0], f'{source}, {item}', depth + 1)})"
        usual = usual if isinstance(kind, list) else f"map_from_arrays({places}, {usual})"
    cases = (f"WHEN {place} THEN CAST({value} AS {type_sql(kind)})" for place, value in enumerate(["NULL", *choices]))
    return f"CASE pmod({number}, 13) {' '.join(cases)} ELSE CAST({usual} AS {type_sql(kind)}) END"


def structs_within(kind, path):
    """Each struct with the dotted prefix of its members."""
    if isinstance(kind, dict):
        yield kind, path
        for name, member in kind.items():
            yield from structs_within(member, f"{path}{name}.")
    elif not isinstance(kind, str):
        yield from structs_within(kind[0], path + ("element." if isinstance(kind, list) else "value."))


class History:
    def __init__(self, seed, version, spark, duckdb, server, namespace):
        self.rng = rng = random.Random(seed)
        self.version, self.spark, self.duckdb = version, spark, duckdb
        self.name = f"lake.{namespace}.history"
        self.rows = self.names = 0
        # DuckDB cannot read a table with equality deletes by a column that has nulls.
        self.has_null_keys = False
        self.partition = rng.choice([None, *PARTITIONS])
        self.columns = {f"p{place}": kind for place, kind in enumerate(PRIMITIVES)}
        self.columns |= {f"n{place}": random_type(rng) for place in range(3)}
        properties = {
            "format-version": version,
            "write.parquet.compression-codec": rng.choice(["zstd", "snappy", "gzip", "uncompressed"]),
            "write.parquet.page-row-limit": rng.choice([7, 20_000]),
            "write.parquet.row-group-size-bytes": rng.choice([20_000, 2**27]),
        }
        if version > 1:
            properties |= dict.fromkeys(["write.delete.mode", "write.update.mode"], "merge-on-read")
            properties["write.delete.granularity"] = rng.choice(["file", "partition"])
        columns = ", ".join(f"{name} {type_sql(kind)}" for name, kind in (KEPT | self.columns).items())
        spark.sql(
            f"""CREATE TABLE {self.name} (id bigint, {columns}) USING iceberg
            {f"PARTITIONED BY ({self.partition})" if self.partition else ""}
            TBLPROPERTIES ({", ".join(f"'{name}' = '{value}'" for name, value in properties.items())})"""
        )
        self.table = on_request_only(server, pyiceberg_catalog(server).load_table((namespace, "history")))

    def live(self, steps):
        """Each kind of step at least once."""
        kinds = [self.spark_appends, self.duckdb_writes, self.pyiceberg_appends, self.spark_changes_rows]
        kinds += [self.columns_change, self.columns_change, self.spec_changes, self.keys_are_deleted]
        chosen = kinds + self.rng.choices(kinds, k=steps - len(kinds))
        self.rng.shuffle(chosen)
        for step in [self.spark_appends, *chosen, self.spark_appends]:
            print(step.__name__)
            step()

    def next_ids(self):
        first, self.rows = self.rows, self.rows + self.rng.randint(100, 300)
        return first, self.rows

    def spark_appends(self):
        values = ", ".join(f"{value_sql(self.rng, kind)} AS {name}" for name, kind in (KEPT | self.columns).items())
        self.spark.sql(f"INSERT INTO {self.name} SELECT id, {values} FROM range{(*self.next_ids(), 1, 2)}")

    def pyiceberg_appends(self):
        if self.version < 3 and not self.table.refresh().spec().fields:
            ids = range(*self.next_ids())
            ratios = [self.rng.choice([float("nan"), None, -2.5, 7.0]) for _ in ids]
            self.table.append(pa.table({"id": ids, "word": [f"w{number % 9}" for number in ids], "ratio": ratios}))

    def duckdb_writes(self):
        if self.version == 1 or self.table.refresh().spec().fields:
            return
        # DuckDB refuses some nulls around a map, for the null key that it sees in them.
        with contextlib.suppress(ConstraintException):
            self.duckdb.execute(
                f"""INSERT INTO {self.name} (id, kind, word)
                SELECT range, range % 5 - 2, 'w' || range % 9 FROM range{self.next_ids()}"""
            )
        # Its deletes name the wrong spec for a file of an older one.
        if len(self.table.specs()) == 1 and not self.has_null_keys:
            self.duckdb.execute(f"DELETE FROM {self.name} WHERE id % 23 = {self.rng.randrange(23)}")

    def spark_changes_rows(self):
        self.spark.sql(f"DELETE FROM {self.name} WHERE id % 9 = {self.rng.randrange(9)}")
        self.spark.sql(f"UPDATE {self.name} SET kind = -7 WHERE id % 17 = {self.rng.randrange(17)}")

    def keys_are_deleted(self):
        if self.version == 1:
            return
        file = self.rng.choice(sorted(live_files(self.table), key=lambda file: file.record_count)[-3:])
        names = self.rng.choice([["id"], ["word"], ["id", "word"]])
        rows = open_parquet(self.table, file).read(names)
        keys = rows.take(self.rng.sample(range(len(rows)), len(rows) // 10))
        ids = [self.table.schema().find_field(name).field_id for name in names]
        delete_equal(self.spark, self.table, ids, [keys], beside=file)
        self.has_null_keys |= "word" in names

    def columns_change(self):
        for _ in range(4):
            struct, prefix = self.rng.choice(list(structs_within(self.columns, "")))
            name = self.rng.choice(list(struct))
            self.names += 1
            fresh = f"c{self.names}"
            change = self.rng.choice(["add", "drop", "rename"])
            if promotable := [name for name, kind in struct.items() if isinstance(kind, str) and kind in PROMOTIONS]:
                wider = self.rng.choice(promotable)
                struct[wider] = PROMOTIONS[struct[wider]]
                self.alter(f"ALTER COLUMN {prefix}{wider} TYPE {struct[wider]}")
            if change == "rename":
                self.alter(f"RENAME COLUMN {prefix}{name} TO {fresh}")
                members = [(fresh if each == name else each, kind) for each, kind in struct.items()]
                struct.clear()
                struct.update(members)
            elif change == "drop" and name != next(iter(struct)):
                self.alter(f"DROP COLUMN {prefix}{name}")
                del struct[name]
            else:
                struct[fresh] = random_type(self.rng, 2)
                self.alter(f"ADD COLUMN {prefix}{fresh} {type_sql(struct[fresh])}")

    def spec_changes(self):
        if self.partition:
            self.alter(f"DROP PARTITION FIELD {self.partition}")
        self.partition = None if self.partition else self.rng.choice(PARTITIONS)
        if self.partition:
            self.alter(f"ADD PARTITION FIELD {self.partition}")

    def alter(self, change):
        self.spark.sql(f"ALTER TABLE {self.name} {change}")

    def spark_sees(self, snapshots):
        row = (
            "to_json(struct(*, _row_id, _last_updated_sequence_number))" if self.version == 3 else "to_json(struct(*))"
        )
        queries = [f"SELECT {place}, id, {row} FROM {self.name} WHERE {where}" for place, where in enumerate(FILTERS)]
        queries += [f"SELECT {at}, id, md5(to_json(struct(*))) FROM {self.name} VERSION AS OF {at}" for at in snapshots]
        return sorted(self.spark.sql(" UNION ALL ".join(queries)))

    def duckdb_sees(self):
        # DuckDB prunes a comparison with NaN by the bounds, which never hold one, and misses rows of any writer.
        filters = ["isnan(ratio)" if "NaN" in where else where for where in FILTERS]
        queries = (
            f"SELECT {place}, id, t::varchar FROM {self.name} t WHERE {where}" for place, where in enumerate(filters)
        )
        return sorted(row for query in queries for row in self.duckdb.sql(query).fetchall())


def cases():
    for seed in range(12):
        strategy = ["binpack", "sort", "z-order"][(seed + seed // 3) % 3]
        yield pytest.param(seed, 1 + seed % 3, strategy, marks=[pytest.mark.long] if seed >= 3 else [])


@pytest.mark.parametrize(("seed", "version", "strategy"), list(cases()))
def test_engines_find_the_same_rows(spark35, server, namespace, seed, version, strategy):
    with duckdb_connection(server) as duckdb:
        duckdb.execute("SET preserve_insertion_order = false")
        history = History(seed, version, spark35, duckdb, server, namespace)
        history.live(8 if seed < 3 else 14)
        table = history.table
        history.alter(f"WRITE ORDERED BY {history.rng.choice(ORDERS)}")
        history.alter(f"SET TBLPROPERTIES ('write.target-file-size-bytes' = '{history.rng.choice([60_000, 2**29])}')")
        server.cli("table", "maintenance", full_name(table), "--strategy", strategy)
        snapshots = [snapshot.snapshot_id for snapshot in table.refresh().snapshots()]
        spark_saw = history.spark_sees(snapshots)
        duckdb_saw = None if history.has_null_keys else history.duckdb_sees()
        before = {file.file_path for file in live_files(table)}

        compact(server, table)

        outputs = [file for file in live_files(table) if file.file_path not in before]
        assert outputs
        assert not live_files(table, deletes=True)
        assert history.spark_sees(snapshots) == spark_saw
        duckdb_sees = history.duckdb_sees()
        assert history.has_null_keys or duckdb_sees == duckdb_saw
        assert [row[1] for row in duckdb_sees if row[0] == 0] == [row[1] for row in spark_saw if row[0] == 0]
        for file in outputs:
            check_metrics(table, file)
            assert file.sort_order_id == (table.sort_order().order_id if strategy == "sort" else 0)

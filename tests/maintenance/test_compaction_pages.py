"""Pages, dictionaries and page indexes of every shape, read back by three Parquet implementations."""

import random

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.compacted import add_file, check_metrics, compact, live_files, new_table, parquet_bytes, with_ids

SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "few": pa.int32(),
        "flag": pa.bool_(),
        "word": pa.string(),
        "text": pa.string(),
        "amount": pa.decimal128(30, 2),
        "items": pa.list_(pa.int64()),
        "nothing": pa.string(),
    }
)


def random_rows(rng, ids):
    def column(make):
        """Stretches of nulls, of one value and of many, whose lengths lie around those of Parquet's groups."""
        values = []
        while len(values) < len(ids):
            count, one = rng.choice([1, 7, 8, 9, 16, 503, 504, 505]), make()
            values += rng.choice(
                [[None] * count, [one] * count, [rng.choice([None, make(), make()]) for _ in range(count)]]
            )
        return values[: len(ids)]

    columns = [
        ids,
        column(lambda: rng.randrange(-(1 << rng.randrange(12)), 5)),
        column(lambda: rng.random() < 0.5),
        column(lambda: rng.choice(["", "\0", "a", "a\0", "冰", "z" * 7, "z" * 8, "z" * 9])),
        column(lambda: rng.randbytes(rng.randrange(30)).hex()),
        column(lambda: rng.randrange(-(10**20), 10**20) >> rng.randrange(70)),
        column(lambda: [rng.choice([None, 1, rng.getrandbits(40)]) for _ in range(rng.randrange(4))]),
        [None] * len(ids),
    ]
    return pa.table(columns, SCHEMA)


@pytest.mark.parametrize("seed", range(12))
def test_every_reader_gets_the_rows_that_went_in(server, spark35, seed):
    rng = random.Random(seed)
    settings = {
        "page-version": ["v1", "v2"][seed % 2],
        "compression-codec": ["zstd", "uncompressed", "snappy"][seed % 3],
        "page-row-limit": rng.choice([1 + seed, 1000, 20_000]),
        "page-size-bytes": rng.choice([300, 1 << 20]),
        "dict-size-bytes": rng.choice([1, 500, 1 << 20]),
        **{f"dict-encoding-enabled.column.{name}": rng.choice(["true", "true", "false"]) for name in SCHEMA.names},
    }
    table = new_table(server, SCHEMA, properties={f"write.parquet.{name}": str(to) for name, to in settings.items()})
    for start in (0, 3000, 6000):
        options = {
            "compression": "zstd",
            "data_page_version": rng.choice(["1.0", "2.0"]),
            "use_dictionary": rng.random() < 0.5,
        }
        add_file(table, parquet_bytes(with_ids(table, random_rows(rng, range(start, start + 3000))), **options), 3000)
    before = table.refresh().scan().to_arrow().sort_by("id").to_pylist()
    compact(server, table)

    (file,) = live_files(table)
    local = str(server.stored(file.file_path))
    check_metrics(table, file)
    assert pq.read_table(local, page_checksum_verification=True).sort_by("id").to_pylist() == before
    assert duckdb.sql(f"FROM '{local}' ORDER BY id").fetchall() == [tuple(row.values()) for row in before]
    # Spark's own reader skips pages by the page index.
    conditions = ["true", "few = -3", "word = 'a'", "word > 'z'", "text < '1'", "amount < 0", "few IS NULL", "flag"]
    for condition in conditions:
        expected = duckdb.sql(f"SELECT id, text FROM '{local}' WHERE {condition} ORDER BY id").fetchall()
        assert sorted(spark35.sql(f"SELECT id, text FROM parquet.`{local}` WHERE {condition}")) == expected, condition


@pytest.mark.parametrize(("level", "is_kept"), [(19, True), (-20, False)])
def test_a_page_that_was_compressed_well_is_kept_as_it_is(server, level, is_kept):
    rng, table = random.Random(1), new_table(server, pa.schema({"text": pa.string()}))
    words = [rng.randbytes(4).hex() for _ in range(200)]
    parts = [[" ".join(rng.choices(words, k=6)) for _ in range(5000)] for _ in range(2)]
    options = {"compression": "zstd", "compression_level": level, "use_dictionary": False, "data_page_version": "1.0"}
    inputs = [parquet_bytes(with_ids(table, pa.table({"text": part})), **options) for part in parts]
    for content in inputs:
        add_file(table, content, 5000)
    compact(server, table)
    output = server.stored(live_files(table)[0].file_path).read_bytes()
    assert [content[1000:9000] in output for content in inputs] == [is_kept, is_kept]
    assert sorted(table.scan().to_arrow()["text"].to_pylist()) == sorted(parts[0] + parts[1])

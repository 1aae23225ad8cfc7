"""Compacts tables on request, and looks at their files with PyIceberg and PyArrow."""

import math
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.conversions import from_bytes
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import Table
from pyiceberg.typedef import Record
from pyiceberg.utils.truncate import truncate_upper_bound_binary_string, truncate_upper_bound_text_string

from harness.clients import duckdb_connection, pyiceberg_catalog
from harness.environment import BUCKET, unique_name
from harness.server import Server, wait_until
from harness.spark import Spark

COMMIT_EQUALITY_DELETES = """
iceberg = spark._jvm.org.apache.iceberg
table = iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, name)
key_ids = spark.sparkContext._gateway.new_array(spark._jvm.int, len(ids))
for place, key_id in enumerate(ids):
    key_ids[place] = key_id
spec, partition = table.spec(), None
if beside:
    tasks = table.newScan().planFiles().iterator()
    while (task := tasks.next()).file().location() != beside:
        pass
    spec, partition = task.spec(), task.file().partition()
delta = table.newRowDelta()
for path, size, rows in files:
    file = iceberg.FileMetadata.deleteFileBuilder(spec).ofEqualityDeletes(key_ids)
    delta.addDeletes(file.withPath(path).withPartition(partition).withFileSizeInBytes(size).withRecordCount(rows).build())
delta.commit()
"""


def full_name(table: Table) -> str:
    return ".".join([BUCKET, *table.name()])


def on_request_only(server: Server, table: Table, *options: str) -> Table:
    """Switches automatic compaction off. `options` are more for `nilas table maintenance`."""
    server.cli("table", "maintenance", full_name(table), "--compaction", "off", *options)
    return table


def new_table(server: Server, schema: Any, *options: str, **arguments: Any) -> Table:
    """A table of a new name that is compacted on request only. `arguments` are for PyIceberg's `create_table`."""
    table = pyiceberg_catalog(server).create_table(("default", unique_name("t")), schema, **arguments)
    return on_request_only(server, table, *options)


def duckdb_rows(server: Server, table: Table, query: str = "SELECT t::varchar FROM {} t ORDER BY 1") -> list[Any]:
    with duckdb_connection(server) as duckdb:
        return duckdb.sql(query.format(f'{BUCKET}."{table.name()[0]}".{table.name()[1]}')).fetchall()


def compact(server: Server, table: Table) -> str:
    """Returns what the command printed, and brings `table` up to date."""
    result = server.cli("table", "compact", full_name(table))
    table.refresh()
    return result.stdout + result.stderr


def live_files(table: Table, *, deletes: bool = False) -> list[DataFile]:
    snapshot = table.refresh().current_snapshot()
    manifests = snapshot.manifests(table.io) if snapshot else []
    files = [entry.data_file for manifest in manifests for entry in manifest.fetch_manifest_entry(table.io)]
    return [file for file in files if (file.content != DataFileContent.DATA) == deletes]


def open_parquet(table: Table, file: DataFile) -> pq.ParquetFile:
    with table.io.new_input(file.file_path).open() as stream:
        return pq.ParquetFile(pa.BufferReader(stream.read()))


def put_file(table: Table, content: bytes) -> str:
    path = f"{table.location()}/data/{uuid.uuid4()}.parquet"
    with table.io.new_output(path).create() as stream:
        stream.write(content)
    return path


def add_file(table: Table, content: bytes, rows: int, partition: Sequence[Any] = (), **fields: Any) -> str:
    """Commits a data file without looking at it. `fields` are more of its manifest entry."""
    path = put_file(table, content)
    described: dict[str, Any] = {
        "file_path": path,
        "file_format": FileFormat.PARQUET,
        "partition": Record(*partition),
    } | fields
    file = DataFile.from_args(
        content=DataFileContent.DATA, record_count=rows, file_size_in_bytes=len(content), **described
    )
    file.spec_id = table.spec().spec_id
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as append:
        append.append_data_file(file)
    return path


def with_ids(table: Table, rows: pa.Table) -> pa.Table:
    """The rows, with the types and field ids of the table's columns of their names."""
    schema = table.schema().as_arrow()
    return rows.cast(pa.schema([schema.field(name) for name in rows.column_names]))


def parquet_bytes(rows: pa.Table, **options: Any) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, **{"store_decimal_as_integer": True, **options})
    return bytes(sink.getvalue())


def delete_equal(
    spark: Spark,
    table: Table,
    ids: Sequence[int],
    files: Iterable[pa.Table],
    beside: DataFile | None = None,
    catalog: str = BUCKET,
) -> None:
    """Commits equality delete files, whose columns have field ids, in the partition of `beside`.

    `catalog` is the name under which Spark knows the table's bucket.
    """
    contents = ((parquet_bytes(rows), len(rows)) for rows in files)
    spark.python(
        COMMIT_EQUALITY_DELETES,
        name=".".join([catalog, *table.name()]),
        ids=list(ids),
        files=[(put_file(table, content), len(content), rows) for content, rows in contents],
        beside=beside and beside.file_path,
    )


def worker_ids(server: Server) -> list[int]:
    """The processes that the server has started and that are still there."""
    found: list[int] = []
    for thread in Path(f"/proc/{server.pid}/task").iterdir():
        try:
            found += map(int, (thread / "children").read_text().split())
        except OSError:
            continue
    return found


def await_worker(server: Server) -> int:
    """The id of a worker, soon after it has started."""
    wait_until(lambda: worker_ids(server))
    return worker_ids(server)[0]


def plain_columns(fields: Sequence[pa.Field], columns: Sequence[pa.ChunkedArray]) -> Iterator[tuple[int, list[Any]]]:
    """The id and values, in PyIceberg's forms, of each primitive column outside lists and maps."""
    for field, column in zip(fields, columns, strict=True):
        kind = field.type
        if pa.types.is_struct(kind):
            yield from plain_columns(list(kind), column.flatten())
        elif not pa.types.is_nested(kind):
            if pa.types.is_temporal(kind):
                column = column.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
            values = [value.bytes if isinstance(value, uuid.UUID) else value for value in column.to_pylist()]
            yield int(field.metadata[b"PARQUET:field_id"]), values


def above(value: Any, length: int, greatest: Any, truncate: Callable[[Any, int], Any]) -> Any:
    """PyIceberg's upper bound, without what it leaves after the unit that it raised, which Java drops too."""
    return value if len(value) <= length else truncate(value, len(value[:length].rstrip(greatest)))


def true_bounds(values: Sequence[Any], length: int | None) -> tuple[Any, Any]:
    def order(value: Any) -> Any:
        return (value, math.copysign(1, value)) if isinstance(value, float) else value

    lower, upper = min(values, key=order, default=None), max(values, key=order, default=None)
    if length and isinstance(lower, str):
        return lower[:length], above(upper, length, "\U0010ffff", truncate_upper_bound_text_string)
    if length and isinstance(lower, bytes):
        return lower[:length], above(upper, length, b"\xff", truncate_upper_bound_binary_string)
    return lower, upper


def check_metrics(table: Table, file: DataFile) -> None:
    """Asserts that the manifest says exactly what the file holds, under the default metrics mode."""
    parquet = open_parquet(table, file)
    rows, footer = parquet.read(), parquet.metadata
    assert file.record_count == len(rows)
    assert file.file_size_in_bytes == len(table.io.new_input(file.file_path))
    starts = [footer.row_group(index).column(0) for index in range(footer.num_row_groups)]
    assert file.split_offsets == [start.dictionary_page_offset or start.data_page_offset for start in starts]
    for field_id, values in plain_columns(list(rows.schema), rows.columns):
        if field_id > table.metadata.last_column_id:
            continue
        kind: Any = table.schema().find_type(field_id)
        numbers = [value for value in values if value is not None and value == value]
        counts = (file.value_counts[field_id], file.null_value_counts[field_id])
        assert counts == (len(values), values.count(None)), field_id
        if str(kind) in ("float", "double"):
            assert file.nan_value_counts[field_id] == len(values) - values.count(None) - len(numbers), field_id
        stored = [(bounds or {}).get(field_id) for bounds in (file.lower_bounds, file.upper_bounds)]
        found = tuple(None if bound is None else from_bytes(kind, bound) for bound in stored)
        expected = true_bounds(numbers, 16 if str(kind) in ("string", "binary") else None)
        assert repr(found) == repr(expected), f"column {field_id}: {found} for {expected}"

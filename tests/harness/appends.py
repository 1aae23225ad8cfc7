"""Appends in steps, for looking at commits on the wire. PyIceberg writes the manifests; the data files hold no rows."""

import io
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pyiceberg.avro.codecs import AvroCompressionCodec
from pyiceberg.io import InputFile, OutputFile
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.schema import Schema
from pyiceberg.typedef import Record

from harness.rest import SCHEMA, Table

DATA = b"stands for a Parquet file"


def bucket_and_key(location: str) -> dict[str, str]:
    """As the arguments of a boto3 call."""
    bucket, key = location.split("/", 3)[2:]
    return {"Bucket": bucket, "Key": key}


class _Buffer(io.BytesIO):
    def close(self) -> None:
        """Keeps the bytes readable."""


class MemoryFile(OutputFile):
    def __init__(self, location: str) -> None:
        super().__init__(location)
        self.buffer = _Buffer()

    def __len__(self) -> int:
        return self.buffer.tell()

    def exists(self) -> bool:
        return False

    def to_input_file(self) -> InputFile:
        raise NotImplementedError

    def create(self, overwrite: bool = False) -> _Buffer:
        return self.buffer


@dataclass(frozen=True)
class Append:
    """One snapshot of an unpartitioned table of format version 2, with the files that it adds, by location."""

    snapshot: dict[str, Any]
    manifests: list[ManifestFile]
    data_file: str
    files: dict[str, bytes]

    @property
    def id(self) -> int:
        return int(self.snapshot["snapshot-id"])

    @property
    def manifest(self) -> str:
        return self.manifests[0].manifest_path

    @property
    def manifest_list(self) -> str:
        return str(self.snapshot["manifest-list"])

    def upload(self, s3: Any, *, but: Sequence[str] = ()) -> Append:
        for location, data in self.files.items():
            if location not in but:
                s3.put_object(**bucket_and_key(location), Body=data)
        return self

    def change(self, branch: str = "main") -> dict[str, Any]:
        """The body of the commit, which requires the branch to be at the parent."""
        parent = self.snapshot.get("parent-snapshot-id")
        return {
            "requirements": [{"type": "assert-ref-snapshot-id", "ref": branch, "snapshot-id": parent}],
            "updates": [
                {"action": "add-snapshot", "snapshot": self.snapshot},
                {"action": "set-snapshot-ref", "ref-name": branch, "type": "branch", "snapshot-id": self.id},
            ],
        }

    def history(self, snapshots: int) -> dict[str, Any]:
        """The body of one commit that gives a new table this snapshot and successors, which share its manifest list."""
        updates = [{"action": "add-snapshot", "snapshot": self.snapshot}]
        for n in range(1, snapshots):
            links = {"snapshot-id": self.id + n, "parent-snapshot-id": self.id + n - 1, "sequence-number": n + 1}
            updates.append({"action": "add-snapshot", "snapshot": self.snapshot | links})
        return {
            "requirements": [],
            "updates": [*updates, self.change()["updates"][1] | {"snapshot-id": self.id + snapshots - 1}],
        }


def write_one_file_manifest(
    location: str, snapshot_id: int, data_file: str, codec: AvroCompressionCodec = "deflate"
) -> tuple[ManifestFile, bytes]:
    output = MemoryFile(location)
    file = DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=data_file,
        file_format=FileFormat.PARQUET,
        partition=Record(),
        record_count=1,
        file_size_in_bytes=len(DATA),
    )
    schema = Schema.model_validate(SCHEMA)
    with write_manifest(2, UNPARTITIONED_PARTITION_SPEC, schema, output, snapshot_id, codec) as writer:
        writer.add_entry(
            ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, snapshot_id=snapshot_id, data_file=file)
        )
    return writer.to_manifest_file(), output.buffer.getvalue()


def write_list(
    location: str, snapshot_id: int, parent_id: int | None, number: int, manifests: list[ManifestFile]
) -> bytes:
    output = MemoryFile(location)
    with write_manifest_list(2, output, snapshot_id, parent_id, number, "deflate") as writer:
        writer.add_manifests(manifests)
    return output.buffer.getvalue()


def prepare_append(
    table: Table, parent: Append | None = None, *, data_file: str | None = None, manifest: str | None = None
) -> Append:
    """Sends nothing. A `data_file` that the caller names is not among the files to upload."""
    name = uuid.uuid4()
    snapshot_id = name.int >> 65
    number = parent.snapshot["sequence-number"] + 1 if parent else 1
    files = {}
    if not data_file:
        data_file = f"{table.location}/data/{name}.parquet"
        files[data_file] = DATA
    manifest = manifest or f"{table.location}/metadata/{name}-m0.avro"
    added, files[manifest] = write_one_file_manifest(manifest, snapshot_id, data_file)
    added.sequence_number = added.min_sequence_number = number
    manifests = [added, *(parent.manifests if parent else [])]

    manifest_list = f"{table.location}/metadata/snap-{snapshot_id}-1-{name}.avro"
    files[manifest_list] = write_list(manifest_list, snapshot_id, parent.id if parent else None, number, manifests)
    counts = {"added-data-files": 1, "added-records": 1, "added-files-size": len(DATA)}
    counts |= {"total-data-files": number, "total-records": number, "total-files-size": number * len(DATA)}
    counts |= {"total-delete-files": 0, "total-position-deletes": 0, "total-equality-deletes": 0}
    snapshot = {
        "snapshot-id": snapshot_id,
        **({"parent-snapshot-id": parent.id} if parent else {}),
        "sequence-number": number,
        "timestamp-ms": time.time_ns() // 1_000_000,
        "manifest-list": manifest_list,
        "summary": {"operation": "append"} | {key: str(count) for key, count in counts.items()},
        "schema-id": 0,
    }
    return Append(snapshot, manifests, data_file, files)

"""A snapshot of more files than PyIceberg could describe in a benchmark's time."""

import itertools
from dataclasses import replace

from pyiceberg.avro.decoder import StreamingBinaryDecoder
from pyiceberg.avro.encoder import BinaryEncoder
from pyiceberg.manifest import ManifestFile

from harness.appends import Append, MemoryFile, prepare_append, write_list, write_one_file_manifest
from harness.rest import Table

FILES_PER_MANIFEST = 10_000
MARKER_BYTES = 16


def _manifest(location: str, snapshot_id: int, paths: tuple[str, ...]) -> tuple[ManifestFile, bytes]:
    """Repeats the one record of a manifest, with each path in the place of the first. All are equally long."""
    described, one = write_one_file_manifest(location, snapshot_id, paths[0], "null")
    marker = one[-MARKER_BYTES:]
    header, block, _ = one.split(marker)
    decoder = StreamingBinaryDecoder(block)
    decoder.read_int()
    before, after = decoder.read_bytes().split(paths[0].encode())
    output = MemoryFile(location).buffer
    output.write(header + marker)
    BinaryEncoder(output).write_int(len(paths))
    BinaryEncoder(output).write_bytes(b"".join(before + path.encode() + after for path in paths))
    output.write(marker)
    described[1] = output.tell()
    described[7] = described[10] = len(paths)
    described.sequence_number = described.min_sequence_number = 1
    return described, output.getvalue()


def commit_of_files(table: Table, paths: list[str]) -> Append:
    append = prepare_append(table, data_file=paths[0])
    written = [
        _manifest(f"{table.location}/metadata/many-{number}.avro", append.id, some)
        for number, some in enumerate(itertools.batched(paths, FILES_PER_MANIFEST, strict=False))
    ]
    manifests = [manifest for manifest, _ in written]
    files = {manifest.manifest_path: content for manifest, content in written}
    files[append.manifest_list] = write_list(append.manifest_list, append.id, None, 1, manifests)
    return replace(append, manifests=manifests, files=files)

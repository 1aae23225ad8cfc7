"""What disks and people do to files."""

import os


def flip_a_bit(path, offset=None):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2 if offset is None else offset)
        byte = file.read(1)[0]
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([byte ^ 1]))


DAMAGE = {
    "checksum": flip_a_bit,
    "shorter": lambda path: os.truncate(path, 10),
    "longer": lambda path: path.write_bytes(path.read_bytes() + b"\n"),
    "missing": os.unlink,
}


def lose_the_catalog(server):
    for file in server.data.glob("catalog.db*"):
        file.unlink()

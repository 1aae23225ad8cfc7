"""What the server costs: the time from start to ready, memory when idle, and memory added by a large object."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.rest import Catalog
from harness.server import Server
from harness.wire import Connection, Reply, Request, Signer, ask
from load import memory_mib

# Every object is this, repeated.
MIB = os.urandom(1 << 20)
# As Iceberg's S3FileIO sends them.
PART_MIB = 32
PARTS_AT_ONCE = 4

type Upload = Callable[[Server, str, int], None]
# What was measured, its value, its goal and their unit.
type Row = tuple[str, float, float, str]


def succeeded(reply: Reply) -> Reply:
    if reply.status != 200 or reply.element("Error"):
        raise RuntimeError(f"got {reply.status}: {reply.text}")
    return reply


def put(server: Server, target: str, mebibytes: int) -> str:
    request = Request("PUT", target, {"content-length": str(mebibytes * len(MIB))})
    with Connection(server) as connection:
        connection.send(Signer.admin(server, "s3").sign(request, payload="UNSIGNED-PAYLOAD").head())
        for _ in range(mebibytes):
            connection.send(MIB)
        return succeeded(connection.reply()).headers["etag"] or ""


def put_whole(server: Server, path: str, mebibytes: int) -> None:
    put(server, path, mebibytes)


def put_in_parts(server: Server, path: str, mebibytes: int) -> None:
    def post(query: str, body: str = "") -> Reply:
        request = Request("POST", f"{path}?{query}", body=body.encode())
        return succeeded(ask(server, Signer.admin(server, "s3").sign(request)))

    def put_part(start: int) -> str:
        number = start // PART_MIB + 1
        etag = put(server, f"{path}?uploadId={upload}&partNumber={number}", min(PART_MIB, mebibytes - start))
        return f"<Part><PartNumber>{number}</PartNumber><ETag>{etag}</ETag></Part>"

    upload = post("uploads").element("UploadId")
    with ThreadPoolExecutor(PARTS_AT_ONCE) as pool:
        parts = "".join(pool.map(put_part, range(0, mebibytes, PART_MIB)))
    post(f"uploadId={upload}", f"<CompleteMultipartUpload>{parts}</CompleteMultipartUpload>")


def download(server: Server, path: str, mebibytes: int) -> None:
    with Connection(server) as connection:
        connection.send(Signer.admin(server, "s3").sign(Request("GET", path)).encode())
        length = succeeded(connection.reply(head_only=True)).headers["content-length"]
        if length != str(mebibytes * len(MIB)) or any(
            connection.stream.read(len(MIB)) != MIB for _ in range(mebibytes)
        ):
            raise RuntimeError("the download differs from the upload")


def added_memory_mib(upload: Upload, mebibytes: int) -> float:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        table = Catalog(server).create_table("default", "large")
        path = f"/{table.bucket}/{table.key('data/large.bin')}"
        before = memory_mib(server.pid)
        upload(server, path, mebibytes)
        download(server, path, mebibytes)
        return memory_mib(server.pid, peak=True) - before


def start(server: Server) -> tuple[float, float]:
    """Milliseconds until /healthz answers, and the memory in use once the server has settled."""
    began = time.perf_counter()
    with server:
        ready_ms = (time.perf_counter() - began) * 1000
        time.sleep(0.2)
        return ready_ms, memory_mib(server.pid)


def rows(starts: int, mebibytes: int) -> Iterator[Row]:
    first, later = [], []
    for _ in range(starts):
        with tempfile.TemporaryDirectory() as folder:
            server = Server(Path(folder))
            first.append(start(server))
            later.append(start(server))
    yield "Ready, first start (median)", statistics.median(ms for ms, _ in first), 100, "ms"
    yield "Ready, later start (median)", statistics.median(ms for ms, _ in later), 100, "ms"
    yield "Memory when idle (most)", max(mib for _, mib in first + later), 30, "MiB"
    for how, upload in (("one PUT", put_whole), ("multipart", put_in_parts)):
        yield f"Memory added by {mebibytes} MiB up and down, {how}", added_memory_mib(upload, mebibytes), 64, "MiB"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench footprint", description=__doc__, epilog="Data goes in $TMPDIR.")
    parser.add_argument("--starts", type=int, default=11, help="starts of each kind (default: %(default)s)")
    parser.add_argument("--mib", type=int, default=5120, help="the object's size (default: %(default)s)")
    options = parser.parse_args()
    missed = False
    for what, value, goal, unit in rows(options.starts, options.mib):
        print(f"{what:<50} {value:6.1f} {unit:<3}  goal: under {goal}{'' if value < goal else ', MISSED'}", flush=True)
        missed |= value >= goal
    sys.exit(missed)


if __name__ == "__main__":
    main()

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from boto3.s3.transfer import TransferConfig

from s3.files import CHECKSUMS, MIB, checksum, digest, noise, outcome, refused

LARGE = noise(5 * MIB + 3)
SMALL = noise(1000, seed=1)


def test_parts_may_come_in_any_order_with_gaps_replacements_and_leftovers(files):
    before = files.in_transit()
    upload = files.begin("data/a", ContentType="a/b")
    last = upload.part(10_000, SMALL)
    replaced = upload.part(3, b"replaced")
    upload.part(5, b"left out")
    first = upload.part(3, LARGE)
    with refused("InvalidPart"):
        upload.complete(replaced, last)
    assert not files.exists("data/a")

    etag = f'"{hashlib.md5(digest("md5", LARGE) + digest("md5", SMALL)).hexdigest()}-2"'
    assert upload.complete(first, last)["ETag"] == etag
    assert {"ETag": etag, "ContentType": "a/b"}.items() <= files.head("data/a").items()
    assert files.get("data/a") == (files.folder / "data/a").read_bytes() == LARGE + SMALL
    assert files.in_transit() == before


def test_boto3s_parallel_transfer(files):
    data, copy = noise(17 * MIB), io.BytesIO()
    config = TransferConfig(multipart_threshold=5 * MIB, multipart_chunksize=5 * MIB)
    files.s3.upload_fileobj(io.BytesIO(data), **files.at("data/a"), Config=config)
    files.s3.download_fileobj(**files.at("data/a"), Fileobj=copy, Config=config)
    assert copy.getvalue() == data


@pytest.mark.parametrize("data", [b"", SMALL], ids=["empty", "small"])
def test_an_upload_of_one_part(files, data):
    upload = files.begin("data/a")
    upload.complete(upload.part(1, data))
    assert files.get("data/a") == data


def test_a_refused_completion_leaves_the_upload_open(files):
    upload = files.begin("data/a")
    small, large, last = upload.part(1, LARGE[: 5 * MIB - 1]), upload.part(2, LARGE), upload.part(3, SMALL)
    for parts, options, code in [
        ([small, last], {}, "EntityTooSmall"),
        ([last, large], {}, "InvalidPartOrder"),
        ([large, large], {}, "InvalidPartOrder"),
        ([large, last | {"PartNumber": 4}], {}, "InvalidPart"),
        ([large, last | {"ChecksumCRC32": checksum("crc32", b"")}], {}, "InvalidPart"),
        ([large, last], {"MpuObjectSize": 5}, "InvalidRequest"),
        ([], {}, "InvalidRequest"),
    ]:
        with refused(code):
            upload.complete(*parts, **options)
    assert outcome(files.ask("POST", "data/a", body=b"<Part>", query=f"uploadId={upload.at['UploadId']}"))[0] == 400
    assert not files.exists("data/a")
    upload.complete(large, last, MpuObjectSize=len(LARGE + SMALL))
    assert files.get("data/a") == LARGE + SMALL


def test_an_aborted_upload_leaves_nothing(files):
    before = files.in_transit()
    upload = files.begin("data/a")
    part = upload.part(1, SMALL)
    upload.abort()
    for call in (upload.abort, upload.list, lambda: upload.part(2, SMALL), lambda: upload.complete(part)):
        with refused("NoSuchUpload"):
            call()
    assert (files.exists("data/a"), files.on_disk(), files.in_transit()) == (False, set(), before)


def test_an_upload_belongs_to_one_key(files):
    upload = files.begin("data/a")
    upload.at |= files.at("data/b")
    with refused("NoSuchUpload"):
        upload.part(1, SMALL)


def test_a_completion_can_be_repeated(files):
    upload = files.begin("data/a")
    parts = upload.part(1, LARGE), upload.part(2, SMALL)
    with ThreadPoolExecutor(4) as pool:
        etags = set(pool.map(lambda _: upload.complete(*parts)["ETag"], range(4)))
    assert etags == {upload.complete(*parts)["ETag"]}
    with refused("NoSuchUpload"):
        upload.complete(parts[0])
    with refused("NoSuchUpload"):
        upload.abort()
    assert files.get("data/a") == LARGE + SMALL


def test_a_late_copy_of_a_part_does_not_fail_the_completion(files):
    """A client that timed out on a part sends it again, and the first copy may still arrive."""
    with ThreadPoolExecutor(1) as pool:
        for name in (f"data/{turn}" for turn in range(3)):
            upload = files.begin(name)
            parts = [upload.part(1, LARGE), upload.part(2, LARGE), upload.part(3, SMALL)]
            completion = pool.submit(upload.complete, *parts)
            while not completion.done():
                late = files.ask("PUT", name, body=SMALL, query=f"uploadId={upload.at['UploadId']}&partNumber=3")
                assert late.status in (200, 404)
            assert completion.result()["ETag"] == files.head(name)["ETag"]


def test_parts_are_listed_in_pages(files):
    upload = files.begin("data/a")
    for number in (7, 2, 4):
        upload.part(number, SMALL[:number])
    first = upload.list(MaxParts=2)
    second = upload.list(PartNumberMarker=first["NextPartNumberMarker"])
    assert (first["IsTruncated"], second["IsTruncated"]) == (True, False)
    assert [(part["PartNumber"], part["Size"]) for part in first["Parts"] + second["Parts"]] == [(2, 2), (4, 4), (7, 7)]


@pytest.mark.parametrize("algorithm", ["crc32", "sha1", "sha256"])
@pytest.mark.parametrize(
    ("suffix", "options"), [("-2", {}), ("", {"ChecksumType": "COMPOSITE"}), ("", {})], ids=["counted", "typed", "bare"]
)
def test_a_composite_checksum_is_verified(files, algorithm, suffix, options):
    field = f"Checksum{algorithm.upper()}"
    upload = files.begin("data/a", ChecksumAlgorithm=algorithm.upper())
    sums = [{field: checksum(algorithm, data)} for data in (LARGE, SMALL)]
    parts = [upload.part(1, LARGE, **sums[0]) | sums[0], upload.part(2, SMALL, **sums[1]) | sums[1]]
    with refused("BadDigest"):
        upload.complete(*parts, **options, **{field: checksum(algorithm, b"other") + suffix})
    right = checksum(algorithm, digest(algorithm, LARGE) + digest(algorithm, SMALL))
    upload.complete(*parts, **options, **{field: right + suffix})
    assert files.get("data/a", ChecksumMode="ENABLED") == LARGE + SMALL


@pytest.mark.parametrize("algorithm", CHECKSUMS[:3])
def test_a_checksum_of_the_full_object_is_verified_and_kept(files, algorithm):
    # Python is slow at the other two CRCs.
    pieces = [LARGE, SMALL] if algorithm == "crc32" else [SMALL]
    field, right = f"Checksum{algorithm.upper()}", checksum(algorithm, b"".join(pieces))
    upload = files.begin("data/a", ChecksumAlgorithm=algorithm.upper(), ChecksumType="FULL_OBJECT")
    parts = [upload.part(number, data) for number, data in enumerate(pieces, 1)]
    with refused("BadDigest"):
        upload.complete(*parts, ChecksumType="FULL_OBJECT", **{field: checksum(algorithm, b"other")})
    assert not files.exists("data/a")
    upload.complete(*parts, ChecksumType="FULL_OBJECT", **{field: right})
    assert files.head("data/a", ChecksumMode="ENABLED")[field] == right


@pytest.mark.parametrize("pieces", [[SMALL], [LARGE, SMALL]], ids=["one", "two"])
def test_a_part_that_has_rotted_is_not_acknowledged_as_an_object(own_files, pieces):
    upload = own_files.begin("data/a")
    parts = [upload.part(number, data) for number, data in enumerate(pieces, 1)]
    next(path for path in own_files.in_transit() if path.stat().st_size == len(SMALL)).write_bytes(SMALL[::-1])
    with refused("InternalError", "is damaged"):
        upload.complete(*parts)
    upload.part(len(pieces), SMALL)
    upload.complete(*parts)
    assert own_files.get("data/a") == b"".join(pieces)


def test_an_upload_goes_on_after_a_crash(own_files):
    upload = own_files.begin("data/a")
    first = upload.part(1, LARGE)
    own_files.server.restart(kill=True)
    parts = first, upload.part(2, SMALL)
    etag = upload.complete(*parts)["ETag"]
    own_files.server.restart(kill=True)
    assert upload.complete(*parts)["ETag"] == etag
    assert own_files.get("data/a") == LARGE + SMALL

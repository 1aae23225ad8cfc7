from urllib.parse import quote

import pytest

from harness.wire import Request, ask
from s3.files import refused

PLAIN = [
    "data/part.parquet",
    "data/at=2027-01-02T10%3A00/a+b c.parquet",
    "data/100%/%2F/%zz",
    "data/城市=北京/🧊",
    "data/?#&=;:@$,'\"<>\\*~",
    "data/tab\tand\nline",
    "data/.../.hidden/ ",
    "data/" + "x" * 255,
]
ESCAPED = [
    "data/" + "x" * 256,
    "data/city=" + quote("北" * 30) + "/part.parquet",
    "..",
    "../../../outside",
    "data/../a",
    "data/./a",
    "data//a",
    "/a",
    "data/ends-with-a-slash/",
    ".escaped/a=",
    # With the table's id and a slash, these two have 1,024 bytes.
    "北" * 329,
    "/" * 986 + "a",
]


def short(name):
    return ascii(name[:30])


@pytest.mark.parametrize("name", PLAIN, ids=short)
def test_a_plain_key_lies_on_disk_under_its_own_name(files, name):
    files.put(name, name.encode())
    assert files.on_disk() == {name}
    assert files.get(name) == (files.folder / name).read_bytes() == name.encode()


def test_every_odd_key_is_stored_apart_and_within_its_table(own_files):
    names = [*PLAIN, *ESCAPED, "a", "data/a", "nul\0byte"]
    outside = set(own_files.server.data.parent.rglob("*"))
    for name in names:
        assert own_files.ask("PUT", name, body=name.encode()).status == 200
    assert all(path.is_relative_to(own_files.folder) for path in set(own_files.server.data.parent.rglob("*")) - outside)
    assert len(own_files.on_disk()) == len(names)
    own_files.server.restart(kill=True)
    assert [own_files.get(name).decode() for name in names] == names


@pytest.mark.parametrize("name", [*PLAIN, *ESCAPED, "data/carriage\rreturn"], ids=short)
def test_an_odd_key_is_written_in_parts_and_deleted(files, name):
    upload = files.begin(name)
    assert upload.complete(upload.part(1, b"x"))["Key"] == files.table.key(name)
    keys = [{"Key": files.table.key(name)}]
    assert files.s3.delete_objects(Bucket="lake", Delete={"Objects": keys})["Deleted"] == keys
    assert files.get(name) == b"x"


@pytest.mark.parametrize("names", [["d/a", "d/a/b", "d/a/b/c"], ["d/a/b/c", "d/a/b", "d/a"]], ids=["down", "up"])
def test_a_key_may_be_the_folder_of_another(files, names):
    for name in names:
        assert not files.exists(name)
        files.put(name, name.encode())
    assert [files.get(name).decode() for name in names] == names
    assert names[0] in files.on_disk()


def test_a_plus_in_the_path_is_a_plus(files):
    request = Request("PUT", f"/lake/{files.table.key('data/a+b=c')}", body=b"x")
    assert ask(files.server, files.signer.sign(request)).status == 200
    assert (files.exists("data/a+b=c"), files.exists("data/a b=c")) == (True, False)


def test_a_folder_marker_is_accepted_and_discarded(files):
    for name in ("", "data/"):
        files.put(name, b"")
    assert files.on_disk() == set()


def test_the_location_with_a_slash_is_not_the_location_without(files):
    files.put("", b"x")
    assert files.get("") == b"x"
    with refused("NoSuchKey"):
        files.s3.get_object(Bucket="lake", Key=files.table.key("").rstrip("/"))


@pytest.mark.parametrize(("escapes", "saying"), [("%FF", "not UTF-8"), ("%", "two hex digits")])
def test_a_key_that_s3_would_not_take_is_refused(files, escapes, saying):
    reply = ask(files.server, files.signer.sign(Request("PUT", f"/lake/{files.table.key(escapes)}", body=b"x")))
    assert reply.status == 400
    assert saying in reply.text

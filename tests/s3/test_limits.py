import pytest

from harness.wire import Connection, Request
from s3.files import KIB, MIB, outcome, refused


def test_the_length_of_a_key(files):
    room = 1024 - len(files.table.key(""))
    files.put("x" * room, b"x")
    with refused("InvalidRequest", "the limit is 1024"):
        files.put("x" * (room + 1), b"x")


def test_the_size_of_an_objects_metadata(files):
    files.put("data/a", b"x", Metadata={"note": "x" * 8000})
    with refused("InvalidRequest", "8192 bytes"):
        files.put("data/b", b"x", Metadata={"note": "x" * 8 * KIB})


@pytest.mark.parametrize("number", [0, -1, 10_001])
def test_the_numbers_of_parts(files, number):
    with refused("InvalidRequest"):
        files.begin("data/a").part(number, b"x")


def test_the_keys_in_one_delete(files):
    keys = [{"Key": files.table.key(f"data/{number}")} for number in range(1001)]
    assert len(files.s3.delete_objects(Bucket="lake", Delete={"Objects": keys[1:]})["Deleted"]) == 1000
    with refused("InvalidRequest", "1 to 1000 keys"):
        files.s3.delete_objects(Bucket="lake", Delete={"Objects": keys})


def test_a_body_that_is_declared_too_large_is_refused_unread(files):
    too_large = str(5 * 1024 * MIB + 1)
    framed = {"content-encoding": "aws-chunked", "transfer-encoding": "chunked"}
    for request in (
        files.request("PUT", "data/a", {"content-length": too_large}),
        files.request("PUT", "data/a", framed | {"x-amz-decoded-content-length": too_large}),
        Request("POST", "/lake?delete", {"content-length": str(8 * MIB + 1)}),
    ):
        with Connection(files.server) as connection:
            reply = connection.ask(files.signer.sign(request, payload="UNSIGNED-PAYLOAD"))
            assert outcome(reply) == (400, "EntityTooLarge")
            assert connection.is_closed()

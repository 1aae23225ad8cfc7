"""What a credential can do, found by trying it."""

from botocore.exceptions import ClientError

from harness.access import Administration
from harness.clients import s3_client
from harness.rest import Catalog


def error_code(call, **arguments):
    """That of a boto3 call; None when it succeeds."""
    try:
        call(**arguments)
    except ClientError as error:
        return error.response["Error"]["Code"]
    return None


def message(reply, status):
    assert reply.status_code == status, reply.text
    return reply.json()["error"]["message"]


def signs_in(server, key):
    return Administration(server, key).request("GET", "/whoami").ok


def loads(server, key, path):
    return Catalog(server, key).request("GET", path).ok


def reads(server, key, file):
    return error_code(s3_client(server, key).get_object, **file) is None


def writes(server, key, table):
    return error_code(s3_client(server, key).put_object, Bucket=table.bucket, Key=table.key("data/new")) is None


def refusal(server, *arguments, credentials=None):
    """What a command that must fail prints."""
    result = server.cli(*arguments, credentials=credentials, check=False)
    assert result.returncode, result.stdout
    return result.stderr

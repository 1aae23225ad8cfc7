import re

import pytest
from botocore.exceptions import ClientError


def refusal(call, **arguments):
    """`TYPE: MESSAGE` of a boto3 call that must fail, without the request's id."""
    with pytest.raises(ClientError) as caught:
        call(**arguments)
    return re.sub(r"\[request \w+\] ", "", "{Code}: {Message}".format_map(caught.value.response["Error"]))


def bucket_of(arn):
    return arn.split("/")[1]

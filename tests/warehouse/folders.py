"""The warehouse bucket through boto3, and metadata files as a FileSystem catalog writes them."""

import json
import uuid

from botocore.exceptions import ClientError

from harness.rest import SCHEMA
from harness.warehouse import WAREHOUSE


def status_of(call):
    try:
        call()
    except ClientError as error:
        return error.response["ResponseMetadata"]["HTTPStatusCode"]
    return 200


class Keys:
    def __init__(self, s3, bucket=WAREHOUSE):
        self.s3, self.bucket = s3, bucket

    def put(self, key, body=b"", **more):
        return self.s3.put_object(Bucket=self.bucket, Key=key, Body=body, **more)

    def get(self, key):
        return self.s3.get_object(Bucket=self.bucket, Key=key)["Body"].read()

    def has(self, key):
        return status_of(lambda: self.s3.head_object(Bucket=self.bucket, Key=key)) == 200

    def copy(self, source, key, **more):
        return self.s3.copy_object(Bucket=self.bucket, Key=key, CopySource=f"{self.bucket}/{source}", **more)

    def delete(self, key):
        self.s3.delete_object(Bucket=self.bucket, Key=key)

    def delete_all(self, keys):
        reply = self.s3.delete_objects(Bucket=self.bucket, Delete={"Objects": [{"Key": key} for key in keys]})
        return [error["Key"] for error in reply.get("Errors", [])]

    def list(self, prefix, call="list_objects_v2", page=1000, **more):
        """Keys and common prefixes, each page in order."""
        pages = self.s3.get_paginator(call).paginate(
            Bucket=self.bucket, Prefix=prefix, PaginationConfig={"PageSize": page}, **more
        )
        found = []
        for each in pages:
            names = [item["Key"] for item in each.get("Contents", [])]
            found += sorted(names + [item["Prefix"] for item in each.get("CommonPrefixes", [])])
        return found


def first_metadata(folder, bucket=WAREHOUSE):
    return {
        "format-version": 2,
        "table-uuid": str(uuid.uuid4()),
        "location": f"oss://{bucket}/{folder}",
        "last-sequence-number": 0,
        "last-updated-ms": 1,
        "last-column-id": 2,
        "schemas": [SCHEMA | {"schema-id": 0}],
        "current-schema-id": 0,
        "partition-specs": [{"spec-id": 0, "fields": []}],
        "default-spec-id": 0,
        "last-partition-id": 999,
        "sort-orders": [{"order-id": 0, "fields": []}],
        "default-sort-order-id": 0,
    }


def version(folder, number):
    return f"{folder}/metadata/v{number}.metadata.json"


def text(metadata, **properties):
    return json.dumps(metadata | {"properties": properties}).encode()

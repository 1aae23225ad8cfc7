import re

from control.replies import refusal
from harness.access import Administration
from harness.environment import ROOT

AES = {"encryptionConfiguration": {"sseAlgorithm": "AES256"}}
TIERING = {"storageClassConfiguration": {"storageClass": "INTELLIGENT_TIERING"}}


def test_every_operation_of_the_sdk_has_its_route(server, s3tables):
    def shape(method, path):
        return method, re.sub(r"{\w+}", "{}", path)

    model = s3tables.meta.service_model
    wanted = {name: model.operation_model(name).http for name in model.operation_names}
    routes = Administration(server).call("GET", "/routes")["routes"]
    served = {route["action"]: route for route in routes if route["protocol"] == "s3tables"}
    assert {name: shape(route["method"], route["path"]) for name, route in served.items()} == {
        name: shape(http["method"], http["requestUri"]) for name, http in wanted.items()
    }


def test_the_api_page_names_every_operation(server):
    words = set(re.findall(r"\w+", (ROOT / "docs" / "api.md").read_text()))
    assert not {route["action"] for route in Administration(server).call("GET", "/routes")["routes"]} - words


def test_a_create_that_asks_for_one_makes_nothing(s3tables, place):
    for wish, cause in ((AES, "no encryption at rest"), (TIERING, "one storage class")):
        assert cause in refusal(s3tables.create_table_bucket, name="wishful", **wish)
        assert cause in refusal(s3tables.create_table, **place, name="t", format="ICEBERG", **wish)
    assert s3tables.list_table_buckets(prefix="wishful")["tableBuckets"] == []
    assert s3tables.list_tables(**place)["tables"] == []


def test_setting_one_says_that_it_is_absent(s3tables, arn, floes):
    assert refusal(s3tables.put_table_policy, **floes, resourcePolicy="{}").startswith(
        "MethodNotAllowedException: PutTablePolicy is not supported. Nilas has no policy documents"
    )
    assert "no encryption at rest" in refusal(s3tables.put_table_bucket_encryption, tableBucketARN=arn, **AES)
    assert "one storage class" in refusal(s3tables.put_table_bucket_storage_class, tableBucketARN=arn, **TIERING)


def test_reading_one_gives_the_true_answer(s3tables, arn, floes):
    table = s3tables.get_table(**floes)["tableARN"]
    assert re.match("NotFoundException.*no encryption at rest", refusal(s3tables.get_table_encryption, **floes))
    assert re.match("NotFoundException.*no policy", refusal(s3tables.get_table_bucket_policy, tableBucketARN=arn))
    assert s3tables.get_table_storage_class(**floes)["storageClassConfiguration"] == {"storageClass": "STANDARD"}
    assert s3tables.get_table_replication_status(tableArn=table)["destinations"] == []
    assert s3tables.get_table_record_expiration_configuration(tableArn=table)["configuration"]["status"] == "disabled"
    assert "does not exist" in refusal(s3tables.get_table_storage_class, **floes | {"name": "other"})

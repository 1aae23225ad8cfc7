import pytest

from harness.rest import SignedClient
from harness.wire import Request, Signer, ask
from rest.calls import assert_error


@pytest.mark.parametrize("base", ["/iceberg/v1", "/v1"])
@pytest.mark.parametrize(
    "warehouse",
    [
        "lake",
        "s3://lake/",
        "acs:osstables:cn-hangzhou:1234567890:bucket/lake",
        "arn:aws:s3tables:eu-north-1:123456789012:bucket/lake",
    ],
)
def test_each_form_of_warehouse_leads_to_the_bucket(server, base, warehouse):
    client = SignedClient(server.endpoint + base, server.admin)
    overrides = client.call("GET", "/config", params={"warehouse": warehouse})["overrides"]
    expected = {"prefix": "lake", "s3.endpoint": server.endpoint, "s3.path-style-access": "true"}
    assert expected.items() <= overrides.items()
    assert overrides["io-impl"].endswith(".S3FileIO")
    assert client.request("HEAD", "/lake/namespaces/default").status_code == 204


def test_an_arn_may_stand_for_the_prefix(server):
    client = SignedClient(f"{server.endpoint}/iceberg/v1", server.admin)
    arn = "arn%3Aaws%3As3tables%3Aus-east-1%3A123456789012%3Abucket%2Flake"
    assert client.call("GET", f"/{arn}/namespaces/default")["namespace"] == ["default"]


def test_the_only_bucket_needs_no_warehouse_and_an_unknown_one_is_named(own_server):
    client = SignedClient(f"{own_server.endpoint}/v1", own_server.admin)
    assert client.call("GET", "/config")["overrides"]["prefix"] == "lake"
    assert_error(client.request("GET", "/config", params={"warehouse": "pond"}), 404, "NoSuchWarehouse", "pond")
    assert_error(client.request("GET", "/pond/namespaces"), 404, "NoSuchWarehouse", "pond")


@pytest.mark.parametrize("path", ["/v1/config?warehouse=lake", "/v1/lake{table}"])
def test_the_s3_endpoint_is_the_address_that_the_request_came_to(server, table, path):
    signer = Signer("inner.example.com:9000", server.admin, "s3tables")
    reply = ask(server, signer.sign(Request("GET", path.format(table=table.path)))).json()
    assert (reply.get("overrides") or reply["config"])["s3.endpoint"] == "http://inner.example.com:9000"


def test_every_advertised_endpoint_is_served(server):
    client = SignedClient(server.endpoint, server.admin)
    endpoints = client.call("GET", "/v1/config", params={"warehouse": "lake"})["endpoints"]
    assert "POST /v1/{prefix}/transactions/commit" in endpoints
    for method, path in map(str.split, endpoints):
        reply = client.request(method, path.replace("{", "").replace("}", ""))
        assert reply.status_code in (400, 404)
        assert "does not serve" not in reply.text


def test_what_is_not_served_says_so(catalog):
    assert_error(catalog.request("GET", "/namespaces/default/functions"), 404, "NotFound", "does not serve")
    assert_error(catalog.request("PUT", "/namespaces/default"), 405, "UnsupportedOperation", "does not serve")

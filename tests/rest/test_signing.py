"""SigV4 as each client computes it, and OAuth2."""

import base64
import hashlib
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, quote_plus

import pytest
import requests

from harness.environment import Credentials, unique_name
from harness.wire import Request, Signer, ask

LIST = Request("GET", "/iceberg/v1/lake/namespaces")
EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"
ODD_NAMES = ["with space", "a+b", "100%", "a/b", "a:b*c~d", "Ünï.码", "?#&="]


@pytest.mark.parametrize("name", ["s3tables", "osstables", "DlfNext"])
@pytest.mark.parametrize("region", ["us-east-1", "cn-hangzhou", "anywhere"])
def test_each_signing_name_works_in_any_region(server, name, region):
    assert ask(server, Signer.admin(server, name, region=region).sign(LIST)).status == 200


def test_a_clock_may_be_some_minutes_out_and_a_request_may_be_repeated(server):
    for minutes in (-14, 14):
        request = Signer.admin(server, "s3tables", time=datetime.now(UTC) + timedelta(minutes=minutes)).sign(LIST)
        assert ask(server, request).status == ask(server, request).status == 200


def test_each_refusal_names_its_cause_and_holds_no_secret(own_server):
    key_id, secret = own_server.admin.access_key_id, own_server.admin.secret_access_key
    wrong_secret = "a-secret-with-a-typing-mistake"

    def signed(key=own_server.admin, name="s3tables", minutes=0, request=LIST):
        return Signer("nilas", key, name, time=datetime.now(UTC) + timedelta(minutes=minutes)).sign(request)

    def edited(old, new):
        return good.with_headers({"authorization": good.headers["authorization"].replace(old, new)})

    good = signed()
    creation = signed(request=Request("POST", LIST.target, body=b'{"namespace":["a"]}'))
    cases = [
        (LIST, 401, "not signed"),
        (signed(Credentials("NILASUNKNOWN00000001", secret)), 401, "Unknown access key"),
        (signed(Credentials(secret, key_id)), 401, "Unknown access key"),
        (signed(Credentials(key_id, wrong_secret)), 401, "signature does not match"),
        (signed(name="execute-api"), 401, "signing name 'execute-api'"),
        (signed(name="s3"), 401, "rest.signing-name"),
        (signed(minutes=-16), 401, "Clock skew"),
        (signed(minutes=16), 401, "Clock skew"),
        (good.with_headers({"host": "proxy"}), 401, "arrived as 'proxy'"),
        (good.with_headers({"x-amz-date": "today"}), 401, "needs a date"),
        (good.with_headers({"authorization": "Bearer made-up"}), 401, "token"),
        (replace(good, method="DELETE"), 401, "signature does not match"),
        (replace(good, target=LIST.target + "/default"), 401, "signature does not match"),
        (replace(good, target=LIST.target + "?parent=default"), 401, "signature does not match"),
        (edited("SignedHeaders=", "SignedHeaders=host;"), 401, "twice"),
        (edited("/aws4_request", ""), 401, "KEY/DATE/REGION/SERVICE"),
        (edited("host;", ""), 401, "Host header"),
        (edited("Signature=", "Other="), 401, "needs a Credential and a Signature"),
        (edited(f"{key_id}/20", f"{key_id}/19"), 401, "not the request's date"),
        (replace(creation, body=b'{"namespace":["b"]}'), 400, "x-amz-content-sha256"),
    ]
    said = ""
    for request, status, cause in cases:
        reply = ask(own_server, request)
        assert (reply.status, reply.json()["error"]["code"]) == (status, status)
        assert cause in reply.json()["error"]["message"]
        said += reply.text
    said += own_server.log.read_text()
    assert not [text for text in (secret, wrong_secret, good.headers["authorization"][-64:]) if text in said]
    assert ask(own_server, good).json()["namespaces"] == [["default"]]


def as_java(signer, method, segments, query, body):
    """Names are form-encoded, and the body's hash is sent in base64."""
    headers = {"x-amz-content-sha256": base64.b64encode(hashlib.sha256(body).digest()).decode()} if body else {}
    path = "/".join(quote_plus(segment, safe="*").replace("~", "%7E") for segment in segments)
    return signer.sign(Request(method, f"/{path}?{query}", headers, body))


def as_pyiceberg(signer, method, segments, query, body):
    """Blank parameters are sent and not signed."""
    path = "/".join(quote(segment, safe="") for segment in segments)
    signed = "&".join(sorted(pair for pair in query.split("&") if not pair.endswith("=")))
    return signer.sign(Request(method, f"/{path}?{query}", body=body), query=signed)


def as_duckdb(signer, method, segments, query, body):
    """Only slashes are encoded twice, and the query is not sorted."""
    path = "/" + "/".join(quote(segment, safe="") for segment in segments)
    sent = Request(method, f"{path.replace('%3A', ':')}?{query}", body=body)
    return signer.sign(sent, path=path.replace("%2F", "%252F"), query=query)


@pytest.mark.parametrize("client", [as_java, as_pyiceberg, as_duckdb])
@pytest.mark.parametrize("name", ODD_NAMES)
def test_each_clients_form_reaches_an_odd_name(server, catalog, client, name):
    levels = [unique_name("ns"), name]
    catalog.create_namespace(levels)
    table = catalog.create_table(levels, name)
    tables = ["iceberg", "v1", "lake", "namespaces", "\x1f".join(levels), "tables"]

    def call(method, segments, query="", body=b""):
        return ask(server, client(Signer.admin(server, "s3tables"), method, segments, query, body)).json()

    assert call("GET", tables, "pageToken=&pageSize=5")["identifiers"] == [{"namespace": levels, "name": name}]
    commit = json.dumps({"updates": [{"action": "set-properties", "updates": {"name": name}}]}).encode()
    assert call("POST", [*tables, name], body=commit)["metadata"]["table-uuid"] == table.metadata["table-uuid"]
    # The shared client is signed by botocore itself.
    assert catalog.load_table(levels, name)["metadata"]["properties"]["name"] == name


def get_token(server, auth=None, **form):
    return requests.post(f"{server.endpoint}/iceberg/v1/oauth/tokens", data=form, auth=auth)


def status_with(server, reply):
    headers = {"Authorization": f"Bearer {reply.json()['access_token']}"}
    return requests.get(server.endpoint + LIST.target, headers=headers).status_code


def test_an_access_key_buys_a_token_that_can_be_exchanged_and_outlives_a_restart(own_server):
    key = own_server.admin.access_key_id, own_server.admin.secret_access_key
    first = get_token(own_server, grant_type="client_credentials", client_id=key[0], client_secret=key[1])
    assert (first.json()["token_type"], first.headers["Cache-Control"]) == ("bearer", "no-store")
    own_server.restart(kill=True)
    replies = [
        first,
        get_token(own_server, grant_type="client_credentials", client_secret=":".join(key)),
        get_token(own_server, key, grant_type="client_credentials"),
        get_token(own_server, grant_type=EXCHANGE, subject_token=first.json()["access_token"]),
        get_token(own_server, key, grant_type=EXCHANGE, subject_token="expired"),
    ]
    assert [status_with(own_server, reply) for reply in replies] == [200] * 5


def test_refusals_of_a_token(server):
    key_id, secret = server.admin.access_key_id, server.admin.secret_access_key
    token = get_token(server, (key_id, secret), grant_type="client_credentials").json()["access_token"]
    for form, status, error in [
        ({"grant_type": "client_credentials", "client_id": key_id, "client_secret": "wrong"}, 401, "invalid_client"),
        ({"grant_type": "client_credentials", "client_id": secret, "client_secret": key_id}, 401, "invalid_client"),
        ({"grant_type": "client_credentials"}, 401, "invalid_client"),
        ({"grant_type": EXCHANGE, "subject_token": token[:-4] + token[-4:].swapcase() + "A"}, 401, "invalid_client"),
        ({"grant_type": "password"}, 400, "unsupported_grant_type"),
    ]:
        reply = get_token(server, **form)
        assert (reply.status_code, reply.json()["error"]) == (status, error)
        assert secret not in reply.text

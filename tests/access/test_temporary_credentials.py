"""Vended credentials, and STS as boto3 sees it."""

import base64
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import requests

from access.probes import error_code, loads, reads, signs_in, writes
from harness.access import Administration, assume_role, key_in, session_token, sts_client, vended
from harness.clients import aws_client, s3_client
from harness.rest import SCHEMA, Catalog, SignedClient, namespace_path
from harness.server import Server


def vended_to(server, key, table):
    return vended(Catalog(server, key).call("GET", table.path)["config"])


def test_a_vended_credential_is_good_for_one_tables_files(server, catalog, s3, table, file):
    other = catalog.create_table(table.namespace, "other")
    key = vended_to(server, server.admin, table)
    assert [reads(server, key, file), writes(server, key, table), writes(server, key, other)] == [True, True, False]
    assert not reads(server, key, {"Bucket": "lake", "Key": other.metadata_location.split("/", 3)[3]})
    assert not loads(server, key, table.path)
    assert not signs_in(server, key)
    assert error_code(sts_client(server, key).get_session_token) == "AccessDenied"
    assert s3_client(server, key).list_buckets()["Buckets"] == []


def test_a_reader_is_vended_no_more_than_it_has(server, administration, table, file, on_table):
    reader = administration.create_user("reader", on_table)
    [credential] = Catalog(server, reader.key).call("GET", f"{table.path}/credentials")["storage-credentials"]
    key = vended(credential["config"])
    assert credential["prefix"] == table.location
    assert [reads(server, key, file), writes(server, key, table)] == [True, False]


def test_a_staged_tables_credential_is_refreshed(server, administration, namespace):
    user, other = (administration.create_user("create-table", f"lake.{namespace}") for _ in range(2))
    request = {"name": "staged", "schema": SCHEMA, "stage-create": True}
    staged = Catalog(server, user.key).call("POST", f"{namespace_path(namespace)}/tables", request)
    address = staged["config"]["client.refresh-credentials-endpoint"]
    assert SignedClient(address, other.key).request("GET", "").status_code == 403
    key = vended(SignedClient(address, user.key).call("GET", "")["storage-credentials"][0]["config"])
    s3_client(server, key).put_object(Bucket="lake", Key=staged["metadata"]["location"].split("/")[3] + "/data/x")


def test_a_vended_credential_expires(tmp_path):
    with Server(tmp_path, "--credential-lifetime", "1s") as server:
        table = Catalog(server).create_table("default", "brief")
        config = Catalog(server).call("GET", table.path)["config"]
        time.sleep(max(0, int(config["s3.session-token-expires-at-ms"]) / 1000 - time.time()))
        put = s3_client(server, vended(config)).put_object
        assert error_code(put, Bucket="lake", Key=table.key("data/late")) == "ExpiredToken"


@pytest.mark.parametrize("removed", ["grant", "membership", "role", "key", "user", "disabled"])
def test_revocation_holds_from_the_next_request(server, administration, table, file, on_table, removed):
    user = administration.create_user()
    role = administration.create_role(user)
    administration.grant("reader", on_table, role)
    sessions = [session_token(server, user.key), assume_role(server, user.key, role)]
    keys = [*sessions, *(vended_to(server, key, table) for key in (user.key, *sessions))]
    clients = [s3_client(server, key, signature_version="s3v4") for key in keys]
    link = clients[0].generate_presigned_url("get_object", file)
    form = {"client_id": user.key.access_key_id, "client_secret": user.key.secret_access_key}
    token = requests.post(f"{server.endpoint}/v1/oauth/tokens", form | {"grant_type": "client_credentials"}).json()
    bearer = {"Authorization": f"Bearer {token['access_token']}"}

    def working():
        results = {error_code(client.get_object, **file) is None for client in clients}
        return results | {
            requests.get(link).ok,
            requests.get(f"{server.endpoint}/v1/lake{table.path}", headers=bearer).ok,
        }

    assert working() == {True}
    administration.call(
        *{
            "grant": ("POST", "/grants/remove", {"privilege": "reader", "on": on_table, "to": role}),
            "membership": ("DELETE", f"/roles/{role}/members/{user.name}"),
            "role": ("DELETE", f"/roles/{role}"),
            "key": ("DELETE", f"/keys/{user.key.access_key_id}"),
            "user": ("DELETE", f"/users/{user.name}"),
            "disabled": ("POST", f"/users/{user.name}/disable"),
        }[removed]
    )
    assert working() == {False}


def hours_left(reply):
    return round((reply["Credentials"]["Expiration"] - datetime.now(UTC)) / timedelta(hours=1), 1)


def test_get_session_token(server, administration, table, on_table):
    user = administration.create_user("editor", on_table)
    sts = aws_client("sts", server, user.key)
    assert hours_left(sts.get_session_token()) == 12
    assert hours_left(sts.get_session_token(DurationSeconds=129_600)) == 36
    session = session_token(server, user.key)
    assert loads(server, session, table.path)
    assert writes(server, session, table)
    for key in (user.key, session):
        assert sts_client(server, key).get_caller_identity()["Arn"] == f"arn:aws:iam::000000000000:user/{user.name}"
    assert error_code(sts_client(server, session).get_session_token) == "AccessDenied"


def test_a_role_gives_its_rights_and_not_the_users(server, administration, catalog, table, on_table):
    user = administration.create_user("editor", f"lake.{table.namespace}")
    role, second = administration.create_role(user), administration.create_role(user)
    administration.grant("reader", on_table, role)
    other = catalog.create_table(table.namespace, "other")
    reply = aws_client("sts", server, user.key).assume_role(
        RoleArn=f"acs:ram::1234567890:role/{role}", RoleSessionName="etl"
    )
    assert hours_left(reply) == 1

    session = assume_role(server, user.key, role)
    assert sts_client(server, session).get_caller_identity()["Arn"] == reply["AssumedRoleUser"]["Arn"]
    assert [loads(server, session, each.path) for each in (table, other)] == [True, False]
    assert not writes(server, vended_to(server, session, table), table)
    assert Administration(server, session).request("GET", "/keys").status_code == 403
    assert error_code(assume_role, server=server, key=session, role=second) == "AccessDenied"


def test_only_members_and_admins_assume_a_role(server, administration):
    user, role = administration.create_user(), administration.create_role()
    for name in (role, "admins", "admin", user.name, "no-such-role"):
        assert error_code(assume_role, server=server, key=user.key, role=name) == "AccessDenied"
    assert not Administration(server, assume_role(server, server.admin, role)).call("GET", "/whoami")["admin"]


def test_nothing_outlives_the_session_or_key_that_it_came_from(server, administration, table):
    user = administration.create_user("reader", "lake")
    role = administration.create_role(user)
    brief = key_in(administration.call("POST", "/keys", {"user": user.name, "expiresIn": "30m"}))
    for key in (brief, session_token(server, user.key, 1800)):
        assert hours_left(sts_client(server, key).assume_role(RoleArn=f"arn:aws:iam::0:role/{role}")) == 0.5
        config = Catalog(server, key).call("GET", table.path)["config"]
        assert int(config["s3.session-token-expires-at-ms"]) / 1000 <= time.time() + 1800


def test_a_changed_token_is_refused(server, administration):
    session, other = (session_token(server, administration.create_user().key) for _ in range(2))
    raw = base64.b64decode(session.session_token)
    claim = raw[32:].split(b" ")
    forgeries = [
        [server.admin.access_key_id.encode(), *claim[1:]],
        [claim[0], b"9" * 14, *claim[2:]],
        claim[:2],
    ]
    tokens = [base64.b64encode(raw[:32] + b" ".join(forged)).decode() for forged in forgeries]
    for token in (*tokens, other.session_token, "not base64", None):
        identify = sts_client(server, replace(session, session_token=token)).get_caller_identity
        assert error_code(identify) == "InvalidClientTokenId"
    as_bearer = {"Authorization": f"Bearer {session.session_token}"}
    assert requests.get(f"{server.endpoint}/nilas/v1/whoami", headers=as_bearer).status_code == 401


def test_what_sts_cannot_honour_is_refused(server):
    sts, role = sts_client(server), {"RoleArn": "arn:aws:iam::0:role/admins"}
    for seconds in (0, -1, 129_601, 10**30):
        assert error_code(sts.get_session_token, DurationSeconds=seconds) == "ValidationError"
    for more in ({"Policy": "{}"}, {"PolicyArns": [{"arn": "x"}]}, {"TokenCode": "123456"}, {"RoleArn": "admins"}):
        assert error_code(sts.assume_role, **role | more) == "ValidationError"
    assert error_code(sts.get_federation_token, Name="x") == "InvalidAction"
    wrong = sts_client(server, replace(server.admin, secret_access_key="wrong"))
    assert error_code(wrong.get_caller_identity) == "SignatureDoesNotMatch"

"""Stock Python clients, connected to a server. Each uses the admin's key unless it is given another."""

from importlib.resources import files
from typing import Any, Literal

import boto3
import duckdb
from botocore.config import Config
from pyiceberg.catalog.rest import RestCatalog

from harness.environment import BUCKET, REGION, Credentials
from harness.server import Server

type Auth = Literal["sigv4", "oauth2"]


def aws_client(service: str, server: Server, credentials: Credentials | None = None, **config: Any) -> Any:
    """A boto3 client that does not retry, so that tests see each reply. `config` goes to botocore's Config."""
    key = credentials or server.admin
    return boto3.client(
        service,
        endpoint_url=server.endpoint,
        verify=server.ca_bundle,
        region_name=REGION,
        aws_access_key_id=key.access_key_id,
        aws_secret_access_key=key.secret_access_key,
        aws_session_token=key.session_token,
        config=Config(**{"retries": {"total_max_attempts": 1}, **config}),
    )


def s3_client(server: Server, credentials: Credentials | None = None, **config: Any) -> Any:
    return aws_client("s3", server, credentials, **config)


def s3tables_client(server: Server, credentials: Credentials | None = None, **config: Any) -> Any:
    return aws_client("s3tables", server, credentials, **config)


def pyiceberg_catalog(
    server: Server, credentials: Credentials | None = None, *, bucket: str = BUCKET, auth: Auth = "sigv4"
) -> RestCatalog:
    """The S3 endpoint is left for the server to supply."""
    key = credentials or server.admin
    properties = {
        "uri": f"{server.endpoint}/iceberg",
        "warehouse": bucket,
        "client.access-key-id": key.access_key_id,
        "client.secret-access-key": key.secret_access_key,
        "client.region": REGION,
    }
    if key.session_token:
        properties["client.session-token"] = key.session_token
    if auth == "sigv4":
        properties |= {"rest.sigv4-enabled": "true", "rest.signing-name": "s3tables", "rest.signing-region": REGION}
    else:
        properties["credential"] = f"{key.access_key_id}:{key.secret_access_key}"
        properties["oauth2-server-uri"] = f"{server.endpoint}/iceberg/v1/oauth/tokens"
    return RestCatalog(bucket, **properties)


def bare_duckdb() -> duckdb.DuckDBPyConnection:
    """DuckDB with its Iceberg extension loaded from the pinned packages, and nothing attached."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    for name in ("httpfs", "avro", "iceberg"):
        folder = files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}"
        connection.load_extension(str(folder / f"{name}.duckdb_extension"))
    connection.execute("SET TimeZone = 'UTC'")
    return connection


def duckdb_connection(
    server: Server, credentials: Credentials | None = None, *, bucket: str = BUCKET, auth: Auth = "oauth2"
) -> duckdb.DuckDBPyConnection:
    """The bucket is attached under its own name."""
    key = credentials or server.admin
    connection = bare_duckdb()
    connection.execute(
        f"""CREATE SECRET storage (
            TYPE s3, KEY_ID '{key.access_key_id}', SECRET '{key.secret_access_key}',
            SESSION_TOKEN '{key.session_token or ""}', REGION '{REGION}',
            ENDPOINT '127.0.0.1:{server.port}', URL_STYLE 'path', USE_SSL false)"""
    )
    if auth == "sigv4":
        options = f"AUTHORIZATION_TYPE 'sigv4', SECRET 'storage', SIGV4_SERVICE 's3tables', SIGV4_REGION '{REGION}'"
    else:
        options = (
            f"CLIENT_ID '{key.access_key_id}', CLIENT_SECRET '{key.secret_access_key}', "
            f"OAUTH2_SERVER_URI '{server.endpoint}/iceberg/v1/oauth/tokens'"
        )
    connection.execute(
        f"""ATTACH '{bucket}' AS "{bucket}" (TYPE iceberg, ENDPOINT '{server.endpoint}/iceberg', {options})"""
    )
    return connection

"""Users, roles, grants and temporary credentials, for tests that act as someone other than the admin."""

from dataclasses import dataclass
from typing import Any

from harness.clients import aws_client
from harness.environment import Credentials, unique_name
from harness.rest import SignedClient
from harness.server import Server


@dataclass(frozen=True)
class User:
    name: str
    key: Credentials


def key_in(reply: Any) -> Credentials:
    return Credentials(reply["accessKeyId"], reply["secretAccessKey"])


class Administration(SignedClient):
    """Paths follow `/nilas/v1`."""

    def __init__(self, server: Server, credentials: Credentials | None = None) -> None:
        super().__init__(f"{server.endpoint}/nilas/v1", credentials or server.admin, ca_bundle=server.ca_bundle)

    def create_user(self, privilege: str | None = None, on: str = "") -> User:
        """A user with a new name and, if one is given, one grant."""
        name = unique_name("user")
        user = User(name, key_in(self.call("POST", "/users", {"name": name})))
        if privilege:
            self.grant(privilege, on, name)
        return user

    def create_role(self, *members: User) -> str:
        name = unique_name("role")
        self.call("POST", "/roles", {"name": name})
        for member in members:
            self.call("PUT", f"/roles/{name}/members/{member.name}")
        return name

    def grant(self, privilege: str, on: str, to: str) -> Any:
        return self.call("POST", "/grants/add", {"privilege": privilege, "on": on, "to": to})

    def revoke(self, privilege: str, on: str, to: str) -> Any:
        return self.call("POST", "/grants/remove", {"privilege": privilege, "on": on, "to": to})

    def audit(self, **filters: Any) -> Any:
        """Newest first."""
        return self.call("GET", "/audit", params=filters)["entries"]


def sts_client(server: Server, credentials: Credentials | None = None) -> Any:
    """It lets through durations under AWS's least, 15 minutes."""
    return aws_client("sts", server, credentials, parameter_validation=False)


def _session_in(reply: Any) -> Credentials:
    return Credentials(*(reply["Credentials"][field] for field in ("AccessKeyId", "SecretAccessKey", "SessionToken")))


def session_token(server: Server, key: Credentials, seconds: int = 3600) -> Credentials:
    return _session_in(sts_client(server, key).get_session_token(DurationSeconds=seconds))


def assume_role(server: Server, key: Credentials, role: str) -> Credentials:
    arn = f"arn:aws:iam::123456789012:role/{role}"
    return _session_in(sts_client(server, key).assume_role(RoleArn=arn, RoleSessionName="test"))


def vended(config: Any) -> Credentials:
    """The credentials in a table's `config`."""
    return Credentials(*(config[f"s3.{field}"] for field in ("access-key-id", "secret-access-key", "session-token")))

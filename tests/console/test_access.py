"""Signing in, permissions, users, roles, keys and the audit log."""

import re

import pytest
from playwright.sync_api import expect

from harness.access import Administration
from harness.environment import Credentials, unique_name
from harness.server import wait_until
from harness.spark import SparkError, catalog_properties
from harness.tended_table import NAME, TendedTable


def test_step_one_of_the_dlf_guide_lets_spark_read_and_not_write(server, administration, admin, spark35, namespace):
    user, catalog = administration.create_user(), unique_name("dlf")
    spark35.sql(f"CREATE TABLE lake.{namespace}.seals AS SELECT 'Nuka' AS name")

    admin.follow("lake", "Permissions")
    admin.press("Grant")
    admin.dialog.get_by_label("User or role").select_option(user.name)
    admin.dialog.get_by_label("Data Reader").check()
    admin.confirm("OK")
    expect(admin.row(user.name)).to_contain_text("Data Reader")

    spark35.add_catalog(catalog, catalog_properties(server, user.key))
    assert spark35.sql(f"SELECT * FROM {catalog}.{namespace}.seals") == [("Nuka",)]
    with pytest.raises(SparkError, match="lacks the privilege 'update'"):
        spark35.sql(f"INSERT INTO {catalog}.{namespace}.seals VALUES ('Siku')")


def test_single_privileges_are_granted_and_revoked(administration, admin, table):
    user, name = administration.create_user(), f"lake.{table.namespace}.items"
    admin.open("table", name=name, tab="permissions")
    admin.press("Grant")
    admin.dialog.get_by_label("User or role").select_option(user.name)
    admin.dialog.get_by_label("Single privileges").check()
    admin.confirm("OK")
    expect(admin.dialog.get_by_role("alert")).to_have_text("Choose at least one privilege.")
    for privilege in ("alter", "drop"):
        admin.dialog.get_by_role("checkbox", name=re.compile(f"^{privilege}")).check()
    admin.confirm("OK")

    admin.press("Revoke", admin.row(user.name))
    admin.dialog.get_by_role("checkbox", name="alter").uncheck()
    admin.confirm("Revoke")
    expect(admin.row(user.name)).not_to_contain_text("drop")
    assert [
        grant["privileges"] for grant in administration.call("GET", "/grants", params={"to": user.name})["grants"]
    ] == [["alter"]]


def test_a_colleague_comes_by_a_link_and_makes_a_key(server, admin, visitor):
    name = unique_name("ana")
    admin.follow("Users")
    admin.press("Create user")
    admin.confirm("Create", Name=name)
    link = admin.dialog.get_by_label("Sign-in link", exact=True).inner_text()

    colleague = visitor()
    colleague.page.goto(link)
    colleague.press("Sign in")
    expect(colleague.main).to_contain_text("Nothing is shared with you yet")
    assert "code=" not in colleague.page.url
    colleague.follow("My keys")
    colleague.press("Create key")
    colleague.confirm("Create")
    key = Credentials(
        *(
            colleague.dialog.get_by_label(label, exact=True).inner_text()
            for label in ("Access key ID", "Secret access key")
        )
    )
    colleague.confirm("Done")
    colleague.press("Sign out", colleague.page.locator("aside"))
    wait_until(lambda: len(Administration(server, key).call("GET", "/keys")["keys"]) == 1)

    colleague.page.goto(link)
    colleague.press("Sign in")
    expect(colleague.page.get_by_role("alert")).to_contain_text("has been used")
    colleague.sign_in(key)


def test_signing_in_and_out(server, administration, visitor):
    user, console = administration.create_user("reader", "lake"), visitor()
    console.open("trash")
    console.enter_key(Credentials(user.key.access_key_id, "not-the-secret"))
    expect(console.page.get_by_role("alert")).to_contain_text("Check the secret")
    console.enter_key(Credentials(f" {user.key.access_key_id} ", user.key.secret_access_key))
    expect(console.page.get_by_role("heading", level=1)).to_have_text("Trash")

    second_tab = console.page.context.new_page()
    second_tab.goto(console.address("keys"))
    expect(second_tab.get_by_role("heading", level=1)).to_have_text("My keys")
    administration.call("POST", f"/users/{user.name}/disable")
    console.follow("Maintenance")
    for tab in (console.page, second_tab):
        expect(tab.get_by_role("heading", level=1)).to_have_text("Sign in to Nilas")


def test_roles_users_and_the_audit_log(administration, admin):
    user, role = administration.create_user(), unique_name("role")
    admin.follow("Roles")
    admin.press("Create role")
    admin.confirm("Create", Name=role)
    admin.press("Members", admin.row(role))
    admin.dialog.get_by_label(user.name).check()
    admin.confirm("Save")
    admin.row(role).get_by_role("link", name=user.name).click()
    admin.press("Disable")
    admin.confirm("Disable")
    expect(admin.main).to_contain_text("Disabled")
    admin.press("Delete", admin.row(user.key.access_key_id))
    admin.confirm("Delete")
    expect(admin.card("Access keys")).to_contain_text("No keys")
    assert administration.call("GET", f"/users/{user.name}")["roles"] == [role]

    admin.follow("Audit log")
    admin.main.get_by_label("Subject starts with").fill(f"user {user.name}")
    admin.press("Filter")
    expect(admin.main.locator("td:nth-child(3)")).to_have_text(["DeleteKey", "DisableUser", "CreateUser"])


@pytest.mark.parametrize("on", ["lake", NAME])
def test_a_reader_sees_no_control_that_would_be_refused(own_server, visitor, on):
    tended = TendedTable(own_server)
    tended.append(1)
    tended.append(2)
    own_server.cli("table", "create", "lake.default.old", "id long")
    own_server.cli("table", "drop", "lake.default.old")
    reader = visitor(own_server).sign_in(Administration(own_server).create_user("reader", on).key)

    seen, waiting, buttons = set(), [reader.page.url], set()
    while waiting:
        reader.page.goto(waiting.pop())
        reader.settle()
        expect(reader.main.get_by_role("alert")).to_have_count(0)
        buttons |= set(reader.main.get_by_role("button").all_inner_texts())
        links = set(reader.page.get_by_role("link").evaluate_all("links => links.map(link => link.href)"))
        waiting += links - seen
        seen |= links
    assert any("tab=history" in link for link in seen)
    # The one without text copies.
    assert (buttons, reader.refusals) == ({"Create key", "Fill in a new key", ""}, [])

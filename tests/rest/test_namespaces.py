import pytest

from harness.environment import unique_name
from harness.rest import namespace_path
from rest.calls import assert_error, together, view


def children(catalog, *parent):
    return catalog.call("GET", "/namespaces", params={"parent": "\x1f".join(parent)})["namespaces"]


def test_a_namespace_is_created_once_and_dropped_once(catalog):
    name = unique_name("ns")
    path, body = namespace_path(name), {"namespace": [name], "properties": {"owner": "finance"}}
    assert catalog.call("POST", "/namespaces", body) == catalog.call("GET", path) == body
    assert_error(catalog.request("POST", "/namespaces", body), 409, "AlreadyExists", name)
    assert [name] in children(catalog)
    assert [catalog.request(method, path).status_code for method in ("HEAD", "DELETE", "HEAD")] == [204, 204, 404]
    for method in ("GET", "DELETE"):
        assert_error(catalog.request(method, path), 404, "NoSuchNamespace", name)


def test_nested_namespaces(catalog):
    top = unique_name("ns")
    for levels in ([top, "a", "b"], [top, "a.b"], [top, "A"]):
        catalog.create_namespace(levels)
    assert children(catalog, top) == [[top, "A"], [top, "a"], [top, "a.b"]]
    assert children(catalog, top, "a") == [[top, "a", "b"]]
    assert all(len(levels) == 1 for levels in children(catalog))
    assert_error(catalog.request("GET", "/namespaces", params={"parent": f"{top}\x1fc"}), 404, "NoSuchNamespace")


def test_only_an_empty_namespace_is_dropped(catalog, namespace):
    path = namespace_path(namespace)
    for create, body, held in [
        ("/namespaces", {"namespace": [namespace, "child"]}, namespace_path([namespace, "child"])),
        (f"{path}/tables", view("table"), f"{path}/tables/table"),
        (f"{path}/views", view("view"), f"{path}/views/view"),
    ]:
        catalog.call("POST", create, body)
        assert_error(catalog.request("DELETE", path), 409, "NamespaceNotEmpty")
        catalog.call("DELETE", held)
    catalog.call("DELETE", path)


def test_a_drop_and_a_create_within_never_both_succeed(server, catalog):
    for _ in range(20):
        catalog.create_namespace(name := unique_name("ns"))
        calls = [("POST", f"/namespaces/{name}/tables", view("table")), ("DELETE", f"/namespaces/{name}")]
        statuses = together(server, 2, lambda client, n, calls=calls: client.request(*calls[n]).status_code)
        assert statuses in ([200, 409], [404, 204])


def test_properties(catalog, namespace):
    path = f"{namespace_path(namespace)}/properties"
    catalog.call("POST", path, {"updates": {"a": "1", "b": "2"}})
    reply = catalog.call("POST", path, {"updates": {"b": "三", "c": ""}, "removals": ["z", "a"]})
    assert reply == {"updated": ["b", "c"], "removed": ["a"], "missing": ["z"]}
    assert_error(catalog.request("POST", path, {"updates": {"b": "4"}, "removals": ["b"]}), 422, "UnprocessableEntity")
    assert_error(catalog.request("POST", path, {"updates": {"b": "x" * 2**20}}), 400, "BadRequest", "bytes at most")
    assert catalog.call("GET", namespace_path(namespace))["properties"] == {"b": "三", "c": ""}


@pytest.mark.parametrize("levels", [[], [""], ["a\x1fb"], ["a\0"], [".."], ["x" * 1025], ["a"] * 17, "a", [1]])
def test_a_name_that_cannot_be_is_refused(catalog, levels):
    assert_error(catalog.request("POST", "/namespaces", {"namespace": levels}), 400, "BadRequest")


@pytest.mark.parametrize("kind", ["namespaces", "tables", "views"])
def test_paging(catalog, namespace, kind):
    names = sorted(["B", "a", "a b", "z", "北", "0"])
    for name in names:
        catalog.create_namespace([namespace, name])
        catalog.call("POST", f"{namespace_path(namespace)}/{'views' if kind == 'views' else 'tables'}", view(name))
    path = "/namespaces" if kind == "namespaces" else f"{namespace_path(namespace)}/{kind}"

    def page(**params):
        reply = catalog.call("GET", path, params=params | ({"parent": namespace} if kind == "namespaces" else {}))
        found = [levels[-1] for levels in reply.get("namespaces", [])]
        return found + [each["name"] for each in reply.get("identifiers", [])], reply["next-page-token"]

    assert page() == page(pageSize=2) == page(pageToken="") == (names, None)
    first, token = page(pageToken="", pageSize=3)
    # What goes from a page that was read does not shift the next.
    catalog.call("DELETE", namespace_path([namespace, "0"]) if kind == "namespaces" else f"{path}/0")
    assert (first, page(pageToken=token, pageSize=3)) == (names[:3], (names[3:], None))
    for bad in ({"pageToken": "made up"}, {"pageToken": "", "pageSize": 0}):
        assert_error(catalog.request("GET", path, params=bad), 400, "BadRequest")

"""Request bodies and checks that the catalog's tests share."""

from concurrent.futures import ThreadPoolExecutor

from harness.rest import SCHEMA, Catalog, levels


def assert_error(reply, status, kind, saying=""):
    error = reply.json()["error"]
    assert (reply.status_code, error["code"], error["type"]) == (status, status, f"{kind}Exception"), error
    assert saying in error["message"]


def set_properties(**properties):
    return {"action": "set-properties", "updates": properties}


def identifier(namespace, name):
    return {"namespace": levels(namespace), "name": name}


def transaction(*changes):
    """Each change is a table and the body of a commit to it."""
    bodies = [
        {"identifier": identifier(table.namespace, table.name), "requirements": []} | body for table, body in changes
    ]
    return {"table-changes": bodies}


def creation(staged):
    """The commit that creates a staged table, as Java sends it."""
    metadata = staged.metadata
    updates = [
        {"action": "assign-uuid", "uuid": metadata["table-uuid"]},
        {"action": "upgrade-format-version", "format-version": 2},
        {"action": "add-schema", "schema": metadata["schemas"][0]},
        {"action": "set-current-schema", "schema-id": -1},
        {"action": "add-spec", "spec": metadata["partition-specs"][0]},
        {"action": "set-default-spec", "spec-id": -1},
        {"action": "add-sort-order", "sort-order": metadata["sort-orders"][0]},
        {"action": "set-default-sort-order", "sort-order-id": -1},
        {"action": "set-location", "location": metadata["location"]},
    ]
    return {"requirements": [{"type": "assert-create"}], "updates": updates}


def view_version(sql):
    return {
        "version-id": 1,
        "timestamp-ms": 1_700_000_000_000,
        "schema-id": 0,
        "summary": {},
        "default-namespace": [],
        "representations": [{"type": "sql", "dialect": "spark", "sql": sql}],
    }


def view(name):
    return {
        "name": name,
        "schema": SCHEMA | {"schema-id": 0},
        "view-version": view_version("SELECT 1"),
        "properties": {},
    }


def state(catalog, table):
    """The pointer and the metadata, without the credentials."""
    loaded = catalog.call("GET", table.path)
    return loaded["metadata-location"], loaded["metadata"]


def together(server, count, work):
    """Runs `work(catalog, number)` on that many threads, each with a connection of its own."""
    catalogs = [Catalog(server) for _ in range(count)]
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, catalogs, range(count)))


def metadata_files(server, table):
    return sorted(path.name for path in server.stored(table.location).glob("metadata/*.metadata.json"))

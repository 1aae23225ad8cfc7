"""The Hive Metastore's protocol, through PyIceberg and its bare Thrift client."""

import socket
import time
from contextlib import contextmanager

import pyarrow
import pytest
from hive_metastore import ttypes as hive
from hive_metastore.ThriftHiveMetastore import Client
from pyiceberg.exceptions import NamespaceNotEmptyError, NoSuchTableError, TableAlreadyExistsError
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket

from harness.environment import free_port, unique_name
from harness.server import Server
from harness.warehouse import hive_catalog, hive_flags
from warehouse.folders import first_metadata, text

ROWS = pyarrow.table({"id": [1, 2]})


def port_of(server):
    return int(server.flags[server.flags.index("--hive-listen") + 1].split(":")[1])


@contextmanager
def connected(server):
    transport = TSocket("127.0.0.1", port_of(server))
    transport.open()
    yield Client(TBinaryProtocol(transport))
    transport.close()


@pytest.fixture
def client(depot):
    with connected(depot) as opened:
        yield opened


@pytest.fixture(scope="module")
def catalog(depot):
    return hive_catalog(depot)


def test_pyiceberg_from_first_to_last(catalog):
    db = unique_name("db")
    catalog.create_namespace(db, {"comment": "北", "location": "file:/tmp/warehouse", "team": "a"})
    catalog.update_namespace_properties(db, removals={"team"}, updates={"floor": "2"})
    assert catalog.load_namespace_properties(db) == {
        "comment": "北",
        "floor": "2",
        "location": f"s3a://depot/warehouse/{db}",
    }
    catalog.create_table(f"{db}.Mixed", ROWS.schema).append(ROWS)
    with pytest.raises(TableAlreadyExistsError):
        catalog.create_table(f"{db}.mixed", ROWS.schema)
    with catalog.create_table_transaction(f"{db}.staged", ROWS.schema) as creation:
        creation.append(ROWS)
    table = catalog.rename_table(f"{db}.mixed", f"{db}.moved")
    with table.update_schema() as update:
        update.add_column("label", table.schema().find_type("id"))
    table.delete("id = 1")
    assert catalog.load_table(f"{db}.moved").scan().to_arrow().to_pylist() == [{"id": 2, "label": None}]
    assert catalog.load_table(f"{db}.staged").scan().to_arrow() == ROWS
    assert catalog.list_tables(db) == [(db, "moved"), (db, "staged")]
    with pytest.raises(NamespaceNotEmptyError):
        catalog.drop_namespace(db)
    for name in ("moved", "staged"):
        catalog.drop_table(f"{db}.{name}")
    with pytest.raises(NoSuchTableError):
        catalog.load_table(f"{db}.moved")
    catalog.drop_namespace(db)
    assert (db,) not in catalog.list_namespaces()


def table_for(keys, db, name, metadata, base=None):
    key = f"warehouse/{db}/t/metadata/{name}.metadata.json"
    keys.put(key, text(metadata, name=name))
    parameters = {"table_type": "ICEBERG", "metadata_location": f"oss://depot/{key}"}
    parameters |= {"previous_metadata_location": base} if base else {}
    return hive.Table("t", db, sd=hive.StorageDescriptor(location=metadata["location"]), parameters=parameters)


def test_a_stale_commit_is_refused_and_a_repeated_one_is_not(client, keys, rest, db):
    metadata = first_metadata(f"warehouse/{db}/t")
    first = table_for(keys, db, "first", metadata)
    for _ in range(2):
        client.create_table(first)
    base = client.get_table(db, "t").parameters["metadata_location"]
    winner, loser = (table_for(keys, db, name, metadata, base) for name in ("winner", "loser"))
    for _ in range(2):
        client.alter_table(db, "t", winner)
    with pytest.raises(hive.MetaException, match="The table has been modified"):
        client.alter_table(db, "t", loser)
    loaded = rest.load_table(db, "t")
    assert (loaded["metadata-location"][-16:], loaded["metadata"]["properties"]) == (
        "v2.metadata.json",
        {"name": "winner"},
    )


def test_what_nilas_cannot_keep_is_refused(client, keys, db):
    with pytest.raises(hive.InvalidObjectException, match="Iceberg tables only"):
        client.create_table(hive.Table("plain", db, tableType="MANAGED_TABLE", parameters={}))
    elsewhere = table_for(keys, db, "first", first_metadata("t") | {"location": "file:/tmp/t"})
    with pytest.raises(hive.InvalidObjectException, match="nilas table import"):
        client.create_table(elsewhere)
    assert client.get_all_tables(db) == []


def test_locks_are_granted_in_turn(client, rest, db):
    table = rest.create_table(db, "t")
    request = hive.LockRequest([hive.LockComponent(3, 2, db, "t")], user="u", hostname="h", agentInfo="agent")
    first, second = client.lock(request), client.lock(request)
    assert (first.state, second.state) == (hive.LockState.ACQUIRED, hive.LockState.WAITING)
    shown = client.show_locks(hive.ShowLocksRequest(db, "t")).locks
    assert [(lock.lockid, lock.state, lock.agentInfo) for lock in shown] == [
        (first.lockid, 1, "agent"),
        (second.lockid, 2, "agent"),
    ]
    client.heartbeat(hive.HeartbeatRequest(first.lockid))
    client.unlock(hive.UnlockRequest(first.lockid))
    with pytest.raises(hive.NoSuchLockException):
        client.check_lock(hive.CheckLockRequest(first.lockid))
    assert client.check_lock(hive.CheckLockRequest(second.lockid)).state == hive.LockState.ACQUIRED

    # A holder that never commits holds up other writers only for a moment.
    began = time.monotonic()
    rest.commit(table, [{"action": "set-properties", "updates": {"a": "b"}}]).raise_for_status()
    assert time.monotonic() - began > 1


@pytest.mark.parametrize(
    "junk",
    [
        b"POST / HTTP/1.1\r\n\r\n",
        b"\x80\x01\x00\x01\x7f\xff\xff\xff",
        b"\x80\x01\x00\x01\0\0\0\x04lock\0\0\0\0" + b"\x0c\0\x09" * 500,
    ],
    ids=["http", "huge", "deep"],
)
def test_junk_ends_only_its_own_connection(depot, client, junk):
    with socket.create_connection(("127.0.0.1", port_of(depot)), timeout=10) as raw:
        raw.sendall(junk)
        assert raw.recv(1) == b""
    assert client.get_databases("none") == []


def test_it_acts_as_its_user_in_its_bucket_once_both_exist(tmp_path):
    with Server(tmp_path, *hive_flags(free_port())) as server, connected(server) as client:
        for advice in [
            "user create hive",
            "bucket create depot --kind warehouse",
            "grant add create-namespace --on depot --to hive",
        ]:
            with pytest.raises(hive.MetaException, match=f"nilas {advice}"):
                client.create_database(hive.Database("own"))
            server.cli(*advice.split())
        client.create_database(hive.Database("own"))
        server.cli("namespace", "create", "depot.hidden")
        server.cli("grant", "remove", "create-namespace", "--on", "depot", "--to", "hive")
        assert client.get_all_databases() == ["own"]
        assert "hive" in [entry["who"] for entry in server.cli_json("audit", "--subject", "depot.own")]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(hive_flags(0)[:2], "--hive-user"), (["--hive-listen", "0.0.0.0:0", *hive_flags(0)[2:]], "--hive-allow-remote")],
)
def test_an_unsafe_or_partial_set_up_does_not_start(tmp_path, flags, cause):
    with pytest.raises(RuntimeError, match=cause):
        Server(tmp_path, *flags).start()


def test_connect_says_what_is_missing(server):
    assert (
        "--kind warehouse"
        in server.cli("connect", "spark", "--catalog", "hadoop", "--bucket", "lake", check=False).stderr
    )

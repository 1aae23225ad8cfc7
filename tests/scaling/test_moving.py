"""From one machine to PostgreSQL and S3, and back by way of a backup."""

import shutil

import pytest

from harness.access import Administration
from harness.back_ends import new_installation
from harness.clients import s3_client
from harness.server import Server
from harness.warehouse import WAREHOUSE
from scaling.rows import NAME, append, ids_at


def succeeds(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_an_installation_moves_whole(own_server, installation, tmp_path):
    location = append(own_server, 1, 2).location()
    user = Administration(own_server).create_user("reader", NAME)
    own_server.cli("bucket", "create", WAREHOUSE, "--kind", "warehouse")
    odd = {"Bucket": WAREHOUSE, "Key": "a//" + "北" * 300}
    s3_client(own_server).put_object(**odd, Body=b"loose")
    own_server.cli("table", "create", "lake.default.gone", "id long")
    own_server.cli("table", "drop", "lake.default.gone")
    installation["NILAS_MASTER_KEY"] = (own_server.data / "master.key").read_text()
    own_server.env = installation
    assert "Another Nilas server is using" in own_server.data_cli("move").stderr
    own_server.stop()
    with pytest.raises(RuntimeError, match="nilas data move"):
        own_server.start()

    file = next(own_server.stored(location).glob("data/*"))
    whole = file.read_bytes()
    file.write_bytes(whole[::-1])
    failed = own_server.data_cli("move")
    assert (failed.returncode, file.name in failed.stdout) == (1, True)
    file.write_bytes(whole)
    assert "having copied 1 file" in succeeds(own_server.data_cli("move"))
    own_server.env = {}
    with pytest.raises(RuntimeError, match="served with --catalog --storage"):
        own_server.start()
    shutil.rmtree(own_server.data)

    with Server(tmp_path / "moved", env=installation) as moved:
        assert append(moved, 3).location() == location
        assert ids_at(moved, user.key) == [1, 2, 3]
        assert s3_client(moved).get_object(**odd)["Body"].read() == b"loose"
        moved.cli("table", "restore", "lake.default.gone")
        succeeds(moved.data_cli("check"))
        succeeds(moved.data_cli("backup", tmp_path / "backup"))
    back = Server(tmp_path / "back", env={"NILAS_MASTER_KEY": installation["NILAS_MASTER_KEY"]})
    succeeds(back.data_cli("restore", tmp_path / "backup"))
    with back:
        assert ids_at(back, user.key) == [1, 2, 3]
        append(back, 4)
        assert ids_at(back, user.key) == [1, 2, 3, 4]
    back.env = installation
    assert "holds an installation already" in back.data_cli("move").stderr


def test_a_lost_database_is_rebuilt_from_storage(start, installation, postgres, tmp_path):
    first = start()
    append(first, 1, 2)
    first.stop()
    again = Server(tmp_path / "again", env=installation | {"NILAS_CATALOG": ""})
    succeeds(again.data_cli("rebuild"))
    again.env |= new_installation(postgres.url, None)
    succeeds(again.data_cli("move"))
    with again:
        append(again, 3)
        assert ids_at(again) == [1, 2, 3]


@pytest.mark.parametrize("kind", ["postgres", "s3"])
def test_either_back_end_works_alone(postgres, minio, tmp_path, kind):
    variables = new_installation(postgres.url, None) if kind == "postgres" else new_installation(None, minio.endpoint)
    with Server(tmp_path, env=variables) as server:
        append(server, 1, 2)
        server.restart(kill=True)
        server.cli("table", "compact", NAME)
        succeeds(server.data_cli("recover-admin"))
        server.env = {}
        assert "served with" in server.data_cli("check").stderr
        server.env = variables
        server.restart()
        assert ids_at(server) == [1, 2]

"""Many writers on one table."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.appends import prepare_append
from harness.contention import contend
from harness.environment import unique_name
from harness.rest import Catalog


@pytest.mark.parametrize("client", ["pyiceberg", "spark35", "spark41"])
def test_no_append_fails_and_few_are_rejected_twice(server, request, client):
    outcome = contend(server, 16, 48, None if client == "pyiceberg" else request.getfixturevalue(client))
    assert outcome.ids == list(range(48))
    # On a busy machine a writer may be too slow to keep its turn.
    assert outcome.rejections < 2 * 48


class Race:
    """The table has one snapshot, and `loser` was prepared before it."""

    def __init__(self, server, s3, table):
        self.server, self.s3, self.table, self.program = server, s3, table, unique_name("program")
        self.first, self.loser = self.prepare(), self.prepare()
        assert [self.send(self.first.change()), self.send(self.loser.change())] == [200, 409]

    def prepare(self, parent=None):
        return prepare_append(self.table, parent).upload(self.s3)

    def send(self, change):
        return (
            Catalog(self.server)
            .request("POST", self.table.path, change, headers={"User-Agent": self.program})
            .status_code
        )


def test_the_loser_goes_before_a_newcomer_while_readers_and_other_commits_go_on(server, catalog, s3, table):
    catalog.commit(table, [{"action": "set-properties", "updates": {"commit.retry.min-wait-ms": "1000"}}])
    race = Race(server, s3, table)
    newcomer, again = race.prepare(race.first), race.prepare(race.first).change()
    again["updates"][0]["snapshot"]["snapshot-id"] = again["updates"][1]["snapshot-id"] = race.loser.id
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(race.send, newcomer.change())
        assert catalog.call("GET", table.path)["metadata"]["current-snapshot-id"] == race.first.id
        assert catalog.commit(table, [{"action": "set-properties", "updates": {"a": "b"}}]).status_code == 200
        assert not waiting.done()
        assert (race.send(again), waiting.result()) == (200, 409)


def test_a_loser_that_never_returns_blocks_nobody_for_good(server, s3, table):
    race = Race(server, s3, table)
    assert race.send(race.prepare(race.first).change()) == 200

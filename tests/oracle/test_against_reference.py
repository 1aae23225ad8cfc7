from collections import Counter
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import pytest
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.manifest import write_manifest_list

from oracle.comparison import Comparison, Subject
from oracle.damage import damaged
from oracle.reference import Json
from oracle.schemas import chance
from oracle.table_requests import (
    MANIFEST_LIST,
    STATISTICS_FILE,
    TableUpdates,
    create_table,
    create_updates,
    requirement,
)
from oracle.view_requests import create_view, view_requirement, view_updates

SHARED_UPDATES = "assign-uuid upgrade-format-version add-schema set-location set-properties remove-properties"
TABLE_KINDS = f"""{SHARED_UPDATES} set-current-schema remove-schemas add-spec set-default-spec remove-partition-specs
    add-sort-order set-default-sort-order add-snapshot remove-snapshots set-snapshot-ref remove-snapshot-ref
    set-statistics remove-statistics set-partition-statistics remove-partition-statistics add-encryption-key
    remove-encryption-key assert-create assert-table-uuid assert-ref-snapshot-id assert-last-assigned-field-id
    assert-current-schema-id assert-last-assigned-partition-id assert-default-spec-id
    assert-default-sort-order-id""".split()
VIEW_KINDS = f"{SHARED_UPDATES} add-view-version set-current-view-version assert-view-uuid".split()


class Commits:
    """Sends random commits, and counts the updates and requirements that were accepted and that caused a refusal."""

    def __init__(self, comparison: Comparison, random: Random) -> None:
        self.comparison = comparison
        self.random = random
        self.accepted: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()

    def send(self, subject: Subject, requirements: list[Json], updates: list[Json]) -> bool:
        accepted = self.comparison.commit(subject, requirements, updates).accepted
        kinds = [one["type"] for one in requirements] + [one["action"] for one in updates]
        if accepted:
            self.accepted.update(kinds)
        elif len(kinds) == 1:
            self.refused.update(kinds)
        return accepted

    def send_any(self, subject: Subject, updates: list[Json], make_requirement: Callable[[bool], Json]) -> None:
        rarest = min(updates, key=lambda one: self.refused[one["action"]])
        if chance(self.random, 10):
            self.send(subject, [make_requirement(False)], [])
        elif chance(self.random, 20) or not self.refused[rarest["action"]]:
            self.send(subject, [], [damaged(self.random, rarest)])
        else:
            self.send(subject, [make_requirement(True) for _ in range(self.random.randint(0, 2))], updates)

    def assert_reached(self, kinds: list[str]) -> None:
        print(f"accepted: {self.accepted}\nrefused: {self.refused}\noutcomes: {self.comparison.reasons}")
        assert set(self.accepted) == set(kinds)
        assert set(self.refused) == set(kinds)


@pytest.fixture(scope="module")
def put_files(s3: Any, tmp_path_factory: pytest.TempPathFactory) -> Callable[[Subject], None]:
    """Puts in a table's location the files that its snapshots and statistics will name."""
    path = tmp_path_factory.mktemp("oracle") / "list.avro"
    with write_manifest_list(2, PyArrowFileIO().new_output(str(path)), 1, None, 1, "null"):
        pass

    def put(table: Subject) -> None:
        _, _, bucket, prefix = table.metadata["location"].split("/", 3)
        s3.put_object(Bucket=bucket, Key=f"{prefix}/{MANIFEST_LIST}", Body=path.read_bytes())
        s3.put_object(Bucket=bucket, Key=f"{prefix}/{STATISTICS_FILE}", Body=b"PFA1PFA1")

    return put


@pytest.mark.parametrize("version", [1, 2, 3])
def test_table_creates(comparison: Comparison, random: Random, version: int) -> None:
    created = [comparison.create("tables", create_table(random, version)) for _ in range(100)]
    assert 15 < created.count(None) < 75


def test_table_commits(comparison: Comparison, random: Random, put_files: Callable[[Subject], None]) -> None:
    commits = Commits(comparison, random)
    versions = [1, 2, 3] * 12
    while versions:
        table = comparison.create("tables", create_table(random, versions[-1]) | {"stage-create": chance(random, 50)})
        if table is None:
            continue
        versions.pop()
        put_files(table)
        if table.staged:
            first, creating = create_updates(table.metadata), [{"type": "assert-create"}]
            if not commits.send(table, creating, first + TableUpdates(random, table.metadata).some()):
                assert commits.send(table, creating, first)
        for _ in range(30):
            metadata = table.metadata
            commits.send_any(table, TableUpdates(random, metadata).some(), partial(requirement, random, metadata))
    commits.assert_reached(TABLE_KINDS)


def test_views(comparison: Comparison, random: Random) -> None:
    commits = Commits(comparison, random)
    for _ in range(30):
        if view := comparison.create("views", create_view(random)):
            for _ in range(20):
                commits.send_any(view, view_updates(random, view.metadata), partial(view_requirement, view.metadata))
    commits.assert_reached(VIEW_KINDS)

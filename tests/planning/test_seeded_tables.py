"""Tables that Java builds from a seed, with every type, transform, codec and kind of delete."""

import pytest

from harness.environment import unique_name
from planning.oracle import canonical, planned_paths, rewrite_manifests

# The format versions that a table starts and ends in, and the codec of its manifests.
KINDS = [(1, 1, "snappy"), (2, 2, "zstd"), (3, 3, "gzip"), (1, 3, "uncompressed")]
SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(4, 40))]


@pytest.fixture(scope="module", params=SEEDS)
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def seeded(catalog, oracle, seed):
    table = (unique_name("ns"), "seeded")
    catalog.create_namespace(table[0])
    first, last, codec = KINDS[seed % len(KINDS)]
    oracle.ask("build", table, seed=seed, first=first, last=last, codec=codec)
    return table


def test_scans_have_the_files_and_deletes_that_java_plans(oracle, seeded, seed):
    scans = oracle.check_scans(seeded, seed, 100)
    assert len({len(tasks) for tasks in scans}) > 10
    has_deletes = any(task["deletes"] for tasks in scans for task in tasks)
    assert has_deletes == (KINDS[seed % len(KINDS)][1] > 1)


def test_incremental_scans_have_the_files_that_java_plans(catalog, oracle, seeded, seed):
    scans = oracle.ask("appends", seeded, seed=seed, count=20)
    for scan in scans:
        expected = sorted(task["file"]["file-path"] for task in scan["java"])
        assert planned_paths(catalog, seeded, scan["request"]) == expected, scan["request"]
    assert any(scan["java"] for scan in scans)


def test_java_reads_the_manifests_that_nilas_writes(server, oracle, seeded, seed, tmp_path):
    before = oracle.ask("entries", seeded)
    rewrite_manifests(server, seeded, tmp_path)
    assert canonical(oracle.ask("entries", seeded)) == canonical(before)
    oracle.check_scans(seeded, seed + 1000, 20)

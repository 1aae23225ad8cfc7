import pytest

from control.replies import bucket_of, refusal

COMPACTION, EXPIRY, SWEEP = "icebergCompaction", "icebergSnapshotManagement", "icebergUnreferencedFileRemoval"


def flat(reply):
    return {job: {"status": each["status"], **each["settings"][job]} for job, each in reply["configuration"].items()}


def test_a_tables_settings_merge_field_by_field(server, s3tables, arn, floes):
    def put(job, **value):
        s3tables.put_table_maintenance_configuration(**floes, type=job, value=value)

    assert flat(s3tables.get_table_maintenance_configuration(**floes)) == {
        COMPACTION: {"status": "enabled", "targetFileSizeMB": 512, "strategy": "auto"},
        EXPIRY: {"status": "enabled", "minSnapshotsToKeep": 1, "maxSnapshotAgeHours": 120},
    }
    put(COMPACTION, settings={COMPACTION: {"targetFileSizeMB": 64}})
    put(COMPACTION, status="disabled")
    put(COMPACTION, settings={COMPACTION: {"strategy": "binpack"}})
    put(EXPIRY, settings={EXPIRY: {"minSnapshotsToKeep": 2**31 - 1}})
    shown = server.cli_json("table", "maintenance", f"{bucket_of(arn)}.ice.floes", "--max-snapshot-age", "90m")
    assert (shown["compaction"], shown["targetFileBytes"]) == (False, 64 * 2**20)
    assert flat(s3tables.get_table_maintenance_configuration(**floes)) == {
        COMPACTION: {"status": "disabled", "targetFileSizeMB": 64, "strategy": "binpack"},
        EXPIRY: {"status": "enabled", "minSnapshotsToKeep": 2**31 - 1, "maxSnapshotAgeHours": 2},
    }


@pytest.mark.parametrize(
    ("job", "value", "cause"),
    [
        (COMPACTION, {"settings": {COMPACTION: {"strategy": "z-order"}}}, "needs a sort order"),
        (COMPACTION, {"settings": {COMPACTION: {"targetFileSizeMB": 2**31 - 1}}}, "target file size"),
        (COMPACTION, {"settings": {EXPIRY: {"minSnapshotsToKeep": 3}}}, "The settings are for"),
        (EXPIRY, {"status": "paused"}, "enabled or disabled"),
        (SWEEP, {}, "maintenance type"),
    ],
)
def test_a_bad_setting_changes_nothing(s3tables, floes, job, value, cause):
    before = flat(s3tables.get_table_maintenance_configuration(**floes))
    value = {"status": "disabled"} | value
    message = refusal(s3tables.put_table_maintenance_configuration, **floes, type=job, value=value)
    assert message.startswith("BadRequestException")
    assert cause in message
    assert flat(s3tables.get_table_maintenance_configuration(**floes)) == before


def test_a_buckets_settings_and_the_job_status(server, s3tables, arn, floes):
    for value in ({"settings": {SWEEP: {"nonCurrentDays": 10}}}, {"status": "disabled"}):
        s3tables.put_table_bucket_maintenance_configuration(tableBucketARN=arn, type=SWEEP, value=value)
    assert flat(s3tables.get_table_bucket_maintenance_configuration(tableBucketARN=arn)) == {
        SWEEP: {"status": "disabled", "unreferencedDays": 3, "nonCurrentDays": 10}
    }

    server.cli("table", "expire", f"{bucket_of(arn)}.ice.floes")
    status = s3tables.get_table_maintenance_job_status(**floes)["status"]
    assert (status[EXPIRY]["status"], status[SWEEP]["status"]) == ("Successful", "Disabled")
    assert status[EXPIRY]["lastRunTimestamp"] >= s3tables.get_table(**floes)["createdAt"]

"""Iceberg's sink for Kafka Connect, set up as docs/clients.md says, delivers each row once."""

import json

import pytest

from docs.reader import Reader
from harness.kafka import LINGER_MS, Broker, ConnectWorker, wait_for_kafka
from maintenance.streamed_table import QUICK_RETRIES, StreamedTable

CONTROL_TOPIC = "control-iceberg"
HURRY = {
    "iceberg.control.commit.interval-ms": 500,
    "iceberg.control.commit.timeout-ms": 3000,
    "iceberg.kafka.session.timeout.ms": LINGER_MS,
    "iceberg.kafka.heartbeat.interval.ms": 500,
    "iceberg.kafka.transaction.timeout.ms": LINGER_MS,
} | {f"iceberg.catalog.{name}": value for name, value in QUICK_RETRIES.items()}


class Pipeline:
    """From the topic `readings`, through the page's connector, to the table of that name."""

    def __init__(self, server, broker, worker, connector):
        self.table = StreamedTable(server, "readings")
        self.broker = broker
        self.worker = worker
        self.connector = connector | {"config": connector["config"] | HURRY}
        self.path = f"/connectors/{connector['name']}"
        # The sink's checkpoint is this group's place in the control topic, where tasks announce their files.
        self.coordinator = f"connect-{connector['name']}-coord"
        broker.create_topic("readings", 2)
        broker.create_topic(CONTROL_TOPIC, 1)

    def connect(self):
        self.worker.call("POST", "/connectors", self.connector)

    def feed(self):
        self.broker.send("readings", self.table.new_rows("streamed"))

    def failures(self):
        return [task["trace"] for task in self.worker.call("GET", f"{self.path}/status")["tasks"] if "trace" in task]

    def catch_up(self):
        """Returns once the table has every row, and the checkpoint says so."""
        wait_for_kafka(lambda: self.table.row_count() >= len(self.table.sent) or self.failures())
        assert self.failures() == []
        summary = self.table.snapshots()[self.last_commit()].summary.additional_properties
        [offsets] = [json.loads(value) for key, value in summary.items() if key.startswith("kafka.connect.offsets.")]
        wait_for_kafka(lambda: self.checkpoint() >= offsets["0"])

    def last_commit(self):
        return max(place for place, maker in enumerate(self.table.history()) if maker == "stream")

    def deliver(self):
        self.feed()
        self.catch_up()

    def checkpoint(self):
        return self.broker.offset(self.coordinator, CONTROL_TOPIC)

    def rewind(self, checkpoint):
        """As if the sink had crashed between its commits to the table and to Kafka."""
        self.broker.set_offset(self.coordinator, CONTROL_TOPIC, checkpoint)


@pytest.fixture
def pipeline(own_server, tmp_path):
    connector = json.loads(Reader("clients.md", own_server, tmp_path).take("Kafka Connect", "json"))
    with Broker(tmp_path / "broker") as broker, ConnectWorker(tmp_path / "worker", broker) as worker:
        yield Pipeline(own_server, broker, worker, connector)


def test_the_sink_delivers_each_row_once(pipeline, own_server):
    table = pipeline.table
    pipeline.connect()
    pipeline.deliver()
    pipeline.deliver()
    table.bury_last_commit()

    # Maintenance while rows are on their way.
    for _ in range(3):
        pipeline.deliver()
        pipeline.feed()
        table.compact()
        pipeline.feed()
        table.expire()
    pipeline.catch_up()
    assert table.rows() == table.sent

    # A task that cannot write its file fails, and Connect leaves restarting it to the operator.
    own_server.kill()
    pipeline.feed()
    wait_for_kafka(pipeline.failures)
    assert "Connection refused" in pipeline.failures()[0]
    own_server.start()
    pipeline.worker.call("POST", f"{pipeline.path}/tasks/0/restart")
    wait_for_kafka(lambda: not pipeline.failures())
    pipeline.catch_up()
    assert table.rows() == table.sent

    # The sink hears of committed files again, and only the table's history can tell it to leave them out.
    checkpoint = pipeline.checkpoint()
    pipeline.deliver()
    pipeline.worker.kill()
    pipeline.worker.start()
    table.bury_last_commit()
    own_server.restart(kill=True)
    pipeline.rewind(checkpoint)
    pipeline.connect()
    pipeline.deliver()
    assert table.rows() == table.sent


@pytest.mark.long
def test_the_sink_repeats_rows_once_its_last_commit_has_expired(pipeline):
    """What the test above would find if expiry did not look out for writers."""
    table = pipeline.table
    pipeline.connect()
    pipeline.deliver()
    repeated = list(table.sent)
    pipeline.worker.kill()
    pipeline.worker.start()
    table.append()
    table.stop_protecting_writers()
    table.expire()
    pipeline.rewind(0)
    pipeline.connect()
    wait_for_kafka(lambda: table.row_count() > len(table.sent))
    assert table.rows() == sorted(table.sent + repeated)


@pytest.mark.long
def test_the_sink_beside_automatic_maintenance(pipeline):
    pipeline.connect()
    pipeline.table.maintain_unasked(pipeline.deliver)
    assert pipeline.table.rows() == pipeline.table.sent

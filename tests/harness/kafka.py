"""A stock Kafka broker, and a stock Connect worker with Iceberg's sink. Both listen on loopback only."""

import json
import socket
import subprocess
import uuid
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

import requests
from confluent_kafka import ConsumerGroupTopicPartitions, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from harness.environment import free_port, tail
from harness.java import QUICK_START, class_path, java_command, run_java
from harness.server import PATIENCE_SECONDS, wait_until

# How long a killed worker holds its partitions and its open transactions. The defaults are 45 s and 60 s.
LINGER_MS = 6000

wait_for_kafka = partial(wait_until, pause_seconds=0.1)


class _Daemon:
    """One of Kafka's main classes, with its settings and its log in `folder`. It starts in the background."""

    def __init__(self, folder: Path, main: str, settings: Mapping[str, object]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / "output.log"
        self._settings = folder / "settings.properties"
        self._settings.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        options = [
            *QUICK_START,
            "-Xmx384m",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-Dorg.slf4j.simpleLogger.log.org.apache.iceberg.connect.channel=info",
        ]
        self._command = java_command("kafka", main, str(self._settings), options=options)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _await_port(self, port: int) -> None:
        def listens() -> bool:
            if self._process.poll() is not None:
                raise RuntimeError(f"{self._command[-2]} has ended:\n{tail(self.log)}")
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_for_kafka(listens)


class Broker(_Daemon):
    """A cluster of one node, which is its own KRaft controller."""

    def __init__(self, folder: Path) -> None:
        self._port = free_port()
        self.address = f"127.0.0.1:{self._port}"
        controller = f"127.0.0.1:{free_port()}"
        settings = {
            "node.id": 1,
            "process.roles": "broker,controller",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": folder / "data",
            "log.cleaner.dedupe.buffer.size": 2 << 20,
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
        }
        super().__init__(folder, "kafka.Kafka", settings)
        cluster = urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        run_java("kafka", "kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", f"--config={self._settings}")

    def create_topic(self, name: str, partitions: int) -> None:
        admin = AdminClient(self._client_settings())
        admin.create_topics([NewTopic(name, partitions)])[name].result()

    def send(self, topic: str, values: Iterable[Any]) -> None:
        """Writes each value once, as JSON, spreading them over the partitions."""
        producer = Producer(self._client_settings() | {"enable.idempotence": True})
        errors = []
        for value in values:
            text = json.dumps(value)
            producer.produce(topic, text, key=text, on_delivery=lambda error, _: errors.append(error))
        if producer.flush(PATIENCE_SECONDS) or any(errors):
            raise RuntimeError(f"the broker did not take every record: {errors}")

    def offset(self, group: str, topic: str) -> int:
        """Where a consumer group would resume a topic of one partition; negative if it has committed nothing."""
        admin = AdminClient(self._client_settings())
        request = ConsumerGroupTopicPartitions(group, [TopicPartition(topic, 0)])
        return int(admin.list_consumer_group_offsets([request])[group].result().topic_partitions[0].offset)

    def set_offset(self, group: str, topic: str, offset: int) -> None:
        """Waits for the group to have no members, which Kafka requires."""
        admin = AdminClient(self._client_settings())
        wait_for_kafka(lambda: not admin.describe_consumer_groups([group])[group].result().members)
        request = ConsumerGroupTopicPartitions(group, [TopicPartition(topic, 0, offset)])
        if error := admin.alter_consumer_group_offsets([request])[group].result().topic_partitions[0].error:
            raise RuntimeError(f"the offset of {group} was not set: {error}")

    def _client_settings(self) -> dict[str, Any]:
        self._await_port(self._port)
        return {"bootstrap.servers": self.address, "log_level": 3}


class ConnectWorker(_Daemon):
    """A standalone worker, which forgets its connectors when it is killed. Their offsets stay in the broker."""

    def __init__(self, folder: Path, broker: Broker) -> None:
        self._port = free_port()
        self._url = f"http://127.0.0.1:{self._port}"
        plugin = folder / "plugins" / "iceberg"
        plugin.mkdir(parents=True)
        for jar in map(Path, class_path("kafka-sink").split(":")):
            (plugin / jar.name).symlink_to(jar)
        settings = {
            "bootstrap.servers": broker.address,
            "listeners": self._url,
            "rest.advertised.host.name": "127.0.0.1",
            "plugin.path": plugin.parent,
            "plugin.discovery": "service_load",
            "key.converter": "org.apache.kafka.connect.storage.StringConverter",
            "value.converter": "org.apache.kafka.connect.storage.StringConverter",
            "offset.storage.file.filename": folder / "offsets",
            # An idle task looks at the sink's control topic only this often.
            "offset.flush.interval.ms": 200,
            "consumer.session.timeout.ms": LINGER_MS,
            "consumer.heartbeat.interval.ms": 500,
        }
        super().__init__(folder, "org.apache.kafka.connect.cli.ConnectStandalone", settings)

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """A request to Connect's REST API, once the worker is up. Raises unless the status is 2xx."""
        self._await_port(self._port)
        wait_for_kafka(lambda: requests.get(f"{self._url}/health", timeout=PATIENCE_SECONDS).ok)
        reply = requests.request(method, self._url + path, json=body, timeout=PATIENCE_SECONDS)
        if not reply.ok:
            raise RuntimeError(f"{method} {path} got {reply.status_code}: {reply.text}")
        return reply.json() if reply.content else None

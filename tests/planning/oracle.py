"""Iceberg's Java planner as a judge, and the requests that are compared with it."""

import json
import subprocess
from pathlib import Path

from harness.clients import s3_client
from harness.environment import BUILD, tail
from harness.java import java_command
from harness.rest import Catalog, table_path
from harness.spark import catalog_properties


class Oracle:
    """One JVM that runs java/Oracle.java."""

    def __init__(self, server, log):
        self.log = log
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                java_command("iceberg", Path(__file__).with_name("java") / "Oracle.java"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
            )
        self.send(catalog_properties(server))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def ask(self, action, table, **arguments):
        self.send({"do": action, "namespace": table[0], "name": table[1], **arguments})
        reply = json.loads(self.process.stdout.readline() or '{"error": "Java ended"}')
        assert "error" not in reply, f"{reply['error']}\n{tail(self.log, 25)}"
        return reply["result"]

    def check_scans(self, table, seed, count):
        """Fails unless Nilas plans seeded scans as Java does. Returns the tasks of each."""
        scans = self.ask("scans", table, seed=seed, count=count)
        for scan in scans:
            ours, theirs = by_path(scan["nilas"]), by_path(scan["java"])
            differing = [path for path in ours | theirs if ours.get(path) != theirs.get(path)]
            assert not differing, (
                f"seed {seed}: {scan['scan']}\nNilas: {ours.get(differing[0])}\nJava: {theirs.get(differing[0])}"
            )
        return [scan["java"] for scan in scans]


def canonical(files):
    return sorted(json.dumps(file, sort_keys=True) for file in files)


def by_path(tasks):
    found = {task["file"]["file-path"]: (canonical([task["file"]]), canonical(task["deletes"])) for task in tasks}
    assert len(found) == len(tasks)
    return found


def plan_pages(catalog, table, request):
    path = table_path(*table)
    pages = [catalog.call("POST", f"{path}/plan", request)]
    for page in pages:
        pages.extend(catalog.call("POST", f"{path}/tasks", {"plan-task": task}) for task in page["plan-tasks"])
    return pages


def planned_paths(catalog, table, request):
    pages = plan_pages(catalog, table, request)
    return sorted(task["data-file"]["file-path"] for page in pages for task in page["file-scan-tasks"])


def rewrite_manifests(server, table, folder):
    """Commits a snapshot with the same files, whose manifests and manifest list Nilas's own writer has written."""
    catalog, s3 = Catalog(server), s3_client(server)
    loaded = catalog.load_table(*table)
    [metadata_file] = server.data.rglob(loaded["metadata-location"].rpartition("/")[2])
    snapshot = json.loads(subprocess.check_output([BUILD / "rewrite_manifests", metadata_file, folder]))
    _, _, bucket, prefix = loaded["metadata"]["location"].split("/", 3)
    for file in folder.glob("*.avro"):
        s3.put_object(Bucket=bucket, Key=f"{prefix}/metadata/{file.name}", Body=file.read_bytes())
    move = {"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": snapshot["snapshot-id"]}
    updates = [{"action": "add-snapshot", "snapshot": snapshot}, move]
    catalog.call("POST", table_path(*table), {"requirements": [], "updates": updates})

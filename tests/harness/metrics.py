"""What a server tells Prometheus."""

import requests

from harness.server import Server


def scrape(server: Server) -> dict[str, float]:
    """Each sample by its name and labels, as they are written."""
    key = (server.admin.access_key_id, server.admin.secret_access_key)
    reply = requests.get(f"{server.endpoint}/metrics", auth=key, timeout=60)
    reply.raise_for_status()
    samples = (line.rsplit(" ", 1) for line in reply.text.splitlines() if not line.startswith("#"))
    return {name: float(value) for name, value in samples}

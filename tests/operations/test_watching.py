"""Metrics and the log."""

import json

import pytest
import requests

from harness.access import Administration
from harness.metrics import scrape
from harness.rest import Catalog
from harness.server import Server


def test_metrics_count_requests_errors_and_tables(own_server):
    catalog = Catalog(own_server)
    table = catalog.create_table("default", "t")
    for path in (table.path, table.path, table.path + "x"):
        catalog.request("GET", path)
    metrics = scrape(own_server)
    assert metrics['nilas_request_seconds_count{operation="LoadTable"}'] == 3
    assert metrics['nilas_request_errors_total{operation="LoadTable",status="404"}'] == 1
    assert metrics['nilas_tables{state="live"}'] == 1
    assert 0 < metrics["nilas_disk_free_bytes"] < metrics["nilas_disk_size_bytes"]
    assert 0 < metrics["process_open_fds"] < metrics["process_max_fds"]


def test_any_user_may_scrape_and_nobody_else(server):
    key, url = Administration(server).create_user().key, f"{server.endpoint}/metrics"
    assert requests.get(url, auth=(key.access_key_id, key.secret_access_key)).status_code == 200
    assert requests.get(url, auth=(key.access_key_id, "wrong")).status_code == 401
    assert "basic_auth" in requests.get(url).text


@pytest.mark.parametrize("form", ["logfmt", "json"])
def test_an_error_leads_to_its_line_in_the_log(tmp_path, form):
    with Server(tmp_path, "--log-format", form) as server:
        reply = Catalog(server).request("POST", "/namespaces", {"namespace": ['a"\nlevel=error'], "properties": 3})
    request = reply.headers["x-amz-request-id"]
    assert request in reply.json()["error"]["message"]
    (line,) = (line for line in server.log.read_text().splitlines() if request in line)
    if form == "json":
        assert json.loads(line).keys() == {"time", "level", "request", "message"}
    else:
        assert f' level=info request={request} message="POST ' in line

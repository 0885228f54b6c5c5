"""docker/nginx.conf in a real nginx on loopback, before a server with the settings of docker/compose.proxy.yaml."""

import gzip
import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from http.client import IncompleteRead
from urllib.parse import urljoin

import pytest
import yaml
from serving import ROOT, TIMEOUT_S, Client, serve, wait_for
from websockets.exceptions import InvalidStatus

SETTINGS = yaml.safe_load((ROOT / "docker/compose.proxy.yaml").read_text())["services"]["swarmtrack"]["environment"]
SMALL = {"lat": 1.3521, "lon": 103.8198, "start_time": "2027-01-01T00:00:00Z", "drones": 5, "duration_s": 30}
# Far more work than any test waits for.
LONG = {"lat": 1, "lon": 2, "drones": 500, "duration_s": 40_000, "sample_hz": 0.1}

# In place of /etc/nginx/nginx.conf: one process, which writes only to its own folder.
MAIN_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include site.conf;
}
"""


@contextmanager
def nginx(folder, server, changes=None):
    """Runs the file with only its two addresses replaced, and any other `changes`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    site = (ROOT / "docker/nginx.conf").read_text()
    addresses = {"listen 8080;": f"listen {address};", "server swarmtrack:8080;": f"server {server.address};"}
    for old, new in (addresses | (changes or {})).items():
        assert site.count(old) == 1, old
        site = site.replace(old, new)
    (folder / "site.conf").write_text(site)
    (folder / "nginx.conf").write_text(MAIN_CONFIG)
    program = shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    assert program, "install nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            # It writes this file once it holds the port.
            wait_for("nginx", lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None
            yield Client(address)
        finally:
            process.kill()


@pytest.fixture
def server(tmp_path):
    with serve(tmp_path, SETTINGS) as server:
        yield server


@pytest.fixture
def proxy(tmp_path, server):
    with nginx(tmp_path, server) as proxy:
        yield proxy


@pytest.fixture
def portless_proxy(tmp_path, server):
    """With the `Host` line that most nginx files have."""
    with nginx(tmp_path, server, {"Host $http_host;": "Host $host;"}) as proxy:
        yield proxy


@pytest.mark.parametrize("format", ["geojson", "geojsonseq", "ndjson", "csv", "czml", "kml", "rid"])
def test_tracks_arrive_unchanged_plain_or_compressed(server, proxy, format):
    route = f"/v1/tracks?format={format}"
    direct, plain = server.call("POST", route, SMALL), proxy.call("POST", f"/sim{route}", SMALL)
    assert (plain.status, plain.body) == (200, direct.body)
    packed = proxy.call("POST", f"/sim{route}", SMALL, {"Accept-Encoding": "gzip"})
    assert packed.headers["Content-Encoding"] == "gzip" and len(packed.body) < len(direct.body) / 2
    assert gzip.decompress(packed.body) == direct.body


def test_a_mission_may_be_as_large_as_the_server_allows(proxy):
    limit = proxy.call("GET", "/sim/v1/info").json()["limits"]["body_bytes"]
    assert proxy.call("POST", "/sim/v1/check", json.dumps(SMALL).ljust(limit)).status == 200


def test_a_stream_arrives_while_it_is_flown_and_stops_when_its_client_leaves(proxy):
    def has_metric(line):
        return line in proxy.call("GET", "/sim/metrics").body.decode().splitlines()

    with proxy.stream("POST", "/sim/v1/tracks?format=ndjson&window_s=10", LONG, {"Accept-Encoding": "gzip"}) as tracks:
        assert json.loads(gzip.GzipFile(fileobj=tracks).readline())["id"] == "swarm-1"
        assert has_metric("swarmtrack_runs_active 1")
    wait_for("the run to stop", lambda: has_metric('swarmtrack_runs_total{outcome="abandoned"} 1'))


def test_a_stream_that_breaks_off_does_not_look_whole(server, proxy):
    with proxy.stream("POST", "/sim/v1/tracks?format=csv", LONG) as tracks:
        assert tracks.readline().startswith(b"time,")
        server.process.kill()
        with pytest.raises(IncompleteRead):
            tracks.read()


def test_a_simulations_links_lead_through_the_proxy(proxy):
    made = proxy.call("POST", "/sim/v1/simulations?paused=true", SMALL)
    links = made.json()["links"]
    assert made.headers["Location"] == links["self"]
    assert proxy.call("POST", links.pop("commands"), {"do": "hold"}).json()["drone_count"] == 5
    with proxy.socket(links.pop("live"), origin=f"http://{proxy.address}") as live:
        assert len(json.loads(live.recv(TIMEOUT_S))["features"]) == 5
        live.send(json.dumps({"id": "a", "do": "roam"}))
        assert json.loads(live.recv(TIMEOUT_S))["type"] == "ack"
        proxy.call("PATCH", links["self"], {"paused": False, "time_scale": 100})
        assert [json.loads(text)["frame"] for text in live] == list(range(1, 31))
        assert live.close_code == 1000
    assert {proxy.call("GET", link).status for link in links.values()} == {200}


def test_a_jobs_links_lead_through_the_proxy(proxy):
    made = proxy.call("POST", "/sim/v1/jobs", SMALL)
    wait_for("the job", lambda: proxy.call("GET", made.headers["Location"]).json()["state"] == "done")
    assert {proxy.call("GET", link).status for link in made.json()["links"].values()} == {200}


@pytest.mark.parametrize(("typed", "page"), [("/sim", "/sim/"), ("/sim/docs/", "/sim/docs")])
def test_the_pages_find_their_files(proxy, typed, page):
    assert proxy.call("GET", typed).headers["Location"] == page
    html = proxy.call("GET", page).body.decode()
    files = [urljoin(page, link) for link in re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"', html)]
    scripts = [file for file in files if file.endswith(".js")]
    assert scripts and {proxy.call("GET", file).status for file in files} == {200}
    assert proxy.call("GET", scripts[0], headers={"Accept-Encoding": "gzip"}).headers["Content-Encoding"] == "gzip"


def test_the_openapi_file_leads_through_the_proxy(proxy):
    (base,) = proxy.call("GET", "/sim/openapi.json").json()["servers"]
    assert proxy.call("GET", base["url"] + "/v1/info").status == 200


def post_from(proxy, origin, fetch_site=None):
    """A page's POST. Browsers send `Sec-Fetch-Site` only to HTTPS and to loopback."""
    headers = {"Origin": origin} | ({"Sec-Fetch-Site": fetch_site} if fetch_site else {})
    return proxy.call("POST", "/sim/v1/check", SMALL, headers)


def test_only_the_proxys_own_pages_may_post(proxy):
    assert post_from(proxy, f"http://{proxy.address}").status == 200
    assert post_from(proxy, "http://127.0.0.1:3000").status == 403
    rebound = {"Host": "rebound.example:8081", "Origin": "http://rebound.example:8081", "Sec-Fetch-Site": "same-origin"}
    assert proxy.call("POST", "/sim/v1/check", SMALL, rebound).status == 403


def test_without_the_port_a_browser_can_vouch_for_its_page(portless_proxy):
    assert post_from(portless_proxy, f"http://{portless_proxy.address}", "same-origin").status == 200
    assert post_from(portless_proxy, "http://127.0.0.1:3000", "same-site").status == 403


def test_without_the_port_or_the_browsers_word_the_refusal_says_what_to_change(server, portless_proxy):
    origin, advice = f"http://{portless_proxy.address}", "proxy_set_header Host $http_host;"
    refused = post_from(portless_proxy, origin)
    assert refused.status == 403 and advice in refused.json()["detail"]
    with pytest.raises(InvalidStatus, match="403"):
        portless_proxy.socket("/sim/v1/live?lat=1&lon=2", origin=origin)
    wait_for("the advice in the log", lambda: advice in server.log.read_text())

"""Runs the services of docker/compose.cluster.yaml as plain processes on loopback, and gives them a job."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import yaml

MISSION = {"lat": 1, "lon": 2, "duration_s": 5, "sectors": 3, "airspace": {"radius_m": 2000},
           "flocks": [{"size": 2, "copies": 6}]}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fetch(url, body=None):
    return build_opener(ProxyHandler({})).open(url, body, timeout=30).read()


def wait_until(what, condition):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.05)
    sys.exit(f"gave up waiting for {what}")


def main(binary, stack):
    services = yaml.safe_load(Path("docker/compose.cluster.yaml").read_text())["services"]
    volumes = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    nats_port, monitor_port, port = free_port(), free_port(), free_port()

    def local(service, text):
        """Puts a folder in the place of the service's volume, and loopback in that of the network."""
        name, mount = service["volumes"][0].split(":")
        (volumes / name).mkdir(exist_ok=True)
        places = {mount: str(volumes / name), "nats:4222": f"127.0.0.1:{nats_port}", "8222": str(monitor_port),
                  "${SWARMTRACK_TOKEN:-}": ""}
        return next((text.replace(old, new) for old, new in places.items() if old in text), text)

    def start(service, program, *more):
        words = [local(service, word) for word in service.get("command", ["serve"])]
        variables = {name: local(service, value) for name, value in service.get("environment", {}).items()}
        variables["PATH"] = os.environ["PATH"] + ":/usr/sbin"
        process = stack.enter_context(subprocess.Popen([program, *words, *more], env=variables))
        stack.callback(process.kill)

    nats, worker = services["nats"], services["worker"]
    start(nats, "nats-server", "--addr", "127.0.0.1", "--port", str(nats_port))
    wait_until("NATS's health check", lambda: fetch(local(nats, nats["healthcheck"]["test"][-1])))
    start(services["swarmtrack"], binary, "--listen", f"127.0.0.1:{port}")
    for _ in range(worker["deploy"]["replicas"]):
        start(worker, binary)
    server = f"http://127.0.0.1:{port}"
    wait_until("the server", lambda: fetch(f"{server}/readyz"))
    assert "nats" in json.loads(fetch(f"{server}/v1/info"))["features"]
    links = json.loads(fetch(f"{server}/v1/jobs", json.dumps(MISSION).encode()))["links"]
    wait_until("the job", lambda: json.loads(fetch(server + links["self"]))["state"] == "done")
    assert len(fetch(server + links["tracks"]).splitlines()) == 12


with ExitStack() as cleanup:
    main(sys.argv[1], cleanup)

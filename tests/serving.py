"""Starts `swarmtrack serve` on loopback for a test, and calls it. SWARMTRACK names the binary."""

import json
import os
import re
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path

from websockets.sync.client import connect

ROOT = Path(__file__).resolve().parents[1]
TIMEOUT_S = 120


def wait_for(what, condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Client:
    address: str

    @contextmanager
    def stream(self, method, path, body=None, headers=None):
        """Gives the response before its body is read. It follows no redirect, and decompresses nothing."""
        with closing(HTTPConnection(self.address, timeout=TIMEOUT_S)) as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            with connection.getresponse() as response:
                yield response

    def call(self, method, path, body=None, headers=None):
        with self.stream(method, path, body, headers) as response:
            return Answer(response.status, response.headers, response.read())

    def socket(self, path, **options):
        return connect(f"ws://{self.address}{path}", proxy=None, open_timeout=TIMEOUT_S, **options)


@dataclass
class Server(Client):
    process: subprocess.Popen
    log: Path


@contextmanager
def serve(folder, settings=None):
    """A server with these `SWARMTRACK_*` variables and no others. Its log and temporary files go in `folder`."""
    log = folder / "server.log"
    command = [os.environ["SWARMTRACK"], "serve", "--listen", "127.0.0.1:0"]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SWARMTRACK")}
    environment = {**inherited, "TMPDIR": str(folder), **(settings or {})}
    with log.open("w") as file, subprocess.Popen(command, env=environment, stderr=file) as process:

        def address():
            assert process.poll() is None, log.read_text()
            return re.search(r"(127\.0\.0\.1:\d+)\D", log.read_text())

        try:
            yield Server(wait_for("the server", address)[1], process, log)
        finally:
            process.kill()

"""Feeds in real time on loopback, with a receiver that counts what arrives.

    python3 benches/feeds.py target/release/swarmtrack

Needs mosquitto, mosquitto_sub and nats-server. Exits with 1 if a feed loses a report or falls behind.
"""

import argparse
import contextlib
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer

SAMPLE_HZ = 50
# Reports are counted by this text, which ends a report's geometry and so appears once in each.
MARK = b'"properties"'
MOST_LAG_MS = 1000
TIMEOUT_S = 10


class Tally:
    """Counts reports in a stream that comes in arbitrary pieces."""

    def __init__(self) -> None:
        self.count = 0
        self.tail = b""

    def add(self, piece: bytes) -> None:
        joined = self.tail + piece
        self.count += joined.count(MARK)
        self.tail = joined[1 - len(MARK) :]

    def wait_for(self, count: int) -> None:
        wait_until(lambda: self.count >= count)

    def follow(self, read: Callable[[], bytes]) -> None:
        def drain() -> None:
            with contextlib.suppress(OSError, ValueError):
                while piece := read():
                    self.add(piece)

        threading.Thread(target=drain, daemon=True).start()


def wait_until(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + TIMEOUT_S
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@contextlib.contextmanager
def running(*command: str) -> Iterator["subprocess.Popen[bytes]"]:
    path = {**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=path) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def broker(*command: str) -> Iterator[int]:
    """Starts a broker on a free port, which it yields."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_up() -> bool:
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with running(*command, "-p", str(port)):
        if not wait_until(is_up):
            sys.exit(f"{command[0]} did not start")
        yield port


@contextlib.contextmanager
def http(tally: Tally) -> Iterator[str]:
    class Platform(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            tally.add(self.rfile.read(int(self.headers["content-length"])))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Platform) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextlib.contextmanager
def nats(tally: Tally) -> Iterator[str]:
    with broker("nats-server", "-a", "127.0.0.1") as port, socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b'CONNECT {"verbose":false}\r\nSUB drones.* 1\r\nPING\r\n')
        next(line for line in client.makefile("rb") if line.startswith(b"PONG"))
        tally.follow(lambda: client.recv(1 << 20))
        yield f"nats://127.0.0.1:{port}/drones.{{drone}}"


@contextlib.contextmanager
def mqtt(tally: Tally) -> Iterator[str]:
    # Without a config it listens on loopback alone.
    with broker("mosquitto") as port:
        place = ("-h", "127.0.0.1", "-p", str(port), "-t")
        subprocess.run(["mosquitto_pub", *place, "drones/ready", "-q", "1", "-r", "-m", "yes"], check=True)
        with running("mosquitto_sub", *place, "drones/+") as subscriber:
            assert subscriber.stdout
            pipe = subscriber.stdout.fileno()
            os.read(pipe, len("yes\n"))
            tally.follow(lambda: os.read(pipe, 1 << 20))
            yield f"mqtt://127.0.0.1:{port}/drones/{{drone}}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--duration-s", type=int, default=20)
    parser.add_argument("--load", type=float, default=1, help="multiplies each rate")
    arguments = parser.parse_args()

    print("| Transport | Reports/s | Offered | Sent | Dropped | Received | Greatest lag |\n" + "|---" * 7 + "|")
    kept_up = True
    for name, receiver, usual_rate in [("HTTP", http, 100_000), ("NATS", nats, 100_000), ("MQTT", mqtt, 20_000)]:
        drones, tally = round(usual_rate * arguments.load / SAMPLE_HZ), Tally()
        mission = f"--lat 1.35 --lon 103.82 --drones {drones} --sample-hz {SAMPLE_HZ}"
        mission += f" --duration-s {arguments.duration_s}"
        with receiver(tally) as address:
            command = [arguments.binary, "feed", *mission.split(), "--to", address]
            said = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False).stderr
            totals = re.search(r"offered (\d+), sent (\d+), dropped (\d+).*lag at most (\d+) ms", said)
            if not totals:
                sys.exit(said)
            offered, sent, dropped, lag_ms = map(int, totals.groups())
            tally.wait_for(sent)
        counts = " | ".join(f"{count:,}" for count in (drones * SAMPLE_HZ, offered, sent, dropped, tally.count))
        print(f"| {name} | {counts} | {lag_ms:,} ms |", flush=True)
        kept_up &= tally.count == offered and lag_ms <= MOST_LAG_MS
    sys.exit(0 if kept_up else 1)


if __name__ == "__main__":
    main()

"""Clients that connect, stall, command and vanish, against a server that this starts on loopback.

    python3 benches/soak.py target/release/swarmtrack

Needs Linux and `pip install websockets`. After each round the clients leave, and the server is measured at rest. One
simulation and its lossless reader last throughout. Exits with 1 if memory, threads or descriptors are not level, if a
client is answered wrongly, or if the server logs an error.
"""

import argparse
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from soak_clients import CLIENT_TIMEOUT_S, HOST, ORIGIN, TIMEOUT_S, VISITS, Client, expect

CLIENTS = 8
ROUNDS = 10
# Buffers and the allocator's arenas fill during these.
WARM_ROUNDS = 4
MOST_GROWTH = 1.1
AT_REST = {"swarmtrack_simulations": 1, "swarmtrack_sockets": 1, "swarmtrack_runs_active": 0}


class Usage(NamedTuple):
    memory_mb: float
    threads: int
    descriptors: int
    cpu_s: float


def usage(pid: int) -> Usage:
    stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return Usage(
        memory_mb=int(stat[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6,
        threads=int(stat[17]),
        descriptors=len(os.listdir(f"/proc/{pid}/fd")),
        cpu_s=(int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK"),
    )


@contextlib.contextmanager
def server(binary: str, folder: Path, flags: list[str]) -> Iterator[tuple[int, int]]:
    """Yields its process id and port. It runs in `folder`, and logs to a file `log` there."""
    command = [os.path.abspath(binary), "serve", "--listen", f"{HOST}:0", "--threads", "2", *flags]
    with open(folder / "log", "w") as log, subprocess.Popen(command, cwd=folder, stderr=log, env={}) as process:
        try:
            while not (port := re.search(rf"{HOST}:(\d+) ", (folder / "log").read_text())):
                if process.poll() is not None:
                    sys.exit((folder / "log").read_text())
                time.sleep(0.05)
            yield process.pid, int(port[1])
        finally:
            process.terminate()
    expect(process.returncode, 0)


def configure(folder: Path, sink_port: int) -> list[str]:
    """Writes the server's files, and returns the flags that name them."""
    timeouts = ["header_timeout_s", "body_timeout_s", "write_timeout_s", "keep_finished_s"]
    settings = ["[limits]", *(f"{key} = {TIMEOUT_S}" for key in timeouts), "idle_simulation_s = 10"]
    settings += ["[feeds.sink]", f'to = "udp://{HOST}:{sink_port}"']
    (folder / "config.toml").write_text("\n".join(settings))
    # Five frames a second of 200 drones fill the kept frames in 100 s.
    (folder / "mission.json").write_text(json.dumps({"origin": ORIGIN, "drones": 200, "sample_hz": 5}))
    return ["--config", "config.toml", "--mission", "mission.json"]


class Soak:
    def __init__(self, pid: int, port: int, pause_s: float) -> None:
        self.pid, self.port, self.pause_s = pid, port, pause_s
        self.visits = 0
        self.frames = 0
        self.failures: Counter[str] = Counter()
        self.is_over = False

    @contextlib.contextmanager
    def noting_failure(self, who: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failures[f"{who}: {error!r}"] += 1

    def read_throughout(self) -> None:
        path = "/v1/simulations/default/live?lossless=true&from_frame=0&max_bytes=1000000"
        with self.noting_failure("the lasting reader"), Client(self.port, 0).open(path) as live:
            while not self.is_over:
                expect(json.loads(live.recv(CLIENT_TIMEOUT_S))["frame"], self.frames)
                self.frames += 1

    def visit_until(self, deadline: float, seed: int) -> int:
        client, visits = Client(self.port, seed), 0
        while time.monotonic() < deadline:
            visit = client.rng.choice(VISITS)
            with self.noting_failure(visit.__name__):
                visit(client)
            visits += 1
            time.sleep(self.pause_s)
        return visits

    def round(self, number: int, seconds: float) -> Usage:
        """Returns the most that the server used."""
        deadline, seen = time.monotonic() + seconds, []
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(self.visit_until, deadline, number * CLIENTS + n) for n in range(CLIENTS)]
            while not all(client.done() for client in clients):
                seen.append(usage(self.pid))
                with self.noting_failure("the health check"):
                    Client(self.port, 0).call("GET", "/healthz")
                time.sleep(0.5)
        self.visits += sum(client.result() for client in clients)
        return Usage(*map(max, zip(*seen, strict=True)))

    def rest(self, fresh: Usage) -> Usage:
        """Waits for the server to let go of everything that the clients held."""
        deadline = time.monotonic() + CLIENT_TIMEOUT_S
        while True:
            lines = Client(self.port, 0).call("GET", "/metrics").decode().splitlines()
            held = {name: float(value) for name, _, value in (it.partition(" ") for it in lines) if name in AT_REST}
            time.sleep(0.5)
            now = usage(self.pid)
            if held == AT_REST and now.threads <= fresh.threads and now.descriptors <= fresh.descriptors:
                return now
            if time.monotonic() > deadline:
                self.failures[f"not level at rest: {held}, {now.threads} threads, {now.descriptors} descriptors"] += 1
                return now

    def run(self, seconds: float) -> None:
        reader = threading.Thread(target=self.read_throughout, daemon=True)
        reader.start()
        while self.frames < 5 and reader.is_alive():
            time.sleep(0.1)
        started, fresh, rests = time.monotonic(), usage(self.pid), []
        print("| Minute | Visits | Memory, MB | Threads | Descriptors |\n" + "|---" * 5 + "|")
        print(f"| 0 | 0 | {fresh.memory_mb:.1f} | {fresh.threads} | {fresh.descriptors} |", flush=True)
        for number in range(ROUNDS):
            most, rest = self.round(number, seconds / ROUNDS), self.rest(fresh)
            rests.append(rest.memory_mb)
            print(
                f"| {(time.monotonic() - started) / 60:.0f} | {self.visits:,} | {rest.memory_mb:.1f} "
                f"({most.memory_mb:.1f}) | {rest.threads} ({most.threads}) | {rest.descriptors} ({most.descriptors}) |",
                flush=True,
            )
        self.is_over = True
        reader.join()
        cores = usage(self.pid).cpu_s / (time.monotonic() - started)
        print(f"\nAt rest, and in brackets the most under load. The server used {cores:.2f} cores.")
        print(f"The lasting reader got {self.frames:,} frames in order.")
        if min(rests[-2:]) > MOST_GROWTH * max(rests[:WARM_ROUNDS]):
            self.failures["memory is not level"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--minutes", type=float, default=30, help="of load; under 10 is too short to warm up")
    parser.add_argument("--pause-s", type=float, default=0.2, help="between one client's visits")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, socket.socket(type=socket.SOCK_DGRAM) as sink:
        sink.bind((HOST, 0))
        flags = configure(Path(folder), sink.getsockname()[1])
        with server(arguments.binary, Path(folder), flags) as (pid, port):
            soak = Soak(pid, port, arguments.pause_s)
            soak.run(60 * arguments.minutes)
        log = Path(folder, "log").read_text().splitlines()
    soak.failures.update(line for line in log if " ERROR " in line or "panicked" in line)
    for failure, count in soak.failures.most_common(20):
        print(f"{count} × {failure}", file=sys.stderr)
    sys.exit(1 if soak.failures else 0)


if __name__ == "__main__":
    main()

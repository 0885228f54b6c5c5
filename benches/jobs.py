"""Jobs on a real NATS server and worker processes, on loopback, with a folder for the store.

    python3 benches/jobs.py target/release/swarmtrack

Needs Linux, nats-server, and a few GB in TMPDIR. Exits with 1 if two workers are not 1.6 times as fast as one,
or if a worker needs 1 GB.
"""

import argparse
import contextlib
import json
import math
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

LEAST_SPEEDUP = 1.6
MOST_WORKER_MB = 1000
FLOCK_SIZE = 10
M2_PER_FLOCK = 80_000
SECTOR_DRONES = 100_000
START_TIMEOUT_S = 30
JOB_TIMEOUT_S = 3600
# What the sizing table is for.
TABLE_DRONES = (10**6, 10**7, 10**8)
TABLE_MISSION_S = 600
TABLE_WALL_S = 600


@dataclass
class Outcome:
    drones: int
    duration_s: int
    wall_s: float
    stored_bytes: int
    download_s: float
    download_bytes: int
    worker_mb: list[float]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def call(url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    return build_opener(ProxyHandler({})).open(url, data, timeout=60)


def wait_until(what: str, condition: Callable[[], object], timeout_s: float = START_TIMEOUT_S) -> None:
    deadline = time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if condition():
                return
        time.sleep(0.05)
    sys.exit(f"gave up waiting for {what}")


def peak_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextlib.contextmanager
def cluster(binary: str, workers: int) -> Iterator[tuple[str, list[int]]]:
    """Yields the server's URL and the ids of the workers' processes, each with one thread."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = {"PATH": os.environ["PATH"] + ":/usr/sbin", "TMPDIR": str(folder)}

        def start(name: str, ready: str, *command: str) -> int:
            log = folder / f"{name}.log"
            with log.open("w") as errors:
                process = stack.enter_context(subprocess.Popen(command, stderr=errors, env=variables))
            stack.callback(process.kill)
            wait_until(name, lambda: ready in log.read_text() or process.poll() is not None)
            if process.poll() is not None:
                sys.exit(log.read_text())
            return process.pid

        nats_port, address = str(free_port()), f"127.0.0.1:{free_port()}"
        start("nats", "is ready", "nats-server", "-js", "-a", "127.0.0.1", "-p", nats_port, "-sd", str(folder))
        shared = ["--nats", f"nats://127.0.0.1:{nats_port}", "--store", folder.as_uri(), "--threads", "1"]
        start("server", "listening", binary, "serve", "--listen", address, *shared)
        pids = [start(f"worker{i}", "waiting for sectors", binary, "worker", *shared) for i in range(workers)]
        yield f"http://{address}", pids


def run_job(binary: str, workers: int, drones: int, sectors: int, duration_s: int) -> Outcome:
    flocks = drones // FLOCK_SIZE
    mission = {
        "origin": {"lat": 1.3521, "lon": 103.8198},
        "duration_s": duration_s,
        "sectors": sectors,
        "airspace": {"radius_m": round(math.sqrt(flocks * M2_PER_FLOCK / math.pi))},
        "flocks": [{"name": "f", "size": FLOCK_SIZE, "copies": flocks}],
    }
    with cluster(binary, workers) as (server, pids):
        began = time.monotonic()
        links = json.load(call(f"{server}/v1/jobs?format=ndjson", mission))["links"]
        wait_until("the job", lambda: json.load(call(server + links["self"]))["ended"], JOB_TIMEOUT_S)
        ended = time.monotonic()
        status = json.load(call(server + links["self"]))
        if status["state"] != "done":
            sys.exit(f"the job did not complete: {status}")
        tracks, lines, size = call(server + links["tracks"]), 0, 0
        while piece := tracks.read(1 << 20):
            lines, size = lines + piece.count(b"\n"), size + len(piece)
        if lines != flocks * FLOCK_SIZE * math.ceil(duration_s / 60):
            sys.exit(f"{lines} Features are not one for each of {drones} drones and each window")
        download_s, memory = time.monotonic() - ended, [peak_mb(pid) for pid in pids]
        return Outcome(drones, duration_s, ended - began, status["bytes"], download_s, size, memory)


def print_sizing(large: Outcome) -> None:
    rate = large.drones * large.duration_s / large.wall_s / len(large.worker_mb)
    bytes_per_drone_s = large.stored_bytes / (large.drones * large.duration_s)
    print(f"| Drone-seconds that one worker flies in a second | {rate:,.0f} |")
    print(f"| Bytes stored for each drone-second | {bytes_per_drone_s:.0f} |")
    print(f"\nDerived from the last two rows, not measured, for a mission of {TABLE_MISSION_S // 60} minutes:\n")
    print(f"| Drones | Sectors | Core-hours | Workers to finish in {TABLE_WALL_S // 60} minutes | Stored, GB |")
    print("|---|---|---|---|---|")
    for drones in TABLE_DRONES:
        core_s = drones * TABLE_MISSION_S / rate
        workers = math.ceil(core_s / TABLE_WALL_S)
        # A sector is flown by one worker, so each gets the same whole number of them.
        sectors = workers * math.ceil(drones / SECTOR_DRONES / workers)
        stored_gb = drones * TABLE_MISSION_S * bytes_per_drone_s / 1e9
        print(f"| {drones // 10**6} million | {sectors:,} | {core_s / 3600:.1f} | {workers:,} | {stored_gb:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--drones", type=int, default=2_000_000, help="in the large job; the others have a 25th")
    parser.add_argument("--duration-s", type=int, default=30, help="of every mission")
    parser.add_argument("--rounds", type=int, default=3, help="of one worker against two")
    arguments = parser.parse_args()
    binary, drones, duration_s = os.path.abspath(arguments.binary), arguments.drones, arguments.duration_s

    def wall_s(workers: int) -> float:
        return run_job(binary, workers, drones // 25, 8, duration_s).wall_s

    speedup = statistics.median(wall_s(1) / wall_s(2) for _ in range(arguments.rounds))
    print("| Measure | Value |\n|---|---|")
    print(f"| Two workers / one, on {drones // 25:,} drones in 8 sectors | {speedup:.2f} |", flush=True)
    sectors = 2 * math.ceil(drones / SECTOR_DRONES / 2)
    large = run_job(binary, 2, drones, sectors, duration_s)
    print(f"| {drones:,} drones for {duration_s} s in {sectors} sectors on two workers, s | {large.wall_s:.0f} |")
    print(f"| Each worker's peak, MB | {', '.join(f'{mb:.0f}' for mb in large.worker_mb)} |")
    print(f"| Its tracks as one stream, MB/s | {large.download_bytes / large.download_s / 1e6:.0f} |")
    print_sizing(large)
    if speedup < LEAST_SPEEDUP or max(large.worker_mb) >= MOST_WORKER_MB:
        sys.exit(f"missed: a speedup of {LEAST_SPEEDUP}, with each worker under {MOST_WORKER_MB} MB")


if __name__ == "__main__":
    main()

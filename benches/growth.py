"""Processor time and memory at a large size and at ten times that.

    python3 benches/growth.py target/release/swarmtrack [WORD…]

Needs Linux and `pip install websockets`. Words choose cases. Exits with 1 if either grows much faster than the work.
"""

import argparse
import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from soak import server, usage
from soak_clients import ORIGIN, TIMEOUT_S, Client

# Allows for ten times the work, a logarithmic factor and more cache misses. Quadratic growth would give 100.
MOST_RATIO = 25
# Each of these commands checks everything that earlier ones added, so their time is known to be quadratic.
SQUARED = ("`spawn`", "`add`")
# Shorter times are mostly the clock's resolution.
LEAST_CPU_S = 0.03

Json = dict[str, object]
Measure = Callable[[str, int], tuple[float, float]]


def place(number: int, count: int, gap_m: float = 100) -> Json:
    """On a square lattice north of the origin."""
    side = math.isqrt(count) + 1
    return {"east_m": gap_m * (number % side - side // 2), "north_m": 300 + gap_m * (number // side)}


def circle(number: int, count: int) -> Json:
    return {"area": {"center": place(number, count), "radius_m": 10}}


def detour(vertices: int) -> Json:
    """A route around a zone with a ragged edge."""
    turns = [(math.tau * n / vertices, 0.002 + 0.0001 * math.sin(n / 7)) for n in range(vertices)]
    ring = [[ORIGIN["lon"] + r * math.cos(a), ORIGIN["lat"] + r * math.sin(a)] for a, r in turns]
    flock = {"start": {"east_m": -300, "north_m": 0}, "route": [{"east_m": 400, "north_m": 0}]}
    return {"zones": [{"area": {"type": "Polygon", "coordinates": [ring]}}], "flocks": [flock]}


def scheduled(command: Callable[[int, int], Json]) -> Callable[[int], Json]:
    return lambda count: {"commands": [{"at_s": 2 * n / count, **command(n, count)} for n in range(count)]}


def goto(number: int, count: int) -> Json:
    return {"do": "goto", "to": place(number % 25, 25)}


def spawn(number: int, count: int) -> Json:
    return {"do": "spawn", "flock": {"size": 1, "start": place(number, count)}}


def add_zone(number: int, count: int) -> Json:
    return {"do": "add", "zone": circle(number, count)}


def each_its_own_goal(count: int) -> Json:
    commands = [{"at_s": 1, "select": {"flock": f"flock{n + 1}"}, **goto(n, count)} for n in range(count)]
    return {"flocks": [{"size": 2}] * count, "commands": commands}


def flown(fields: Callable[[int], Json]) -> Measure:
    def measure(binary: str, count: int) -> tuple[float, float]:
        with tempfile.NamedTemporaryFile("w") as file:
            json.dump({"origin": ORIGIN, "duration_s": 3, **fields(count)}, file)
            file.flush()
            command = [binary, "generate", file.name, "--threads", "1", "--events", os.devnull]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            peak_kb = 0
            # The child's own figure would include this process, which it was forked from.
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                peak_kb = max(peak_kb, peak_memory_kb(process.pid))
                time.sleep(0.002)
            process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode:
            sys.exit(process.returncode)
        return ended[2].ru_utime + ended[2].ru_stime, peak_kb / 1000

    return measure


def peak_memory_kb(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0)


def served(work: Callable[[Client, str, int], None]) -> Measure:
    def measure(binary: str, count: int) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder, server(binary, Path(folder), []) as (pid, port):
            client = Client(port, 0)
            mission = {"origin": ORIGIN, "duration_s": 100, "airspace": {"radius_m": 20_000}}
            status = json.loads(client.call("POST", "/v1/simulations?paused=true&time_scale=10000", mission, 201))
            work(client, status["links"]["self"], count)
            return usage(pid).cpu_s, peak_memory_kb(pid) / 1000

    return measure


def live(command: Callable[[int, int], Json]) -> Measure:
    def work(client: Client, path: str, count: int) -> None:
        with client.open(f"{path}/live") as socket:
            socket.recv(TIMEOUT_S)
            for number in range(count):
                socket.send(json.dumps({"id": str(number), **command(number, count)}))
                if (answer := json.loads(socket.recv(TIMEOUT_S)))["type"] != "ack":
                    sys.exit(answer["detail"])

    return served(work)


def sockets(client: Client, path: str, count: int) -> None:
    with contextlib.ExitStack() as stack:
        readers = [stack.enter_context(client.open(f"{path}/live?every=4")) for _ in range(count)]
        client.call("PATCH", path, {"paused": False})
        for reader in readers:
            list(reader)


CASES: list[tuple[str, int, Measure]] = [
    ("Drones in one flock", 3000, flown(lambda count: {"drones": count})),
    ("Entries in `flocks`", 3000, flown(lambda count: {"flocks": [{"size": 2}] * count})),
    ("Entries, each with its own `goto`", 1000, flown(each_its_own_goal)),
    ("Waypoints", 3000, flown(lambda count: {"flocks": [{"route": [place(n, count) for n in range(count)]}]})),
    ("Vertices of a zone on the route", 20_000, flown(detour)),
    ("Zones", 3000, flown(lambda count: {"zones": [circle(n, count) for n in range(count)]})),
    ("Scheduled `goto`", 5000, flown(scheduled(goto))),
    ("Scheduled `spawn`", 1000, flown(scheduled(spawn))),
    ("Scheduled `add` of a zone", 900, flown(scheduled(add_zone))),
    ("Live `goto`", 2000, live(goto)),
    ("Live `spawn`", 300, live(spawn)),
    ("Sockets on one simulation", 80, served(sockets)),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()

    print("| Of | Size | CPU, s | At ten times | Memory, MB | At ten times |\n" + "|---" * 6 + "|")
    is_in_step = True
    for name, size, measure in CASES:
        if all(word in name for word in arguments.words):
            (cpu_s, memory), (more_cpu_s, more_memory) = (measure(arguments.binary, n) for n in (size, 10 * size))
            figures = f"{cpu_s:.2f} | {more_cpu_s:.2f} | {memory:.0f} | {more_memory:.0f}"
            print(f"| {name} | {size:,} | {figures} |", flush=True)
            most_cpu_s = max(cpu_s, LEAST_CPU_S) * MOST_RATIO * (5 if any(it in name for it in SQUARED) else 1)
            is_in_step &= more_cpu_s <= most_cpu_s and more_memory <= memory * MOST_RATIO
    sys.exit(0 if is_in_step else 1)


if __name__ == "__main__":
    main()

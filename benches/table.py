"""Measures swarmtrack beside the peer, interleaved in one run. `benches/run` starts it.

Usage: table.py [ROUNDS]
"""

import json
import os
import re
import select
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import against_release
import numba_cells
import numpy as np
from pyproj import Proj

Json = dict[str, Any]

BASE: Json = {"origin": {"lat": 1.3521, "lon": 103.8198}, "start_time": "2027-01-01T00:00:00Z"}
TICK_HZ = 10


def mission(size: int, copies: int, radius_m: float, duration_s: float) -> Json:
    flocks = [{"name": "f", "size": size, "copies": copies}]
    return {**BASE, "duration_s": duration_s, "airspace": {"radius_m": radius_m}, "flocks": flocks}


FLOCKS = mission(10, 10_000, 25_000, 30)
BIG_FLOCK = mission(10_000, 1, 4000, 60)
# As dense as FLOCKS.
MILLION = mission(10, 100_000, 79_000, 10)
HOUR = mission(10, 1000, 8000, 3600)
WINDOWS = ("--format", "ndjson", "--window-s", "10")


def build() -> dict[str, str]:
    """Builds the product and the benchmark programs, and returns their paths by name."""
    targets = ["--bins", "--bench", "writer", "--bench", "projection"]
    command = ["cargo", "build", "--release", "--locked", *targets]
    command += ["--workspace", "--exclude", "swarmtrack-python"]
    command += ["--message-format=json-render-diagnostics"]
    messages = map(json.loads, output(*command).splitlines())
    return {message["target"]["name"]: message["executable"] for message in messages if message.get("executable")}


def output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


def figure(pattern: str, text: str) -> float:
    found = re.search(pattern, text)
    if not found:
        sys.exit(f"no {pattern} in:\n{text}")
    return float(found[1])


@dataclass
class Cost:
    ticks_per_cpu_s: float
    wall_s: float
    peak_mb: float


def generate(binary: str, plan: Json, *options: str, threads: int = 1) -> Cost:
    """The whole product, from the mission's text to GeoJSON."""
    command = [binary, "generate", "-", "--threads", str(threads), *options]
    began = time.monotonic()
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    assert process.stdin
    with process.stdin as stdin:
        stdin.write(json.dumps(plan).encode())
    peak_mb = 0.0
    # The peak in rusage would include this script's own memory at the fork.
    # Looking more often would take a core from a run on two threads.
    exited = os.pidfd_open(process.pid)
    while not select.select([exited], [], [], 0.05)[0]:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM"):
                peak_mb = int(line.split()[1]) / 1024
    os.close(exited)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    ticks = sum(flock["size"] * flock.get("copies", 1) for flock in plan["flocks"]) * plan["duration_s"] * TICK_HZ
    return Cost(ticks / (usage.ru_utime + usage.ru_stime), time.monotonic() - began, peak_mb)


def first_window_share(binary: str) -> float:
    """When the first of six windows arrives, as a share of the whole run."""
    began = time.monotonic()
    command = [binary, "generate", "-", "--threads", "1", *WINDOWS]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        with process.stdin as stdin:
            stdin.write(json.dumps(BIG_FLOCK).encode())
        process.stdout.readline()
        first_s = time.monotonic() - began
        process.stdout.read()
    return first_s / (time.monotonic() - began)


def proj_rate() -> float:
    """Points per second through PROJ's aeqd, out to 100 km, in one call that loops in C."""
    east, north = np.random.default_rng(1).uniform(-70_000, 70_000, (2, 500_000))
    aeqd = Proj(proj="aeqd", ellps="WGS84", lat_0=BASE["origin"]["lat"], lon_0=BASE["origin"]["lon"])
    began = time.process_time()
    aeqd(east, north, inverse=True)
    return len(east) / (time.process_time() - began)


def three_rules(program: str, workload: str, numba_rate: float) -> dict[str, float]:
    """A row for each vector level that the processor has."""
    rates = map(str.split, output(program, workload).splitlines())
    return {f"Engine, three rules, {workload.upper()}, {level} / numba": float(it) / numba_rate for level, it in rates}


def gains(binary: str, released: str) -> dict[str, float]:
    """The first release's CPU time over this build's."""
    rows = {}
    for name, plan in against_release.missions(FLOCKS).items():
        key = ("--events", os.devnull) if name == against_release.WITH_KEY else ()
        old, new = (generate(it, plan, *WINDOWS, *key).ticks_per_cpu_s for it in (released, binary))
        rows[f"{name}: the first release's CPU / ours"] = new / old
    return rows


def one_round(programs: dict[str, str]) -> dict[str, float]:
    binary = programs["swarmtrack"]
    dense, sparse = numba_cells.rate("dense"), numba_cells.rate("sparse")
    guarded, two_threads = generate(binary, FLOCKS, *WINDOWS), generate(binary, FLOCKS, *WINDOWS, threads=2)
    classic = generate(binary, {**FLOCKS, "min_separation_m": 0}, *WINDOWS)
    big, million = generate(binary, BIG_FLOCK, *WINDOWS), generate(binary, MILLION, *WINDOWS)
    level = figure(r"level +([\d.]+) M", output(programs["projection"])) * 1e6
    writer = output(programs["writer"])
    return {
        **gains(binary, programs["released"]),
        "numba, DENSE, million drone-ticks/s": dense / 1e6,
        "numba, SPARSE, million drone-ticks/s": sparse / 1e6,
        **three_rules(programs["three-rules"], "dense", dense),
        **three_rules(programs["three-rules"], "sparse", sparse),
        "10,000 flocks, guarded, mission to GeoJSON / numba SPARSE": guarded.ticks_per_cpu_s / sparse,
        "The same, classic / numba SPARSE": classic.ticks_per_cpu_s / sparse,
        "One flock of 10,000, guarded / numba DENSE": big.ticks_per_cpu_s / dense,
        "Two threads / one, wall time": guarded.wall_s / two_threads.wall_s,
        "10,000 flocks on two threads / real time": FLOCKS["duration_s"] / two_threads.wall_s,
        "Rate at a million drones / rate at 100,000": million.ticks_per_cpu_s / guarded.ticks_per_cpu_s,
        "`level` projection / PROJ's aeqd": level / proj_rate(),
        "GeoJSON lines / the geojson crate": figure(r"lines.*ratio +([\d.]+)", writer),
        "GeoJSON points / the geojson crate": figure(r"points.*ratio +([\d.]+)", writer),
        "Peak MB, 100,000 drones in 10 s windows": guarded.peak_mb,
        "Peak MB, a million drones in 10 s windows": million.peak_mb,
        "First of six windows arrives at this share of the run": first_window_share(binary),
    }


def main() -> None:
    programs = build()
    programs["released"] = against_release.install_release(Path(sys.prefix).with_name("first-release"))
    rounds = [one_round(programs) for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 3)]
    print("| Measure | Median | Range |\n|---|---|---|")
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        print(f"| {name} | {statistics.median(values):.3g} | {min(values):.3g} to {max(values):.3g} |", flush=True)
    hour = generate(programs["swarmtrack"], HOUR, threads=2)
    print(f"| Peak MB, 10,000 drones for an hour as one FeatureCollection | {hour.peak_mb:.3g} | one run |")


if __name__ == "__main__":
    main()

"""Measures swarmtrack beside the peer, interleaved in one run. `benches/run` starts it.

Usage: table.py FOLDER_OF_RELEASE_BINARIES [ROUNDS]
"""

import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba_cells

Json = dict[str, Any]

BASE: Json = {"origin": {"lat": 1.3521, "lon": 103.8198}, "start_time": "2027-01-01T00:00:00Z"}
TICK_HZ = 10


def mission(size: int, copies: int, radius_m: float, duration_s: float) -> Json:
    flocks = [{"name": "f", "size": size, "copies": copies}]
    return {**BASE, "duration_s": duration_s, "airspace": {"radius_m": radius_m}, "flocks": flocks}


FLOCKS = mission(10, 10_000, 25_000, 30)


@dataclass
class Cost:
    ticks_per_cpu_s: float
    wall_s: float
    peak_mb: float


def generate(binaries: Path, plan: Json, *options: str, threads: int = 1) -> Cost:
    """The whole product, from the mission's text to GeoJSON."""
    command = [str(binaries / "swarmtrack"), "generate", "-", "--threads", str(threads), *options]
    began = time.monotonic()
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    assert process.stdin
    with process.stdin as stdin:
        stdin.write(json.dumps(plan).encode())
    peak_mb = 0.0
    # The peak in rusage would include this script's own memory at the fork.
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM"):
                peak_mb = int(line.split()[1]) / 1024
        time.sleep(0.005)
    _, status, usage = ended
    if status:
        sys.exit(f"{' '.join(command)} failed")
    ticks = sum(flock["size"] * flock["copies"] for flock in plan["flocks"]) * plan["duration_s"] * TICK_HZ
    return Cost(ticks / (usage.ru_utime + usage.ru_stime), time.monotonic() - began, peak_mb)


def three_rules(binaries: Path, workload: str) -> float:
    return float(subprocess.run([binaries / "three-rules", workload], stdout=subprocess.PIPE, check=True).stdout)


def one_round(binaries: Path) -> dict[str, float]:
    dense, sparse = numba_cells.rate("dense"), numba_cells.rate("sparse")
    ndjson = generate(binaries, FLOCKS, "--format", "ndjson", threads=2)
    return {
        "numba, DENSE, million drone-ticks/s": dense / 1e6,
        "numba, SPARSE, million drone-ticks/s": sparse / 1e6,
        "Engine, three rules, DENSE / numba": three_rules(binaries, "dense") / dense,
        "Engine, three rules, SPARSE / numba": three_rules(binaries, "sparse") / sparse,
        "10,000 flocks to ndjson, two threads / real time": FLOCKS["duration_s"] / ndjson.wall_s,
        "10,000 flocks to ndjson, peak MB": ndjson.peak_mb,
    }


def main() -> None:
    binaries = Path(sys.argv[1])
    rounds = [one_round(binaries) for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 3)]
    print("| Measure | Median | Range |\n|---|---|---|")
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        print(f"| {name} | {statistics.median(values):.3g} | {min(values):.3g} to {max(values):.3g} |")


if __name__ == "__main__":
    main()

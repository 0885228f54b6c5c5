"""Measures an hour of 10,000 delivery drones from 50 depots, beside as many single drones that roam.

Usage: deliveries.py BINARY [DURATION_S]
"""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DEPOTS = 50
DRONES_PER_DEPOT = 200
RADIUS_M = 20_000


def depot(number: int) -> Json:
    """Depots lie on a sunflower spiral, which spreads them evenly."""
    range_m, bearing = (RADIUS_M - 4000) * math.sqrt((number + 0.5) / DEPOTS), number * 2.39996
    home = {"east_m": round(range_m * math.sin(bearing)), "north_m": round(range_m * math.cos(bearing))}
    trips = {"to": {"center": home, "radius_m": 3000}, "up_m": [50, 110]}
    return {"size": 1, "copies": DRONES_PER_DEPOT, "stagger_s": 2, "home": home, "battery": {}, "trips": trips}


def fly(binary: str, flocks: list[Json], duration_s: float) -> tuple[float, list[float]]:
    """CPU seconds on one thread, and the memory in MB over the run. Samples are few, so that the engine counts."""
    mission = {
        "origin": {"lat": 1.3521, "lon": 103.8198},
        "airspace": {"radius_m": RADIUS_M},
        "duration_s": duration_s,
        "sample_hz": 0.05,
        "flocks": flocks,
    }
    command = [binary, "generate", "-", "--threads", "1", "--format", "csv"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    assert process.stdin
    with process.stdin as stdin:
        stdin.write(json.dumps(mission).encode())
    memory_mb = []
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        memory_mb += [int(line.split()[1]) / 1024 for line in status if line.startswith("VmRSS")]
        time.sleep(0.1)
    _, exit_status, usage = ended
    if exit_status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, memory_mb


def main() -> None:
    binary, duration_s = sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 3600
    roaming_s, _ = fly(binary, [{"size": 1, "copies": DEPOTS * DRONES_PER_DEPOT}], duration_s)
    delivering_s, memory_mb = fly(binary, [depot(number) for number in range(DEPOTS)], duration_s)
    half = len(memory_mb) // 2
    print("| Measure | Value |\n|---|---|")
    print(f"| CPU time of the deliveries, s | {delivering_s:.0f} |")
    print(f"| The same / that of the roaming drones | {delivering_s / roaming_s:.2f} |")
    print(f"| Peak memory in the first half of the run, MB | {max(memory_mb[:half]):.0f} |")
    print(f"| The same in the second half | {max(memory_mb[half:]):.0f} |")


if __name__ == "__main__":
    main()

"""Measures what 1,000 zones of 200 vertices cost: to plan a route, and to 10,000 roaming flocks.

Usage: zones.py BINARY [ROUNDS]
"""

import json
import math
import random
import resource
import statistics
import subprocess
import sys
from typing import Any

Json = dict[str, Any]

RADIUS_M = 25_000
ENDS = [(-24_000.0, -3000.0), (24_000.0, 3000.0)]
FLIGHT_S = 30


def place(east_m: float, north_m: float) -> Json:
    return {"east_m": round(east_m, 2), "north_m": round(north_m, 2)}


def make_zones() -> list[Json]:
    """Lobed outlines of 100 to 400 m in radius with a ragged edge. They cover a tenth of the airspace."""
    rng = random.Random(1)
    zones = []
    for _ in range(1000):
        range_m, bearing = 23_000 * math.sqrt(rng.random()), rng.uniform(0, math.tau)
        east_m, north_m = range_m * math.sin(bearing), range_m * math.cos(bearing)
        size_m, lobes, phase = rng.uniform(100, 400), rng.randint(2, 6), rng.uniform(0, math.tau)
        corners = []
        for vertex in range(200):
            angle = math.tau * vertex / 200
            reach_m = size_m * (1 + 0.25 * math.sin(lobes * angle + phase) + rng.uniform(-0.02, 0.02))
            corners.append(place(east_m + reach_m * math.sin(angle), north_m + reach_m * math.cos(angle)))
        zones.append({"area": {"polygon": corners}})
    return zones


def cpu_s(binary: str, flock: Json, zones: list[Json], duration_s: float) -> float:
    """On one thread, and with so few samples that the engine is all that counts."""
    mission = {
        "origin": {"lat": 1.3521, "lon": 103.8198},
        "airspace": {"radius_m": RADIUS_M},
        "duration_s": duration_s,
        "sample_hz": 0.01,
        "flocks": [flock],
        "zones": zones,
    }
    text = json.dumps(mission).encode()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([binary, "generate", "-", "--threads", "1"], input=text, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(binary: str, zones: list[Json]) -> dict[str, float]:
    routed = {"start": place(*ENDS[0]), "route": [place(*ENDS[1])]}
    roaming = {"size": 10, "copies": 10_000}
    start_s = [cpu_s(binary, roaming, some, 1) for some in ([], zones)]
    whole_s = [cpu_s(binary, roaming, some, 1 + FLIGHT_S) for some in ([], zones)]
    return {
        "1,000 zones read, and a 48 km route planned, s": cpu_s(binary, routed, zones, 1),
        "10,000 roaming flocks with 1,000 zones / without, in flight": (whole_s[1] - start_s[1])
        / (whole_s[0] - start_s[0]),
        "The same for the whole run, with reading and placing": whole_s[1] / whole_s[0],
    }


def main() -> None:
    zones = make_zones()
    rounds = [measure(sys.argv[1], zones) for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 3)]
    print("| Measure | Median of the rounds |\n|---|---|")
    for name in rounds[0]:
        print(f"| {name} | {statistics.median(figures[name] for figures in rounds):.2f} |")


if __name__ == "__main__":
    main()

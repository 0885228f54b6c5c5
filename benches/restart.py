"""How long a simulation takes to come back after SIGKILL, at a hundredth, a tenth and all of an age.

    python3 benches/restart.py target/release/swarmtrack

Needs Linux and `pip install websockets`. The simulation is flown to each age as fast as it goes, which for the default
is a day of flight. Exits with 1 if a restart takes over 10 s, or loses a frame.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from soak_clients import ORIGIN, expect
from stateful import StatefulServer

SIMULATION = "/v1/simulations/old"
MOST_S = 10
# The flying before each kill. A snapshot is due every second, so these fall on different phases of that.
BEFORE_KILLS_S = [2.5, 1.2, 1.7]


def measure(server: StatefulServer, age_s: float) -> float:
    """Prints a row, and returns the longest restart."""
    while server.ask("GET", SIMULATION)["t_s"] < age_s:
        time.sleep(0.5)
    times = []
    for wait_s in BEFORE_KILLS_S:
        time.sleep(wait_s)
        before = server.ask("GET", SIMULATION)
        times.append(server.restart())
        after = server.ask("GET", SIMULATION)
        expect((after["run"], after["frame"] >= before["frame"]), (before["run"], True))
    age_h = before["t_s"] / 3600
    print(f"| {age_h:.2f} | {min(times):.1f} to {max(times):.1f} | {server.state_mb():.1f} |", flush=True)
    return max(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--drones", type=int, default=10_000, help="in flocks of 10")
    parser.add_argument("--hours", type=float, default=24)
    arguments = parser.parse_args()

    flocks = [{"size": 10, "copies": arguments.drones // 10}]
    mission = {"origin": ORIGIN, "airspace": {"radius_m": 50 * arguments.drones**0.5}, "flocks": flocks}
    with tempfile.TemporaryDirectory() as folder:
        server = StatefulServer(arguments.binary, Path(folder), {})
        try:
            server.ask("POST", "/v1/simulations?id=old&time_scale=10000", mission, 201)
            print("| Age, h | Restart, s | State folder, MB |\n|---|---|---|")
            longest_s = max(measure(server, 3600 * arguments.hours * share) for share in [0.01, 0.1, 1])
        finally:
            server.stop()
    sys.exit(1 if longest_s > MOST_S else 0)


if __name__ == "__main__":
    main()

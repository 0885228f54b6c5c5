"""Measures what grading over 100,000 alerts and 10 million stored positions costs, beyond flying their mission.

Usage: score.py BINARY [DRONES]

It needs 1 GB of temporary disk. The counts are those of the default, 20,000 drones.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

FLIGHT_S = 530
DROPPED_SHARE = 0.05


def make_mission(drones: int) -> dict[str, Any]:
    """Flocks of 10 roam over a grid of watched circles, and report with noise and losses."""
    steps = range(-4800, 4801, 600)
    circles = [{"center": {"east_m": east, "north_m": north}, "radius_m": 230} for east in steps for north in steps]
    return {
        "origin": {"lat": 1.3521, "lon": 103.8198},
        "start_time": "2027-01-01T00:00:00Z",
        "duration_s": FLIGHT_S,
        "airspace": {"radius_m": 5000},
        "flocks": [{"size": 10, "copies": drones // 10, "flocks_with": "own_flock"}],
        "zones": [{"kind": "watch", "area": circle} for circle in circles],
        "faults": [
            {"kind": "noise", "horizontal_m": 1.5, "vertical_m": 3, "correlation_s": 180},
            {"kind": "drop", "probability": DROPPED_SHARE},
        ],
    }


def measure(command: list[str], folder: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MB. Standard output goes to the file `out`."""
    began = time.monotonic()
    with (folder / "out").open("wb") as out:
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=out).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        raise SystemExit(f"{command} failed")
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def write_alerts(folder: Path) -> int:
    """One for each entry in the key, half a second late. The key has an event on each line."""
    count = 0
    with (folder / "key.json").open() as key, (folder / "alerts.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["kind", "t_s", "drone", "zone"])
        for line in key:
            if '"kind":"zone_entered"' in line:
                event = json.loads(line.rstrip(",\n"))
                writer.writerow([event["kind"], event["t_s"] + 0.5, event["drones"][0], event["zone"]])
                count += 1
    return count


def main() -> None:
    binary, drones = str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if len(sys.argv) > 2 else 20_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "mission.json").write_text(json.dumps(make_mission(drones)))
        generate = [binary, "generate", "mission.json", "--events", "key.json"]
        # The reports of one flock take next to no time to write.
        flight = measure([*generate, "--geometry", "points", "--flock", "flock1-1"], folder)
        measure([*generate, "--geometry", "points", "-o", "tracks.csv"], folder)
        alerts = write_alerts(folder)
        files = ["--alerts", "alerts.csv", "--tracks", "tracks.csv", "--report", "score.html"]
        grading = measure([binary, "score", "key.json", *files], folder)
        score = json.loads((folder / "out").read_text())
    if score["kinds"]["zone_entered"]["detected"] != alerts:
        raise SystemExit(f"not every alert was detected: {score['kinds']}")
    print("| Measure | Value |\n|---|---|")
    print(f"| Alerts; stored positions | {alerts:,}; {score['tracks']['stored_positions']:,} |")
    print(f"| Flying the mission with its key, s; CPU s | {flight[0]:.1f}; {flight[1]:.1f} |")
    print(f"| Grading, beyond that, s; CPU s | {grading[0] - flight[0]:.1f}; {grading[1] - flight[1]:.1f} |")
    print(f"| Peak memory of grading, MB | {grading[2]:.0f} |")


if __name__ == "__main__":
    main()

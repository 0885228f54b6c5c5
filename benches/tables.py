"""Compares `swarmtrack.generate` with the command writing CSV, on 10 million reports.

Usage: python3 benches/tables.py, with a release build of the package installed. It fails if the table takes longer
than the CSV, or if the process needs more than twice the table's size.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
MISSION = {"lat": 1.3521, "lon": 103.8198, "duration_s": 100, "sample_hz": 10, "flocks": [{"size": 10, "copies": 1000}]}
TO_TABLE = "import sys, swarmtrack; table = swarmtrack.generate(sys.argv[1]); print(table.num_rows, table.nbytes)"


def measure(*arguments: str) -> tuple[float, int, bytes]:
    """The wall time, the peak memory in bytes and the output of a new Python process."""
    began = time.monotonic()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0 and process.stdout, f"{arguments} failed"
        return time.monotonic() - began, usage.ru_maxrss * 1024, process.stdout.read()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        mission = Path(folder, "mission.json")
        mission.write_text(json.dumps(MISSION))
        command = ["-m", "swarmtrack", "generate", str(mission), "-o"]
        outputs = {name: Path(folder, f"reports.{name}") for name in ("csv", "parquet")}
        ways = {"table": ["-c", TO_TABLE, str(mission)]} | {name: [*command, str(it)] for name, it in outputs.items()}
        rounds = [{name: measure(*arguments) for name, arguments in ways.items()} for _ in range(ROUNDS)]
        row_count, table_bytes = map(int, rounds[0]["table"][2].split())
        sizes = {"table": table_bytes} | {name: path.stat().st_size for name, path in outputs.items()}

    ratios = {name: statistics.median(it[name][0] / it["csv"][0] for it in rounds) for name in ways}
    peaks = {name: max(it[name][1] for it in rounds) for name in ways}
    print(f"{row_count:,} reports; the CSV takes {statistics.median(it['csv'][0] for it in rounds):.1f} s")
    for name in ways:
        print(f"{name:8} {ratios[name]:.2f} of its time, {sizes[name] / 1e6:4.0f} MB, peak {peaks[name] / 1e6:4.0f} MB")
    sys.exit(ratios["table"] > 1 or peaks["table"] > 2 * table_bytes)


if __name__ == "__main__":
    main()

"""Spawns, jobs and restarts, against a server with a state folder that this starts on loopback.

    python3 benches/soak_state.py target/release/swarmtrack --minutes 30

Needs Linux and `pip install websockets`, and takes a few percent of a core. One simulation lasts throughout and gets
short-lived spawns, while other simulations and jobs come and go. The first rounds end with SIGKILL or SIGTERM. The rest
share one process, since a restart would hide a leak. Exits with 1 if memory, threads or descriptors are not level, if
an acknowledged command or job is lost, if the flight differs from an unbroken one, or if the server logs an error.
"""

import argparse
import json
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from soak import MOST_GROWTH, Usage, usage
from soak_clients import CLIENT_TIMEOUT_S, ORIGIN, commands_on_a_socket, expect, reads_to_the_end
from stateful import StatefulServer

ROUNDS = 10
STOPS = [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL]
# The last process's buffers and allocator arenas fill during these.
WARM_ROUNDS = 3
# A simulation keeps every command for its replay, so it may grow by this much for each.
MB_PER_COMMAND = 0.01
SPAWN_LIFE_S = 5
LASTING = "/v1/simulations/lasting"
SETTINGS = {
    # Both fill within seconds, so that neither is taken for a leak.
    "SWARMTRACK_LIMITS_KEPT_POSITIONS": "2000",
    "SWARMTRACK_LIMITS_KEEP_FINISHED_S": "1",
    # So that this light flight has many snapshots.
    "SWARMTRACK_LIMITS_SNAPSHOT_WORK_S": "0.05",
}


class Soak:
    def __init__(self, server: StatefulServer) -> None:
        self.server = server
        self.acks: list[Any] = []
        self.jobs = 0
        mission = {"origin": ORIGIN, "drones": 100, "sample_hz": 2}
        self.run = server.ask("POST", "/v1/simulations?id=lasting", mission, 201)["run"]

    def spawn(self) -> None:
        end_s = self.server.ask("GET", LASTING)["t_s"] + SPAWN_LIFE_S
        command = {"id": f"c{len(self.acks)}", "do": "spawn", "flock": {"size": 3, "end_s": end_s}}
        self.acks.append(self.server.ask("POST", f"{LASTING}/commands", command))

    def submit_job(self) -> tuple[str, object]:
        mission = {
            "origin": ORIGIN,
            "start_time": "2027-01-01T00:00:00Z",
            "seed": self.jobs,
            "duration_s": 30,
            "sectors": 3,
            "airspace": {"radius_m": 2000},
            "flocks": [{"size": 5, "copies": 6}],
        }
        self.jobs += 1
        return self.server.ask("POST", "/v1/jobs", mission, 202)["links"]["self"], mission

    def collect_job(self, path: str, mission: object) -> None:
        deadline = time.monotonic() + CLIENT_TIMEOUT_S
        while not self.server.ask("GET", path)["ended"] and time.monotonic() < deadline:
            time.sleep(0.05)
        call = self.server.client.call
        expect(call("GET", f"{path}/tracks") == call("POST", "/v1/tracks?format=ndjson", mission), True)
        call("DELETE", path, status=204)

    def round(self, seconds: float) -> Usage:
        """Returns what the server uses at rest afterwards."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.collect_job(*self.submit_job())
            commands_on_a_socket(self.server.client)
            reads_to_the_end(self.server.client)
            for _ in range(4):
                self.spawn()
                time.sleep(0.5)
        time.sleep(2)
        return usage(self.server.process.pid)

    def restart(self, how: signal.Signals) -> float:
        """Stops the server just after it has acknowledged a command and a job."""
        frame, job = self.server.ask("GET", LASTING)["frame"], self.submit_job()
        self.spawn()
        restart_s = self.server.restart(how)
        status = self.server.ask("GET", LASTING)
        expect((status["run"], status["frame"] >= frame), (self.run, True))
        kept = self.server.ask("GET", f"{LASTING}/mission")["commands"]
        expect([(it["id"], it["at_s"]) for it in kept] == [(it["id"], it["at_s"]) for it in self.acks], True)
        self.collect_job(*job)
        return restart_s

    def compare_with_unbroken(self) -> None:
        self.server.ask("PATCH", LASTING, {"paused": True})
        frame, mission = self.server.ask("GET", f"{LASTING}/positions"), self.server.ask("GET", f"{LASTING}/mission")
        lines = self.server.client.call("POST", "/v1/tracks?format=ndjson&geometry=points", mission).splitlines()
        last_points = map(json.loads, lines[-2 * len(frame["features"]) - 100 :])
        expect([it for it in last_points if it["properties"]["seq"] == frame["frame"]] == frame["features"], True)

    def fly(self, seconds: float) -> list[str]:
        """Returns what is not level."""
        print("| Minute | Spawns | Jobs | Memory, MB | Threads | Descriptors | State, MB | Then restarted in, s |")
        print("|---" * 8 + "|")
        began, rests = time.monotonic(), []
        for stop in [*STOPS, *[None] * (ROUNDS - len(STOPS) - 1), signal.SIGKILL]:
            rest, state_mb = self.round(seconds / ROUNDS), self.server.state_mb()
            rests.append(rest._replace(memory_mb=rest.memory_mb - MB_PER_COMMAND * len(self.acks)))
            restart = f"{self.restart(stop):.1f} ({stop.name})" if stop else ""
            print(
                f"| {(time.monotonic() - began) / 60:.0f} | {len(self.acks):,} | {self.jobs} | {rest.memory_mb:.1f} "
                f"| {rest.threads} | {rest.descriptors} | {state_mb:.1f} | {restart} |",
                flush=True,
            )
        self.compare_with_unbroken()
        warm, last = rests[len(STOPS) :][:WARM_ROUNDS], rests[-2:]
        return [
            f"{name} is not level"
            for name in ["memory_mb", "threads", "descriptors"]
            if min(getattr(it, name) for it in last) > MOST_GROWTH * max(getattr(it, name) for it in warm)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--minutes", type=float, default=30, help="of load; under 3 is too short to warm up")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        server = StatefulServer(arguments.binary, Path(folder), SETTINGS)
        try:
            failures = Soak(server).fly(60 * arguments.minutes)
        finally:
            server.stop()
        log = Path(folder, "log").read_text().splitlines()
    failures += [line for line in log if " ERROR " in line or "panicked" in line]
    sys.exit("\n".join(failures[:20]) or 0)


if __name__ == "__main__":
    main()

"""Processor time and memory at a large size and at ten times that, for every list in a mission and every verb.

    python3 benches/growth.py target/release/swarmtrack [WORD…]

Needs Linux and `pip install websockets`. Words choose the cases whose names have them all. Exits with 1 if ten times
the size costs over 13 times as much, or if the binary has a list or a verb that `growth_cases.py` lacks.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from growth_cases import COMMANDS, MISSIONS, Command, Json, each, one_a_second
from soak import server
from soak_clients import CLIENT_TIMEOUT_S, ORIGIN, Client

# Ten times the work, with a little more for sorting and cache misses. Quadratic growth would give 100.
MOST_RATIO = 13
# Other work on the machine only ever adds time, so a case that misses is measured again, and its least times count.
TRIES = 3
BASE: Json = {"origin": ORIGIN, "duration_s": 3, "airspace": {"radius_m": 100_000}}
CONFIG = "[limits]\nbody_bytes = 100_000_000"


class Spent(NamedTuple):
    cpu_s: float
    memory_mb: float


Measure = Callable[[str, int], Spent]


def peak_memory_mb(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0) / 1000


def flown(fields: Callable[[int], Json]) -> Measure:
    def measure(binary: str, count: int) -> Spent:
        with tempfile.NamedTemporaryFile("w") as file, tempfile.TemporaryFile("w+") as log:
            json.dump({**BASE, **fields(count)}, file)
            file.flush()
            command = [binary, "generate", file.name, "--threads", "1", "--events", os.devnull]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
            peak_mb = 0.0
            # The child's own figure would include this process, which it was forked from.
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                peak_mb = max(peak_mb, peak_memory_mb(process.pid))
                time.sleep(0.005)
            process.returncode = os.waitstatus_to_exitcode(ended[1])
            log.seek(0)
            # A command that is refused costs nothing, so it would prove nothing.
            if "changed nothing" in (complaints := log.read()) or process.returncode:
                sys.exit(complaints[:1000])
        return Spent(ended[2].ru_utime + ended[2].ru_stime, peak_mb)

    return measure


@contextlib.contextmanager
def serving(binary: str) -> Iterator[tuple[int, Client]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.toml").write_text(CONFIG)
        with server(binary, Path(folder), ["--config", "config.toml"]) as (pid, port):
            yield pid, Client(port, 0)


def served(fields: Callable[[int], Json], work: Callable[[Client, str, int], None]) -> Measure:
    def measure(binary: str, count: int) -> Spent:
        with serving(binary) as (pid, client):
            mission = {**BASE, **fields(count)}
            status = json.loads(client.call("POST", "/v1/simulations?paused=true&time_scale=10000", mission, 201))
            work(client, status["links"]["self"], count)
            # Linux numbers a process's CPU clock like this. The times in /proc have only hundredths of a second.
            return Spent(time.clock_gettime(~pid << 3 | 2), peak_memory_mb(pid))

    return measure


def fly_to_end(client: Client, path: str, _: int) -> None:
    client.call("PATCH", path, {"paused": False})
    while (state := json.loads(client.call("GET", path))["state"]) == "running":
        time.sleep(0.05)
    if state != "finished":
        sys.exit(f"the simulation is {state}")


def scheduled(command: Command) -> Measure:
    def fields(count: int) -> Json:
        commands = [{"at_s": 1, "do": command.verb, **item} for item in each(command.item, count)]
        return {**command.fields(count), "commands": commands}

    return flown(fields)


def live(command: Command) -> Measure:
    def work(client: Client, path: str, count: int) -> None:
        messages = [json.dumps({"do": command.verb, **item}) for item in each(command.item, count)]
        with client.open(f"{path}/live?encoding=binary") as socket:
            # A few at a time, so that waking threads is not most of the cost.
            for first in range(0, count, 20):
                for message in messages[first : first + 20]:
                    socket.send(message)
                for _ in messages[first : first + 20]:
                    expect_ack(lambda: socket.recv(CLIENT_TIMEOUT_S))
        fly_to_end(client, path, count)

    return served(command.fields, work)


def expect_ack(receive: Callable[[], str | bytes]) -> None:
    """Passes over frames and names."""
    while isinstance(message := receive(), bytes) or (answer := json.loads(message))["type"] != "ack":
        if isinstance(message, str) and answer["type"] == "error":
            sys.exit(answer["detail"])


def sockets(client: Client, path: str, count: int) -> None:
    with contextlib.ExitStack() as stack:
        readers = [stack.enter_context(client.open(f"{path}/live?every=4")) for _ in range(count)]
        client.call("PATCH", path, {"paused": False})
        for reader in readers:
            list(reader)


def cases() -> Iterator[tuple[str, int, Measure]]:
    for title, size, fields in MISSIONS:
        yield title, size, flown(fields)
    for how, measure in [("Scheduled", scheduled), ("Live", live)]:
        for command in COMMANDS:
            yield f"{how} `{command.verb}` {command.detail}".strip(), command.size, measure(command)
    yield "Simulation with a `spawn` each second", 400, served(one_a_second, fly_to_end)
    yield "Sockets on one simulation", 80, served(lambda _: {"duration_s": 100}, sockets)


def uncovered(binary: str) -> list[str]:
    """The lists and the verbs in the binary's own description of a mission that have no case."""
    with serving(binary) as (_, client):
        schemas = json.loads(client.call("GET", "/openapi.json"))["components"]["schemas"]
    lists = [name for name, field in schemas["Mission"]["properties"].items() if field.get("type") == "array"]
    missing = [name for name in lists if not any(f"`{name}`" in mission.title for mission in MISSIONS)]
    return missing + [verb for verb in schemas["Verb"]["enum"] if all(verb != it.verb for it in COMMANDS)]


def compare(binary: str, size: int, measure: Measure) -> tuple[Spent, Spent, float]:
    """What both sizes cost, and the greater of the two ratios."""
    runs: list[tuple[Spent, Spent]] = []
    while True:
        runs.append((measure(binary, size), measure(binary, 10 * size)))
        small, large = min(small for small, _ in runs), min(large for _, large in runs)
        ratio = max(large.cpu_s / small.cpu_s, large.memory_mb / small.memory_mb)
        # Noise does not explain twice the limit.
        if not MOST_RATIO < ratio < 2 * MOST_RATIO or len(runs) == TRIES:
            return small, large, ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()

    failures = [f"`{name}` has no case" for name in uncovered(arguments.binary)]
    print("| Of | Size | CPU, s | At ten times | Memory, MB | At ten times | Greater ratio |\n" + "|---" * 7 + "|")
    for name, size, measure in cases():
        if all(word in name for word in arguments.words):
            small, large, ratio = compare(arguments.binary, size, measure)
            figures = f"{small.cpu_s:.2f} | {large.cpu_s:.2f} | {small.memory_mb:.0f} | {large.memory_mb:.0f}"
            print(f"| {name} | {size:,} | {figures} | {ratio:.1f} |", flush=True)
            if ratio > MOST_RATIO:
                failures.append(f"{name} grows {ratio:.1f} times")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()

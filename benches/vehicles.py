"""What 1,000 MAVLink vehicles at 5 Hz cost, and how soon they answer, on loopback.

    target/test-tools/bin/python benches/vehicles.py target/release/swarmtrack

Needs Linux, and pymavlink, which tests/run installs. All vehicles are armed and launched at once, and then sent to a
new place every few seconds. Exits with 1 if the feed takes a quarter of a core, or if over 1% of the ACKs take 200 ms
or never come.
"""

import argparse
import json
import random
import selectors
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from pymavlink.dialects.v20 import common as mavlink  # type: ignore[import-untyped]

LOTS, PER_LOT, SAMPLE_HZ = 5, 200, 5
ROUNDS, ROUND_S = 12, 3.0
MOST_CORES, MOST_DELAY_S = 0.25, 0.2
LAT, LON = 47.4, 8.5


def frames(datagram: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each frame's system, message id and payload. pymavlink would take more of the processor than the feed does."""
    start = 0
    while start < len(datagram):
        end = start + 10 + datagram[start + 1]
        yield (
            datagram[start + 5],
            int.from_bytes(datagram[start + 7 : start + 10], "little"),
            datagram[start + 10 : end],
        )
        start = end + 2


def open_stations(stack: ExitStack) -> list[socket.socket]:
    """On consecutive ports."""
    stations = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(LOTS)]
    stations[0].bind(("127.0.0.1", 0))
    for lot, station in enumerate(stations[1:], 1):
        station.bind(("127.0.0.1", stations[0].getsockname()[1] + lot))
    return stations


def order(round_number: int, system: int, dice: random.Random) -> bytes:
    link = mavlink.MAVLink(None, 255, 190)
    if round_number < 2:
        number = [mavlink.MAV_CMD_COMPONENT_ARM_DISARM, mavlink.MAV_CMD_NAV_TAKEOFF][round_number]
        return bytes(link.command_long_encode(system, 1, number, 0, 1, 0, 0, 0, 0, 0, 0).pack(link))
    lat, lon = (round((degrees + dice.uniform(-0.01, 0.01)) * 1e7) for degrees in (LAT, LON))
    frame, number = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT, mavlink.MAV_CMD_DO_REPOSITION
    return bytes(link.command_int_encode(system, 1, frame, number, 0, 0, -1, 1, 0, 0, lat, lon, 60).pack(link))


def command(stations: list[socket.socket], peer: tuple[str, int]) -> tuple[list[float], int]:
    """The delay of each ACK that accepted its command, and the number of positions."""
    dice, delays_s, positions = random.Random(1), [], 0
    selector = selectors.DefaultSelector()
    for lot, station in enumerate(stations):
        selector.register(station, selectors.EVENT_READ, lot)
    for round_number in range(ROUNDS):
        unsent = [
            (lot, system, order(round_number, system, dice)) for system in range(1, PER_LOT + 1) for lot in range(LOTS)
        ]
        sent: dict[tuple[int, int], float] = {}
        end = time.monotonic() + ROUND_S
        while time.monotonic() < end:
            if unsent:
                lot, system, datagram = unsent.pop()
                sent[lot, system] = time.monotonic()
                stations[lot].sendto(datagram, peer)
            for ready, _ in selector.select(0 if unsent else 0.05):
                for system, message_id, payload in frames(stations[ready.data].recv(2048)):
                    positions += message_id == mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT
                    if message_id == mavlink.MAVLINK_MSG_ID_COMMAND_ACK and struct.unpack_from("<HB", payload)[1] == 0:
                        delays_s.append(time.monotonic() - sent.pop((ready.data, system)))
    return delays_s, positions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    binary = parser.parse_args().binary
    home = {"center": {"east_m": 0, "north_m": 0}, "radius_m": 1000}
    flock = {"size": 1, "copies": LOTS * PER_LOT, "home": home, "takeoff": "on_command", "battery": {}}
    mission = {"lat": LAT, "lon": LON, "sample_hz": SAMPLE_HZ, "airspace": {"radius_m": 2000}, "flocks": [flock]}
    with ExitStack() as stack:
        stations, file = open_stations(stack), Path(stack.enter_context(tempfile.TemporaryDirectory()), "fleet.json")
        file.write_text(json.dumps({**mission, "duration_s": 2 * ROUNDS * ROUND_S}))
        to = f"udp://127.0.0.1:{stations[0].getsockname()[1]}"
        feed = stack.enter_context(subprocess.Popen([binary, "feed", file, "--payload", "mavlink", "--to", to]))
        stack.callback(feed.terminate)
        stations[0].settimeout(30)
        peer = stations[0].recvfrom(2048)[1]
        # Linux numbers a process's CPU clock like this.
        cpu_clock = ~feed.pid << 3 | 2
        began_cpu_s, began_s = time.clock_gettime(cpu_clock), time.monotonic()
        delays_s, positions = command(stations, peer)
        took_s = time.monotonic() - began_s
        cores = (time.clock_gettime(cpu_clock) - began_cpu_s) / took_s
    count = ROUNDS * LOTS * PER_LOT
    in_time = sum(delay_s < MOST_DELAY_S for delay_s in delays_s) / count
    median_ms, slow_ms = (1e3 * statistics.quantiles(delays_s, n=100)[rank] for rank in (49, 98))
    print(f"{cores:.1%} of a core; {positions / took_s:.0f} positions a second")
    print(f"{len(delays_s)} of {count} commands accepted, {in_time:.1%} in time")
    print(f"median {median_ms:.0f} ms, p99 {slow_ms:.0f} ms")
    sys.exit(cores >= MOST_CORES or in_time < 0.99)


if __name__ == "__main__":
    main()

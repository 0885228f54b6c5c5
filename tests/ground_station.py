"""A MAVLink ground station on loopback, built on pymavlink, and a feed for it. SWARMTRACK names the binary."""

import json
import math
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

from pymavlink.dialects.v20 import common as mavlink
from serving import TIMEOUT_S

LAT, LON, GROUND_M = 47.397742, 8.545594, 488.0
M_PER_DEG = 111_180
NAN = math.nan


def fleet(size=1, flock=None, **fields):
    parked = {"name": "v", "size": size, "home": {"east_m": 0, "north_m": 0}, "takeoff": "on_command"}
    origin = {"lat": LAT, "lon": LON, "alt_m": GROUND_M, "alt_ref": "msl"}
    return {"origin": origin, "flocks": [parked | (flock or {})], **fields}


def north(meters):
    """A latitude in MAVLink's units."""
    return round((LAT + meters / M_PER_DEG) * 1e7)


def item(seq, command=mavlink.MAV_CMD_NAV_WAYPOINT, first=0, second=0, north_m=0, up_m=40):
    frame = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT_INT
    place = north(north_m), round(LON * 1e7), up_m
    return mavlink.MAVLink_mission_item_int_message(1, 1, seq, frame, command, 0, 1, first, second, 0, NAN, *place)


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Station:
    """It keeps all that it has heard. `loses` says for each datagram, either way, whether it is lost."""

    def __init__(self, port=0):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", port))
        self.socket.settimeout(0.05)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        self.port = self.socket.getsockname()[1]
        self.to = f"udp://127.0.0.1:{self.port}"
        self.link, self.heard, self.unread, self.peer = mavlink.MAVLink(None, 255, 190), [], 0, None
        self.loses = lambda: False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def poll(self):
        """The next message, or None after a short wait."""
        if self.unread == len(self.heard):
            try:
                data, self.peer = self.socket.recvfrom(65_535)
            except TimeoutError:
                return None
            if self.loses():
                return None
            self.heard += self.link.parse_buffer(data)
        self.unread += 1
        return self.heard[self.unread - 1]

    def expect(self, kind, holds=lambda _: True):
        deadline = time.monotonic() + TIMEOUT_S
        while not ((message := self.poll()) and message.get_type() == kind and holds(message)):
            assert time.monotonic() < deadline, f"no {kind} came; it said: {self.said()}"
        return message

    def all(self, kind, system=None):
        return [it for it in self.heard if it.get_type() == kind and system in (None, it.get_srcSystem())]

    def said(self):
        """pymavlink's `text` takes MAVLink's UTF-8 for ASCII."""
        return b"".join(message._text_raw for message in self.all("STATUSTEXT")).decode(errors="replace")

    def send(self, message):
        if not self.peer:
            self.expect("HEARTBEAT")
        if not self.loses():
            self.socket.sendto(message.pack(self.link), self.peer)

    def ask(self, message):
        """The result in a command's ACK."""
        self.send(message)
        return self.expect("COMMAND_ACK", lambda ack: ack.command == message.command).result

    def command(self, number, *parameters, system=1):
        padded = [*parameters, *[NAN] * (7 - len(parameters))]
        return self.ask(mavlink.MAVLink_command_long_message(system, 1, number, 0, *padded))

    def go_to(self, north_m, up_m, speed_mps=-1, system=1):
        head = system, 1, mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT, mavlink.MAV_CMD_DO_REPOSITION, 0, 0
        return self.ask(
            mavlink.MAVLink_command_int_message(*head, speed_mps, 1, 0, NAN, north(north_m), round(LON * 1e7), up_m)
        )

    def upload(self, items):
        """The upload's result. As a real station does, it repeats its last message when nothing comes."""
        last, sent = mavlink.MAVLink_mission_count_message(1, 1, len(items)), -math.inf
        deadline = time.monotonic() + TIMEOUT_S
        while time.monotonic() < deadline:
            if time.monotonic() > sent + 0.4:
                self.send(last)
                sent = time.monotonic()
            match (message := self.poll()) and message.get_type():
                case "MISSION_REQUEST_INT":
                    last, sent = items[message.seq], -math.inf
                case "MISSION_ACK":
                    return message.type
        raise AssertionError("the upload did not end")

    def download(self):
        self.send(mavlink.MAVLink_mission_request_list_message(1, 1))
        items = []
        for seq in range(self.expect("MISSION_COUNT").count):
            self.send(mavlink.MAVLink_mission_request_int_message(1, 1, seq))
            items.append(self.expect("MISSION_ITEM_INT"))
        return items


@contextmanager
def feeding(folder, mission, to, *flags):
    """Stops the feed afterward, which must then end well. Its key is `key.json`, and what it said is `feed.log`."""
    (folder / "fleet.json").write_text(json.dumps(mission))
    command = [
        os.environ["SWARMTRACK"],
        "feed",
        "fleet.json",
        "--payload",
        "mavlink",
        "--to",
        to,
        "--events",
        "key.json",
    ]
    with (
        (folder / "feed.log").open("w") as log,
        subprocess.Popen([*command, *map(str, flags)], cwd=folder, stderr=log) as feed,
    ):
        try:
            yield feed
            feed.send_signal(signal.SIGTERM)
            assert feed.wait(TIMEOUT_S) == 0, (folder / "feed.log").read_text()
        finally:
            feed.kill()

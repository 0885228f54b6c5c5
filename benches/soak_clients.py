"""The clients of the soak. Each visits the server once, well or badly, and raises if it is answered wrongly."""

import contextlib
import json
import socket
import struct
import time
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from random import Random
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

# The soak sets each of the server's timeouts to this, so that a stall outlasts them.
TIMEOUT_S = 2
CLIENT_TIMEOUT_S = 60
HOST = "127.0.0.1"
ORIGIN = {"lat": 1.3521, "lon": 103.8198}
UPGRADE = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " + "A" * 22


class WrongAnswer(Exception):
    pass


def expect(got: object, *wanted: object) -> None:
    if got not in wanted:
        raise WrongAnswer(f"got {got!r}, not one of {wanted!r}")


def vanish(connection: socket.socket) -> None:
    """Ends with a reset, as a process that is killed does."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def wait_for_cut(connection: socket.socket) -> None:
    """Reads until the server hangs up. It times out if the server does not."""
    with connection, contextlib.suppress(ConnectionResetError):
        while connection.recv(1 << 20):
            pass


class Client:
    def __init__(self, port: int, seed: int) -> None:
        self.port = port
        self.rng = Random(seed)

    def call(self, method: str, path: str, body: object = None, status: int = 200) -> bytes:
        with contextlib.closing(HTTPConnection(HOST, self.port, timeout=CLIENT_TIMEOUT_S)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body))
            response = connection.getresponse()
            text = response.read()
        if response.status != status:
            raise WrongAnswer(f"{method} {path}: {response.status} {text[:300]!r}")
        return text

    def send(self, text: str) -> socket.socket:
        connection = socket.socket()
        connection.settimeout(CLIENT_TIMEOUT_S)
        # A small window, so that a stall soon blocks the server's writes.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
        connection.connect((HOST, self.port))
        connection.sendall(text.encode())
        return connection

    def begin(self, path: str, mission: object) -> socket.socket:
        body = json.dumps(mission)
        connection = self.send(f"POST {path} HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n{body}")
        expect(connection.recv(12), b"HTTP/1.1 200")
        return connection

    def open(self, path: str) -> ClientConnection:
        return connect(f"ws://{HOST}:{self.port}{path}", proxy=None, open_timeout=CLIENT_TIMEOUT_S, max_queue=None)

    def open_bare(self, path: str) -> socket.socket:
        """A WebSocket that answers no ping."""
        connection = self.send(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{UPGRADE}==\r\n\r\n")
        expect(connection.recv(12), b"HTTP/1.1 101")
        return connection

    def mission(self, **fields: object) -> dict[str, object]:
        """Names and sizes differ each time, so that whatever is kept by name shows as growth."""
        return {
            "origin": ORIGIN,
            "seed": self.rng.randrange(1 << 32),
            "flocks": [{"name": self.name(), "size": self.rng.randint(1, 40)}],
            "zones": [{"area": {"center": {"east_m": 0, "north_m": 600}, "radius_m": 50}}],
            "faults": [{"kind": "delay", "min_s": 0, "max_s": 2}] * self.rng.randint(0, 1),
            **fields,
        }

    def name(self) -> str:
        return f"n{self.rng.randrange(1 << 60):x}"

    def command(self) -> dict[str, object]:
        place = {"east_m": self.rng.uniform(-400, 400), "north_m": self.rng.uniform(-400, 400)}
        commands: list[dict[str, object]] = [
            {"do": "goto", "to": place},
            {"do": "roam"},
            {"do": "spawn", "flock": {"name": self.name(), "size": 3}},
            {"do": "wind", "wind": {"from_deg": 90, "speed_mps": 4}},
            {"do": "add", "effector": {"kind": "repel", "at": place}},
            {"do": "remove", "name": self.name()},
            {"do": self.name()},
        ]
        return {"id": self.name(), **self.rng.choice(commands)}

    def create(self, query: str = "", **fields: object) -> str:
        status = json.loads(self.call("POST", f"/v1/simulations?{query}", self.mission(**fields), 201))
        return f"/v1/simulations/{status['id']}"

    @contextlib.contextmanager
    def simulation(self, query: str = "", **fields: object) -> Iterator[str]:
        path = self.create(query, **fields)
        yield path
        self.call("DELETE", path, status=204)

    def view(self) -> str:
        return self.rng.choice(["", "encoding=binary", "events=true", f"max_bytes={self.rng.randint(2000, 9000)}"])


def downloads(client: Client) -> None:
    form = client.rng.choice(["geojson", "ndjson", "csv", "czml", "kml", "rid"])
    expect(bool(client.call("POST", f"/v1/tracks?format={form}", client.mission(duration_s=10))), True)


def asks_for_the_key(client: Client) -> None:
    key = json.loads(client.call("POST", "/v1/events", client.mission(duration_s=10)))
    expect(key["events"][0]["kind"], "spawned")


def makes_mistakes(client: Client) -> None:
    client.call("POST", "/v1/check", {client.name(): 1}, 422)
    client.call("POST", "/v1/tracks", client.mission(duration_s=1e9), 422)
    client.call("GET", f"/{client.name()}", status=404)
    client.call("GET", f"/v1/simulations/{client.name()}", status=404)
    wait_for_cut(client.send(f"{client.name()}\r\n\r\n"))


def leaves_a_download(client: Client) -> None:
    connection = client.begin(client.rng.choice(["/v1/tracks", "/v1/events"]), client.mission(duration_s=10_000))
    client.rng.choice([vanish, socket.socket.close])(connection)


def stalls_a_download(client: Client) -> None:
    connection = client.begin("/v1/tracks?geometry=points", client.mission(duration_s=1e5, sample_hz=20))
    deadline = time.monotonic() + CLIENT_TIMEOUT_S
    while not connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
        if time.monotonic() > deadline:
            raise WrongAnswer("a stalled download was never cut off")
        time.sleep(0.2)
    connection.close()


def stalls_a_request(client: Client) -> None:
    halves = ["", "GET /healthz HTTP/1.1\r\nHo", "POST /v1/check HTTP/1.1\r\nContent-Length: 999999\r\n\r\n{"]
    wait_for_cut(client.send(client.rng.choice(halves)))


def leaves_an_upload(client: Client) -> None:
    vanish(client.send("POST /v1/simulations HTTP/1.1\r\nContent-Length: 999999\r\n\r\n" + " " * 200_000))


def commands_over_http(client: Client) -> None:
    with client.simulation("feed=sink") as path:
        client.call("POST", f"{path}/commands", {"id": client.name(), "do": "hold"})
        client.call("PATCH", path, {"paused": True})
        for part in ["", "/positions", "/groups", "/scene", "/events", "/mission"]:
            json.loads(client.call("GET", path + part))


def commands_on_a_socket(client: Client) -> None:
    with client.simulation(sample_hz=5) as path, client.open(f"{path}/live?{client.view()}") as live:
        for command in [client.command() for _ in range(10)]:
            live.send(json.dumps(command))
            answer: dict[str, Any] = {}
            while answer.get("type") not in ("ack", "error"):
                message = live.recv(CLIENT_TIMEOUT_S)
                answer = json.loads(message) if isinstance(message, str) else {}
            expect(answer["id"], command["id"])


def close_code(live: ClientConnection) -> int | None:
    try:
        while True:
            live.recv(CLIENT_TIMEOUT_S)
    except ConnectionClosed as closed:
        return closed.rcvd.code if closed.rcvd else None


def reads_to_the_end(client: Client) -> None:
    with client.open(f"{client.create('time_scale=10', duration_s=10)}/live?{client.view()}") as live:
        expect(close_code(live), 1000)


def is_deleted_while_reading(client: Client) -> None:
    path = client.create()
    with client.open(f"{path}/live") as live:
        client.call("DELETE", path, status=204)
        expect(close_code(live), 4000)


def vanishes_from_a_socket(client: Client) -> None:
    connection = client.open_bare(f"/v1/live?lat=1&lon=2&sample_hz=10&{client.view()}")
    time.sleep(client.rng.random())
    vanish(connection)


def stalls_a_socket(client: Client) -> None:
    connection = client.open_bare("/v1/live?lat=1&lon=2&sample_hz=50&drones=50")
    time.sleep(3 * TIMEOUT_S)
    wait_for_cut(connection)


def forgets_a_simulation(client: Client) -> None:
    """As a viewer whose tab has crashed."""
    vanish(client.open_bare(f"{client.create()}/live"))


VISITS: list[Callable[[Client], None]] = [
    downloads,
    asks_for_the_key,
    makes_mistakes,
    leaves_a_download,
    stalls_a_download,
    stalls_a_request,
    leaves_an_upload,
    commands_over_http,
    commands_on_a_socket,
    reads_to_the_end,
    is_deleted_while_reading,
    vanishes_from_a_socket,
    stalls_a_socket,
    forgets_a_simulation,
]

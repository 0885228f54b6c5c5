"""What the growth benchmark measures. To cover a new verb, add a line to COMMANDS; for a new list, one to MISSIONS.

Every case keeps its density as it grows, so that ten times the size is ten times the work.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from soak_clients import ORIGIN

Json = dict[str, object]
# Makes item `number` of `count`.
Item = Callable[[int, int], Json]


def place(number: int, count: int, shift_m: float = 0) -> Json:
    """On a square lattice north of the origin, or so far north of a point of it."""
    side = math.isqrt(count) + 1
    return {"east_m": 150 * (number % side - side // 2), "north_m": 300 + 150 * (number // side) + shift_m}


def scattered(number: int, count: int) -> Json:
    """The same places in no order, since a prime that divides no count visits each once."""
    return place(number * 7919 % count, count)


def circle(number: int, count: int) -> Json:
    return {"area": {"center": place(number, count, 75), "radius_m": 10}}


def each(item: Item, count: int) -> list[Json]:
    return [item(number, count) for number in range(count)]


def pairs(count: int, **fields: object) -> Json:
    """The flocks f0, f1 and so on, of two drones each."""
    return {"flocks": each(lambda n, _: {"name": f"f{n}", "size": 2, "start": place(n, count), **fields}, count)}


def own(number: int) -> Json:
    return {"select": {"flock": f"f{number}"}}


def tether(number: int, _: int) -> Json:
    return {"drones": [f"f{number}-1", f"f{number}-2"]}


def effector(number: int, _: int) -> Json:
    return {"kind": "direction", "toward_deg": 90, **own(number)}


def repeller(number: int, count: int) -> Json:
    return {"kind": "repel", "at": place(number, count, 20), "radius_m": 50}


def pad(number: int, count: int) -> Json:
    return {**circle(number, count), "set": {"color": "red"}}


def fault(_number: int, _count: int) -> Json:
    return {"kind": "drop", "probability": 0.0001}


def ragged_ring(vertices: int, radius_deg: float) -> Json:
    turns = [(math.tau * n / vertices, radius_deg + 0.0001 * math.sin(n / 7)) for n in range(vertices)]
    ring = [[ORIGIN["lon"] + r * math.cos(a), ORIGIN["lat"] + r * math.sin(a)] for a, r in turns]
    return {"type": "Polygon", "coordinates": [ring]}


def detour(vertices: int) -> Json:
    flock = {"start": {"east_m": -300, "north_m": 0}, "route": [{"east_m": 400, "north_m": 0}]}
    return {"zones": [{"area": ragged_ring(vertices, 0.002)}], "flocks": [flock]}


def maze(waypoints: int) -> Json:
    """A route that crosses 400 zones at random."""
    route = [place(n * 7919 % 397, 400) for n in range(waypoints)]
    return {"zones": each(circle, 400), "flocks": [{"size": 1, "route": route}]}


def long_tethers(count: int) -> Json:
    """Each is 1.5 km long, across the lattice."""
    side = math.isqrt(count) + 1
    ends = [[f"f{n}-1", f"f{n + 7 * side + 7}-2"] for n in range(count - 7 * side - 7) if n % side < side - 7]
    return {**pairs(count), "tethers": [{"drones": drones} for drones in ends]}


def one_a_second(count: int) -> Json:
    """Three drones are in the air at a time."""
    spawns = [{"at_s": n, "do": "spawn", "flock": {"size": 1, "end_s": n + 2}} for n in range(count)]
    return {"drones": 1, "duration_s": count, "tick_hz": 5, "commands": spawns}


def zone_each_tick(count: int) -> Json:
    """Far from a route that has to be planned."""
    adds = each(lambda n, _: {"at_s": n / 10, "do": "add", "zone": circle(n, count)}, count)
    flock = {"start": {"east_m": 0, "north_m": -900}, "route": [{"east_m": 0, "north_m": -20_000}]}
    return {"duration_s": count / 10, "flocks": [flock], "commands": adds}


def couriers(count: int) -> Json:
    """Each copy starts a trip from one depot to one of as many addresses."""
    trips = {"to": each(place, count)}
    return {"flocks": [{"size": 1, "copies": count, "home": {"east_m": 0, "north_m": 0}, "trips": trips}]}


class Mission(NamedTuple):
    title: str
    size: int
    fields: Callable[[int], Json]


MISSIONS = [
    Mission("Drones in one flock", 3000, lambda count: {"drones": count}),
    Mission("`copies`", 3000, lambda count: {"flocks": [{"size": 2, "copies": count}]}),
    Mission("`ids`", 3000, lambda count: {"flocks": [{"ids": [f"d{n}" for n in range(count)]}]}),
    Mission("`flocks`", 1000, pairs),
    Mission("`route`", 10_000, lambda count: {"flocks": [{"route": each(place, count)}]}),
    Mission("`route` among zones", 3000, maze),
    Mission("`trips`", 1000, couriers),
    Mission("Vertices of a zone", 10_000, detour),
    Mission("Vertices of the boundary", 10_000, lambda count: {"airspace": {"boundary": ragged_ring(count, 0.01)}}),
    Mission("`zones`", 1000, lambda count: {**pairs(count), "zones": each(circle, count)}),
    Mission("`effectors`, each for a flock", 1000, lambda count: {**pairs(count), "effectors": each(effector, count)}),
    Mission("`effectors` with a radius", 1000, lambda count: {**pairs(count), "effectors": each(repeller, count)}),
    Mission("`modifier_pads`", 1000, lambda count: {**pairs(count), "modifier_pads": each(pad, count)}),
    Mission("`tethers`", 1000, lambda count: {**pairs(count), "tethers": each(tether, count)}),
    Mission("`tethers` of 1.5 km", 2000, long_tethers),
    Mission("`faults`", 100, lambda count: {"drones": 3000, "faults": each(fault, count)}),
    Mission("`proximity`", 2, lambda count: {"drones": 3000, "proximity": [{"distance_m": 8}] * count}),
    Mission("`commands`: a `spawn` each second", 1000, one_a_second),
    Mission("`commands`: a zone each tick", 500, zone_each_tick),
]


class Command(NamedTuple):
    """`count` of these are sent to the mission `fields(count)`: once on schedule, all in one tick, and once live."""

    verb: str
    item: Item
    detail: str = ""
    fields: Callable[[int], Json] = pairs
    size: int = 1000


def led_pairs(count: int) -> Json:
    return pairs(count, leader=True)


def parked_pairs(count: int) -> Json:
    """They wait on the ground with a route, which `takeoff` and `resume` start."""
    flocks = each(lambda n, _: {"name": f"f{n}", "home": place(n, count), "route": [place(n, count, 50)]}, count)
    return {"flocks": [{**flock, "size": 2, "takeoff": "on_command", "battery": {}} for flock in flocks]}


def named_things(count: int) -> Json:
    kinds: dict[str, Item] = {"zones": circle, "effectors": effector, "modifier_pads": pad}
    things = {
        key: [{"name": f"t{n}", **item(n, count)} for n in range(first, count, len(kinds))]
        for first, (key, item) in enumerate(kinds.items())
    }
    return {**pairs(count), **things}


COMMANDS = [
    Command("goto", lambda n, count: {**own(n), "to": place(n, count, 50)}),
    Command("goto", lambda n, count: {"to": place(n % 25, 25)}, "for everyone", lambda _: {"drones": 200}, 3000),
    Command("route", lambda n, count: {**own(n), "route": [place(n, count, 50), place(n, count)]}),
    Command("hold", lambda n, _: own(n), "for a led flock", led_pairs),
    Command("roam", lambda n, _: {"select": {"group_of": f"f{n}-1"}}, "for a group"),
    Command("despawn", lambda n, _: {"select": {"drones": [f"f{n}-1"]}}, "of a leader", led_pairs),
    Command("takeoff", lambda n, _: own(n), "", parked_pairs),
    Command("land", lambda n, _: own(n), "for a led flock", led_pairs),
    Command("return", lambda n, _: own(n)),
    Command("resume", lambda n, _: own(n), "", parked_pairs),
    Command("fail", lambda n, _: {**own(n), "what": ["link", "motor", "flyaway"][n % 3]}, "", led_pairs),
    Command("set", lambda n, _: {**own(n), "color": f"c{n}", "rules": {"cohesion": 2}}),
    Command("lead", lambda n, _: {**own(n), "drone": f"f{n}-2"}),
    Command("spawn", lambda n, count: {"flock": {"size": 1, "start": scattered(n, count)}}, "", lambda _: {}, 2000),
    Command("resize", lambda n, _: {**own(n), "size": 3}),
    Command("wind", lambda n, _: {"wind": {"from_deg": n % 360, "speed_mps": 5}}),
    Command("add", lambda n, count: {"zone": circle(n, count)}, "of a zone"),
    Command("add", lambda n, count: {"effector": effector(n, count)}, "of an effector"),
    Command("add", lambda n, count: {"modifier_pad": pad(n, count)}, "of a pad"),
    Command("add", lambda n, count: {"tether": tether(n, count)}, "of a tether"),
    Command("add", lambda n, count: {"fault": fault(n, count)}, "of a fault", lambda _: {"drones": 3000}, 100),
    Command("remove", lambda n, _: {"name": f"t{n}"}, "", named_things),
]

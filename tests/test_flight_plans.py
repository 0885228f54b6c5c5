"""Flight plans, read with the `uas_standards` classes and tested against the tracks with PROJ and matplotlib."""

import json
import math
import os
import random
import subprocess
from collections import defaultdict
from datetime import UTC, datetime

import numpy as np
import pytest
from implicitdict import ImplicitDict
from matplotlib.path import Path
from pyproj import Proj
from serving import TIMEOUT_S
from uas_standards.astm.f3548.v21.api import Volume4D
from uas_standards.astm.f3548.v21.constants import OiMaxVertices

ORIGIN = {"lat": 1.3521, "lon": 103.8198, "alt_m": 20}
START = datetime(2027, 1, 1, tzinfo=UTC)
TO_LOCAL = Proj(proj="aeqd", lat_0=ORIGIN["lat"], lon_0=ORIGIN["lon"], ellps="WGS84")


def swarmtrack(*words, stdin=""):
    command = [os.environ["SWARMTRACK"], *map(str, words)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=TIMEOUT_S)


def at(east_m, north_m, up_m=75):
    return {"east_m": east_m, "north_m": north_m, "up_m": up_m}


def pad(east_m, north_m):
    return {"east_m": east_m, "north_m": north_m}


class Volume:
    def __init__(self, written):
        volume = ImplicitDict.parse(written, Volume4D)
        self.corners = np.array([TO_LOCAL(it.lng, it.lat) for it in volume.volume.outline_polygon.vertices])
        self.heights_m = volume.volume.altitude_lower.value, volume.volume.altitude_upper.value
        self.times_s = [(it.value.datetime - START).total_seconds() for it in (volume.time_start, volume.time_end)]

    def holds(self, t_s, position):
        return (
            self.times_s[0] <= t_s <= self.times_s[1]
            and self.heights_m[0] <= position[2] <= self.heights_m[1]
            and Path(self.corners).contains_point(position[:2])
        )


class Flight:
    def __init__(self, folder, flocks, **fields):
        self.mission = {"origin": ORIGIN, "start_time": START.isoformat(), "flocks": flocks, **fields}
        self.key = folder / "key.json"
        flags = ["--format", "ndjson", "--geometry", "points", "--events", self.key]
        self.done = swarmtrack("generate", "-", *flags, stdin=json.dumps(self.mission))

    def events(self, *kinds):
        assert self.done.returncode == 0, self.done.stderr
        return [event for event in json.loads(self.key.read_text())["events"] if event["kind"] in kinds]

    def story(self, drone, *more_kinds):
        events = self.events("plan_filed", "plan_left", "plan_rejoined", "plan_closed", *more_kinds)
        return [event["kind"].removeprefix("plan_") for event in events if drone in event["drones"]]

    def monitor(self):
        """The alerts of a platform that holds each report to the plans that it has been told of."""
        changes, plans, off_plan, alerts = self.events("plan_filed", "plan_closed"), {}, set(), []
        for report in map(json.loads, self.done.stdout.splitlines()):
            drone, t_s = report["id"], report["properties"]["seq"] / self.mission.get("sample_hz", 1)
            while changes and changes[0]["t_s"] <= t_s:
                change = changes.pop(0)
                plans |= dict.fromkeys(change["drones"], [Volume(it) for it in change.get("volumes", [])])
            lon, lat, height = report["geometry"]["coordinates"]
            position = (*TO_LOCAL(lon, lat), height)
            is_off = bool(plans.get(drone)) and not any(volume.holds(t_s, position) for volume in plans[drone])
            if is_off != (drone in off_plan):
                off_plan ^= {drone}
                alerts.append({"kind": "plan_left" if is_off else "plan_rejoined", "t_s": t_s, "drone": drone})
        return alerts


def random_flock(rng):
    """Every way to have somewhere to go. Returns the flock, and the mission's other fields."""
    is_wing, way = rng.random() < 0.25, rng.choice(["route", "route", "pattern", "trips"])
    scale_m = 900 if is_wing else 400

    def place():
        return at(
            rng.uniform(-scale_m, scale_m), rng.uniform(-scale_m, scale_m), rng.choice([75, rng.uniform(45, 110)])
        )

    flock = {"name": "d", "size": rng.choice([1, 1, 3, 8, 20]), "start": place()}
    flock |= {"airframe": {"kind": "fixed_wing"}} if is_wing else {"speed_mps": rng.uniform(5, 14)}
    endings = ["hold", "loop", "roam", "despawn", "return"] + ([] if is_wing else ["land"])
    if not is_wing and (way == "trips" or rng.random() < 0.4):
        start = flock.pop("start")
        flock["home"] = pad(start["east_m"], start["north_m"])
    fields = {"airspace": {"radius_m": 3000}, "duration_s": 400}
    if way == "pattern":
        survey = {"area": {"center": place(), "radius_m": scale_m / 2}, "lane_m": scale_m / 4}
        figures = {"line": {"to": place()}, "path": {"points": [place() for _ in range(3)]}, "survey": survey}
        figures |= {"circle": {"center": place(), "radius_m": scale_m / 3}}
        figures |= {"box": {"center": place(), "width_m": scale_m, "length_m": scale_m / 2}}
        kind = rng.choice(list(figures))
        flock |= {"pattern": {"kind": kind, **figures[kind]}, "size": min(flock["size"], 8)}
        if kind in ("circle", "box"):
            flock.pop("start", None)
        else:
            flock["at_end"] = rng.choice(endings)
        return flock, fields
    if way == "trips" and not is_wing:
        flock["trips"] = {"to": {"center": place(), "radius_m": 300}, "wait_s": 10, "turnaround_s": 10}
    else:
        options = [{}, {}, {}, {"wait_s": 15}] + ([] if is_wing else [{"speed_mps": 6}, {"land": True, "wait_s": 5}])
        flock |= {"route": [place() | rng.choice(options) for _ in range(rng.randint(1, 4))]}
        flock["at_end"] = rng.choice(endings)
    flock["leader"] = rng.random() < 0.2
    if rng.random() < 0.3:
        fields["wind"] = {"speed_mps": rng.uniform(2, 10), "from_deg": rng.uniform(0, 360)}
    if rng.random() < 0.5:
        fields["zones"] = [{"area": {"center": place(), "radius_m": rng.uniform(40, 120)}} for _ in range(3)]
    return flock, fields


# In the further missions, wings leave a circle, start beside their pattern, or fly it in file.
@pytest.mark.parametrize("seed", sorted({*range(int(os.environ.get("PLAN_MISSIONS", 40))), 57, 79, 337, 379}))
def test_an_undisturbed_flight_stays_inside_its_plans(tmp_path, seed):
    rng = random.Random(seed)
    # A waypoint may be drawn inside a zone.
    for _ in range(20):
        flock, fields = random_flock(rng)
        flight = Flight(tmp_path, [flock | {"flight_plan": {}}], seed=seed, sample_hz=0.2, **fields)
        if flight.done.returncode == 0:
            break
    filed = flight.events("plan_filed")
    assert len({drone for event in filed for drone in event["drones"]}) == flock["size"]
    # Crowded wings can hold each other up for good, which is a disturbance.
    if not flight.events("stalled"):
        assert flight.events("plan_left") == [] and flight.monitor() == [], flight.mission


def test_the_volumes_are_a_corridor_with_the_margins_that_were_asked_for(tmp_path):
    flock = {"name": "d", "size": 1, "speed_mps": 10, "start": at(0, 0), "route": [at(2000, 0)]}
    plans = []
    for margins in [{"horizontal_m": 0, "vertical_m": 0, "time_s": 0}, {}]:
        (filed,) = Flight(tmp_path, [flock | {"flight_plan": margins}], duration_s=1).events("plan_filed")
        plans.append([Volume(it) for it in filed["volumes"]])
    bare, padded = (plan[len(plan) // 2] for plan in plans)
    assert len(plans[0]) > 5 and np.abs(bare.corners[:, 1]).max() < 20 and np.ptp(bare.times_s) < 80
    assert np.abs(padded.corners[:, 1]).max() - np.abs(bare.corners[:, 1]).max() == pytest.approx(30, abs=0.01)
    assert np.subtract(padded.heights_m, bare.heights_m) == pytest.approx([-15, 15])
    assert np.subtract(padded.times_s, bare.times_s) == pytest.approx([-30, 30])
    assert np.mean(bare.heights_m) == pytest.approx(95)


ROUTED = {"name": "d", "size": 3, "start": at(0, 0), "route": [at(600, 0), at(600, 600)], "flight_plan": {}}
DIVERSION = {"at_s": 20, "do": "goto", "select": {"drones": ["d-2"]}, "to": at(240, -300)}


def later(do, **fields):
    return {"at_s": 60, "do": do, "select": {"drones": ["d-2"]}, **fields}


@pytest.mark.parametrize(
    ("commands", "story"),
    [
        ([], ["filed", "closed"]),
        ([DIVERSION], ["filed", "left"]),
        # It crosses the first leg, and then waits on the second until that has expired.
        ([DIVERSION, later("goto", to=at(600, 300))], ["filed", "left", "rejoined", "left", "rejoined", "left"]),
        ([DIVERSION, later("resume")], ["filed", "left", "filed", "rejoined", "closed"]),
        ([DIVERSION, later("route", route=[at(0, -300)])], ["filed", "left", "filed", "rejoined", "closed"]),
        ([DIVERSION, later("land")], ["filed", "left", "rejoined", "closed"]),
        ([DIVERSION, later("despawn")], ["filed", "left", "rejoined"]),
        ([later("hold")], ["filed", "left"]),
        ([later("fail", what="flyaway")], ["filed", "left"]),
    ],
)
def test_what_files_leaves_and_closes_a_plan(tmp_path, commands, story):
    flight = Flight(tmp_path, [ROUTED], duration_s=220, commands=commands, sample_hz=2)
    assert flight.story("d-2") == story and flight.story("d-1") == ["filed", "closed"]
    crossings = [event for event in flight.events("plan_left", "plan_rejoined") if event.get("cause") != "despawned"]
    for crossing, alert in zip(crossings, flight.monitor(), strict=True):
        assert crossing["kind"] == alert["kind"] and 0 <= alert["t_s"] - crossing["t_s"] <= 0.5


def test_a_zone_that_comes_after_the_plan_takes_the_flock_off_it(tmp_path):
    closure = {"at_s": 5, "do": "add", "zone": {"area": {"center": at(350, 0), "radius_m": 120}}}
    flight = Flight(tmp_path, [ROUTED], duration_s=150, commands=[closure])
    assert flight.story("d-1") == ["filed", "left", "rejoined", "closed"]


def test_each_lap_and_each_trip_has_its_plan(tmp_path):
    ring = {
        "name": "ring",
        "size": 2,
        "speed_mps": 10,
        "pattern": {"kind": "circle", "center": at(0, 900), "radius_m": 100},
    }
    loop = {"name": "loop", "size": 2, "start": at(0, -900), "route": [at(400, -900), at(0, -1000)], "at_end": "loop"}
    trips = {
        "name": "trips",
        "size": 1,
        "home": pad(0, 0),
        "trips": {"to": [pad(200, 0)], "turnaround_s": 5, "count": 2},
    }
    flight = Flight(tmp_path, [flock | {"flight_plan": {}} for flock in (ring, loop, trips)], duration_s=480)
    times_s = defaultdict(list)
    for event in flight.events("plan_filed"):
        times_s[event["drones"][0]].append(event["t_s"])
    assert np.diff(times_s["ring-1"]) == pytest.approx([math.tau * 10] * 7, abs=1.5)
    laps_s = [it["t_s"] for it in flight.events("waypoint_reached") if it["waypoint"] == 1 and "loop-1" in it["drones"]]
    assert times_s["loop-1"] == pytest.approx([0, *laps_s], abs=4)
    trip = ["filed", "took_off", "landed", "took_off", "landed", "closed"]
    assert flight.story("trips-1", "took_off", "landed") == trip * 2


def test_a_long_route_is_filed_in_parts_that_the_standard_allows(tmp_path):
    spiral = [at(900 * math.sin(step / 900), 900 * math.cos(step / 900)) for step in range(5000)]
    flight = Flight(tmp_path, [ROUTED | {"start": spiral[0], "route": spiral}], duration_s=460, sample_hz=0.1)
    assert flight.story("d-1") == ["filed"] * 3 + ["closed"]
    for event in flight.events("plan_filed"):
        assert sum(len(it["volume"]["outline_polygon"]["vertices"]) for it in event["volumes"]) <= OiMaxVertices


def test_plans_change_no_track(tmp_path):
    zones = [{"area": {"center": at(600, 300), "radius_m": 80}}]
    flocks = [[ROUTED | {"flight_plan": plan}, {"size": 4}] for plan in ({}, None)]
    filed, plain = (Flight(tmp_path, some, zones=zones, commands=[DIVERSION, later("resume")]) for some in flocks)
    assert filed.done.stdout == plain.done.stdout != "" and plain.events("plan_filed") == []


def test_a_conformance_monitor_is_graded(tmp_path):
    faults = [{"kind": "noise", "horizontal_m": 8}, {"kind": "drop", "probability": 0.2}]
    commands = [DIVERSION, later("resume"), later("hold") | {"select": {"drones": ["d-3"]}}]
    flight = Flight(tmp_path, [ROUTED], duration_s=220, commands=commands, faults=faults)

    def graded(alerts):
        score = json.loads(swarmtrack("score", flight.key, "--alerts", "-", stdin=json.dumps(alerts)).stdout)
        return score["passed"], [score["kinds"]["plan_left"][it] for it in ["expected", "missed", "false"]]

    alerts = flight.monitor()
    assert graded(alerts) == (True, [2, 0, 0])
    assert graded([alert | {"drone": "d-1"} if alert["drone"] == "d-2" else alert for alert in alerts])[0] is False
    assert graded([{"kind": "plan_left", "t_s": 5, "drone": "d-1"}]) == (False, [2, 2, 1])

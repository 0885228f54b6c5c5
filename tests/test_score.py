"""`swarmtrack score` against an independent platform, motmetrics and hand-worked flights."""

import csv
import io
import json
import math
import os
import random
import re
import subprocess
import xml.etree.ElementTree as xml
from datetime import UTC, datetime, timedelta

import lxml.html
import motmetrics
import numpy as np
import pytest
from pyproj import Proj
from serving import TIMEOUT_S, serve, wait_for
from stand_in_platform import Platform

# A swapped position is still on the Earth here.
ORIGIN = {"lat": 47.37, "lon": 8.54}
START = datetime(2027, 2, 1, 14, 0, tzinfo=UTC)
SEEDS = range(int(os.environ.get("SCORE_MISSIONS", 8)))


def swarmtrack(*words, stdin=""):
    command = [os.environ["SWARMTRACK"], *map(str, words)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=TIMEOUT_S)


def at(east_m, north_m, up_m=75):
    return {"east_m": east_m, "north_m": north_m, "up_m": up_m}


def strip(name, west_m, east_m):
    corners = [at(west_m, -50), at(east_m, -50), at(east_m, 50), at(west_m, 50)]
    return {"name": name, "kind": "watch", "area": {"polygon": corners}}


def line(name, start, to, **fields):
    pattern = {"kind": "line", "to": to}
    return {"name": name, "size": 1, "start": start, "speed_mps": 10, "pattern": pattern, **fields}


def mission(**fields):
    return {"origin": ORIGIN, "start_time": START.isoformat(), "duration_s": 60, **fields}


# In `near` from 10.5 to 20.5 s, in `thin` from 30.2 to 30.7 s, and in `far` from 40.5 to 50.5 s.
LINE = mission(
    zones=[strip("near", 105, 205), strip("thin", 302, 307), strip("far", 405, 505)],
    flocks=[line("d", at(0, 0), at(900, 0))],
)


def entries(*times_and_zones, drone="d-1"):
    return [{"kind": "zone_entered", "t_s": t_s, "drone": drone, "zone": zone} for t_s, zone in times_and_zones]


ON_TIME = entries((11, "near"), (41, "far"))


class Flight:
    def __init__(self, folder, mission, *flags):
        self.folder, self.key = folder, folder / "key.json"
        flags = ["--format", "ndjson", "--geometry", "points", "--events", self.key, *flags]
        done = swarmtrack("generate", "-", *flags, stdin=json.dumps(mission))
        assert done.returncode == 0, done.stderr
        self.reports = [json.loads(text) for text in done.stdout.splitlines()]

    def run(self, content, *flags, flag="--alerts"):
        file = self.folder / "export"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return swarmtrack("score", self.key, flag, file, *flags)

    def score(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode in (0, 3), done.stderr
        score = json.loads(done.stdout)
        assert score["passed"] == (done.returncode == 0)
        return score

    def refusal(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    return Flight(tmp_path_factory.mktemp("straight"), LINE)


def counts(score, kind="zone_entered"):
    """The counts that are not 0."""
    names = ["detected", "missed", "excused", "late", "duplicates", "explained", "false"]
    return {name: score["kinds"][kind][name] for name in names if score["kinds"][kind][name]}


def total(score, name):
    return sum(kind[name] for kind in score["kinds"].values())


def random_mission(seed):
    rng = random.Random(seed)

    def zone(number):
        east_m, north_m, size_m = rng.uniform(-200, 200), rng.uniform(-200, 200), rng.uniform(40, 130)
        triangle = [at(east_m - size_m, north_m), at(east_m + size_m, north_m - 40), at(east_m, north_m + size_m)]
        area = rng.choice([{"polygon": triangle}, {"center": at(east_m, north_m), "radius_m": size_m}])
        floor_m = rng.uniform(30, 80)
        return {"name": f"z{number}", "kind": "watch", "area": area, "floor_m": floor_m, "ceiling_m": floor_m + 35}

    faults = [
        {"kind": "noise", "horizontal_m": rng.uniform(1, 6), "vertical_m": 3, "correlation_s": rng.choice([0, 30])},
        {"kind": "drop", "probability": rng.uniform(0.05, 0.4)},
        {"kind": "duplicate", "probability": 0.1},
        {"kind": "delay", "max_s": rng.uniform(1, 8), "select": rng.choice([None, {"flock": "f-1"}])},
        {"kind": "blackout", "from_s": 40, "until_s": 60, "backlog": rng.choice(["none", "oldest_first"])},
        {"kind": "blackout", "area": {"center": at(0, 0), "radius_m": 70}, "backlog": "newest_first"},
        {"kind": "clock_skew", "offset_s": -18, "select": {"flock": "f-2"}},
        {"kind": "missing_field", "field": rng.choice(["drone", "alt_m", "time"]), "probability": 0.1},
        {"kind": "swap_lat_lon", "probability": 0.03},
        {"kind": "feet", "probability": 0.05},
    ]
    return mission(
        seed=seed,
        duration_s=150,
        sample_hz=rng.choice([0.5, 1, 2]),
        airspace={"radius_m": 350},
        flocks=[{"name": "f", "size": 2, "copies": 6, "flocks_with": "own_flock"}],
        zones=[zone(number) for number in range(6)],
        proximity=[{"name": "close", "horizontal_m": 60, "vertical_m": 15}],
        faults=rng.sample(faults, 4),
    )


@pytest.fixture(scope="module", params=SEEDS)
def random_flight(request, tmp_path_factory):
    mission = random_mission(request.param)
    flight = Flight(tmp_path_factory.mktemp("random"), mission)

    def alerts(order=list, **defects):
        platform = Platform(mission, **defects)
        for report in order(flight.reports):
            platform.receive(report)
        return platform.alerts

    flight.alerts = alerts
    return flight


def in_order_of_time(reports):
    return sorted(reports, key=lambda report: report["properties"]["seq"])


@pytest.mark.parametrize("order", [list, in_order_of_time])
def test_a_correct_platform_passes_whatever_the_faults(random_flight, order):
    score = random_flight.score(random_flight.alerts(order))
    assert (score["misses"], score["false_alerts"]) == ([], [])
    assert len(score["kinds"]) == 4 and all(kind["detected"] > 3 for kind in score["kinds"].values())
    assert total(score, "detected") > total(score, "excused")


def test_a_platform_that_drops_one_alert_in_ten_misses_only_those(random_flight):
    alerts = random_flight.alerts()
    score = random_flight.score([alert for number, alert in enumerate(alerts) if number % 10])
    dropped = {(it["kind"], frozenset({it["drone"], it.get("other_drone", it["drone"])})) for it in alerts[::10]}
    assert not score["passed"] and total(score, "false") == 0
    assert {(miss["kind"], frozenset(miss["drones"])) for miss in score["misses"]} <= dropped
    assert total(score, "missed") < 0.2 * total(score, "detected")


def test_a_platform_that_is_ten_seconds_late_is_called_late(random_flight):
    alerts = [alert | {"t_s": alert["t_s"] + 10} for alert in random_flight.alerts()]
    score = random_flight.score(alerts)
    late = [miss for miss in score["misses"] if "latency_s" in miss]
    assert not score["passed"] and len(late) > 0.7 * len(score["misses"])
    assert 10 <= np.median([miss["latency_s"] for miss in late]) < 20
    assert random_flight.score(alerts, "--within-s", 15)["passed"]


def test_a_platform_that_swaps_latitude_and_longitude_misses_the_zones(random_flight):
    score = random_flight.score(random_flight.alerts(swaps_lat_lon=True))
    assert not score["passed"] and score["kinds"]["zone_entered"]["recall"] < 0.5


def test_a_platform_that_ignores_heights_raises_false_alerts(random_flight):
    score = random_flight.score(random_flight.alerts(ignores_heights=True))
    assert not score["passed"] and score["kinds"]["zone_entered"]["false"] > 3


@pytest.mark.parametrize(
    ("alerts", "expected"),
    [
        (entries((9.5, "near"), (46, "far")), {"detected": 2, "excused": 1}),
        (entries((9.4, "near"), (46.1, "far")), {"missed": 2, "excused": 1, "late": 1, "false": 1}),
        (ON_TIME + entries((35.7, "thin")), {"detected": 3}),
        (ON_TIME + entries((35.8, "thin")), {"detected": 2, "excused": 1, "late": 1}),
        (ON_TIME + entries((25.5, "near"), (25.6, "near")), {"detected": 2, "excused": 1, "duplicates": 1, "false": 1}),
        (entries((59, "near"), (60, "near")), {"missed": 2, "excused": 1, "late": 1, "false": 1}),
    ],
)
def test_the_edges_of_the_windows(straight, alerts, expected):
    assert counts(straight.score(alerts)) == expected


def test_a_miss_has_its_time_place_and_report(straight):
    score = straight.score(entries((12, "near"), (48, "far")), "--min-recall", 0.5)
    (miss,) = score["misses"]
    lon, lat = Proj(proj="aeqd", lat_0=ORIGIN["lat"], lon_0=ORIGIN["lon"], ellps="WGS84")(405, 0, inverse=True)
    assert miss.pop("position") == pytest.approx([lon, lat, 75], abs=1e-7)
    about = {"kind": "zone_entered", "drones": ["d-1"], "zone": "far"}
    assert miss == about | {"t_s": 40.5, "time": "2027-02-01T14:00:40.500Z", "seq": 41, "latency_s": 7.5}
    assert score["passed"] and score["kinds"]["zone_entered"]["latency_s"] == {"p50": 1.5, "p95": 1.5, "max": 1.5}


def test_two_visits_with_no_report_between_need_one_alert(tmp_path):
    zones = [strip("a", 105, 205)]
    commands = [{"at_s": 15.2, "do": "remove", "name": "a"}, {"at_s": 15.6, "do": "add", "zone": zones[0]}]
    flight = Flight(tmp_path, LINE | {"zones": zones, "commands": commands})
    assert counts(flight.score(entries((11, "a")))) == {"detected": 1, "excused": 1}
    assert counts(flight.score([])) == {"missed": 2}


def test_only_a_spoiled_report_explains_an_alert(tmp_path):
    # At 75 m it passes under the zone, but 75 m are 246 feet.
    high = LINE | {"zones": [strip("high", 105, 205) | {"floor_m": 200}]}
    feet = high | {"faults": [{"kind": "feet", "from_s": 14, "until_s": 15}]}
    alerts = entries((14, "high"), (30, "high"))
    assert counts(Flight(tmp_path, high).score(alerts)) == {"false": 2}
    assert counts(Flight(tmp_path, feet).score(alerts)) == {"explained": 1, "false": 1}
    assert counts(Flight(tmp_path, feet, "--truth").score(alerts)) == {"false": 2}


def test_single_events_and_kinds_that_are_left_out(tmp_path):
    flight = Flight(tmp_path, mission(flocks=[{"name": "d", "size": 2, "start": at(0, 0), "route": [at(200, 0)]}]))
    (arrival,) = [event for event in json.loads(flight.key.read_text())["events"] if event["kind"] == "arrived"]
    alerts = [{"kind": "Arrived", "t_s": arrival["t_s"] + 2, "drone": "d-2"}]
    score = flight.score(alerts)
    assert counts(score, "arrived") == {"detected": 1, "missed": 1} and score["misses"][0]["drones"] == ["d-1"]
    score = flight.score(alerts, "--kinds", "zone_left")
    assert (list(score["kinds"]), score["ungraded"]["kinds"]) == (["zone_left"], {"arrived": 1})


def test_a_lost_link_is_shown_by_a_silence_that_outlasts_the_window(tmp_path):
    # Silent from 10 to 13 s, and for two reasons that overlap from 20 to 40 s.
    faults = [{"kind": "blackout", "from_s": from_s, "until_s": until_s} for from_s, until_s in [(10, 13), (20, 30)]]
    failure = {"at_s": 25, "do": "fail", "what": "link", "for_s": 15}
    flight = Flight(tmp_path, LINE | {"zones": [], "faults": faults, "commands": [failure]})

    def graded(lost, restored):
        times = {"link_lost": lost, "link_restored": restored}
        alerts = [{"kind": kind, "t_s": t_s, "drone": "d-1"} for kind in times for t_s in times[kind]]
        score = flight.score(alerts, "--kinds", ",".join(times))
        return [counts(score, kind) for kind in times]

    assert graded([], []) == [{"missed": 1, "excused": 1}] * 2
    # A platform with a time-out of 4 s also loses every drone when the flight ends.
    assert graded([23, 64], [40]) == [{"detected": 1, "excused": 1, "explained": 1}, {"detected": 1, "excused": 1}]
    assert graded([5, 23], [40])[0] == {"detected": 1, "excused": 1, "false": 1}


def test_a_key_says_which_flocks_and_sectors_were_sent(tmp_path):
    flocks = [line("d", at(0, 0), at(900, 0)), line("e", at(0, 30), at(900, 30))]
    assert counts(Flight(tmp_path, LINE | {"flocks": flocks}).score(ON_TIME))["missed"] == 2
    flight = Flight(tmp_path, LINE | {"flocks": flocks}, "--flock", "d", "--kinds", "arrived")
    assert counts(flight.score(ON_TIME)) == {"detected": 2, "excused": 4}

    split = random_mission(1) | {"sectors": 2, "airspace": {"radius_m": 600}, "faults": []}
    for flags in [[], ["--sector", 1]]:
        flight, platform = Flight(tmp_path, split, *flags), Platform(split)
        for report in in_order_of_time(flight.reports):
            platform.receive(report)
        score = flight.score(platform.alerts, "--kinds", "zone_entered,zone_left")
        assert score["passed"] and total(score, "detected") > 3
        assert flight.score(flight.reports, flag="--tracks")["tracks"]["mota"] == 1


def test_a_key_whose_events_differ_is_refused_by_its_generator(tmp_path):
    flight = Flight(tmp_path, LINE)
    key = json.loads(flight.key.read_text()) | {"generator": "swarmtrack 9.9.9"}
    flight.key.write_text(json.dumps(key, indent=2, sort_keys=True), encoding="utf-16")
    assert flight.score(ON_TIME)["passed"]
    first, *rest = key["events"]
    for events in [rest, [first | {"t_s": 1}, *rest], [*key["events"], first | {"n": 99}]]:
        flight.key.write_text(json.dumps(key | {"events": events}))
        assert "swarmtrack 9.9.9" in flight.refusal(ON_TIME)


@pytest.mark.parametrize(
    "text",
    [
        "Alerts of 1 February\r\n\r\nKind;Time;Drone;Zone\r\n"
        "Zone Entered;01.02.2027 14:00:11,000;D-1;NEAR\r\n;;;\r\nZONE_ENTERED;01.02.2027 14:00:41,000;d-1; far \r\n",
        'zone\tdrone\tt_s\tkind\n"near"\td-1\t11,0\tzone_entered\nfar\td-1\t41\tzone_entered',
        "kind, time, drone, name\nzone_entered, 2027-02-01 22:00:11+08, d-1, near\n"
        'zone_entered, 1801490441000, "d-1", far\n',
        "".join(json.dumps(alert | {"data": {"level": 2}}) + "\n" for alert in ON_TIME),
        json.dumps({"count": 2, "alerts": ON_TIME}, indent=2),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_export_them(straight, text, encoding):
    assert straight.score(text.encode(encoding))["kinds"] == straight.score(ON_TIME)["kinds"]


def test_an_empty_export_is_a_silent_platform_with_a_warning(straight):
    score = straight.score(b"")
    assert counts(score) == {"missed": 2, "excused": 1} and "there are none" in score["warnings"][0]


def test_a_platforms_own_words(straight):
    alerts = [{"type": "ENTER", "at": it["t_s"], "uav": {"id": "d-1"}, "name": it["zone"]} for it in ON_TIME]
    flags = ["--columns", "kind=type,t_s=at", "--columns", "drone=uav.id,lat=y", "--kind-names", "enter=zone_entered"]
    score = straight.score(alerts, *flags)
    assert counts(score) == {"detected": 2, "excused": 1} and score["warnings"] == ['columns: no file has a column "y"']


def test_unknown_names_are_counted_and_named(straight):
    strays = entries((5, "moon"), (6, "moon")) + entries((11, "near"), drone="d-2")
    score = straight.score([*ON_TIME, *strays, {"kind": "LOW_SIGNAL", "t_s": 1, "drone": "d-1"}])
    assert score["unknown"] == {"kinds": {"LOW_SIGNAL": 1}, "drones": {"d-2": 1}, "zones": {"moon": 2}, "rules": {}}
    assert [alert["row"] for alert in score["false_alerts"]] == [3, 4, 5]
    assert all(name in " ".join(score["warnings"]) for name in ["LOW_SIGNAL", "d-2", "moon"])


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("kind,time,drone,zone\nzone_entered,2027-02-01 22:00:11,d-1,near", [], "Check the clock"),
        ("type,time,uav\n", [], 'no column kind or drone among "type", "time", "uav"'),
        ("kind,t_s,drone\nzone_entered,11,d-1", [], "line 2: zone is missing"),
        ("kind,t_s,drone\r\n\r\nproximity_started,11,d-1", [], "line 3: proximity_started needs other_drone"),
        ("kind,drone,zone,t_s\nzone_entered,d-1,near,11,5", [], "line 2: has 5 cells"),
        ("kind,time,drone\narrived,01/02/2027 14:00,d-1", [], "to the second"),
        ('[{"kind": "arrived", "t_s": 1, "drone": "d-1"}', [], "not valid JSON"),
        ("[]", ["--columns", "uav=drone"], '--columns: "uav" is not one of'),
        ("[]", ["--kind-names", "IN=zone_enterd"], "did you mean zone_entered?"),
        ("[]", ["--clock", "wall"], "--clock: is wall"),
        ("[]", ["--report", "score.pdf"], "must end in .html"),
    ],
)
def test_what_cannot_be_graded_is_refused_with_its_cause(straight, text, flags, message):
    assert message in straight.refusal(text.encode(), *flags)


def test_names_stay_text_in_every_report(tmp_path):
    zone, drone = '<script>"&</script>]]>', "=\x1b[31m<b>"
    flight = Flight(tmp_path, LINE | {"zones": [strip(zone, 105, 205)]})
    files = [tmp_path / f"report.{extension}" for extension in ["xml", "html", "txt", "json"]]
    score = flight.score(entries((3, zone), drone=drone), *(f"--report={file}" for file in files))
    suite, page = xml.parse(files[0]).find("testsuite"), lxml.html.parse(files[1]).getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert zone in suite.find("testcase[@name='zone_entered']/failure").text
    assert not page.xpath("//script | //b | //*[@src or @href]")
    assert page.xpath("//text[@class='zone-name']/text()") == [zone]
    assert [len(page.xpath(f"//svg[@role]/path[@class='{it}']")) for it in ["missed", "detected"]] == [1, 0]
    assert re.search(r"^missed +0 +1$", files[2].read_text(), re.MULTILINE) and "\x1b" not in files[2].read_text()
    assert json.loads(files[3].read_text()) == score


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("seed", range(4))
def test_track_measures_agree_with_motmetrics(tmp_path, seed):
    """The stored positions are so rough that they are often nearer to another drone than to their own."""
    rng, gate_m = random.Random(seed), 12
    flight = Flight(tmp_path, mission(seed=seed, drones=15, duration_s=40), "--decimals", 9)
    to_local = Proj(proj="aeqd", lat_0=ORIGIN["lat"], lon_0=ORIGIN["lon"], ellps="WGS84")
    frames, rows, ids = motmetrics.MOTAccumulator(auto_id=True), [], list(range(15))
    for seq in range(41):
        points = [it["geometry"]["coordinates"] for it in flight.reports if it["properties"]["seq"] == seq]
        truth = [(*to_local(lon, lat), height) for lon, lat, height in points]
        one, other = rng.sample(range(15), 2)
        ids[one], ids[other] = ids[other], rng.choice([ids[one], 100 + seq])
        stored = {}
        for track, position in [*zip(ids, truth, strict=True), (200 + seq % 3, rng.choice(truth))]:
            if rng.random() < 0.9:
                east_m, north_m, alt_m = (value + rng.gauss(0, 4) for value in position)
                lon, lat = (round(value, 7) for value in to_local(east_m, north_m, inverse=True))
                rows.append({"t_s": seq, "drone": track, "lat": lat, "lon": lon, "alt_m": alt_m})
                stored[track] = (*to_local(lon, lat), alt_m)
        distances = np.array([[math.dist(real, seen) for seen in stored.values()] for real in truth])
        frames.update(range(15), list(stored), np.where(distances <= gate_m, distances, np.nan))
    names = {"mota": "mota", "idf1": "idf1", "id_switches": "num_switches", "ghosts": "num_false_positives"}
    names["completeness"] = "recall"
    theirs = motmetrics.metrics.create().compute(frames, metrics=list(names.values())).iloc[0]
    rng.shuffle(rows)
    ours = flight.score(as_csv(rows), "--gate-m", gate_m, flag="--tracks")["tracks"]
    assert {name: ours[name] for name in names} == pytest.approx({our: theirs[its] for our, its in names.items()})
    errors_m = frames.mot_events.query("Type in ['MATCH', 'SWITCH']")["D"]
    expected = np.percentile(errors_m, [50, 95, 100], method="inverted_cdf")
    assert list(ours["error_m"].values()) == pytest.approx(expected, abs=2e-3) and ours["id_switches"] > 20


@pytest.mark.parametrize("altitude", ["ellipsoid", "msl", "origin"])
def test_positions_between_samples_and_rows_that_cannot_be_graded(tmp_path, altitude):
    raised = LINE | {"origin": ORIGIN | {"alt_m": 400}}
    finer = Flight(tmp_path, raised | {"sample_hz": 2.5}, "--altitude", altitude).reports
    stray = {"time": (START + timedelta(hours=1)).isoformat(), "drone": "x", "lat": 1, "lon": 2}
    rows = [*finer, stray, stray | {"lat": None}, stray | {"time": START.isoformat(), "lat": 103}]
    tracks = Flight(tmp_path, raised, "--altitude", altitude).score(rows, flag="--tracks")["tracks"]
    assert tracks["completeness"] == 1 and tracks["error_m"]["max"] < 0.02
    assert [tracks[it] for it in ["repeats", "outside_flight", "incomplete", "ghosts"]] == [151 - 61, 1, 1, 1]


def test_a_feeds_key_grades_either_clock(tmp_path):
    flight = Flight(tmp_path, LINE)
    # It starts now, so the two clocks begin together, and only the events can tell them apart.
    feed = ["feed", "-", "--to", "-", "--time-scale", 200, "--events", flight.key]
    assert swarmtrack(*feed, stdin=json.dumps(LINE | {"start_time": "now"})).returncode == 0
    key = json.loads(flight.key.read_text())
    starts = {"mission": (key["mission"]["start_time"], 1), "wall": (key["summary"]["wall_clock"][0]["time"], 200)}
    for clock, (start, scale) in starts.items():
        stamp = datetime.fromisoformat(start).timestamp()
        score = flight.score([it | {"t_s": None, "time": stamp + it["t_s"] / scale} for it in ON_TIME])
        assert (score["clock"], counts(score)) == (clock, {"detected": 2, "excused": 1})


def test_the_key_of_an_interrupted_feed_is_graded_as_far_as_it_went(tmp_path):
    flight = Flight(tmp_path, LINE)
    (tmp_path / "endless.json").write_text(json.dumps(LINE | {"duration_s": None}))
    flags = ["--to", "-", "--time-scale", "50", "--events", flight.key]
    command = [os.environ["SWARMTRACK"], "feed", tmp_path / "endless.json", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as feed:
        next(text for text in feed.stdout if json.loads(text)["properties"]["seq"] == 45)
        feed.terminate()
        feed.communicate(timeout=TIMEOUT_S)
    assert json.loads(flight.key.read_text())["summary"]["stopped_s"] >= 44.9
    assert counts(flight.score(entries((11, "near")))) == {"detected": 1, "missed": 1, "excused": 1}


def test_a_simulations_key_holds_its_commands_and_its_pauses(tmp_path):
    with serve(tmp_path) as server:
        simulation = server.call("POST", "/v1/simulations?paused=true", LINE | {"duration_s": None}).json()
        path = simulation["links"]["self"]
        assert server.call("POST", f"{path}/commands", {"do": "add", "zone": strip("new", 55, 75)}).status == 200
        with server.socket(f"{path}/live?clock=wall&lossless=true") as socket:
            times = {}
            for time_scale, until in [(20, 8), (100, 45)]:
                server.call("PATCH", path, {"paused": False, "time_scale": time_scale})
                while until not in times:
                    for feature in json.loads(socket.recv(TIMEOUT_S)).get("features", []):
                        times[feature["properties"]["seq"]] = feature["properties"]["time"]
                server.call("PATCH", path, {"paused": True})
        wait_for("the pause", lambda: server.call("GET", path).json()["state"] == "paused")
        key = server.call("GET", f"{path}/key").json()
        assert [mark["time_scale"] for mark in key["summary"]["wall_clock"]] == [0, 20, 0, 100, 0]
        logged = server.call("GET", f"{path}/events").json()["events"]
        assert key["events"][: len(logged)] == logged

        alerts = [it | {"t_s": None, "time": times[it["t_s"]]} for it in entries((6, "new")) + ON_TIME]
        score = server.call("POST", "/v1/score", {"key": key, "alerts": alerts}).json()
        assert (score["clock"], counts(score)) == ("wall", {"detected": 3, "excused": 1})
        assert score["kinds"]["zone_entered"]["latency_s"]["p50"] == pytest.approx(0.5, abs=0.3)
        assert "no feed" in server.call("GET", f"{path}/key?feed=x").json()["detail"]


def test_http_gives_what_the_command_gives(straight, tmp_path):
    alerts, key = as_csv(entries((11, "near"), (2, "far"))), json.loads(straight.key.read_text())
    with serve(tmp_path, {"SWARMTRACK_LIMITS_TICKS": "1000"}) as server:
        for format, extension in [("json", "json"), ("junit", "xml"), ("html", "html"), ("text", "txt")]:
            straight.score(alerts, "--within-s", 3, "--report", tmp_path / f"report.{extension}")
            answer = server.call(
                "POST", f"/v1/score?within_s=3&format={format}", {"key": key, "alerts": alerts.decode()}
            )
            assert (answer.status, answer.body) == (200, (tmp_path / f"report.{extension}").read_bytes())
        longer = key | {"mission": key["mission"] | {"duration_s": 1e6}}
        for body, path in [
            ({"key": key}, "alerts"),
            ({"key": {}, "alerts": []}, "key"),
            ({"key": longer, "tracks": []}, "key"),
        ]:
            answer = server.call("POST", "/v1/score", body)
            assert (answer.status, answer.json()["errors"][0]["path"]) == (422, path)

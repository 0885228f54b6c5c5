"""The Python package, against the command. `tests/run` puts it on the path, and SWARMTRACK names the binary."""

import datetime
import io
import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import xml.etree.ElementTree as xml

import numpy
import pandas
import pyarrow.parquet
import pytest
import shapely
import swarmtrack
import yaml
from serving import ROOT, TIMEOUT_S, Client
from swarmtrack.testing import Server
from test_docs import CODE_BLOCK
from test_parquet import FAULTS, FIELDS, MISSION, SECTORS, generate, run

ENDLESS = {"lat": 1, "lon": 2, "drones": 300, "duration_s": 1e7, "sample_hz": 0.01}
GOTO = {"do": "goto", "to": {"east_m": 300, "north_m": 0}}
ZONE = {"name": "z", "kind": "watch", "area": {"center": {"east_m": 150, "north_m": 0}, "radius_m": 60}}
CROSSING = MISSION | {
    "duration_s": 40,
    "zones": [ZONE],
    "flocks": [{"name": "a", "size": 2, "start": {"east_m": 0, "north_m": 0}, "route": [GOTO["to"]]}],
}


@pytest.mark.parametrize(
    ("changes", "keywords", "flags"),
    [
        ({"faults": FAULTS}, {"fields": FIELDS.split(",")}, f"--fields {FIELDS}"),
        ({"faults": FAULTS}, {"truth": True, "seed": 2**63 + 1}, f"--truth --seed {2**63 + 1}"),
        ({}, {"per": "flock", "flock": "b", "crs": 3414}, "--per flock --flock b --crs 3414"),
        (SECTORS, {"sector": 1, "decimals": 9}, "--sector 1 --decimals 9"),
        ({"flocks": [{"size": 10, "copies": 100}]}, {"sample_hz": 10}, "--sample-hz 10"),
        ({"flocks": []}, {}, ""),
    ],
)
@pytest.mark.filterwarnings("ignore::swarmtrack.MissionWarning")
def test_the_table_is_the_commands_parquet_without_its_geometry(changes, keywords, flags):
    table = swarmtrack.generate(MISSION | changes, **keywords)
    table.validate(full=True)
    file = generate("--format", "parquet", *flags.split(), mission=MISSION | changes)
    assert table.equals(pyarrow.parquet.read_table(file).drop_columns("geometry"))


def test_a_mission_may_be_a_dict_text_or_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = shapely.LineString([(103.82, 1.352), (103.823, 1.352)])
    plain = MISSION | {"flocks": [{"size": 2, "route": shapely.geometry.mapping(line)}]}
    text = yaml.safe_dump(json.loads(json.dumps(plain)))
    (tmp_path / "a: b.yaml").write_text(text, encoding="utf-16")
    (tmp_path / "route.geojson").write_text(shapely.to_geojson(line))
    start = datetime.datetime(2027, 1, 1, tzinfo=datetime.UTC)
    for mission in [
        json.dumps(plain),
        text,
        text.encode(),
        "a: b.yaml",
        tmp_path / "a: b.yaml",
        MISSION | {"start_time": start, "flocks": [{"size": numpy.int64(2), "route": line}]},
        MISSION | {"flocks": [{"size": 2, "route": {"file": "route.geojson"}}]},
    ]:
        assert swarmtrack.generate(mission).equals(swarmtrack.generate(plain))


def test_a_refusal_has_the_errors_of_http_and_other_mistakes_raise_ordinary_errors():
    wrong = {"origin": {"lat": 103.8, "lon": 1.3}, "dronez": 3}
    with Server() as server, pytest.raises(swarmtrack.MissionError) as refused:
        errors = Client(server.url.removeprefix("http://")).call("POST", "/v1/tracks", wrong).json()["errors"]
        swarmtrack.generate(wrong)
    assert len(errors) == 2 and refused.value.errors == errors
    assert pickle.loads(pickle.dumps(refused.value)).errors == errors
    for error, words, call in [
        (swarmtrack.MissionError, "line 1", lambda: swarmtrack.generate("{lat: ")),
        (swarmtrack.MissionError, r"^a\[0\]\.b: ", lambda: swarmtrack.generate({"a": [{"b": float("nan")}]})),
        (swarmtrack.MissionError, "fields", lambda: swarmtrack.generate(MISSION, fields=["mood"])),
        (swarmtrack.MissionError, "no flock", lambda: swarmtrack.Simulation(MISSION).positions(flock="c")),
        (swarmtrack.MissionError, "sectors", lambda: swarmtrack.Simulation(MISSION | SECTORS)),
        (swarmtrack.MissionError, "alerts", lambda: swarmtrack.score({})),
        (FileNotFoundError, "absent.yaml", lambda: swarmtrack.answer_key("absent.yaml")),
        (FileNotFoundError, "absent.csv", lambda: swarmtrack.score({}, "absent.csv")),
        (TypeError, "mission must be", lambda: swarmtrack.generate(5)),
        (TypeError, "must be a dict", lambda: swarmtrack.score({}, [5])),
        (TypeError, "JSON", lambda: swarmtrack.generate({"lat": object()})),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_a_warning_points_at_its_caller():
    for call in (swarmtrack.generate, swarmtrack.answer_key, swarmtrack.Simulation):
        with pytest.warns(swarmtrack.MissionWarning, match="never") as caught:
            call(MISSION | {"commands": [GOTO | {"at_s": 999}]})
        assert {it.filename for it in caught} == {__file__}


def test_a_commanded_simulation_replays_with_the_same_rows_and_events():
    simulation = swarmtrack.Simulation(CROSSING | {"duration_s": 90, "sample_hz": 1})
    simulation.run_until(10)
    assert simulation.apply(GOTO) == {"at_s": 10, "drone_count": 2}
    with pytest.raises(swarmtrack.MissionError, match="until_s"):
        simulation.run_until(5)
    simulation.run_until(50)
    assert (simulation.t_s, simulation.has_ended) == (50, False)
    assert simulation.positions(fields=FIELDS).equals(swarmtrack.generate(simulation.mission(), fields=FIELDS)[-2:])
    events = simulation.events()
    assert events == swarmtrack.answer_key(simulation.mission())["events"] and len(events) > 4
    assert (simulation.take_events(), simulation.events()) == (events, [])


def test_alerts_get_the_commands_grade_in_any_form(tmp_path):
    key = swarmtrack.answer_key(CROSSING)
    run("generate", "-", "--events", "key.json", mission=CROSSING, folder=tmp_path)
    assert key == json.loads((tmp_path / "key.json").read_text())
    entries = swarmtrack.answer_key(CROSSING, kinds=["zone_entered"])["events"]
    frame = pandas.DataFrame(
        {"kind": "ENTER", "uav": it["drones"][0], "zone": "z", "time": pandas.Timestamp(it["time"]), "name": None}
        for it in entries
    ).astype({"name": "category"})
    frame.to_csv(tmp_path / "alerts.csv", index=False)
    flags = ["--alerts", "alerts.csv", "--columns", "drone=uav", "--kind-names", "ENTER=zone_entered"]
    expected = json.load(io.BytesIO(run("score", "key.json", *flags, folder=tmp_path).stdout))
    names = {"columns": {"drone": "uav"}, "kind_names": {"ENTER": "zone_entered"}}
    rows = frame.to_dict("records")
    for alerts in [frame, frame.set_index("time"), pyarrow.table(frame), rows, iter(rows), tmp_path / "alerts.csv"]:
        assert swarmtrack.score(key, alerts, **names) == expected

    failed = swarmtrack.score(tmp_path / "key.json", frame[:1], **names, report=tmp_path / "junit.xml")
    assert not failed["passed"] and xml.parse(tmp_path / "junit.xml").find(".//failure") is not None
    with pytest.raises(swarmtrack.MissionError, match="overwritten"):
        swarmtrack.score(tmp_path / "key.json", [], report=tmp_path / "key.json")
    assert swarmtrack.score(key, tracks=swarmtrack.generate(CROSSING))["tracks"]["completeness"] == 1


@pytest.mark.parametrize("work", ["generate", "answer_key", "run_until", "score"])
def test_long_work_lets_other_threads_run_and_stops_on_ctrl_c(work):
    simulation = swarmtrack.Simulation(ENDLESS)
    key = swarmtrack.answer_key(ENDLESS, duration_s=1, kinds="zone_entered")
    key["mission"]["duration_s"] = ENDLESS["duration_s"]
    calls = {
        "generate": lambda: swarmtrack.generate(ENDLESS),
        "answer_key": lambda: swarmtrack.answer_key(ENDLESS),
        "run_until": lambda: simulation.run_until(1e7),
        "score": lambda: swarmtrack.score(key, []),
    }
    # The timer is a Python thread, so it fires only if the call has released the GIL.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            calls[work]()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    simulation.run_until(simulation.t_s + 1)
    assert simulation.positions().num_rows == 300


def test_a_forked_child_can_fly():
    table = swarmtrack.generate(MISSION)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(swarmtrack.generate, [MISSION]).get(TIMEOUT_S).equals(table)


def test_its_command_is_the_binary_and_takes_the_module_for_its_build(tmp_path):
    command = [sys.executable, "-m", "swarmtrack"]
    done = subprocess.run([*command, "generate", "-"], input=json.dumps(MISSION).encode(), capture_output=True)
    assert (done.returncode, done.stdout) == (0, generate().getvalue())
    assert subprocess.run([*command, "check", "--lat", "99"], capture_output=True).returncode == 2
    # The interpreter stays the same through an upgrade, so it cannot tell whose snapshots these are.
    with Server("--state", tmp_path) as server:
        Client(server.url.removeprefix("http://")).call("POST", "/v1/simulations?paused=true", MISSION)
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert f"{os.path.getsize(swarmtrack._native.__file__):x}-".encode() in stored
    with pytest.raises(RuntimeError, match="absent.yaml"):
        Server("--mission", "absent.yaml")


def test_a_program_for_the_first_package_still_works():
    program = ROOT / "tests/compatibility/second/module.py"
    assert subprocess.check_output([sys.executable, "-B", program], text=True, timeout=TIMEOUT_S) == "worked\n"


def test_the_guide_works(tmp_path):
    text = (ROOT / "docs/guides/python.md").read_text(encoding="utf-8")
    for block in CODE_BLOCK.finditer(text):
        if name := re.search(r"this\s+as\s+`(.+)`:\s+\Z", text[: block.start()]):
            (tmp_path / name[1]).write_text(block[2], encoding="utf-8")
    # An installed package is a plugin by itself. tests/install checks that.
    environment = os.environ | {"PYTEST_PLUGINS": "swarmtrack.testing", "no_proxy": "127.0.0.1"}
    options = {"cwd": tmp_path, "env": environment, "text": True, "timeout": TIMEOUT_S}
    assert "3 passed" in subprocess.check_output([sys.executable, "-m", "pytest", "-q"], **options)
    subprocess.run([sys.executable, "plot.py"], check=True, **options)
    assert (tmp_path / "tracks.png").stat().st_size > 20_000

"""Each format, read by the library that its users would read it with. SWARMTRACK names the binary."""

import csv
import io
import json
import os
import re
import subprocess
import xml.etree.ElementTree as xml

import pyogrio
import pyproj
import pytest
from czml3 import Packet
from fastkml import KML, Placemark
from fastkml.gx import Track
from fastkml.utils import find_all
from implicitdict import ImplicitDict
from serving import ROOT
from uas_standards.astm.f3411.v22a import api as f3411
from uas_standards.astm.f3411.v22a.api import RIDFlightDetails, UAType
from uas_standards.interuss.automated_testing.rid.v1.injection import RIDAircraftState

NAMES = ["鳥 <&> طائر", '=1+1,"x"']
MISSION = {
    "origin": {"lat": 1.3521, "lon": 103.8198},
    "start_time": "2027-01-01T00:00:00Z",
    "duration_s": 5,
    "sample_hz": 2,
    "flocks": [{"size": 2, "ids": NAMES, "properties": {"owner": "a & b"}}],
}
GEOID_M = 7.64


def generate(*flags, mission=MISSION):
    command = [os.environ["SWARMTRACK"], "generate", "-", *flags]
    return subprocess.run(command, input=json.dumps(mission).encode(), stdout=subprocess.PIPE, check=True).stdout


@pytest.fixture(scope="module")
def tracks():
    return [feature["geometry"]["coordinates"] for feature in json.loads(generate())["features"]]


def flat(positions):
    return [number for position in positions for number in position]


def test_csv(tracks):
    rows = list(csv.DictReader(io.StringIO(generate("--format", "csv").decode(), newline="")))
    assert [row["drone"] for row in rows[:2]] == [NAMES[0], "'" + NAMES[1]]
    assert [[float(row[key]) for key in ("lon", "lat", "alt_m")] for row in rows[::2]] == tracks[0]


def test_czml(tracks):
    document, *packets = [Packet(**packet) for packet in json.loads(generate("--format", "czml"))]
    assert (document.id, document.version) == ("document", "1.0") and document.clock
    assert [packet.id for packet in packets] == NAMES
    timed = flat([index / 2, *position] for index, position in enumerate(tracks[1]))
    assert json.loads(packets[1].dumps())["position"]["cartographicDegrees"] == timed


def test_kml(tracks, tmp_path):
    text = generate("--format", "kml")
    document = KML.from_string(text)
    assert [placemark.name for placemark in find_all(document, of_type=Placemark)] == NAMES
    for track, expected in zip(find_all(document, of_type=Track), tracks, strict=True):
        above_ellipsoid = flat((it.coord.x, it.coord.y, it.coord.z + GEOID_M) for it in track.track_items)
        assert above_ellipsoid == pytest.approx(flat(expected), abs=0.02)
    (tmp_path / "a.kml").write_bytes(text)
    assert pyogrio.read_info(tmp_path / "a.kml", force_feature_count=True)["features"] == 2


def test_remote_id(tracks):
    flights = json.loads(generate("--format", "rid"))["flights"]
    for flight, name, expected in zip(flights, NAMES, tracks, strict=True):
        details = ImplicitDict.parse(flight["flight_details"], RIDFlightDetails)
        assert details.id == name and re.fullmatch("[0-9A-HJ-NP-Z]{4}F[0-9A-HJ-NP-Z]{15}", details.uas_id.serial_number)
        assert UAType(flight["aircraft_type"]) == UAType.Helicopter
        states = [ImplicitDict.parse(state, RIDAircraftState) for state in flight["states"]]
        assert [[state.position.lng, state.position.lat, state.position.alt] for state in states] == expected
        assert (states[1].timestamp.datetime - states[0].timestamp.datetime).total_seconds() == 0.5


def feed(*flags, **fields):
    command = [os.environ["SWARMTRACK"], "feed", "-", "--to", "-", "--time-scale", "10000", *flags]
    mission = json.dumps(MISSION | fields).encode()
    return subprocess.run(command, input=mission, stdout=subprocess.PIPE, check=True).stdout.splitlines()


def test_the_stated_accuracy_holds_19_times_in_20():
    noises = [{"kind": "noise", "horizontal_m": sigma_m, "vertical_m": 2 * sigma_m} for sigma_m in (3, 4)]
    told, true = (
        [xml.fromstring(line).find("point").attrib for line in feed("--payload", "cot", faults=faults, duration_s=999)]
        for faults in (noises, [])
    )
    assert {(it["ce"], it["le"]) for it in true} == {("1", "1")}
    geod, horizontal, vertical = pyproj.Geod(ellps="WGS84"), 0, 0
    for one, other in zip(told, true, strict=True):
        horizontal += geod.inv(*(float(it[key]) for it in (one, other) for key in ("lon", "lat")))[2] < float(one["ce"])
        vertical += abs(float(one["hae"]) - float(other["hae"])) < float(one["le"])
    assert [horizontal / len(told), vertical / len(told)] == pytest.approx([0.95, 0.95], abs=0.012)


@pytest.mark.parametrize(("is_honest", "classes"), [(True, ("HA10m", "VA25m")), (False, ("HA1m", "VA1m"))])
def test_remote_id_states_the_class_of_its_noise(is_honest, classes):
    faults = [{"kind": "noise", "horizontal_m": 1.5, "vertical_m": 6, "reports_accuracy": is_honest}]
    position = ImplicitDict.parse(
        json.loads(feed("--payload", "rid", faults=faults)[0]), f3411.RIDFlight
    ).current_state.position
    assert (position.accuracy_h, position.accuracy_v) == classes


def test_flight_blenders_telemetry_is_remote_id(tracks):
    flocks = [MISSION["flocks"][0] | {"properties": {"operation_id": "0f8c"}}]
    template = ROOT / "config/templates/flight-blender-telemetry.json"
    report = json.loads(feed("--template", template, flocks=flocks)[0])
    (state,) = [ImplicitDict.parse(it, f3411.RIDAircraftState) for it in report["current_states"]]
    assert [state.position.lng, state.position.lat, state.position.alt] == tracks[0][0]
    assert ImplicitDict.parse(report["flight_details"], RIDFlightDetails).id == "0f8c"
    parked = [flocks[0] | {"home": {"east_m": 0, "north_m": 0}}]
    report = json.loads(feed("--template", template, flocks=parked)[0])
    assert [state.operational_status, report["current_states"][0]["operational_status"]] == ["Airborne", "Ground"]


@pytest.mark.parametrize("code", ["EPSG:3414", "EPSG:32648", "EPSG:4757"])
def test_another_system(code, tmp_path):
    (tmp_path / "a.geojson").write_bytes(generate("--crs", code, "--decimals", "9"))
    assert pyogrio.read_info(tmp_path / "a.geojson")["crs"] == code
    ours = json.loads((tmp_path / "a.geojson").read_bytes())["features"][0]["geometry"]["coordinates"]
    degrees = json.loads(generate("--decimals", "9"))["features"][0]["geometry"]["coordinates"]
    theirs = pyproj.Transformer.from_crs("EPSG:4326", code, always_xy=True).itransform(degrees)
    assert flat(ours) == pytest.approx(flat(theirs), abs=1e-8 if code == "EPSG:4757" else 1e-3)

"""Real answers and socket messages against openapi/swarmtrack.json, strictly: a member that it lacks is a failure.

The file itself leaves answers open to new members, so that a client that validates them outlives an upgrade.
"""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator, ValidationError
from serving import ROOT, TIMEOUT_S, serve, wait_for

SPEC = json.loads((ROOT / "openapi/swarmtrack.json").read_text())
SCHEMAS = SPEC["components"]["schemas"]
FIELDS = "climb_mps,group,leader,shape,color,flockable,drag_relief"


def at(east_m, north_m, up_m=60):
    return {"east_m": east_m, "north_m": north_m, "up_m": up_m}


def disk(east_m, north_m, radius_m):
    return {"center": at(east_m, north_m), "radius_m": radius_m}


def square(east_m, north_m):
    return {"polygon": [at(east_m, north_m), at(east_m + 20, north_m), at(east_m + 20, north_m + 20)]}


# It has every kind of thing, fault and scene feature, and causes most kinds of event.
MISSION = {
    "origin": {"lat": 1.3521, "lon": 103.8198},
    "duration_s": 30,
    "sample_hz": 0.5,
    "airspace": {"radius_m": 600},
    "wind": {"speed_mps": 2, "from_deg": 80},
    "flocks": [
        {"name": "a", "ids": ["x", "y", "z"], "leader": True, "properties": {"owner": {"id": 7}},
         "start": at(-100, 0), "route": [at(-50, 0), at(60, 0)]},
        {"name": "b", "size": [1, 2], "speed_mps": [8, 12], "copies": 2, "flocks_with": "own_flock"},
        {"name": "ring", "size": 1, "pattern": {"kind": "circle", "center": at(0, 300), "radius_m": 50}},
        {"name": "stray", "size": 1, "ignores": ["airspace"], "start": at(570, 0), "route": [at(640, 0), at(500, 0)]},
        {"name": "brief", "size": 1, "start": at(0, -300), "route": [at(0, -400)], "end_s": 1},
    ],
    "zones": [
        {"name": "gate", "kind": "watch", "area": disk(0, 0, 30)},
        {"name": "mast", "area": square(-300, -300), "floor_m": 0, "ceiling_m": 50},
    ],
    "modifier_pads": [{"area": disk(0, 0, 30), "set": {"color": "red"}}],
    "effectors": [
        {"kind": "repel", "at": at(300, 300), "radius_m": 20},
        {"kind": "direction", "toward_deg": 0, "strength": 0.1, "select": {"flock": "b"}},
    ],
    "tethers": [{"drones": ["x", "y"]}],
    "proximity": [{"name": "near", "distance_m": 40}],
    "faults": [
        {"kind": "noise", "horizontal_m": 1},
        {"kind": "drop", "probability": 0.1},
        {"kind": "duplicate", "probability": 0.1},
        {"kind": "delay", "max_s": 3, "select": {"flock": "b"}},
        {"kind": "blackout", "area": disk(0, 0, 20), "backlog": "oldest_first"},
        {"kind": "clock_skew", "offset_s": 1, "from_s": 20},
        {"kind": "swap_lat_lon", "probability": 0.1},
        {"kind": "feet", "probability": 0.1},
        *({"kind": "missing_field", "field": field, "probability": 0.1} for field in ["time", "drone", "alt_m"]),
    ],
    "commands": [
        {"at_s": 20, "do": "despawn", "select": {"drones": ["x"]}},
        {"at_s": 22, "do": "lead", "drone": "x"},
        {"at_s": 24, "do": "add", "zone": {"kind": "watch", "area": disk(0, 300, 100)}},
    ],
}


def variants(schema):
    """The alternatives of a schema, with references followed and each `allOf` merged into one object."""
    if "$ref" in schema:
        return variants(SCHEMAS[schema["$ref"].rpartition("/")[2]])
    if "oneOf" in schema:
        return [variant for choice in schema["oneOf"] for variant in variants(choice)]
    if "allOf" not in schema:
        return [schema]
    merged = [{"properties": {}, "required": []}]
    for part in schema["allOf"]:
        merged = [
            {
                "type": "object",
                "properties": one["properties"] | two.get("properties", {}),
                "required": one["required"] + two.get("required", []),
            }
            for one in merged
            for two in variants(part)
        ]
    return merged


def closed(schema):
    """The same schema, in which an object has only its listed members unless it says otherwise."""
    if "allOf" in schema:
        schema = {"oneOf": variants(schema)}
    schema = dict(schema)
    for union in {"oneOf", "anyOf"} & schema.keys():
        schema[union] = [closed(choice) for choice in schema[union]]
    if "items" in schema:
        schema["items"] = closed(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: closed(member) for name, member in schema["properties"].items()}
    if "object" in schema.get("type", []):
        schema.setdefault("additionalProperties", False)
    return schema


COMPONENTS = {"schemas": {name: closed(schema) for name, schema in SCHEMAS.items()}}


def validator(schema):
    if isinstance(schema, str):
        schema = {"$ref": f"#/components/schemas/{schema}"}
    return Draft202012Validator(closed(schema) | {"components": COMPONENTS})


def validate(value, schema):
    validator(schema).validate(value)
    return value


def words(name, tag):
    """The values of the member that tells a union's variants apart."""
    return {word for variant in variants(SCHEMAS[name]) for word in variant["properties"][tag]["enum"]}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server")) as server:
        yield server


def ask(server, method, url, body=None, status=200):
    """Makes a request, and holds its parameters and its answer to the operation's description."""
    path, _, query = url.partition("?")
    (item,) = [item for route, item in SPEC["paths"].items() if re.fullmatch(route.replace("{id}", "[^/]+"), path)]
    operation = item[method.lower()]
    assert set(re.findall(r"(\w+)=", query)) <= {parameter["name"] for parameter in operation.get("parameters", [])}
    answer = server.call(method, url, body)
    assert answer.status == status, answer.body
    content = operation["responses"][str(status)]["content"][answer.headers.get_content_type()]
    return validate(answer.json(), content["schema"])


def test_a_member_that_is_not_described_fails():
    event = {"type": "event", "n": 1, "kind": "arrived", "t_s": 0, "time": "2027-01-01T00:00:00Z", "drones": []}
    validate(event, "ServerMessage")
    for wrong in [{"color": "red"}, {"waypoint": 1}, {"kind": "waypoint_reached"}, {"type": "ack"}]:
        with pytest.raises(ValidationError):
            validate(event | wrong, "ServerMessage")


@pytest.mark.parametrize("kind", SCHEMAS["FaultKind"]["enum"])
def test_the_schema_and_the_reader_agree_on_the_fields_of_a_fault(server, kind):
    values = {"area": disk(0, 0, 20), "backlog": "none", "field": "time", "name": "f", "select": {"flock": "swarm"}}
    values["reports_accuracy"] = False
    (valid, *_) = [fault for fault in MISSION["faults"] if fault["kind"] == kind]
    valid = {name: value for name, value in valid.items() if name not in {"select", "from_s"}}
    names = {name for variant in variants(SCHEMAS["Fault"]) for name in variant["properties"]} - valid.keys()
    faults = [valid | {name: values.get(name, 1)} for name in names]
    # These two need either of two fields, which the schema leaves to the reader.
    if kind not in {"noise", "delay"}:
        faults += [{name: value for name, value in valid.items() if name != left_out} for left_out in valid]
    for fault in faults:
        is_read = server.call("POST", "/v1/check", {"lat": 1, "lon": 2, "faults": [fault]}).status == 200
        assert validator("Fault").is_valid(fault) == is_read, fault


@pytest.mark.parametrize("file", sorted((ROOT / "config/missions").iterdir()), ids=lambda file: file.name)
def test_the_examples_as_written_and_as_resolved(server, file):
    # The loader reads a YAML timestamp as a datetime.
    validate(json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str)), "Mission")
    ask(server, "POST", "/v1/check?format=ndjson", file.read_bytes())


@pytest.mark.parametrize(
    "query",
    [
        "times=coordTimes&altitude=msl",
        "times=kepler",
        f"fields={FIELDS}",
        f"fields={FIELDS}&geometry=points",
        "tolerance_m=2&max_waypoints=4&flock=a",
        "per=flock&max_waypoints=4",
        "per=flock&geometry=points",
        "format=rid",
        "format=czml",
    ],
)
def test_tracks(server, query):
    assert ask(server, "POST", f"/v1/tracks?{query}", validate(MISSION, "Mission"))
    ask(server, "POST", f"/v1/check?{query}", MISSION)


@pytest.mark.parametrize("file", ["json/survey.plan", "json/ed269.json", "xml/solid.kmz", "xml/route.gpx"])
def test_import(server, file):
    answer = ask(server, "POST", "/v1/import", (ROOT / f"fuzz/seeds/files-{file}").read_bytes())
    assert answer["area"] or answer["route"]


def test_tracks_in_another_system(server):
    if "proj" not in ask(server, "GET", "/v1/info")["features"]:
        pytest.skip("this binary has no EPSG systems")
    assert "crs" in ask(server, "POST", "/v1/tracks?crs=EPSG:3414", MISSION)
    lines = server.call("POST", "/v1/tracks?crs=EPSG:3414&format=ndjson", MISSION).body.splitlines()
    assert lines and all("crs" in validate(json.loads(line), "Feature") for line in lines)


def test_the_answer_key(server):
    kinds = set(ask(server, "POST", "/v1/events", MISSION)["summary"]["counts"])
    every = ask(server, "POST", "/v1/events", (ROOT / "crates/run/tests/read_back/every_event.yaml").read_bytes())
    assert words("Event", "kind") == kinds | set(every["summary"]["counts"])


def test_a_score(server):
    key = ask(server, "POST", "/v1/events", MISSION)
    alerts = [{"kind": "zone_entered", "t_s": 1, "drone": "x", "zone": "mast"}]
    body = validate({"key": key, "alerts": [], "tracks": "t_s,drone,lat,lon\n0,a,1,2"}, "ScoreRequest")
    score = ask(server, "POST", "/v1/score?kinds=zone_entered,spawned", body | {"alerts": json.dumps(alerts)})
    assert score["misses"] and score["false_alerts"] and score["tracks"]["ghosts"] == 1


def test_a_simulation(server):
    links = ask(server, "POST", "/v1/simulations?paused=true", MISSION, 201)["links"]
    roles = {feature["properties"]["role"] for feature in ask(server, "GET", links["scene"])["features"]}
    assert roles == {"airspace", "zone", "modifier_pad", "route", "pattern", "effector", "tether"}
    command = validate({"do": "goto", "to": at(0, 100), "select": {"flock": "b"}}, "Command")
    ask(server, "POST", links["commands"], command)
    ask(server, "POST", links["commands"], {"do": "goto"}, 422)
    ask(server, "PATCH", links["self"], {"paused": False, "time_scale": 1000})
    wait_for("the end", lambda: ask(server, "GET", links["self"])["state"] == "finished")
    for part in ["scene", "groups", "mission", "events"]:
        assert ask(server, "GET", links[part])
    assert ask(server, "GET", links["key"])["summary"]["wall_clock"]
    for query in [f"fields={FIELDS}", "per=flock"]:
        assert ask(server, "GET", f"{links['positions']}?{query}")["features"]
    assert ask(server, "GET", "/v1/simulations")["simulations"]


def test_every_message_of_a_socket(server):
    sent = [
        {"id": "a", "do": "hold", "select": {"flock": "b"}},
        {"do": "remove", "name": "nothing"},
        {"id": "v", "view": {"bbox": [103, 1, 104, 2], "flock": ["a", "b"], "per": "flock", "every": 2}},
        {"view": {"flock": "a,b", "bbox": None}},
    ]
    types = set()
    for query in ["events=true&max_bytes=1000", "encoding=binary"]:
        links = ask(server, "POST", "/v1/simulations?paused=true", MISSION, 201)["links"]
        with server.socket(f"{links['live']}?{query}") as socket:
            received = []
            for message in sent:
                socket.send(json.dumps(validate(message, "ClientMessage")))
                received.append(socket.recv(TIMEOUT_S))
            ask(server, "PATCH", links["self"], {"paused": False, "time_scale": 30})
            received += socket
        types |= {validate(json.loads(text), "ServerMessage")["type"] for text in received if isinstance(text, str)}
    assert types == words("ServerMessage", "type")


def test_a_job(server):
    mission = {"lat": 1, "lon": 2, "duration_s": 5, "sectors": 2, "flocks": [{"size": 2, "copies": 4}]}
    assert len(ask(server, "POST", "/v1/check", mission)["sectors"]) == 2
    links = ask(server, "POST", "/v1/jobs?max_waypoints=3&per=flock", mission, 202)["links"]
    wait_for("the job", lambda: ask(server, "GET", links["self"])["state"] == "done")
    assert ask(server, "GET", "/v1/jobs")["jobs"] and ask(server, "GET", links["events"])["events"]
    lines = server.call("GET", links["tracks"]).body.splitlines()
    assert len([validate(json.loads(line), "LineFeature") for line in lines]) == 4


def test_the_service_and_its_errors(server):
    for path in ["/healthz", "/readyz", "/v1/info"]:
        ask(server, "GET", path)
    assert ask(server, "GET", "/openapi.json") == SPEC
    assert ask(server, "POST", "/v1/tracks", b'{"lat": [', 400)["line"] == 1
    assert ask(server, "GET", "/v1/tracks?lat=100&lon=0", status=422)["errors"]
    ask(server, "GET", "/v1/jobs/none", status=404)
    ask(server, "GET", "/v1/live?lat=1&lon=2", status=426)

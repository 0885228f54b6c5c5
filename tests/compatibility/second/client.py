"""A client that every later version must serve as it stands. Do not edit it: add a file beside it.

Usage: client.py HOST:PORT, of a server with the config.toml beside it.
"""

import io
import json
import sys
from http.client import HTTPConnection
from pathlib import Path

import pyarrow.parquet
from websockets.sync.client import connect

ADDRESS = sys.argv[1]
HEADERS = {"Authorization": "Bearer a-token-for-this-test"}
HERE = Path(__file__).parent
MISSION = json.loads((HERE / "resolved.json").read_text(encoding="utf-8"))


def call(method, path, body=None, status=200):
    connection = HTTPConnection(ADDRESS, timeout=120)
    connection.request(method, f"/v1{path}", json.dumps(body) if isinstance(body, dict) else body, HEADERS)
    response = connection.getresponse()
    content = response.read()
    assert response.status == status, (path, response.status, content)
    return content


def ask(*request, **more):
    return json.loads(call(*request, **more))


assert ask("POST", "/check?format=csv", MISSION)["cost"]["bytes"] > 0
imported = ask("POST", "/import", (HERE / "zones.geojson").read_bytes())
assert (imported["format"], imported["route"]) == ("geojson", None) and imported["area"]["features"]

lines = ask("POST", "/tracks?per=flock&max_waypoints=8&flock=traffic", MISSION)["features"]
assert [line["id"] for line in lines] == ["traffic-1", "traffic-2", "traffic-3"]
assert all(len(line["geometry"]["coordinates"]) <= 8 and "error_m" in line["properties"] for line in lines)

file = call("POST", "/tracks?format=parquet&flock=courier&fields=mode,battery_pct", MISSION)
first = pyarrow.parquet.read_table(io.BytesIO(file)).to_pylist()[0]
assert (first["drone"], first["lat"], first["battery_pct"], len(first["geometry"])) == ("courier-1", 1.3521, 90, 29)

created = ask("POST", "/simulations?id=second&paused=true", MISSION, status=201)
assert created["links"]["self"] == "/sim/v1/simulations/second"
stepped = ask("PATCH", "/simulations/second", {"until_s": 60})
assert (stepped["state"], stepped["t_s"], stepped["run"]) == ("paused", 60, created["run"])
call("PATCH", "/simulations/second", {"until_s": 59}, status=409)

url = f"ws://{ADDRESS}/v1/simulations/second/live?run={created['run']}"
with connect(url, additional_headers=HEADERS, proxy=None) as socket:
    assert len(json.loads(socket.recv(60))["features"]) == 14
    socket.send(json.dumps({"view": {"per": "flock", "flock": ["standby"]}}))
    changed = json.loads(socket.recv(60))
    assert changed["type"] == "view"
    ask("PATCH", "/simulations/second", {"until_s": 61})
    (flock,) = json.loads(socket.recv(60))["features"]
    assert (flock["id"], flock["properties"]["drone_count"]) == ("standby", 2)

key = ask("GET", "/simulations/second/key")
entries = [event for event in key["events"] if event["kind"] == "zone_entered" and event["drones"] == ["courier-1"]]
alerts = [{"kind": "zone_entered", "t_s": it["t_s"], "drone": "courier-1", "zone": "yard"} for it in entries]
assert ask("POST", "/score", {"key": key, "alerts": alerts})["passed"] and len(alerts) == 1
assert not ask("POST", "/score", {"key": key, "alerts": []})["passed"]
call("DELETE", "/simulations/second", status=204)
print("served")

"""A client that every later version must serve as it stands. Do not edit it: add a file beside it.

Usage: client.py HOST:PORT, of a server with the config.toml beside it.
"""

import csv
import json
import sys
from http.client import HTTPConnection
from pathlib import Path

from websockets.sync.client import connect

ADDRESS = sys.argv[1]
HEADERS = {"Authorization": "Bearer a-token-for-this-test"}
MISSION = Path(__file__).with_name("mission.yaml").read_bytes()


def call(method, path, body=None, status=200):
    connection = HTTPConnection(ADDRESS, timeout=60)
    connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, HEADERS)
    response = connection.getresponse()
    text = response.read().decode()
    assert response.status == status, (path, response.status, text)
    return text


def ask(*request, **more):
    return json.loads(call(*request, **more))


info = ask("GET", "/v1/info")
assert info["feeds"] == ["platform", "broker"] and info["limits"]["drones"] == 5000

assert ask("POST", "/v1/check", MISSION)["cost"]["ticks"] == 200
refusal = ask("POST", "/v1/tracks", {"lat": 1, "lon": 2, "flocks": [{"size": -1}]}, status=422)
assert [error["path"] for error in refusal["errors"]] == ["flocks[0].size"] and refusal["detail"]

tracks = ask("GET", "/v1/tracks?lat=1.3521&lon=103.8198&drones=2&duration_s=3&start_time=2027-01-01T00:00:00Z")
assert [track["id"] for track in tracks["features"]] == ["swarm-1", "swarm-2"]
assert tracks["features"][0]["properties"]["datetimes"][3] == "2027-01-01T00:00:03.000Z"
assert tracks["summary"]["position_count"] == 8

rows = list(csv.DictReader(call("POST", "/v1/tracks?format=csv&truth=true&altitude=origin", MISSION).splitlines()))
assert list(rows[0])[:9] == ["time", "seq", "drone", "flock", "lat", "lon", "alt_m", "speed_mps", "course_deg"]
assert all(40 <= float(row["alt_m"]) <= 150 for row in rows)

events = ask("POST", "/v1/events?kinds=zone_entered", MISSION)["events"]
assert [event["drones"] for event in events if event["zone"] == "stadium"] == [["intruder-1"]]

status = ask("POST", "/v1/simulations?paused=true&time_scale=50", MISSION, status=201)
path = f"/v1/simulations/{status['id']}"
assert (status["state"], status["frame"], status["drone_count"]) == ("paused", 0, 13)
assert ask("POST", f"{path}/commands", {"id": "a", "do": "hold", "select": {"flock": "patrol"}})["drone_count"] == 6

url = f"ws://{ADDRESS}{status['links']['live']}?lossless=true&truth=true&flock=delivery"
with connect(url, additional_headers=HEADERS, proxy=None) as socket:
    frames = [json.loads(socket.recv(60))]
    socket.send(json.dumps({"id": "b", "do": "roam", "select": {"flock": "patrol"}}))
    answer = json.loads(socket.recv(60))
    assert (answer["type"], answer["id"]) == ("ack", "b")
    ask("PATCH", path, {"paused": False})
    frames += [message for message in map(json.loads, socket) if message["type"] == "FeatureCollection"]
    assert socket.close_code == 1000
assert [(frame["frame"], frame["t_s"], frame["skipped"]) for frame in frames] == [(n, n / 2, 0) for n in range(41)]

replay = ask("POST", "/v1/tracks", ask("GET", status["links"]["mission"]))
parcel = next(track for track in replay["features"] if track["id"] == "PARCEL-0042")
assert parcel["geometry"]["coordinates"] == [frame["features"][0]["geometry"]["coordinates"] for frame in frames]
call("DELETE", path, status=204)
print("served")

"""A program that must work with every later Python package as it stands. Do not edit it: add a file beside it."""

import warnings
from pathlib import Path

import swarmtrack
from swarmtrack.testing import Server

warnings.simplefilter("ignore", swarmtrack.MissionWarning)
MISSION = Path(__file__).with_name("mission.yaml")

reports = swarmtrack.generate(MISSION, fields=["mode"], flock="courier", altitude="origin", duration_s=30, truth=True)
assert reports.column_names[:9] == ["time", "seq", "drone", "flock", "lat", "lon", "alt_m", "speed_mps", "course_deg"]
assert (reports.num_rows, reports["alt_m"][0].as_py()) == (31, 0)

key = swarmtrack.answer_key(MISSION, duration_s=60, seed=3)
assert key["mission"]["seed"] == 3 and not swarmtrack.score(key, [], within_s=5, kinds=["zone_entered"])["passed"]

simulation = swarmtrack.Simulation(MISSION)
simulation.run_until(20)
assert simulation.apply({"do": "hold", "select": {"flock": "traffic"}})["drone_count"] == 6
assert (simulation.t_s, simulation.has_ended) == (20, False)
assert simulation.positions(per="flock", flock="traffic").num_rows == 3
assert simulation.events() == simulation.take_events() and simulation.mission()["duration_s"] == 20

try:
    swarmtrack.generate({"origin": {"lat": 91, "lon": 0}})
    raise AssertionError("a latitude of 91 was accepted")
except swarmtrack.MissionError as refusal:
    assert refusal.errors[0]["path"] == "origin.lat"

with Server("--threads", "1", environment={"SWARMTRACK_LOG_LEVEL": "info"}) as server:
    assert server.url.startswith("http://127.0.0.1:") and server.log
print("worked")

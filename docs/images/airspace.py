"""Draws airspace.png from real output. Needs a release build, matplotlib and pyproj."""

import json
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch, Polygon
from plotting import ROOT, Flight, Json, draw_drones, draw_tracks, frame

SCENES = [
    ("detour", 45, "Out of a dead end and over a low zone; wings go around"),
    ("gap", 38, "120 drones through a gap of 40 m"),
    ("roaming-among-zones", 180, "Roaming inside a concave boundary"),
]


def outline(area: Json, face: str) -> Patch:
    if "polygon" in area:
        return Polygon([(p["east_m"], p["north_m"]) for p in area["polygon"]], facecolor=face, edgecolor="0.4")
    return Circle((area["center"]["east_m"], area["center"]["north_m"]), area["radius_m"], fc=face, ec="0.4")


figure = Figure(figsize=(13, 4.4), layout="constrained")
for axes, (name, t_s, title) in zip(figure.subplots(1, 3), SCENES, strict=True):
    path = ROOT / "config/missions" / f"{name}.json"
    mission, flight = json.loads(path.read_text()), Flight.of(path)
    for zone in mission["zones"]:
        axes.add_patch(outline(zone["area"], "0.93" if "ceiling_m" in zone else "0.78"))
    if "boundary" in mission.get("airspace", {}):
        axes.add_patch(outline(mission["airspace"]["boundary"], "none"))
    draw_tracks(axes, flight, 0, mission["duration_s"], flight.flock_colors(), 0.25)
    draw_drones(axes, flight, t_s, flight.flock_colors(), 5)
    frame(axes, title)

figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)

"""Draws sorties.png from real output. Needs a release build, matplotlib and pyproj."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from plotting import COLORS, SAMPLE_HZ, Flight, Json, draw_tracks, frame

ORIGIN: Json = {"lat": 1.3521, "lon": 103.8198}
HOME: Json = {"east_m": 0, "north_m": 0}
COURIER: Json = {"name": "courier", "size": 1, "home": HOME, "battery": {}}
MODE_COLORS = {"ground": "0.6", "takeoff": COLORS[2], "route": COLORS[0], "return": COLORS[4], "landing": COLORS[1]}

figure = Figure(figsize=(12, 4.6), layout="constrained")
axes = figure.subplot_mosaic([[name, "above", "side"] for name in ("height", "speed", "charge")])

route = [{"east_m": 600, "north_m": 0, "up_m": 60, "land": True, "wait_s": 20}]
mission = {"origin": ORIGIN, "duration_s": 300, "flocks": [{**COURIER, "route": route, "at_end": "return"}]}
one = Flight.of(mission, "--fields", "mode,battery_pct")
drone = one.properties[0]
times_s = np.arange(len(one.positions)) / SAMPLE_HZ
for name, label, values in [
    ("height", "One delivery: height, m", one.positions[:, 0, 2]),
    ("speed", "Ground speed, m/s", drone["speed_mps"]),
    ("charge", "Charge, %", drone["battery_pct"]),
]:
    axes[name].scatter(times_s, values, s=2, c=[MODE_COLORS[mode] for mode in drone["mode"]], linewidths=0)
    frame(axes[name], label)
    axes[name].set_aspect("auto")
    axes[name].set_xlabel("seconds" if name == "charge" else "")

trips = {"to": {"center": HOME, "radius_m": 1500}, "up_m": [50, 110]}
depot = Flight.of(
    {"origin": ORIGIN, "duration_s": 900, "flocks": [{**COURIER, "copies": 100, "stagger_s": 3, "trips": trips}]},
    *("--fields", "mode"),
)
# A drone's lists begin when it appears, and all end together.
modes = np.array([["ground"] * (len(depot.positions) - len(it["mode"])) + it["mode"] for it in depot.properties]).T
is_near = np.hypot(depot.positions[..., 0], depot.positions[..., 1]) < 100
busiest = int(np.argmax((is_near & (modes != "ground")).sum(axis=1)))
colors = [MODE_COLORS.get(mode, COLORS[3]) for mode in modes[busiest]]
east, north, up = depot.positions[busiest].T

draw_tracks(axes["above"], depot, busiest / SAMPLE_HZ - 10, busiest / SAMPLE_HZ, colors, 0.5)
axes["above"].scatter(east, north, s=14, c=colors, linewidths=0, zorder=3)
frame(axes["above"], f"A depot of 100 at its busiest, at {busiest // SAMPLE_HZ} s")
axes["above"].set_aspect("equal", adjustable="box")
axes["above"].set(xlim=(-120, 120), ylim=(-120, 120))

near = is_near[busiest]
axes["side"].scatter(east[near], up[near], s=14, c=np.array(colors)[near], linewidths=0)
frame(axes["side"], "The same from the south")
for mode, color in MODE_COLORS.items():
    axes["side"].scatter([], [], s=14, color=color, label=mode)
axes["side"].legend(fontsize=8, frameon=False)

figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)

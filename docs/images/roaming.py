"""Draws roaming.png from real output. Needs a release build, matplotlib and pyproj."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from plotting import SAMPLE_HZ, Flight, Json, draw_drones, draw_tracks, frame

TEN_MINUTES: Json = {"origin": {"lat": 1.3521, "lon": 103.8198}, "duration_s": 600}

figure = Figure(figsize=(12, 4.2), layout="constrained")
whole, split, joined = figure.subplots(1, 3)

default = Flight.of(TEN_MINUTES)
draw_tracks(whole, default, 0, 600, default.flock_colors(), 0.25)
draw_drones(whole, default, 600, default.flock_colors(), 4)
frame(whole, "The default flock for ten minutes")

large = Flight.of({**TEN_MINUTES, "drones": 200})
colors = large.flock_colors()
spread_m = large.positions[::SAMPLE_HZ].std(axis=1).sum(axis=1)
widest_s = 60 + int(np.argmax(spread_m[60:480]))
tightest_s = widest_s + int(np.argmin(spread_m[widest_s:]))
for axes, t_s, title in [(split, widest_s, "200 drones split"), (joined, tightest_s, "and are one flock again")]:
    draw_tracks(axes, large, t_s - 15, t_s, colors, 0.2)
    draw_drones(axes, large, t_s, colors)
    frame(axes, f"{title} at {t_s} s")

figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)

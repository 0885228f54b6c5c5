"""Draws tracks.png from real output. Needs a release build, matplotlib and pyproj."""

from pathlib import Path

from matplotlib.figure import Figure
from plotting import Flight, Json, draw_drones, draw_tracks, frame

ORIGIN: Json = {"origin": {"lat": 1.3521, "lon": 103.8198}}


def crossing() -> Json:
    ends = [(400, 0), (-400, 0), (0, 400), (0, -400)]
    flocks = [
        {"size": 60, "start": {"east_m": e, "north_m": n}, "route": [{"east_m": -e, "north_m": -n}]} for e, n in ends
    ]
    return {**ORIGIN, "duration_s": 60, "flocks": flocks}


figure = Figure(figsize=(12, 4.2), layout="constrained")
whole, close, meeting = figure.subplots(1, 3)

default = Flight.of(ORIGIN)
colors = default.flock_colors()
draw_tracks(whole, default, 0, 120, colors, 0.35)
draw_drones(whole, default, 120, colors, 4)
frame(whole, "An origin alone: 25 drones for two minutes")
draw_tracks(close, default, 106, 120, colors, 0.45)
draw_drones(close, default, 120, colors, 18)
frame(close, "Their last 14 seconds")

four = Flight.of(crossing())
draw_tracks(meeting, four, 22, 44, four.flock_colors(), 0.25)
draw_drones(meeting, four, 44, four.flock_colors())
frame(meeting, "Four flocks cross, never within 5 m")

figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)

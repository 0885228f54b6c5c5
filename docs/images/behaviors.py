"""Draws the pictures of behaviors.md from the example missions. Needs a release build, matplotlib and pyproj."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from plotting import COLORS, ROOT, SAMPLE_HZ, Flight, draw_drones, draw_tracks, frame

BLUE, RED = COLORS[:2]


def picture(
    name: str, title: str, times_s: list[int], field: str | None = None, color: Callable[[Any], str] = str
) -> tuple[Axes, Flight]:
    """Faint tracks, and the drones at each time, colored by a field or else by flock."""
    flight = Flight.of(ROOT / f"config/missions/{name}.yaml", *(["--fields", field] if field else []))
    axes = Figure(figsize=(9, 3.8), layout="constrained").subplots()
    track_colors = ["0.5"] * len(flight.properties) if field else flight.flock_colors()
    draw_tracks(axes, flight, 0, times_s[-1], track_colors, min(0.8, 4 / len(track_colors)))
    for t_s in times_s:
        colors = flight.flock_colors()
        if field:
            colors = [color(drone[field][: t_s * SAMPLE_HZ + 1][-1]) for drone in flight.properties]
        draw_drones(axes, flight, t_s, colors, 11)
    frame(axes, f"{title}, at {', '.join(map(str, times_s))} s")
    return axes, flight


def save(axes: Axes, name: str) -> None:
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(Path(__file__).with_name(f"{name}.png"), dpi=80)


def by_leader(leads: bool) -> str:
    return RED if leads else BLUE


def by_color(color: str) -> str:
    return {"red": RED, "blue": BLUE}[color]


def by_group(group: int) -> str:
    return COLORS[(group - 1) % len(COLORS)]


axes, _ = picture("v-formation", "A V and its leader", [0, 25, 55, 90, 130, 190], "leader", by_leader)
save(axes, "v-formation")

axes, _ = picture("leader", "Three leaders in turn", [0, 20, 40, 60, 80, 100, 115], "leader", by_leader)
save(axes, "leader")

axes, flight = picture("effectors", "Repelled (circle), pushed east, and attracted (cross)", [0, 40, 100])
axes.add_patch(Circle((500, 0), flight.mission["effectors"][0]["radius_m"], fill=False, color="0.5", linestyle=":"))
axes.plot(850, 300, "+", color="0.2")
save(axes, "effectors")

times_s = [0, 15, 30, 40, 60, 80]
axes, flight = picture("tether", "A pair, and the drone that cuts its tether", times_s)
for t_s in times_s:
    if flight.positions[t_s * SAMPLE_HZ, 0, 0] < flight.positions[t_s * SAMPLE_HZ, 2, 0]:
        axes.plot(*flight.positions[t_s * SAMPLE_HZ, :2, :2].T, color="0.3", linewidth=0.8)
save(axes, "tether")

axes, flight = picture("modifier-pads", "A pad and color", [0, 15, 40, 70], "color", by_color)
corners = flight.mission["modifier_pads"][0]["area"]["polygon"]
axes.add_patch(Polygon([(corner["east_m"], corner["north_m"]) for corner in corners], color=BLUE))
save(axes, "modifier-pads")

axes, _ = picture("groups", "A color for each group", [0, 15, 45, 70, 95], "group", by_group)
save(axes, "groups")

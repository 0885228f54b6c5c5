"""Flies a mission with the built binary, and draws it."""

import json
import os
import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from subprocess import PIPE
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from numpy.typing import NDArray
from pyproj import Proj

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
SAMPLE_HZ = 4
# Okabe and Ito's palette, which color-blind readers can tell apart.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]


@dataclass
class Flight:
    mission: Json
    properties: list[Json]
    positions: NDArray[np.float64]
    """[sample, drone] is east, north and up. It is NaN while the drone is not in the air."""

    @classmethod
    def of(cls, mission: Json | Path, *options: str) -> "Flight":
        binary = os.environ.get("SWARMTRACK", str(ROOT / "target/release/swarmtrack"))

        def run(command: str, source: Json | Path, *flags: str) -> Any:
            name, text = (str(source), "") if isinstance(source, Path) else ("-", json.dumps(source))
            done = subprocess.run([binary, command, name, *flags], input=text.encode(), stdout=PIPE, check=True)
            return json.loads(done.stdout)

        resolved = {**run("check", mission)["mission"], "sample_hz": SAMPLE_HZ}
        features = run("generate", resolved, "--altitude", "origin", *options)["features"]
        local = Proj(proj="aeqd", ellps="WGS84", lat_0=resolved["origin"]["lat"], lon_0=resolved["origin"]["lon"])
        positions = np.full((int(resolved["duration_s"] * SAMPLE_HZ) + 1, len(features), 3), np.nan)
        for drone, feature in enumerate(features):
            lon, lat, up = np.array(feature["geometry"]["coordinates"]).T
            first = datetime.fromisoformat(feature["properties"]["datetimes"][0])
            start = round((first - datetime.fromisoformat(resolved["start_time"])).total_seconds() * SAMPLE_HZ)
            positions[start : start + len(up), drone] = np.column_stack([*local(lon, lat), up])
        return cls(resolved, [feature["properties"] for feature in features], positions)

    def flock_colors(self) -> list[str]:
        flocks = list(dict.fromkeys(drone["flock"] for drone in self.properties))
        return [COLORS[flocks.index(drone["flock"]) % len(COLORS)] for drone in self.properties]


def draw_tracks(axes: Axes, flight: Flight, from_s: float, until_s: float, colors: list[str], alpha: float) -> None:
    paths = flight.positions[int(from_s * SAMPLE_HZ) : int(until_s * SAMPLE_HZ) + 1, :, :2].swapaxes(0, 1)
    axes.add_collection(LineCollection(list(paths), colors=[to_rgba(c, alpha) for c in colors], linewidths=0.6))


def draw_drones(axes: Axes, flight: Flight, t_s: float, colors: list[str], size: float = 7) -> None:
    east, north, _ = flight.positions[int(t_s * SAMPLE_HZ)].T
    axes.scatter(east, north, s=size, c=colors, linewidths=0, zorder=3)


def frame(axes: Axes, title: str) -> None:
    axes.set_title(title, fontsize=10, loc="left")
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_xlabel("meters east", fontsize=8, color="0.4")
    axes.tick_params(labelsize=7, colors="0.4", length=2)
    axes.grid(color="0.93", linewidth=0.6)
    axes.set_axisbelow(True)
    for spine in axes.spines.values():
        spine.set_color("0.8")

"""A small platform that raises alerts from delivered reports alone. It shares no code with swarmtrack.

It knows a mission's zones (circles, and polygons by their corners), its one proximity rule and its airspace.
"""

import math
from collections import defaultdict

from matplotlib.path import Path
from pyproj import Proj


class Platform:
    def __init__(self, mission, *, swaps_lat_lon=False, ignores_heights=False):
        self.mission, self.swaps_lat_lon, self.ignores_heights = mission, swaps_lat_lon, ignores_heights
        self.to_local = Proj(proj="aeqd", lat_0=mission["origin"]["lat"], lon_0=mission["origin"]["lon"], ellps="WGS84")
        self.alerts, self.raised, self.samples, self.now_s = [], set(), defaultdict(dict), 0

    def receive(self, feature):
        """Takes one GeoJSON Point. Its clock is the newest sample that it has seen."""
        report, coordinates = feature["properties"], feature["geometry"]["coordinates"]
        self.now_s = max(self.now_s, report["seq"] / self.mission["sample_hz"])
        if "drone" not in report or len(coordinates) < 3 or abs(coordinates[1]) > 90:
            return
        lon, lat, height = coordinates
        position = (*(self.to_local(lat, lon) if self.swaps_lat_lon else self.to_local(lon, lat)), height)
        drone = report["drone"]
        for zone in self.mission["zones"]:
            subject = {"drone": drone, "zone": zone["name"]}
            self.update(subject, self.is_inside(zone, position), "zone_entered", "zone_left")
        (rule,) = self.mission["proximity"]
        for other, its_position in self.samples[report["seq"]].items():
            if other != drone:
                subject = {"drone": min(drone, other), "other_drone": max(drone, other), "name": rule["name"]}
                is_close = math.dist(position[:2], its_position[:2]) < rule["horizontal_m"] and (
                    self.ignores_heights or abs(height - its_position[2]) < rule["vertical_m"]
                )
                self.update(subject, is_close, "proximity_started", "proximity_ended")
        self.samples[report["seq"]][drone] = position

    def is_inside(self, zone, position):
        if not self.ignores_heights and not zone["floor_m"] < position[2] < zone["ceiling_m"]:
            return False
        area = zone["area"]
        if "polygon" in area:
            return Path([(it["east_m"], it["north_m"]) for it in area["polygon"]]).contains_point(position[:2])
        return math.dist(position[:2], (area["center"]["east_m"], area["center"]["north_m"])) < area["radius_m"]

    def update(self, subject, holds, start, end):
        key = (start, *subject.values())
        if holds != (key in self.raised):
            self.raised ^= {key}
            self.alerts.append({"kind": start if holds else end, "t_s": self.now_s, **subject})

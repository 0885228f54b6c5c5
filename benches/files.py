"""Measures how long a national file of zones takes to load, and how that grows with its size.

Usage: files.py BINARY [ROUNDS]
"""

import json
import math
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

Ring = list[list[float]]

FILE_BYTES = 20_000_000
LIMITS = {
    "uomDimensions": "FT",
    "lowerLimit": 0,
    "lowerVerticalReference": "AGL",
    "upperLimit": 400,
    "upperVerticalReference": "AGL",
}


def make_rings(count: int) -> list[Ring]:
    """Lobed outlines of 20 to 200 vertices over a country of 400 km, all within the mission's reach."""
    rng = random.Random(1)
    rings = []
    for _ in range(count):
        lon, lat = 8 + rng.uniform(-2.6, 2.6), 47 + rng.uniform(-1.8, 1.8)
        size_deg, vertices = rng.uniform(0.002, 0.02), rng.randint(20, 200)
        ring = []
        for vertex in range(vertices):
            angle = math.tau * vertex / vertices
            reach_deg = size_deg * (1 + 0.25 * math.sin(3 * angle) + rng.uniform(-0.02, 0.02))
            ring.append([round(lon + reach_deg * math.sin(angle), 7), round(lat + reach_deg * math.cos(angle), 7)])
        rings.append([*ring, ring[0]])
    return rings


def geojson(rings: list[Ring]) -> str:
    features = [
        {
            "type": "Feature",
            "properties": {"name": f"Zone {number}", "reason": "NATURE", **LIMITS},
            "geometry": {"type": "Polygon", "coordinates": [ring]},
        }
        for number, ring in enumerate(rings)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, separators=(",", ":"))


def ed269(rings: list[Ring]) -> str:
    zones = [
        {
            "name": f"Zone {number}",
            "restriction": "PROHIBITED",
            "geometry": [{**LIMITS, "horizontalProjection": {"type": "Polygon", "coordinates": [ring]}}],
        }
        for number, ring in enumerate(rings)
    ]
    return json.dumps({"features": zones}, separators=(",", ":"))


def kml(rings: list[Ring]) -> str:
    placemarks = (
        f"<Placemark><name>Zone {number}</name><Polygon><extrude>1</extrude>"
        "<altitudeMode>relativeToGround</altitudeMode><outerBoundaryIs><LinearRing><coordinates>"
        + " ".join(f"{lon},{lat},120" for lon, lat in ring)
        + "</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>\n"
        for number, ring in enumerate(rings)
    )
    return f"<kml><Document>{''.join(placemarks)}</Document></kml>"


FORMATS: dict[str, Callable[[list[Ring]], str]] = {"GeoJSON": geojson, "ED-269": ed269, "KMZ": kml}


def save(text: str, path: Path) -> None:
    if text.startswith("<kml"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("doc.kml", text)
    else:
        path.write_text(text)


def cpu_s(binary: str, path: Path) -> float:
    """From the start of the process to one drone's first position, on one thread."""
    zone = {"area": {"file": str(path)}, "from_file": True}
    mission = {"lat": 47, "lon": 8, "drones": 1, "duration_s": 0, "zones": [zone]}
    command = [binary, "generate", "-", "--threads", "1", "--format", "csv"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=json.dumps(mission).encode(), capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    binary, rounds = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 5
    print("| Format | Zones in 20 MB | CPU, s | Against a tenth of the zones |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        for name, write in FORMATS.items():
            rings = make_rings(FILE_BYTES * 1000 // len(write(make_rings(1000))))
            save(write(rings[: len(rings) // 10]), small)
            save(write(rings), large)
            pairs = [(cpu_s(binary, small), cpu_s(binary, large)) for _ in range(rounds)]
            small_s, large_s = (statistics.median(times) for times in zip(*pairs, strict=True))
            print(f"| {name} | {len(rings):,} | {large_s:.2f} | {large_s / small_s:.1f} |")


if __name__ == "__main__":
    main()

"""Stands in for a platform: reads the live positions at LIVE_URL, and prints a line for each frame."""

import argparse
import json
import os
from collections.abc import Iterator
from itertools import islice

from websockets.sync.client import connect


def frames(url: str, token: str) -> Iterator[str]:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # An engine hands its proxy settings to every container, and the server is not behind that proxy.
    with connect(url, additional_headers=headers, proxy=None) as socket:
        drones = []
        for text in socket:
            message = json.loads(text)
            if message["type"] != "FeatureCollection":
                continue
            # A large frame comes in chunks.
            drones += message["features"]
            if message["chunk"] + 1 == message["chunks"]:
                first = f", the first at {drones[0]['geometry']['coordinates']}" if drones else ""
                yield f"frame {message['frame']} at {message['time']}: {len(drones)} drones{first}"
                drones = []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, help="stop after this many")
    count = parser.parse_args().frames
    for line in islice(frames(os.environ["LIVE_URL"], os.environ.get("SWARMTRACK_TOKEN", "").strip()), count):
        print(line, flush=True)

"""How much less CPU than the first release this build needs, on the missions that people fly. `benches/run` prints it.

A ratio to numba depends on the processor, so progress is measured against our own release, in alternating runs.
"""

import random
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FIRST_RELEASE = "0087c13"
WITH_KEY = "With the answer key"


def install_release(root: Path) -> str:
    """Builds the first release from this repository's history, once, and returns its binary."""
    if not (root / "bin/swarmtrack").exists():
        source = ["--git", Path.cwd().as_uri(), "--rev", FIRST_RELEASE]
        subprocess.run(["cargo", "install", "--quiet", "--locked", "--root", root, *source, "swarmtrack"], check=True)
    return str(root / "bin/swarmtrack")


def missions(roaming: Json) -> dict[str, Json]:
    """Variations on 10,000 roaming flocks of 10. Each has 100,000 drones."""
    dice = random.Random(1)

    def with_flock(**fields: object) -> Json:
        return {**roaming, "flocks": [{**roaming["flocks"][0], **fields}]}

    def routed(number: int) -> Json:
        start = {"east_m": number % 100 * 300 - 15_000, "north_m": number // 100 * 300 - 15_000}
        end = {axis: dice.uniform(-15_000, 15_000) for axis in start}
        return {"name": f"f{number}", "size": 10, "start": start, "route": [end]}

    return {
        "Roaming": roaming,
        WITH_KEY: roaming,
        "V formations": {**with_flock(rules={"slipstream": 1}), "wind": {"from_deg": 0, "speed_mps": 6}},
        "Leaders": with_flock(leader=True),
        "Fixed wings": with_flock(airframe="fixed_wing"),
        "Own routes": {**roaming, "flocks": [routed(number) for number in range(10_000)]},
        "Single drones": with_flock(size=1, copies=100_000),
    }

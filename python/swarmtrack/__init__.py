"""Flyable, repeatable drone swarm tracks: test traffic for drone-fleet platforms.

`generate` flies a mission and returns its reports, `answer_key` says what a platform should have noticed,
and `score` grades what it did notice. A `Simulation` is stepped and commanded by its caller.
"""

from . import _native
from ._errors import MissionError, MissionWarning
from ._flights import Simulation, answer_key, generate
from ._score import score

__all__ = ["MissionError", "MissionWarning", "Simulation", "answer_key", "generate", "score"]
__version__: str = _native.VERSION

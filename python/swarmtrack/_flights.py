"""Whole flights, and flights that their caller steps."""

from __future__ import annotations

import datetime
import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._errors import warn
from ._inputs import Document, content, document, pairs, word

if TYPE_CHECKING:
    import pyarrow as _pyarrow  # type: ignore[import-untyped, unused-ignore]

__all__ = ["Simulation", "answer_key", "generate"]

Names = str | Iterable[str]


def generate(
    mission: Document,
    *,
    fields: Names | None = None,
    flock: Names | None = None,
    per: Literal["drone", "flock"] | None = None,
    altitude: Literal["ellipsoid", "msl", "origin"] | None = None,
    decimals: int | None = None,
    crs: str | int | None = None,
    truth: bool | None = None,
    seed: int | None = None,
    duration_s: float | None = None,
    sample_hz: float | None = None,
    start_time: str | datetime.datetime | None = None,
    sector: int | None = None,
) -> _pyarrow.Table:
    """Flies a mission, and returns its reports with the CSV's columns.

    The keywords are the flags of `swarmtrack generate`. Those from `seed` on override the mission.
    """
    overrides = pairs(seed=seed, duration_s=duration_s, sample_hz=sample_hz, start_time=start_time, sector=sector)
    options = pairs(fields=fields, flock=flock, per=per, altitude=altitude, decimals=decimals, crs=crs, truth=truth)
    batches: list[_native._Batch] = []
    warn(_native.generate(document("mission", mission), overrides, options, batches.append))
    return _table(batches)


def answer_key(
    mission: Document,
    *,
    kinds: Names | None = None,
    seed: int | None = None,
    duration_s: float | None = None,
    sample_hz: float | None = None,
    start_time: str | datetime.datetime | None = None,
    sector: int | None = None,
) -> dict[str, Any]:
    """Flies a mission, and returns its answer key: the resolved `mission`, its `events` and a `summary`.

    `kinds` chooses the events. The other keywords override the mission, as in `generate`.
    """
    overrides = pairs(seed=seed, duration_s=duration_s, sample_hz=sample_hz, start_time=start_time, sector=sector)
    text, warnings = _native.answer_key(document("mission", mission), overrides, None if kinds is None else word(kinds))
    warn(warnings)
    key: dict[str, Any] = json.loads(text)
    return key


class Simulation:
    """A mission in flight. It flies only when told to, and then as fast as it can.

    The keywords override the mission, as in `generate`. After Ctrl-C it stays where it had got to, and can fly on.
    """

    def __init__(
        self,
        mission: Document,
        *,
        seed: int | None = None,
        duration_s: float | None = None,
        sample_hz: float | None = None,
        start_time: str | datetime.datetime | None = None,
    ) -> None:
        overrides = pairs(seed=seed, duration_s=duration_s, sample_hz=sample_hz, start_time=start_time)
        self._flight = _native.Simulation(document("mission", mission), overrides)
        self._warned: set[str] = set()
        self._warn_of_news()

    @property
    def t_s(self) -> float:
        """The present time, in seconds since the mission's start."""
        return self._flight.t_s()

    @property
    def has_ended(self) -> bool:
        """Whether it has flown to the mission's `duration_s`."""
        return self._flight.has_ended()

    def run_until(self, until_s: float) -> None:
        """Flies to this time, or on to the next tick if it falls between two."""
        self._flight.run_until(until_s)
        self._warn_of_news()

    def apply(self, command: Mapping[str, Any] | str) -> dict[str, Any]:
        """Applies a command now, and returns its `at_s` and `drone_count`. A refused one changes nothing."""
        at_s, drone_count, warnings = self._flight.apply(content(command))
        warn(warnings)
        return {"at_s": at_s, "drone_count": drone_count}

    def positions(
        self,
        *,
        fields: Names | None = None,
        flock: Names | None = None,
        per: Literal["drone", "flock"] | None = None,
        altitude: Literal["ellipsoid", "msl", "origin"] | None = None,
        decimals: int | None = None,
        crs: str | int | None = None,
    ) -> _pyarrow.Table:
        """Where every drone truly is now, with the columns and digits of `generate`."""
        options = pairs(fields=fields, flock=flock, per=per, altitude=altitude, decimals=decimals, crs=crs)
        return _table([self._flight.positions(options)])

    def events(self) -> list[dict[str, Any]]:
        """The answer key's events so far. Those of the present instant come with the next step."""
        return [json.loads(event) for event in self._flight.events(False)]

    def take_events(self) -> list[dict[str, Any]]:
        """Returns `events()` and forgets them, so that a long flight does not fill the memory."""
        return [json.loads(event) for event in self._flight.events(True)]

    def mission(self) -> dict[str, Any]:
        """The flight so far, as a mission that ends now and holds every command. Flying it gives this flight again."""
        flown: dict[str, Any] = json.loads(self._flight.mission())
        return flown

    def _warn_of_news(self) -> None:
        current = self._flight.warnings()
        news, self._warned = [text for text in current if text not in self._warned], set(current)
        warn(news, stacklevel=4)


def _table(batches: list[_native._Batch]) -> _pyarrow.Table:
    """A table that uses the batches' buffers without copying them."""
    # The command and pytest's start also import this package, and should not wait for pyarrow.
    import pyarrow

    types = {
        "time": pyarrow.timestamp("ms", tz="UTC"),
        "integer": pyarrow.int64(),
        "number": pyarrow.float64(),
        "flag": pyarrow.bool_(),
        "text": pyarrow.string(),
    }

    def array(kind: str, row_count: int, buffers: list[bytes | None]) -> _pyarrow.Array:
        wrapped = [None if buffer is None else pyarrow.py_buffer(buffer) for buffer in buffers]
        return pyarrow.Array.from_buffers(types[kind], row_count, wrapped)

    return pyarrow.Table.from_batches(
        pyarrow.RecordBatch.from_pydict({name: array(kind, row_count, buffers) for name, kind, buffers in columns})
        for row_count, columns in batches
    )

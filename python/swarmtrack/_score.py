"""Grades a platform's alerts and stored tracks."""

import json
import os
import pathlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Protocol, TypeAlias

from . import _native
from ._errors import MissionError, warn
from ._inputs import Document, Path, Source, content, document, pairs


class Frame(Protocol):
    """A pandas or Polars DataFrame, or a pyarrow Table."""

    @property
    def columns(self) -> Any: ...


Rows: TypeAlias = Iterable[Mapping[str, Any]] | Frame | Document


def score(
    key: Document,
    alerts: Rows | None = None,
    *,
    tracks: Rows | None = None,
    columns: Mapping[str, str] | None = None,
    kind_names: Mapping[str, str] | None = None,
    kinds: str | Iterable[str] | None = None,
    clock: Literal["mission", "wall"] | None = None,
    early_s: float | None = None,
    within_s: float | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    gate_m: float | None = None,
    report: Path | Iterable[Path] = (),
) -> dict[str, Any]:
    """Grades a platform's alerts, its stored positions, or both. The result's `passed` is the verdict.

    `alerts` and `tracks` are dicts, a DataFrame, a pyarrow Table, or the path of a CSV, JSON or NDJSON file. The
    keywords are the flags of `swarmtrack score`: `report` names files to write, ending in .html, .xml, .json or .txt.
    """
    if alerts is None and tracks is None:
        raise MissionError.of_field("alerts", "is required, unless there are tracks")
    settings = pairs(
        columns=columns, kind_names=kind_names, kinds=kinds, clock=clock, early_s=early_s, within_s=within_s,
        min_recall=min_recall, min_precision=min_precision, gate_m=gate_m,
    )  # fmt: skip
    paths = [pathlib.Path(path) for path in ([report] if isinstance(report, str | os.PathLike) else report)]
    sources = document("key", key), _rows("alerts", alerts), _rows("tracks", tracks)
    for path in paths:
        if path.exists() and any(isinstance(source, str) and path.samefile(source) for source in sources):
            raise MissionError.of_field("report", f"{path} is an input, and would be overwritten; name another file")
    text, *reports = _native.score(*sources, settings, ["json", *(path.suffix[1:] for path in paths)])
    for path, written in zip(paths, reports, strict=True):
        path.write_text(written, encoding="utf-8")
    result: dict[str, Any] = json.loads(text)
    warn(result["warnings"])
    return result


def _rows(name: str, rows: Any) -> Source | None:
    if rows is None:
        return None
    if isinstance(rows, Mapping | str | bytes | os.PathLike):
        return document(name, rows)
    if not isinstance(rows, Iterable) and not hasattr(rows, "columns"):
        raise TypeError(f"{name} must be dicts, a DataFrame or a path, not {type(rows).__name__}")
    return b"[" + b",\n".join(content(_without_gaps(name, row)) for row in _records(rows)) + b"]"


def _records(rows: Any) -> Iterator[object]:
    if hasattr(rows, "to_batches"):  # pyarrow
        for batch in rows.to_batches():
            yield from batch.to_pylist()
    elif hasattr(rows, "iter_rows"):  # Polars
        yield from rows.iter_rows(named=True)
    elif hasattr(rows, "reset_index"):  # pandas, whose time is often its index
        levels = [level for level in rows.index.names if level is not None and level not in rows.columns]
        yield from (rows.reset_index(levels) if levels else rows).to_dict("records")
    else:
        yield from rows


def _without_gaps(name: str, row: object) -> dict[str, object]:
    """Frames fill their empty cells with NaN or NaT, which differ from themselves and which JSON lacks."""
    if not isinstance(row, Mapping):
        raise TypeError(f"each of the {name} must be a dict, not {type(row).__name__}")
    return {str(column): None if (value != value) is True else value for column, value in row.items()}

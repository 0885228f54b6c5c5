"""What swarmtrack raises and warns of."""

import warnings
from collections.abc import Iterable


class MissionError(ValueError):
    """A mission, a command, an option or a file to grade was refused.

    `errors` has a dict with `path` and `message` for each bad field, as over HTTP. It is empty if the text could
    not be parsed at all, and the message then gives the line and column.
    """

    def __init__(self, message: str, problems: Iterable[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.errors: list[dict[str, str]] = [{"path": path, "message": text} for path, text in problems]

    @classmethod
    def of_field(cls, path: str, message: str) -> "MissionError":
        """The refusal of one field."""
        return cls(f"{path}: {message}", [(path, message)])


class MissionWarning(UserWarning):
    """Something was accepted, but may not be what was meant."""


def warn(messages: Iterable[str], stacklevel: int = 3) -> None:
    """By default, the warnings point at the line that called the function that calls this."""
    for message in messages:
        warnings.warn(message, MissionWarning, stacklevel=stacklevel)

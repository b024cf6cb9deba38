"""The two errors that a caller may want to tell from other `ValueError`s, and warnings."""

import inspect
import warnings
from os import PathLike


class InputError(ValueError):
    """A user's file cannot be read. Prints as ``path:line: message``."""

    def __init__(self, path: str | PathLike[str], line: int | None, message: str) -> None:
        super().__init__(path, line, message)
        self.path = path
        self.line = line
        self.message = message

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{where}: {self.message}"


class FormatError(ValueError):
    """Something saved by this library is damaged, of another kind, or from a newer release."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep the call. Python shows a warning only once for each line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, level)

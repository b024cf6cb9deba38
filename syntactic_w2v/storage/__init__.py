"""Atomic writes and format versions. Not part of the public API."""

from .archive import load_archive, save_archive
from .atomic import StrPath, atomic_path, check_writable
from .formats import Format
from .streams import open_input, open_output, read_lines

__all__ = [
    "Format",
    "StrPath",
    "atomic_path",
    "check_writable",
    "load_archive",
    "open_input",
    "open_output",
    "read_lines",
    "save_archive",
]

"""Atomic writes, temporary folders, locks, format versions, and the readers of text files. Not public API."""

from .archive import load_archive, save_archive
from .atomic import StrPath, atomic_path, check_writable, write_text
from .formats import Format
from .locks import exclusive
from .streams import check_text, open_input, open_output, open_text, read_lines
from .temporary import TemporaryFolder

__all__ = [
    "Format",
    "StrPath",
    "TemporaryFolder",
    "atomic_path",
    "check_text",
    "check_writable",
    "exclusive",
    "load_archive",
    "open_input",
    "open_output",
    "open_text",
    "read_lines",
    "save_archive",
    "write_text",
]

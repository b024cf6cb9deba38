"""What the tests need of a system, and what some systems lack."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
KILL = 9  # For `os.kill`: SIGKILL or, on Windows, the status with which to end the process at once.
KILLED = KILL if WINDOWS else -KILL


def _can_link():
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        Path(folder, "link").symlink_to(folder)
        return Path(folder, "link").is_dir()
    return False


HAS_LINKS = _can_link()

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
needs_fifo = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no pipes in folders")
needs_links = pytest.mark.skipif(not HAS_LINKS, reason="this system does not let us make symbolic links")


def use_the_same_text_files_everywhere():
    """Give `Path.write_text` and `read_text` Linux's defaults, so that a test's file has the bytes that it shows.

    This hides no fault of the package, which `test_system.py` holds to naming both of them itself.
    """
    write, read = Path.write_text, Path.read_text

    def write_text(path, data, encoding="utf-8", errors=None, newline="\n"):
        return write(path, data, encoding, errors, newline)

    def read_text(path, encoding="utf-8", *arguments, **options):
        return read(path, encoding, *arguments, **options)

    Path.write_text, Path.read_text = write_text, read_text

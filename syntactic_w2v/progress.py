"""Progress bars for terminals and notebooks."""

import os
import sys
import threading
import warnings
from functools import cache
from typing import Any


def shows_progress(show: bool | None) -> bool:
    """`show`, or by default whether this is a terminal or a notebook, and not a log."""
    if show is None:
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return show


def progress_bar(description: str, total: float | None, unit: str, show: bool | None) -> Any:
    """A tqdm bar, which is hidden unless `shows_progress`."""
    hidden = not shows_progress(show)
    return _bar_class()(desc=description, total=total, unit=f" {unit}", unit_scale=True, disable=hidden)


@cache
def _bar_class() -> Any:
    from tqdm import TqdmWarning

    # Without ipywidgets, tqdm warns and draws a text bar, which is all that we need.
    with warnings.catch_warnings(action="ignore", category=TqdmWarning):
        from tqdm.auto import tqdm

    # tqdm's own lock is shared with forked children, and one that is killed while it holds it hangs its parent.
    bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
    bar.set_lock(threading.RLock())
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: bar.set_lock(threading.RLock()))
    return bar

"""Progress bars for terminals and notebooks."""

import sys
import warnings
from typing import Any


def progress_bar(description: str, total: float | None, unit: str, show: bool | None) -> Any:
    """A tqdm bar. With `show=None` it appears in a terminal or a notebook, and stays out of logs."""
    with warnings.catch_warnings():
        # Without ipywidgets, tqdm warns and draws a text bar, which is all that we need.
        warnings.filterwarnings("ignore", "IProgress not found")
        from tqdm.auto import tqdm

    if show is None:
        show = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(desc=description, total=total, unit=f" {unit}", unit_scale=True, disable=not show)

"""The report's charts, as files and as inline SVG whose text stays text."""

import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...storage import open_output
from ..folder import FIGURE_FORMATS

Points = Sequence[tuple[float, float | None]]
Panels = Mapping[str, Mapping[str, Points]]  # For each panel's title, the points of each named series.

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
}
_METADATA = {"svg": ("Creator", "Date", "Format", "Type"), "pdf": ("Creator", "Producer", "CreationDate")}
COLOURS = [*matplotlib.colormaps["tab20"].colors[::2], *matplotlib.colormaps["tab20"].colors[1::2]]
_MARKERS = "osD^v"
_LONGEST_LABEL = 44
_UNUSED = re.compile(r' id="[a-zA-Z0-9.]+_\d+"|<style.*?</style>', re.DOTALL)


def _drawn(draw: Callable[..., Figure]) -> Callable[..., Markup]:
    @wraps(draw)
    def render(stem: Path, description: str, *arguments: Any, **options: Any) -> Markup:
        """Write the chart in each format, and return it for the page."""
        style = _STYLE | {"svg.hashsalt": description}  # The same ids on every run, and others in each chart.
        with matplotlib.style.context(["default", style]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # The browser has the fonts.
            figure = draw(*arguments, **options)
            for suffix in FIGURE_FORMATS:
                with open_output(stem.with_suffix(f".{suffix}")) as file:
                    figure.savefig(file, format=suffix, metadata=dict.fromkeys(_METADATA[suffix]))
                figure.set_layout_engine("none")  # It is laid out now, and that is most of the time.
        text = stem.with_suffix(".svg").read_text(encoding="utf-8")
        picture = _UNUSED.sub("", text[text.index("<svg") :])
        return Markup('<figure role="img" aria-label="{}">{}</figure>').format(description, Markup(picture))

    return render


@_drawn
def chart(panels: Panels, series: Sequence[str], x_label: str, *, lines: bool = True) -> Figure:
    """Panels side by side, over one legend. Each of the `series` looks the same in every chart."""
    columns = min(len(panels), 4 if len(panels) > 6 or len(panels) == 4 else 3)
    rows = math.ceil(len(panels) / columns)
    shown = [name for name in series if any(panel.get(name) for panel in panels.values())]
    labels = [_label(name) for name in shown]
    width = 11 if columns > 1 else 6.5
    per_line = max(1, int(width / (0.6 + 0.075 * max(map(len, labels)))))
    legend_height = 0.22 * math.ceil(len(shown) / per_line)
    figure = Figure((width, 2.7 * rows + legend_height + 0.2), layout="constrained")
    handles = {}
    for place, (title, panel) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=_label(title), xlabel=x_label)
        for number, name in enumerate(series):
            if points := panel.get(name):
                (handles[name],) = axes.plot(
                    [x for x, _ in points],
                    [math.nan if y is None else y for _, y in points],
                    color=COLOURS[number],
                    marker=_MARKERS[(number + number // 10) % len(_MARKERS)],
                    # Among a few series, each is smaller than the last, so that equal points all show.
                    markersize=(9 - 2.5 * number if len(series) < 4 else 3.5) if lines else 7,
                    linewidth=1.3,
                    linestyle=("-" if number < 10 else "--") if lines else "none",
                    alpha=0.9,
                )
        if all(isinstance(x, int) for points in panel.values() for x, _ in points):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend([handles[name] for name in shown], labels, loc="outside lower center", ncols=per_line)
    return figure


def _label(text: str) -> str:
    text = "".join(char if char.isprintable() else "\ufffd" for char in text)
    text = text if len(text) <= _LONGEST_LABEL else f"{text[:24]}…{text[-19:]}"
    return f" {text}" if text.startswith("_") else text  # Older Matplotlib hides such a label.

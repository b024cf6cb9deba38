"""Charts of estimates beside their uncertainty, as SVG. NaN or None leaves a value out."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...evaluation.tables import printable
from ...storage import StrPath, write_text

Floats = NDArray[np.float64]

# Pixels. A chart is narrow enough for its text to stay legible on a phone.
_WIDTH, _RIGHT, _LINE, _LETTER = 460, 440, 18, 7.2
_LONGEST_NAME = 24
_MOST_TICKS = {
    "Y": 6,
    "M": 4,
    "D": 4,
    "m": 2,
}  # For years, months, days and minutes, whose names grow longer.
_INK, _FAINT, _GRID, _BAND, _MARK = "#0b5fa5", "#57606a", "#e4e8ec", "#ccd2d9", "#b3470b"


@dataclass(frozen=True, repr=False)
class Chart:
    """A picture that a notebook shows, and that can be saved as SVG. The `plot` method of a result gives one.

    Attributes:
        title: What it shows, in words.

    Examples:
        >>> from syntactic_w2v import compare_corpora
        >>> from syntactic_w2v.datasets import make_treebank
        >>> corpora = {"early": make_treebank(500), "late": make_treebank(500, seed=1)}
        >>> result = compare_corpora(corpora, vector_size=8, epochs=3)
        >>> result.plot("king").save("king.svg")
    """

    title: str
    _svg: str

    def to_svg(self) -> str:
        """The picture, which needs no outside file.

        Returns:
            The text of an SVG file.
        """
        return self._svg

    def save(self, path: StrPath) -> None:
        """Write it to a file whose name ends in .svg.

        Args:
            path: The file to write, which is replaced if it exists.
        """
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"A chart is saved as SVG, so name the file as in chart.svg; got {path}.")
        write_text(path, self._svg)

    def __repr__(self) -> str:
        return f"<Chart: {printable(self.title)}>"

    def _repr_html_(self) -> str:
        return self._svg

    def _repr_svg_(self) -> str:
        return self._svg


def row_chart(
    title: str,
    names: Sequence[str],
    values: ArrayLike,
    *,
    label: str,
    interval: tuple[ArrayLike, ArrayLike] | None = None,
    noise: ArrayLike | None = None,
    captions: Iterable[str] = (),
) -> Chart:
    """A row for each name, with a point at its value, and a line for its `interval` or a band from 0 to `noise`."""
    values, noise, low, high = _floats(len(names), values, noise, *interval or (None, None))
    names = [_short(name) for name in names]
    left = 14 + _LETTER * max(map(len, names), default=0)
    drawing = _Drawing(title)
    top, bottom = drawing.y + 6, drawing.y + 6 + 22 * len(names)
    x = _Scale.around([values, noise, low, high], left + 8, _RIGHT)
    for tick in x.ticks:
        drawing.line([x(tick)] * 2, [top, bottom], _FAINT if tick == 0 else _GRID)
        drawing.text(x(tick), bottom + 15, f"{tick:g}", "middle")
    for row, name in enumerate(names):
        y = top + 11 + 22 * row
        drawing.text(left, y + 4, name, "end", "#1c2128")
        drawing.box(x(0), x(noise[row]), y - 8, y + 8, _BAND)
        drawing.line([x(low[row]), x(high[row])], [y, y], _INK, 2)
        drawing.dot(x(values[row]), y, hollow=values[row] <= noise[row])
    drawing.text((left + _RIGHT) / 2, bottom + 32, label, "middle")
    return drawing.finished(bottom + 38, captions)


def time_chart(
    title: str,
    spans: tuple[ArrayLike, ArrayLike],
    values: Sequence[float | None],
    *,
    label: str,
    dates: bool = False,
    interval: tuple[ArrayLike, ArrayLike] | None = None,
    noise: ArrayLike | None = None,
    frequency: ArrayLike | None = None,
    mark: tuple[float, float, float] | None = None,
    captions: Iterable[str] = (),
) -> Chart:
    """A line through the value of each period, with a bar for its `interval` or a band of `noise` about 0.

    Args:
        spans: The first and the last time of each period. With `dates`, they are days since 1970.
        frequency: Uses per million words, which are drawn below.
        mark: A time, between the ends of its interval.
    """
    first, last, points, noise, rate, low, high = _floats(
        len(values), *spans, values, noise, frequency, *interval or (None, None)
    )
    drawing, middle = _Drawing(title), (first + last) / 2
    top = drawing.y + 26
    bottom = end = top + 150
    x = _Scale(first.min(), last.max(), 52, _RIGHT)
    y = _Scale.around([points, noise, -noise, low, high], bottom, top)
    if (known := ~np.isnan(noise)).any():
        along = x(np.concatenate([first[known][:1], middle[known], last[known][-1:]]))
        reach = np.pad(noise[known], 1, "edge")
        drawing.area([*along, *along[::-1]], y(np.append(reach, -reach[::-1])), _BAND)
    drawing.axis(y, label)
    if frequency is not None:
        end = bottom + 84
        height = _Scale.around([rate], end, end - 50, n_ticks=2)
        drawing.axis(height, "uses per million words")
        edges = x(np.concatenate([first[:1], (last[:-1] + first[1:]) / 2, last[-1:]]))
        for start, stop, value in zip(edges[:-1], edges[1:], rate, strict=True):
            drawing.box(start + 0.5, stop - 0.5, height(value), end, "#8fb4d6")
    if mark is not None:
        drawing.box(x(mark[0]), x(mark[2]), top, bottom, _MARK, opacity=0.13)
        drawing.line([x(mark[1])] * 2, [top, bottom], _MARK, 1.5)
    drawing.line(x(middle[~np.isnan(points)]), y(points[~np.isnan(points)]), _INK, 2)
    for row, at in enumerate(x(middle)):
        drawing.line([at, at], [y(low[row]), y(high[row])], _INK)
        drawing.dot(at, y(points[row]), hollow=abs(points[row]) <= noise[row])
    for tick, name in _date_ticks(x.low, x.high) if dates else [(each, f"{each:.10g}") for each in x.ticks]:
        drawing.line([x(tick)] * 2, [end, end + 4], _FAINT)
        drawing.text(min(x(tick), _WIDTH - _LETTER * len(name) / 2), end + 18, name, "middle")
    return drawing.finished(end + 24, captions)


class _Scale:
    """From values to pixels, with round values for ticks."""

    def __init__(self, low: float, high: float, start: float, stop: float, n_ticks: int = 6) -> None:
        self.low, self.high, self.start, self.stop = low, high if high > low else low + 1, start, stop
        least = (self.high - low) / n_ticks
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
        step = steps[steps >= least * 0.999][0]
        self.ticks = np.arange(np.ceil(low / step), np.floor(self.high / step) + 1) * step + 0.0

    @classmethod
    def around(cls, columns: list[Floats], start: float, stop: float, n_ticks: int = 6) -> "_Scale":
        """One that holds 0 and all of these."""
        values = np.concatenate([[0.0], *columns])
        return cls(1.05 * np.nanmin(values), 1.05 * np.nanmax(values), start, stop, n_ticks)

    def __call__(self, values: Any) -> Any:
        return self.start + (values - self.low) / (self.high - self.low) * (self.stop - self.start)


class _Drawing:
    """The shapes of one chart. A shape with NaN among its coordinates is not drawn.

    Attributes:
        y: Where the last paragraph ended.
    """

    def __init__(self, title: str) -> None:
        self._title, self._shapes, self.y = title, list[str](), 0.0
        self._paragraph(title, "#1c2128")

    def text(self, x: float, y: float, text: str, anchor: str = "start", colour: str = _FAINT) -> None:
        self._shapes.append(
            f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(printable(text))}</text>'
        )

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str, width: float = 1) -> None:
        self._through("polyline", xs, ys, f'fill="none" stroke="{colour}" stroke-width="{width}"')

    def area(self, xs: ArrayLike, ys: ArrayLike, colour: str, opacity: float = 1) -> None:
        self._through("polygon", xs, ys, f'fill="{colour}" fill-opacity="{opacity}"')

    def box(
        self, left: float, right: float, top: float, bottom: float, colour: str, opacity: float = 1
    ) -> None:
        self.area([left, right, right, left], [top, top, bottom, bottom], colour, opacity)

    def dot(self, x: float, y: float, hollow: bool) -> None:
        if not np.isnan(x + y):
            fill = "white" if hollow else _INK
            self._shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{fill}" stroke="{_INK}"/>')

    def axis(self, y: _Scale, label: str) -> None:
        self.text(52, y.stop - 8, label)
        for tick in y.ticks:
            self.line([52, _RIGHT], [y(tick)] * 2, _FAINT if tick == 0 else _GRID)
            self.text(47, y(tick) + 4, f"{tick:g}", "end")

    def finished(self, bottom: float, captions: Iterable[str]) -> Chart:
        self.y = bottom
        for caption in captions:
            self._paragraph(caption, _FAINT)
        height = f"{self.y + 8:.0f}"
        return Chart(
            self._title,
            f'<svg xmlns="http://www.w3.org/2000/svg" class="tex2jax_ignore mathjax_ignore" role="img" '
            f'width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}" style="max-width:100%;height:auto" '
            f'font-family="sans-serif" font-size="13"><title>{escape(printable(self._title))}</title>'
            f'<rect width="100%" height="100%" fill="white"/>{"".join(self._shapes)}</svg>',
        )

    def _paragraph(self, text: str, colour: str) -> None:
        for line in textwrap.wrap(printable(text), int(_WIDTH / _LETTER)):
            self.y += _LINE
            self.text(2, self.y, line, colour=colour)

    def _through(self, shape: str, xs: ArrayLike, ys: ArrayLike, style: str) -> None:
        points = np.column_stack([xs, ys])
        if len(points) and not np.isnan(points).any():
            self._shapes.append(
                f'<{shape} points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}" {style}/>'
            )


def _floats(n: int, *columns: Any) -> list[Floats]:
    """Each as an array, with NaN for what is missing or infinite."""
    arrays = (np.full(n, np.nan) if each is None else np.array(each, float) for each in columns)
    return [np.where(np.isfinite(each), each, np.nan) for each in arrays]


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _date_ticks(first: float, last: float) -> list[tuple[float, str]]:
    """Starts of years, or of the longest shorter unit that comes twice between these days."""
    ends = np.array([round(first * 86400), round(last * 86400)], "datetime64[s]")
    for unit in _MOST_TICKS:
        offset = 1970 * (unit == "Y")
        low, high = ends.astype(f"datetime64[{unit}]").astype(np.int64) + offset
        if high - low >= 2:
            break
    whole = [
        int(tick) - offset for tick in _Scale(low, high, 0, 1, _MOST_TICKS[unit]).ticks if tick.is_integer()
    ]
    starts = np.array(whole, f"datetime64[{unit}]")
    days = starts.astype("datetime64[s]").astype(np.int64) / 86400
    return [(day, str(start)) for day, start in zip(days.tolist(), starts, strict=True) if day >= first]

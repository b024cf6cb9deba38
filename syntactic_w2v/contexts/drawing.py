"""Arcs over a sentence, as SVG that needs no script, style sheet, font or id."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MAX_ARROWS = 2000

_WORD_SIZE, _LABEL_SIZE, _MARGIN, _LEVEL = 15, 10.5, 14, 15
_PORT = 7  # Between the ends of two arrows on one word.
_RIGHTWARD, _LEFTWARD = "#1f6fb2", "#c2571a"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Arrow(NamedTuple):
    """An arc from the word at `start` to the context at `end`."""

    start: int
    end: int
    label: str | None
    weight: float


def draw(title: str, forms: Sequence[str], present: Sequence[bool], arrows: Sequence[Arrow]) -> str:
    """Arrows that point right go above the words, and the others below. Lighter arrows are fainter."""
    if len(arrows) > MAX_ARROWS:
        title, arrows = f"{title} (the first {MAX_ARROWS:,} of {len(arrows):,} arcs)", arrows[:MAX_ARROWS]
    above = _Side([arrow for arrow in arrows if arrow.start <= arrow.end], len(forms))
    below = _Side([arrow for arrow in arrows if arrow.start > arrow.end], len(forms))
    centres, right = _centres(forms, [above, below])
    line = 2 * _MARGIN + 24 + above.height
    width, height = max(right, _width(title, 12) + 2 * _MARGIN), line + below.height + 2 * _MARGIN
    words = [
        _text(form, centre, line + 5, _WORD_SIZE, "#1a1a1a" if shown else "#a0a0a0")
        for form, centre, shown in zip(forms, centres, present, strict=True)
    ]
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" height="{height}" '
            f'viewBox="0 0 {width:.0f} {height}" font-family="sans-serif" text-anchor="middle">',
            f"<title>{_escaped(title)}: {_escaped(' '.join(forms))}</title>",
            '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
            _text(title, _MARGIN, _MARGIN + 6, 12, "#666", ' text-anchor="start"'),
            *words,
            *above.shapes(centres, line - 13, -1, _RIGHTWARD),
            *below.shapes(centres, line + 13, 1, _LEFTWARD),
            "</svg>",
        ]
    )


class _Side:
    """The arrows on one side of the words, stacked so that short ones lie inside long ones."""

    def __init__(self, arrows: list[Arrow], n_words: int) -> None:
        self.arrows = sorted(arrows, key=lambda arrow: (abs(arrow.start - arrow.end), arrow.start))
        # Slot 2i is over word i, and slot 2i + 1 is between it and the next.
        taken = np.zeros((len(arrows) + 1, 2 * n_words), bool)
        self.levels = []
        ends = defaultdict(list)
        for number, arrow in enumerate(self.arrows):
            first, last = sorted(arrow[:2])
            slots = slice(2 * first + (first < last), 2 * last + (first == last))
            level = int(taken[:, slots].any(axis=1).argmin())
            taken[level, slots] = True
            self.levels.append(level + 1)
            # On each word, the ends of higher arrows are nearer the middle, so that nested arrows never cross.
            ends[first].append(((1, -level), number, first == arrow.start))
            ends[last].append(((0, level), number, first != arrow.start))
        self.height = _LEVEL * max(self.levels, default=0)
        self.room = {word: _PORT * len(found) for word, found in ends.items()}
        self.shifts = {
            (number, is_start): _PORT * (place - (len(found) - 1) / 2)
            for found in ends.values()
            for place, (_, number, is_start) in enumerate(sorted(found))
        }

    def shapes(self, centres: Sequence[float], base: float, away: int, colour: str) -> list[str]:
        lines, labels = [], []
        for number, (arrow, level) in enumerate(zip(self.arrows, self.levels, strict=True)):
            start = centres[arrow.start] + self.shifts[number, True]
            end = centres[arrow.end] + self.shifts[number, False]
            top = base + away * level * _LEVEL
            turn = float(np.clip((end - start) / 2, -6, 6))
            corner = top - away * 6
            lines.append(
                f'<g opacity="{0.2 + 0.8 * min(arrow.weight, 1):.2f}">'
                f'<path d="M{start:.1f} {base}V{corner}Q{start:.1f} {top} {start + turn:.1f} {top}'
                f'H{end - turn:.1f}Q{end:.1f} {top} {end:.1f} {corner}V{base + away * 5}" '
                f'fill="none" stroke="{colour}" stroke-width="{1.3 if arrow.weight <= 1 else 2.2}"/>'
                f'<path d="M{end:.1f} {base}l-3 {away * 6}h6z" fill="{colour}"/></g>'
            )
            if arrow.label:
                halo = ' stroke="#fff" stroke-width="5" stroke-linejoin="round" paint-order="stroke"'
                labels.append(_text(arrow.label, (start + end) / 2, top + 3.5, _LABEL_SIZE, colour, halo))
        return lines + labels


def _centres(forms: Sequence[str], sides: Sequence[_Side]) -> tuple[list[float], float]:
    """Where each word is, with room for the ends and labels of its arrows, and the width of them all."""
    rooms = [max(side.room.get(word, 0) for side in sides) for word in range(len(forms))]
    labels = defaultdict(list)
    for side in sides:
        for arrow in side.arrows:
            labels[max(arrow[:2])].append((min(arrow[:2]), _width(arrow.label or "", _LABEL_SIZE)))
    centres: list[float] = []
    right = 0.0
    for word, form in enumerate(forms):
        loops = [width for first, width in labels[word] if first == word]
        half = max(_width(form, _WORD_SIZE), rooms[word], *loops) / 2
        clear = [
            centres[first] + (rooms[first] + rooms[word]) / 2 + width + 10
            for first, width in labels[word]
            if first < word
        ]
        centres.append(max([right + _MARGIN + half, *clear]))
        right = centres[-1] + half
    return centres, right + _MARGIN


def _width(text: str, size: float) -> float:
    """A generous guess at the width of `text`, since the font is the viewer's."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return size * (0.6 * len(text) + 0.45 * wide + 0.15 * sum(map(str.isupper, text)))


def _text(text: str, x: float, y: float, size: float, colour: str, extra: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" font-size="{size}" fill="{colour}"{extra}>{_escaped(text)}</text>'


def _escaped(text: str) -> str:
    return html.escape(_NOT_XML.sub("\ufffd", text))

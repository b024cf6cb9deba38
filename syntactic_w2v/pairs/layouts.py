"""Which columns a pair file has, and what is wrong with a line that does not fit them."""

import re

from ._lines import Layout
from .rows import MOST_PAIRS

NOT_UTF8 = "This line is not UTF-8. Save the file as UTF-8."

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_PADDED_COUNT = re.compile(r" {2,}\d+ [^ ]", re.ASCII)  # As `uniq -c` begins a line.
_SPACED_KEYS = "If a word or context has a space in it, put tabs between the columns."


def columns(line: str) -> list[str]:
    """A line with a tab between its columns is cut at tabs only, and any other at spaces."""
    line = line.strip(" \t")
    return [column for cell in line.split("\t" if "\t" in line else " ") if (column := cell.strip(" "))]


def count_in(text: str) -> float | None:
    """The number that `text` spells, if it is a count."""
    return float(text) if _NUMBER.fullmatch(text) else None


def is_header(line: str) -> bool:
    """Whether the line names three columns. With two, "word context" may well be a pair."""
    names = columns(line.lower())
    return (
        len(names) == 3 and names[:2] == ["word", "context"] and names[2] in ("count", "weight", "frequency")
    )


def layout_of(line: str) -> Layout:
    """The layout that a file's first line shows."""
    cells, (first, *rest) = columns(line), _columns_after_count(line)
    may_lead = len(rest) == 2 and count_in(first) is not None
    if may_lead and (_PADDED_COUNT.match(line) or (len(cells) == 3 and count_in(cells[2]) is None)):
        return Layout.COUNT_FIRST
    return Layout.COUNT_LAST if len(cells) == 3 else Layout.PLAIN


def explain(line: str, layout: Layout, first_line: int) -> str:
    """Why the reader stopped at `line`, where line number `first_line` gave the layout."""
    if re.search("[\0\udc80-\udcff]", line):
        return NOT_UTF8
    cells = _columns_after_count(line) if layout == Layout.COUNT_FIRST else columns(line)
    shown = repr(line if len(line) <= 60 else line[:57] + "...")
    if len(cells) == 1:
        others = " Commas and semicolons do not separate columns." if re.search("[,;]", line) else ""
        return (
            f"{shown} has one column. Give a word and a context, with a space or a tab between them.{others}"
        )
    if len(cells) > 3:
        return f"{shown} has {len(cells)} columns, not a word, a context and perhaps a count. {_SPACED_KEYS}"
    if len(cells) != (2 if layout == Layout.PLAIN else 3):
        return (
            f"{shown} has {len(cells)} columns, and line {first_line} has {5 - len(cells)}. "
            f"Give a count on every line or on none. {_SPACED_KEYS}"
        )
    count = cells[0 if layout == Layout.COUNT_FIRST else 2]
    return (
        f"{count[:40]!r} in {shown} is not a count. Write one as 12, 0.5 or 1e6, from 0 to {MOST_PAIRS:.3g}. "
        f"{_SPACED_KEYS}"
    )


def _columns_after_count(line: str) -> list[str]:
    count, *rest = re.split("[ \t]", line.strip(" \t"), maxsplit=1)
    return [count, *columns("".join(rest))]

"""Which columns a pair file has, and what is wrong with a line that does not fit them."""

import re

import numpy as np

from ._lines import Layout
from .rows import MOST_PAIRS, Rows

NOT_UTF8 = "This line is not UTF-8 text. Save the file as UTF-8, or give a compressed file its suffix."
COUNT_NAMES = ("count", "weight", "frequency", "freq")

_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # A NUL, as in UTF-16, or bytes that did not decode.
_NUMBER = re.compile(r"(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_PADDED_COUNT = re.compile(r" {2,}\d+ [^ ]", re.ASCII)  # As `uniq -c` begins a line.
_HEADERS: dict[tuple[str, ...], Layout] = {
    ("word", "context"): Layout.PLAIN,
    **{("word", "context", name): Layout.COUNT_LAST for name in COUNT_NAMES},
    **{(name, "word", "context"): Layout.COUNT_FIRST for name in COUNT_NAMES},
}
_SPACED_KEYS = "If a word or context has a space in it, put tabs between the columns."


def columns(line: str) -> list[str]:
    """A line with a tab between its columns is cut at tabs only, and any other at spaces."""
    line = line.strip(" \t")
    return [column for cell in line.split("\t" if "\t" in line else " ") if (column := cell.strip(" "))]


def count_in(text: str) -> float | None:
    """The number that `text` spells, if it is a count."""
    return float(text) if (text.isdigit() and text.isascii()) or _NUMBER.fullmatch(text) else None


def layout_named(line: str) -> Layout | None:
    """The layout that `line` names, if it is a header."""
    return _HEADERS.get(tuple(columns(line.lower())))


def doubt_about_opening(first: str, second: str) -> str | None:
    """Why the first of a file's pairs, which may read well enough, is likely to be something else."""
    if _NOT_TEXT.search(first):
        return NOT_UTF8
    if [name for name in columns(first.lower()) if name not in COUNT_NAMES] == ["context", "word"]:
        return "This header puts the context before the word. Swap the two columns."
    if "\t" in second.strip(" \t") and "\t" not in first.strip(" \t"):
        return (
            f"{first[:60]!r} has no tab between its columns, and the next line has. "
            "If it is a title, remove it. If it is a pair, separate its columns alike."
        )
    return None


def doubt_about_rows(rows: Rows, layout: Layout) -> str | None:
    """Why a file whose every line fits is likely to be of another form. One or two lines say too little."""
    ids, counts = rows.table
    if len(ids) <= 2:
        return None
    words = [word for word, total in zip(rows.word_keys, rows.word_totals.tolist(), strict=True) if total]
    if all(len(key) > 2 and key[0] == key[-1] == '"' for keys in (words, rows.context_keys) for key in keys):
        return (
            "Every word and context is in quotes, which would be part of it. Save the file without quoting."
        )
    if layout == Layout.COUNT_FIRST and counts is not None and _are_row_numbers(counts[:1000]):
        return "The first column numbers the rows, and would be taken for counts. Save the file without it."
    if (
        layout == Layout.PLAIN
        and all(count_in(context) is not None for context in rows.context_keys)
        and all(" " in word for word in words)
    ):
        return (
            "Every word has a space in it and every context is a number, so these look like pairs with counts. "
            "Separate all three columns alike. If they are pairs, add a third column of 1."
        )
    return None


def _are_row_numbers(counts: np.ndarray) -> bool:
    return np.array_equal(counts, np.arange(1, len(counts) + 1))


def layout_of(line: str) -> Layout:
    """The layout that a file's first line shows."""
    cells, (first, *rest) = columns(line), _columns_after_count(line)
    may_lead = len(rest) == 2 and count_in(first) is not None
    if may_lead and (_PADDED_COUNT.match(line) or (len(cells) == 3 and count_in(cells[2]) is None)):
        return Layout.COUNT_FIRST
    return Layout.COUNT_LAST if len(cells) == 3 else Layout.PLAIN


def explain(line: str, layout: Layout, first_line: int) -> str:
    """Why the reader stopped at `line`, where line number `first_line` gave the layout."""
    if _NOT_TEXT.search(line):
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

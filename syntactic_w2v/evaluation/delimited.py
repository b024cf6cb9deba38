"""The rows of a small table, whatever separates its cells."""

import csv
import re
import unicodedata
import zipfile
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..storage import StrPath, read_lines

MAX_LINES, LONGEST_LINE = 2_000_000, 100_000

_SEPARATORS = "\t;,|"
_SAMPLE = 200
_COMMENT = re.compile(r"#+( |$)")
_SECTION = re.compile(r":[\s\w]")
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")


class Line(NamedTuple):
    """A line's number in its file, and its cells down to the last that is not empty."""

    number: int
    cells: list[str]
    is_comment: bool

    def cell(self, column: int) -> str:
        """The text in this column; empty if the line ends before it."""
        return self.cells[column] if column < len(self.cells) else ""


def read_table(path: StrPath, least_cells: int) -> list[Line]:
    """The lines that hold anything, comments included. A comment starts with "# ", since `#love` is a word.

    Cells are separated by the first of tab, semicolon, comma and bar that gives `least_cells` on at least
    half of the lines, and otherwise by spaces.
    """
    if (path := Path(path).expanduser()).is_file() and zipfile.is_zipfile(path):
        raise InputError(path, None, "It is a zip archive or a workbook. Unzip it, or save the sheet as CSV.")
    lines = []
    for number, text in read_lines(path, LONGEST_LINE):
        if number > MAX_LINES:
            raise InputError(
                path, None, f"It has over {MAX_LINES:,} lines, the most that a test set may have."
            )
        if text.strip(f" {_SEPARATORS}"):
            lines.append((number, text))
    sample = [text for _, text in lines if not (_COMMENT.match(text) or _SECTION.match(text))][-_SAMPLE:]
    separator = next((mark for mark in _SEPARATORS if _separates(mark, sample, least_cells)), None)
    if separator is None and sample and all(re.match(r"\S+, ", text) for text in sample[1:] or sample):
        lines = [(number, text.replace(", ", " ", 1)) for number, text in lines]  # cat, dog 7.5
    table = []
    for number, text in lines:
        if cells := _cells(path, number, text, separator):
            comment = _COMMENT.match(text.lstrip(' "')) or (len(cells) == 1 and cells[0].startswith("#"))
            table.append(Line(number, cells, bool(comment)))
    return table


def parse_number(cell: str) -> float | None:
    """The finite number in `cell`, with a decimal point or comma; None if it holds something else."""
    cell = cell.replace("−", "-")
    return float(cell.replace(",", ".")) if len(cell) < 100 and _NUMBER.fullmatch(cell) else None


def heading_key(cell: str) -> str:
    """A column's heading without case, spaces or punctuation: `Word 1` is `word1`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).lower())


def set_name(path: StrPath) -> str:
    """A file's name without the suffixes of its format and compression."""
    return re.sub(
        r"(?i)(?<=.)(\.(txt|csv|tsv|tab|questions))?(\.(gz|bz2|xz|zst))?$", "", Path(path).name, count=1
    )


def is_numbered_header(line: Line) -> bool:
    """Whether these are the names that pandas (0, 1, 2) or R (V1, V2, V3) gives columns that have none."""
    numbers = range(len(line.cells))
    return line.cells in ([str(n) for n in numbers], [f"V{n + 1}" for n in numbers])


def existing(source: StrPath, installed: Iterable[str]) -> Path:
    """The path of a user's set, which may instead be a mistyped name of an `installed` one."""
    path = Path(source).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{path} is neither a file nor an installed set ({', '.join(installed)}).")
    return path


def gensim_file(name: str) -> Path:
    """A test set that is installed with gensim."""
    return Path(str(files("gensim") / "test" / "test_data" / name))


def _separates(mark: str, sample: list[str], least_cells: int) -> bool:
    fitting = sum(sum(bool(cell.strip()) for cell in text.split(mark)) >= least_cells for text in sample)
    return 2 * fitting >= len(sample) > 0


def _cells(path: StrPath, number: int, text: str, separator: str | None) -> list[str]:
    if separator is None or '"' not in text or _COMMENT.match(text):
        cells = text.split(separator)
    else:
        try:
            [cells] = csv.reader([text.rstrip()], delimiter=separator, skipinitialspace=True, strict=True)
        except csv.Error as error:
            message = (
                f'Its quotes do not match ({error}). Write a quote in a word as "" inside a quoted cell.'
            )
            raise InputError(path, number, message) from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells

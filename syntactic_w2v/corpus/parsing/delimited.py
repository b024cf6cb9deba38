"""CSV and TSV as spreadsheets and programs save them: their rows, and the types of their columns."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError, warn
from ...extras import import_extra
from ...storage import read_lines
from ...storage.streams import plain_suffix

if TYPE_CHECKING:
    import pandas as pd

_HEADER_LINES = 30  # The header may follow a title and notes, but no later than this.
_LONGEST_CELL = 1 << 28
_ONE_COLUMN = "\x1f"  # A separator that no text holds.
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

_MISSING = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"]
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d*)")  # Not 007, which is a name.
# By the decimal mark. Thousands are marked by the other one, or by a space.
_NUMBERS = {
    point: re.compile(
        rf"[+-]?((0|[1-9]\d*|[1-9]\d{{0,2}}([{group}\s]\d{{3}})+)(\{point}\d+)?|\{point}\d+)([eE][+-]?\d+)?"
    )
    for point, group in [(".", ","), (",", ".")]
}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d.*)?")
_HAS_YEAR = re.compile(r"(?=.{8,40}$).*\b\d{4}\b")
_DATES = [
    *(
        mark.join(order)
        for order in [("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d")]
        for mark in "/-"
    ),
    *("%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y"),
]


def read_rows(path: Path, column: str) -> Iterator[tuple[int, list[str], str]]:
    """The header and each row that holds anything, all of one width, with its line's number and the separator.

    The header is the row that names `column`, which thereby tells the separator too.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = (line for _, line in read_lines(path))
    first = list(islice(lines, _HEADER_LINES))
    start, separator, header = _find_header(path, first, column)
    names = [name.strip() for name in header]
    yield start, names, separator
    body = chain(first[start:], lines)
    if separator == "\t" and path.is_file() and _has_a_row_on_each_line(path, start, len(header)):
        rows: Iterable[tuple[int, list[str]]] = enumerate(map(_tab_cells, body), start + 1)
    else:
        rows = _quoted_rows(path, body, separator, start)
    width, needed = len(header), max(2, [name.casefold() for name in names].index(column.casefold()) + 1)
    for number, row in rows:
        if row == header or not any(
            cell and not cell.isspace() for cell in row
        ):  # Files are joined with `cat`.
            continue
        if len(row) != width:
            if len(row) < min(needed, width) or any(map(str.strip, row[width:])):
                raise InputError(
                    path,
                    number,
                    f"This row has {len(row)} cell{'s' * (len(row) > 1)}, and the header has {width}. "
                    f'Put text that holds {separator!r} or a line break in double quotes, and write " as "".',
                )
            row = (row + [""] * width)[:width]
        yield number, row, separator


def _find_header(path: Path, lines: list[str], column: str) -> tuple[int, str, list[str]]:
    separators = "\t,;|" if plain_suffix(path) in (".tsv", ".tab") else ",;\t|"
    readings = [
        (
            number,
            separator,
            next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), []),
        )
        for number, line in enumerate(lines, 1)
        for separator in separators
    ]
    found = [each for each in readings if column.casefold() in (cell.strip().casefold() for cell in each[2])]
    if not found:
        _, _, likely = max(readings[:20], key=lambda each: _count_names(each[2]), default=(0, "", []))
        raise InputError(
            path,
            None,
            f"No header names the column {column!r}. Set text to one of {likely!r:.300}, or, if these "
            "are not names, add a first line that names the columns.",
        )
    # A title may be the column's name too, but it stands alone in its row.
    number, separator, header = next((each for each in found if _count_names(each[2]) > 1), found[0])
    return number, separator if len(header) > 1 else _ONE_COLUMN, header


def _count_names(cells: list[str]) -> int:
    """How many cells are filled, if all are as short as names are."""
    return sum(bool(cell.strip()) for cell in cells) if all(len(cell) < 200 for cell in cells) else 0


def _has_a_row_on_each_line(path: Path, start: int, width: int) -> bool:
    """If so, an odd quote is text, as most programs write TSV. An indented line may be inside quotes."""
    lines = (line for _, line in islice(read_lines(path), start, None) if line.strip())
    return all(line.count("\t") == width - 1 and line[0] != "\t" for line in lines)


def _tab_cells(line: str) -> list[str]:
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in line.split("\t")]


def _quoted_rows(
    path: Path, lines: Iterable[str], separator: str, start: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = start + 1
    try:
        for row in reader:
            yield number, row
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            path,
            number,
            f"A quoted cell in this row does not end as it should ({error}). Check that the file is whole, and "
            'write a " within quotes as "".',
        ) from None


def typed(cells: pd.Series, name: str, decimal_commas: bool) -> pd.Series:
    """Cells of text as the numbers, truth values or dates that they all are, or else as they were.

    Args:
        decimal_commas: Whether the file's separator hints that 1.234 may be over a thousand.
    """
    cells = cells.str.strip().replace("", None)
    filled = cells.mask(cells.isin(_MISSING))
    values = filled.dropna().unique().tolist()
    if not values:
        return cells
    if all(value.lower() in ("true", "false") for value in values):
        return filled.map(lambda value: value.lower() == "true", na_action="ignore")
    if all(map(_WHOLE.fullmatch, values)):
        # Beside a gap they become floats, which hold fewer digits.
        fits = max(abs(int(value[:30])) for value in values) < 2 ** (53 if filled.hasnans else 63)
        return import_extra("pandas", "tables").to_numeric(filled) if fits else cells
    points = [point for point, pattern in _NUMBERS.items() if all(map(pattern.fullmatch, values))]
    if len(points) > 1 and (decimal_commas or any("," in value for value in values)):
        marked = [value for value in values if "," in value or "." in value]
        if marked:
            return _left_as_text(cells, name, f"{marked[0]} may have a decimal mark or mark thousands")
    if points:
        digits = filled.str.replace(rf"[^\deE+\-{points[0]}]", "", regex=True).str.replace(",", ".")
        return import_extra("pandas", "tables").to_numeric(digits)
    dates = dated(filled, name)
    return cells if dates is filled else dates


def dated(cells: pd.Series, name: str) -> pd.Series:
    """Cells of text as dates, if they all are in one spelling that has one meaning, or else as they were."""
    pandas, values = import_extra("pandas", "tables"), cells.dropna().unique().tolist()
    if not values or not all(map(_HAS_YEAR.match, values)):
        return cells
    readings = []
    if all(map(_ISO_DATE.fullmatch, values)):
        spellings = ["ISO8601"]
    else:
        spellings = [date + time for date in _DATES for time in ("", " %H:%M", " %H:%M:%S", " %I:%M:%S %p")]
    in_zones = bool(re.search(r":\d\d(\.\d+)? ?(Z|[+-]\d)", values[0]))
    for spelling in spellings:
        try:
            pandas.to_datetime(values[0], format=spelling)
            readings.append(pandas.to_datetime(cells, format=spelling, utc=in_zones))
        except ValueError:
            continue
    if len(readings) > 1 and not readings[0].equals(readings[1]):
        unclear = cells[(readings[0] != readings[1]) & cells.notna()].iloc[0]
        return _left_as_text(cells, name, f"{unclear} may have the day or the month first")
    return readings[0] if readings else cells


def _left_as_text(cells: pd.Series, name: str, reason: str) -> pd.Series:
    warn(f"The column {name!r} is kept as text, since {reason}. Convert it in corpus.documents with pandas.")
    return cells

"""Users' strings and files as documents of clean lines."""

import json
import re
import reprlib
from collections.abc import Iterable, Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ...storage import read_lines

FOLDER_SUFFIXES = (".txt", ".text", ".jsonl", ".ndjson")  # In a folder, a .json file is likelier metadata.
DOCUMENT_UNITS = ("paragraph", "line", "file")

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_COMPRESSION = re.compile(r"\.(gz|bz2|xz)$")
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_LINE_END = re.compile(r"\r\n?|\n")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Document(NamedTuple):
    """A text, read lazily. An empty line ends a paragraph. Tabs separate the tokens of pretokenized lines."""

    id: str
    lines: Iterable[str]


def read_texts(texts: Iterable[Any], pretokenized: bool) -> Iterator[Document]:
    """A document for each text, numbered from 1."""
    for index, text in enumerate(texts):
        try:
            lines = _lines_of(text, pretokenized)
        except (TypeError, ValueError) as error:
            raise type(error)(f"texts[{index}] {error}") from None
        yield Document(str(index + 1), lines)


def read_files(paths: Iterable[Path], field: str | None, unit: str, pretokenized: bool) -> Iterator[Document]:
    """The documents of text and JSON Lines files, numbered from 1 unless their records have an `id`."""
    numbers = count(1)
    for path in paths:
        name = _COMPRESSION.sub("", path.name.lower())
        if name.endswith(".conllu"):
            raise InputError(
                path, None, "This is parsed already. Read it with Corpus.from_conllu or `compile`."
            )
        if field is not None or name.endswith(_JSON_SUFFIXES):
            for given, lines in _records(path, "text" if field is None else field, pretokenized):
                number = str(next(numbers))
                yield Document(given or number, lines)
        else:
            for unit_lines in _units(_plain_lines(path, pretokenized), unit):
                yield Document(str(next(numbers)), unit_lines)


def _words(text: str) -> list[str]:
    return _CONTROL.sub(" ", text.replace("\ufeff", "")).split()


def _clean(line: str, pretokenized: bool) -> str:
    return ("\t" if pretokenized else " ").join(_words(line))


def _lines_of(text: Any, pretokenized: bool) -> list[str]:
    if isinstance(text, str):
        lines = [_clean(line, pretokenized) for line in _LINE_END.split(text)]
    elif not isinstance(text, list | tuple):
        raise TypeError(f"must be a string; got {reprlib.repr(text)}.")
    elif not pretokenized:
        raise TypeError("is a list, not a string. If it holds tokens, use the pretokenized option.")
    else:
        sentences = text if all(isinstance(item, list | tuple) for item in text) else [text]
        lines = ["\t".join(map(_token, sentence)) for sentence in sentences]
    if any(map(_SURROGATE.search, lines)):
        raise ValueError("holds half of a surrogate pair, which is not Unicode text. Remove or replace it.")
    return lines


def _token(token: Any) -> str:
    if not isinstance(token, str):
        raise TypeError(f"must hold tokens, or lists of tokens, as strings; got {reprlib.repr(token)}.")
    if not (words := _words(token)):
        raise ValueError(f"holds the blank token {token!r}. Remove it.")
    return " ".join(words)


def _plain_lines(path: Path, pretokenized: bool) -> Iterator[str]:
    for number, line in read_lines(path):
        if number == 1 and _JSON_OBJECT.match(line):
            raise InputError(path, 1, "This looks like JSON Lines. Set field to the name of its text field.")
        if "\0" in line:
            raise InputError(path, number, "This line holds a NUL byte. Save the file as UTF-8 text.")
        yield _clean(line, pretokenized)


def _units(lines: Iterator[str], unit: str) -> Iterable[Iterable[str]]:
    if unit == "file":
        return [lines]
    if unit == "line":
        return ([line] for line in lines if line)
    return (paragraph for filled, paragraph in groupby(lines, bool) if filled)


def _records(path: Path, field: str, pretokenized: bool) -> Iterator[tuple[str, list[str]]]:
    for number, line in read_lines(path):
        if not line.strip():
            continue
        try:
            record = _record(line, field)
        except ValueError as error:
            raise InputError(path, number, str(error)) from None
        try:
            lines = _lines_of(record[field], pretokenized)
        except (TypeError, ValueError) as error:
            raise InputError(path, number, f"The field {field!r} {error}") from None
        given = record.get("id")
        yield _SURROGATE.sub("\ufffd", _clean("" if given is None else str(given), False)), lines


def _record(line: str, field: str) -> dict[str, Any]:
    remedy = "JSON Lines has one whole object on each line."
    try:
        record = json.loads(line.lstrip("\ufeff"))  # Files joined with `cat` keep their byte order marks.
    except (ValueError, RecursionError) as error:
        raise ValueError(f"This is not JSON ({getattr(error, 'msg', error)}). {remedy}") from None
    if not isinstance(record, dict):
        raise ValueError(f"This is not a JSON object. {remedy}")
    if field not in record:
        raise ValueError(f"There is no field {field!r}. Set field to one of {reprlib.repr(list(record))}.")
    return record

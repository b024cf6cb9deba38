"""Documents cut into shards, the units of parsing and of resuming. The cuts depend on the text alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from .reading import Document

LONGEST_PASSAGE = 20_000  # characters

# Where to cut a longer paragraph, best first. Each pattern runs to the last such place.
_CLOSERS = "[\"'’”»)\\]」』]*"
_LINE_END = re.compile(r"(?s).*\n")
_SENTENCE_ENDS = [
    re.compile(rf"(?s).*[.!?]{_CLOSERS}\n"),
    re.compile(rf"(?s).*(?:\w{{4}}[.!?]{_CLOSERS} |[。！？।؟]{_CLOSERS})"),  # Not after "Dr." or "e.g.".
    re.compile(rf"(?s).*[.!?]{_CLOSERS} "),
    _LINE_END,
]
_WORD_END = re.compile(r"(?s).* ")
_TOKEN_END = re.compile(r"(?s).*\t")


class Passage(NamedTuple):
    """A paragraph, or a piece of a very long one. No sentence runs from one passage into the next."""

    document: str | None  # The id of the document that starts here.
    text: str
    starts_mid_sentence: bool = False
    ends_mid_sentence: bool = False


@dataclass(frozen=True)
class Shard:
    number: int
    passages: list[Passage]
    size: int  # characters


def cut_shards(documents: Iterable[Document], shard_size: int, pretokenized: bool) -> Iterator[Shard]:
    """Runs of whole passages, each ending as soon as it has `shard_size` characters."""
    number, size = 0, 0
    passages: list[Passage] = []
    for document in documents:
        for passage in _passages(document, pretokenized):
            passages.append(passage)
            size += len(passage.text)
            if size >= shard_size:
                yield Shard(number, passages, size)
                number, passages, size = number + 1, [], 0
    if passages:
        yield Shard(number, passages, size)


def _passages(document: Document, pretokenized: bool) -> Iterator[Passage]:
    name: str | None = document.id
    broken = False
    for filled, lines in groupby(document.lines, bool):
        for text, breaks in _pieces(lines, pretokenized) if filled else ():
            yield Passage(name, text.strip(), broken, breaks)
            name, broken = None, breaks


def _pieces(lines: Iterable[str], pretokenized: bool) -> Iterator[tuple[str, bool]]:
    """The pieces of one paragraph, and whether each had to stop inside a sentence."""
    held: list[str] = []
    size = 0
    for line in lines:
        held.append(line)
        size += len(line) + 1
        if size > LONGEST_PASSAGE:
            text, start = "\n".join(held), 0
            while len(text) - start > LONGEST_PASSAGE:
                stop, breaks = _cut(text, start, pretokenized)
                yield text[start:stop], breaks
                start = stop + text[stop].isspace()
            held, size = [text[start:]], len(text) - start + 1
    yield "\n".join(held), False


def _cut(text: str, start: int, pretokenized: bool) -> tuple[int, bool]:
    furthest = start + LONGEST_PASSAGE
    for pattern in [_LINE_END] if pretokenized else _SENTENCE_ENDS:
        if match := pattern.match(text, start, furthest):
            return match.end(), False
    match = (_TOKEN_END if pretokenized else _WORD_END).match(text, start, furthest)
    return (match.end() if match else furthest), True

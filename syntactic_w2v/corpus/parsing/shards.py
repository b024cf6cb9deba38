"""Documents cut into shards, the units of parsing and of resuming. The cuts depend on the text alone."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from .reading import TextDocument

LONGEST_PARAGRAPH = 20_000  # characters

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


class Paragraph(NamedTuple):
    """A paragraph, or a piece of a very long one. No sentence runs from one into the next."""

    document: str | None  # The id of the document that starts here.
    text: str
    starts_mid_sentence: bool = False
    ends_mid_sentence: bool = False
    follows_blank_line: bool = False  # Within its document.


class TextShard(NamedTuple):
    number: int
    paragraphs: list[Paragraph]
    size: int  # characters


def paragraphs_of(documents: Iterable[TextDocument], pretokenized: bool) -> Iterator[Paragraph]:
    for document in documents:
        name: str | None = document.id
        broken = False
        for filled, lines in groupby(document.lines, bool):
            is_later = name is None
            for text, breaks in cut_paragraph(lines, LONGEST_PARAGRAPH, pretokenized) if filled else ():
                yield Paragraph(name, text.strip(), broken, breaks, is_later)
                name, broken, is_later = None, breaks, False


def cut_shards(paragraphs: Iterable[Paragraph], shard_size: int) -> Iterator[TextShard]:
    """Runs of whole paragraphs, each ending as soon as it has `shard_size` characters."""
    number, size = 0, 0
    held: list[Paragraph] = []
    for paragraph in paragraphs:
        held.append(paragraph)
        size += len(paragraph.text)
        if size >= shard_size:
            yield TextShard(number, held, size)
            number, held, size = number + 1, [], 0
    if held:
        yield TextShard(number, held, size)


def cut_paragraph(lines: Iterable[str], longest: int, pretokenized: bool) -> Iterator[tuple[str, bool]]:
    """Pieces of at most `longest` characters, and whether each had to stop inside a sentence."""
    held: list[str] = []
    size = 0
    for line in lines:
        held.append(line)
        size += len(line) + 1
        if size > longest:
            text, start = "\n".join(held), 0
            while len(text) - start > longest:
                stop, breaks = _cut(text, start, start + longest, pretokenized)
                yield text[start:stop], breaks
                start = stop + text[stop].isspace()
            held, size = [text[start:]], len(text) - start + 1
    yield "\n".join(held), False


def _cut(text: str, start: int, furthest: int, pretokenized: bool) -> tuple[int, bool]:
    for pattern in [_LINE_END] if pretokenized else _SENTENCE_ENDS:
        if match := pattern.match(text, start, furthest):
            return match.end(), False
    match = (_TOKEN_END if pretokenized else _WORD_END).match(text, start, furthest)
    return (match.end() if match else furthest), True

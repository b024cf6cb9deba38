"""Analogy sets as they are published: Google, MSR and BATS."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..storage import StrPath
from ..storage.delimited import heading_key, is_numbered_header
from ..storage.streams import check_encoding, plain_suffix
from ..storage.system import in_order
from .set_files import Line, existing, gensim_file, read_table, set_name
from .sets import MSR_TAG, Analogies, Groups, QuestionsByCategory

AnalogySource = Analogies | StrPath | QuestionsByCategory | None
_Categories = dict[str, list[Sequence[Any]]]

MAX_QUESTIONS = 2_000_000

_HEADER_LINES = 100
_WORD_HEADINGS = [
    ("word1", "word2", "word3", "word4"),
    ("word1", "word2", "word3", "target"),
    ("w1", "w2", "w3", "w4"),
    ("worda", "wordb", "wordc", "wordd"),
    *(("a", "b", "c", last) for last in ("d", "answer", "target", "expected")),
]
_PAIR_HEADER = re.compile(r"(word[1a]?|w1|source|term1?|a) (answers?|targets?|word[2b]|w2|term2|b)")
_CATEGORY_HEADINGS = ("category", "type", "section", "relation")
_SUFFIXES = {".txt", ".csv", ".tsv", ".questions"}


def load_analogies(
    source: AnalogySource = None, *, groups: Groups | None = None, encoding: str = "utf-8"
) -> Analogies:
    """Read a set of analogy questions.

    Args:
        source: A file or a folder in Google's, MSR's or BATS's format, an `Analogies`, or a mapping from
            categories to `(a, b, c, answer)` tuples. None or "google" gives Google's set, which comes with
            gensim.
        groups: A mapping from the name of a group to the categories that it pools, in place of the set's own
            groups.
        encoding: The encoding of your files, such as "cp1252".

    Returns:
        The questions.

    Examples:
        >>> from syntactic_w2v.evaluation import load_analogies
        >>> load_analogies("google")
        <Analogies 'google': 19,544 questions in 14 categories>
    """
    if isinstance(source, Analogies):
        analogies = source
    elif isinstance(source, Mapping):
        analogies = Analogies(source)
    elif source is None or source == "google":
        analogies = _google()
    elif isinstance(source, list | tuple):
        raise TypeError(
            'Questions go under their categories, as in {"family": [("boy", "girl", "son", "daughter")]}.'
        )
    else:
        path = existing(source, ["google"])
        check_encoding(encoding)
        if path.is_dir():
            analogies = _read_folder(path, encoding)
        else:
            analogies = Analogies(_read_file(path, encoding), name=set_name(path))
    return analogies if groups is None else analogies.with_groups(groups)


@cache
def _google() -> Analogies:
    return Analogies(_read_file(gensim_file("questions-words.txt"), "utf-8"), name="google")


def _read_folder(folder: Path, encoding: str) -> Analogies:
    """MSR's two files, or a category for each file and a group for each subfolder, as in BATS."""
    found = [
        path for path in in_order(folder.rglob("*")) if _is_data(path.relative_to(folder)) and path.is_file()
    ]
    paths = [path for path in found if _answers_file(path)]
    paths = paths or [path for path in found if _SUFFIXES.intersection(map(str.lower, path.suffixes))]
    if not paths:
        raise InputError(folder, None, "This folder has no .txt, .csv, .tsv or .questions file of analogies.")
    categories: _Categories = {}
    groups = defaultdict(list)
    for path in paths:
        for category, questions in _read_file(path, encoding).items():
            if category in categories:
                raise InputError(path, None, f"Another file has the category {category!r} too. Rename one.")
            categories[category] = questions
            if path.parent != folder and not _answers_file(path):
                groups[path.parent.name].append(category)
        _check_size(folder, sum(map(len, categories.values())))
    analogies = Analogies(categories, name=folder.resolve().name)
    return analogies.with_groups({**analogies.groups, **groups})


def _is_data(path: Path) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return not hidden and not path.name.lower().startswith(("readme", "licen"))


def _read_file(path: Path, encoding: str) -> _Categories:
    answers = _answers_file(path)
    categories = _read_msr(path, answers, encoding) if answers else _read_lines(path, encoding)
    if not any(categories.values()):
        raise InputError(
            path,
            None,
            "It has no questions. Expected four words a line, or at least two lines of word pairs.",
        )
    return categories


def _answers_file(path: Path) -> Path | None:
    """The NAME.answers beside NAME.questions, if there is one."""
    other = path.with_name(re.sub(r"(?i)\.questions(?=(\.\w+)?$)", ".answers", path.name))
    return other if other != path and other.is_file() else None


def _read_lines(path: Path, encoding: str) -> _Categories:
    lines = [line for line in read_table(path, 2, encoding) if not line.is_comment]
    for position, line in enumerate(lines[:_HEADER_LINES]):
        if _is_section(line):
            break
        # Below the first question, "source target" and "a b c d" are words. A table may have a second header row.
        is_table = len(line.cells) > 2 and max(map(len, line.cells)) > 1
        if [len(row.cells) for row in lines[:position]].count(len(line.cells)) > is_table:
            continue
        headings = [heading_key(cell) for cell in line.cells]
        # Joined files repeat their header.
        body = (row for row in lines[position + 1 :] if row.cells != line.cells)
        if tuple(headings) in _WORD_HEADINGS or _is_pair_header(line) or is_numbered_header(line.cells):
            lines = list(body)
            break
        for names in _WORD_HEADINGS:
            if set(names) <= set(headings):
                return _read_columns(path, headings, names, list(body))
        if len(set(headings) & set(_WORD_HEADINGS[0])) > 1:
            raise InputError(path, line.number, "This header needs word1, word2, word3 and word4.")
    if plain_suffix(path) == ".questions" and all(len(line.cells) == 3 for line in lines):
        raise InputError(path, None, f"Its questions lack answers. Put {set_name(path)}.answers beside it.")

    sections: dict[str, list[Line]] = {}
    section = set_name(path)
    for line in lines:
        if _is_section(line):
            section = " ".join(line.cells).removeprefix(":").strip()
            sections.setdefault(section, [])
        else:
            sections.setdefault(section, []).append(line)
    widths = [len(line.cells) for members in sections.values() for line in members]
    if 2 * widths.count(2) > len(widths):
        _check_size(path, sum(len(members) * (len(members) - 1) for members in sections.values()))
        return {name: _cross(path, members) for name, members in sections.items()}
    categories: _Categories = {}
    for name, members in sections.items():
        if not members:
            categories.setdefault(name, [])
        for line in members:
            tag, question = _question(path, line)
            categories.setdefault(tag or name, []).append(question)
    return categories


def _is_pair_header(line: Line) -> bool:
    return _PAIR_HEADER.fullmatch(" ".join(map(heading_key, line.cells))) is not None


def _is_section(line: Line) -> bool:
    """Whether this is `: name` or `:name`, and not a question that starts with a word such as `:)`."""
    first = line.cells[0]
    return first == ":" or first.startswith(": ") or (first.startswith(":") and len(line.cells) == 1)


def _question(path: Path, line: Line) -> tuple[str | None, list[str]]:
    """Four words, and the MSR tag that may stand among them."""
    words = line.cells if len(line.cells) >= 4 else " ".join(line.cells).split()
    tags = [word for word in words if MSR_TAG.fullmatch(word)] if len(words) == 5 else []
    words = [word for word in words if word not in tags]
    if len(words) != 4 or not all(words):
        found = sum(map(bool, line.cells))
        raise InputError(
            path,
            line.number,
            f'Expected four words, or ": category", and found {found}. Start a comment with "# ". A table '
            "with other columns needs the headings word1, word2, word3, word4 and category.",
        )
    return (tags[0] if tags else None), words


def _cross(path: Path, lines: list[Line]) -> list[Sequence[Any]]:
    """A question for every two of the `word answer/answer` lines. The first answer stands for the example."""
    if lines and _is_pair_header(lines[0]):
        lines = lines[1:]
    slashed = [[line for line in lines if "/" in line.cell(column)] for column in (0, 1)]
    if len(slashed[0]) > 1 and not slashed[1]:
        raise InputError(path, slashed[0][0].number, "The answers come second: `ant<tab>insect/bug`.")
    pairs = []
    for line in lines:
        listed = line.cell(1).split("/" if "/" in line.cell(1) else ",")  # As vecto reads them.
        answers = tuple(answer.strip() for answer in listed if answer.strip())
        if len(line.cells) != 2 or not line.cells[0] or not answers:
            raise InputError(
                path,
                line.number,
                "Expected a word and its answers, as in `ant<tab>insect/bug`. Start a title with '# '.",
            )
        pairs.append((line.cells[0], answers))
    return [(a, examples[0], c, answers) for (a, examples), (c, answers) in permutations(pairs, 2)]


def _read_columns(path: Path, headings: list[str], names: Sequence[str], lines: list[Line]) -> _Categories:
    columns = [headings.index(name) for name in names]
    columns += [headings.index(name) for name in _CATEGORY_HEADINGS if name in headings][:1]
    categories: _Categories = defaultdict(list)
    default = set_name(path)
    for line in lines:
        cells = [line.cell(column) for column in columns]
        if len(line.cells) > len(headings):
            raise InputError(path, line.number, "This row has more cells than the header. Quote its words.")
        if not all(cells):
            raise InputError(path, line.number, f"The {headings[columns[cells.index('')]]} cell is empty.")
        categories[cells[4] if len(cells) > 4 else default].append(cells[:4])
    return categories


def _read_msr(path: Path, other: Path, encoding: str) -> _Categories:
    """The original release: `a b c` in NAME.questions, and `TAG answer` in NAME.answers."""
    questions, answers = read_table(path, 3, encoding), read_table(other, 2, encoding)
    if len(questions) != len(answers):
        raise InputError(other, None, f"It has {len(answers):,} answers for {len(questions):,} questions.")
    categories: _Categories = defaultdict(list)
    for question, answer in zip(questions, answers, strict=True):
        if len(question.cells) != 3 or not all(question.cells):
            raise InputError(path, question.number, "Expected the three words of a question.")
        if len(answer.cells) != 2 or not all(answer.cells):
            raise InputError(other, answer.number, "Expected a category and an answer: `JJ_JJR taller`.")
        categories[answer.cells[0]].append([*question.cells, answer.cells[1]])
    return categories


def _check_size(path: Path, questions: int) -> None:
    if questions > MAX_QUESTIONS:
        raise InputError(
            path,
            None,
            f"It makes {questions:,} questions, and the limit is {MAX_QUESTIONS:,}. Every two word pairs of "
            "a category make a question, so use fewer pairs or smaller categories.",
        )

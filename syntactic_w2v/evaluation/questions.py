"""A set of analogy questions, in categories and groups."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ..arguments import one_of
from .groups import Groups, published_groups, short_name
from .splits import held_out_pairs, pair_key


class Question(NamedTuple):
    """`a` is to `b` as `c` is to any of `answers`."""

    category: str
    a: str
    b: str
    c: str
    answers: tuple[str, ...]


@dataclass(frozen=True)
class _Coded:
    """The questions as numbers into `words`."""

    words: list[str]
    categories: np.ndarray
    quadruples: np.ndarray  # a, b, c and the first answer
    answers: np.ndarray  # Every right answer of every question,
    asked_by: np.ndarray  # and the question that it belongs to.
    pair_keys: list[tuple[str, str]]
    pairs: np.ndarray  # Each question's two word pairs, as numbers into pair_keys.


class Analogies:
    """Analogy questions: `{category: [(a, b, c, answer), ...]}`, where an answer may be a list of right ones.

    `groups` maps a name to the categories that it pools; by default they are those of the Google and MSR
    sets.
    """

    def __init__(
        self,
        categories: Mapping[str, Iterable[Sequence[Any]]],
        *,
        groups: Groups | None = None,
        name: str = "analogies",
    ) -> None:
        self.name = name
        names = [short_name(category) for category in categories]
        self.categories = tuple(dict.fromkeys(names))
        self._questions = tuple(
            _question(short, row)
            for short, rows in zip(names, categories.values(), strict=True)
            for row in rows
        )
        if not self._questions:
            raise ValueError(f"There are no questions in {name}.")
        self._groups = published_groups(self.categories) if groups is None else self._checked(groups)

    @property
    def groups(self) -> Mapping[str, tuple[str, ...]]:
        """The categories of each group."""
        return MappingProxyType(self._groups)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the questions, their order and their categories."""
        return hashlib.sha256(json.dumps(self._questions).encode()).hexdigest()[:32]

    def with_groups(self, groups: Groups) -> "Analogies":
        """The same questions under other groups."""
        other = object.__new__(Analogies)
        vars(other).update(vars(self), _groups=self._checked(groups))
        return other

    def split(self, test_size: float = 0.5, *, seed: int = 0) -> tuple["Analogies", "Analogies"]:
        """Training and test questions that share no word pair, in either order or any case.

        About `test_size` of each category's pairs are held out. A question with one pair on each side is
        discarded, so an even split leaves about a quarter of the questions in each part.
        """
        coded = self._coded
        strata = (np.unique(coded.pairs[coded.categories == n]) for n in range(len(self.categories)))
        held_out = held_out_pairs(coded.pair_keys, strata, test_size, seed)[coded.pairs]
        train, test = ~held_out.any(axis=1), held_out.all(axis=1)
        if not (train.any() and test.any()):
            raise ValueError(
                f"Splitting the {len(coded.pair_keys):,} word pairs of {self.name} at test_size={test_size} "
                "leaves one part without a question. Give more questions, or a test_size nearer to 0.5."
            )
        return self._subset(train, f"{self.name} (train)"), self._subset(test, f"{self.name} (test)")

    def __len__(self) -> int:
        return len(self._questions)

    def __iter__(self) -> Iterator[Question]:
        return iter(self._questions)

    def __getitem__(self, index: int) -> Question:
        return self._questions[index]

    def __repr__(self) -> str:
        return f"<Analogies {self.name!r}: {len(self):,} questions in {len(self.categories):,} categories>"

    def _subset(self, keep: np.ndarray, name: str) -> "Analogies":
        categories: dict[str, list[Sequence[Any]]] = {category: [] for category in self.categories}
        for question in compress(self, keep):
            categories[question.category].append(question[1:])
        return Analogies(categories, groups=self._groups, name=name)

    def _checked(self, groups: Groups) -> dict[str, tuple[str, ...]]:
        checked = {}
        for group, members in groups.items():
            names = [members] if isinstance(members, str) else members
            known = (one_of("category", short_name(name), self.categories) for name in names)
            checked[group] = tuple(dict.fromkeys(known))
        return checked

    def _masks(self) -> Iterator[tuple[str, str, np.ndarray]]:
        """The level, name and questions of each category, of each group, and of the whole."""
        numbers = {category: number for number, category in enumerate(self.categories)}
        for category, number in numbers.items():
            yield "category", category, self._coded.categories == number
        for group, members in self._groups.items():
            yield "group", group, np.isin(self._coded.categories, [numbers[name] for name in members])
        yield "overall", "overall", np.ones(len(self), bool)

    @cached_property
    def _coded(self) -> _Coded:
        words: dict[str, int] = {}
        pairs: dict[tuple[str, str], int] = {}
        numbers = {category: number for number, category in enumerate(self.categories)}
        quadruples = [(a, b, c, answers[0]) for _, a, b, c, answers in self]
        halves = (half for quadruple in quadruples for half in (quadruple[:2], quadruple[2:]))
        pair_numbers = [pairs.setdefault(pair_key(*half), len(pairs)) for half in halves]
        word_numbers = [words.setdefault(word, len(words)) for row in quadruples for word in row]
        answers = [words.setdefault(word, len(words)) for question in self for word in question.answers]
        return _Coded(
            words=list(words),
            categories=np.array([numbers[question.category] for question in self]),
            quadruples=np.reshape(word_numbers, (-1, 4)),
            answers=np.array(answers),
            asked_by=np.repeat(np.arange(len(self)), [len(question.answers) for question in self]),
            pair_keys=list(pairs),
            pairs=np.reshape(pair_numbers, (-1, 2)),
        )


def _question(category: str, row: Sequence[Any]) -> Question:
    if not isinstance(row, str) and len(row) == 4:
        a, b, c, given = row
        answers = tuple(given) if isinstance(given, list | tuple) else (given,)
        if answers and all(isinstance(word, str) for word in (a, b, c, *answers)):
            return Question(category, a, b, c, answers)
    raise ValueError(
        f"A question is four words, and the last may be a list of right answers; {category!r} has {row!r}."
    )

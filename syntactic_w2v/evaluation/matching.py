"""A set of analogy questions, looked up in one vocabulary."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .questions import Analogies
from .results import AnalogyResult
from .space import find_words


class Matched:
    """A question is answerable if the vocabulary has a, b, c and at least one right answer.

    `queries` (rows of a, b and c), `categories`, `first_answers` (-1 if unknown) and `known_answers` (the
    first that is known) hold the answerable questions only.
    """

    def __init__(self, analogies: Analogies, keys: Sequence[Any], case_insensitive: bool) -> None:
        self.analogies, self._keys = analogies, keys
        self._coded = coded = analogies._coded
        self.rows, self.identities = find_words(keys, coded.words, case_insensitive)
        self._answers = self.rows[coded.answers]

        known = np.flatnonzero(self._answers >= 0)
        asked, first_known = np.unique(coded.asked_by[known], return_index=True)
        known_answers = np.full(len(analogies), -1)
        known_answers[asked] = self._answers[known[first_known]]

        queries = self.rows[coded.quadruples[:, :3]]
        self.answerable = (queries >= 0).all(axis=1) & (known_answers >= 0)
        self.queries = queries[self.answerable]
        self.categories = coded.categories[self.answerable]
        self.first_answers = self.rows[coded.quadruples[self.answerable, 3]]
        self.known_answers = known_answers[self.answerable]

    def category_pairs(self) -> np.ndarray:
        """The distinct (category, row, row) of the word pairs whose two words are known."""
        categories = np.repeat(self._coded.categories, 2)
        pairs = np.column_stack([categories, self.rows[self._coded.quadruples].reshape(-1, 2)])
        return np.unique(pairs[(pairs >= 0).all(axis=1)], axis=0)

    def is_right(self, predicted: np.ndarray) -> np.ndarray:
        """Whether each answerable question's predicted row (-1 for none) is one of its right answers."""
        words = np.full(len(self.analogies), -1)
        words[self.answerable] = np.where(predicted >= 0, self.identities[predicted], -1)
        right = np.zeros(len(self.analogies), bool)
        asked_by = self._coded.asked_by
        right[asked_by[(self._answers == words[asked_by]) & (self._answers >= 0)]] = True
        return right[self.answerable]

    def result(self, predicted: np.ndarray, settings: dict[str, Any]) -> AnalogyResult:
        """The scores of these predicted rows."""
        correct = np.zeros(len(self.analogies), bool)
        correct[self.answerable] = self.is_right(predicted)
        words = np.full(len(self.analogies), None, object)
        words[self.answerable] = [str(self._keys[row]) if row >= 0 else None for row in predicted.tolist()]
        return AnalogyResult(self.analogies, self.answerable, correct, words, settings)

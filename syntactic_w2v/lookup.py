"""The one rule for finding a word among the keys of other vectors.

A word takes the key that is spelled exactly as it is. Otherwise it takes the first, and so the commonest, key
that differs only in what cleaning evens out (such as accents and apostrophes), in `_` for white space, or in a tag
that just one of them has. Failing that, it takes the first that differs in letter case too.
A row of zeros is no vector.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .cleaning import clean_query
from .keys import lower_key, normalise

_SPACE = re.compile(r"\s")
_TAGGED = re.compile(r"(.+)(\|[^|]+|_[A-Z]+)", re.DOTALL)  # duck|NOUN, or duck_NOUN as in RusVectores.
# Where the keys have no tags, a word's ending must be unmistakable to count as one.
_PLAINLY_TAGGED = re.compile(
    r"(.+)(\|[A-Z][^|]*|_(?:ADJ|ADP|ADV|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|VERB))", re.DOTALL
)
_SAMPLE = 1000


def find_rows(words: Sequence[Hashable], vectors: Any, *, case_insensitive: bool = True) -> NDArray[np.int64]:
    """The row of each word in `vectors`, which has `index_to_key` and `vectors`, or -1 where it has none."""
    keys = keys_with_vectors(vectors.index_to_key, vectors.vectors)
    exact = dict.fromkeys(words, -1)
    for row, key in enumerate(keys):
        if key is not None and exact.get(key) == -1:
            exact[key] = row
    rows = np.fromiter(map(exact.__getitem__, words), np.int64, len(words))
    if len(lacking := np.flatnonzero(rows < 0)):
        index = KeyIndex(keys, words, case_insensitive=case_insensitive)
        rows[lacking] = index.rows(words[position] for position in lacking.tolist())
    return rows


def keys_with_vectors(keys: Sequence[Any], matrix: Any) -> Sequence[Any]:
    """`keys`, with None for each whose row holds only zeros, as gensim has for a row that it never filled."""
    if sparse.issparse(matrix):
        empty = np.flatnonzero((matrix != 0).sum(axis=1) == 0)
    else:
        suspects = np.flatnonzero(~matrix[:, :1].any(axis=1))
        empty = suspects[~matrix[suspects].any(axis=1)]
    lacking = set(empty.tolist())
    return [None if row in lacking else key for row, key in enumerate(keys)] if lacking else keys


class Match(NamedTuple):
    """A key that a word may take. The least is the best."""

    is_inexact: bool
    is_other_case: bool
    casing: int  # Which way of lowering the word led to the key.
    row: int


class KeyIndex:
    """Finds words among `keys`. A key that is None is never found, and one that is a number is also its digits.

    Args:
        words: All the words that will be asked for, if they are known. Only their keys are then indexed, so a
            large vocabulary costs no dictionary.
        case_insensitive: Let a word take a key that differs in case.
    """

    def __init__(
        self, keys: Sequence[Any], words: Sequence[Any] | None = None, *, case_insensitive: bool = True
    ) -> None:
        self._keys, self._case_insensitive = keys, case_insensitive
        self._has_tags = has_tags(keys)
        self._lang = casing_language(() if words is None else words) or casing_language(keys)
        wanted = None if words is None else {form for word in words for form in self._all_forms(str(word))}
        self._rows_by_form: dict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(keys):
            if key is not None:
                form = self._form(self._untagged(str(key))[0])
                if wanted is None or form in wanted:
                    self._rows_by_form[form].append(row)

    def rows(self, words: Iterable[Any]) -> NDArray[np.int64]:
        """The row of each word, or -1."""
        return np.fromiter(map(self.row, words), np.int64)

    def row(self, word: Any) -> int:
        """The row of one word, or -1."""
        return matches[0].row if (matches := self.matches(word)) else -1

    def matches(self, word: Any) -> list[Match]:
        """Every key that `word` may take, the best first."""
        for bare, tag in self._readings(str(word)):
            found = [
                Match(self._keys[row] != word, _respelled(key_word) != _respelled(bare), casing, row)
                for casing, form in enumerate(self._forms(bare))
                for row in self._rows_by_form.get(form, ())
                for key_word, key_tag in [self._untagged(str(self._keys[row]))]
                if tag in ("", key_tag)
            ]
            if found:
                return sorted(found + self._renamed_on_export(str(word), min(found)))
        return []

    def _renamed_on_export(self, word: str, best: Match) -> list[Match]:
        """Beside the key `a_b`, an export writes `a b` as `a_b_`, which is then the better match."""
        if not (best.is_inexact and _SPACE.search(word)):
            return []
        name = _respelled(word) + "_"
        rows = self._rows_by_form.get(self._form(name), ())
        return [Match(True, False, -1, row) for row in rows if self._keys[row] == name]

    def _untagged(self, key: str) -> tuple[str, str]:
        return split_tag(key) if self._has_tags else (key, "")

    def _readings(self, word: str) -> list[tuple[str, str]]:
        """The word and tag to look for, and then any second choice."""
        tagged = None if self._has_tags else _PLAINLY_TAGGED.fullmatch(word)
        return [(word, ""), (tagged[1], "")] if tagged else [self._untagged(word)]

    def _form(self, word: str) -> str:
        """What a key has in common with the words that may take it."""
        word = _respelled(word)
        return lower_key(word, self._lang) if self._case_insensitive else word

    def _forms(self, word: str) -> list[str]:
        """A lower-case word has one. The last is what `str.lower`, and so release 0.1, makes of İ."""
        word = _respelled(word)
        if not self._case_insensitive:
            return [word]
        other_lang = None if self._lang else "tr"
        lowered = lower_key(word, self._lang), lower_key(word, other_lang), normalise(word.lower())
        return list(dict.fromkeys(lowered))

    def _all_forms(self, word: str) -> list[str]:
        forms = [form for bare, _ in self._readings(word) for form in self._forms(bare)]
        return [*forms, self._form(word + "_")] if _SPACE.search(word) else forms


def _respelled(word: str) -> str:
    return word if word.isascii() and word.isalnum() else _SPACE.sub("_", clean_query(word) or word)


def has_tags(keys: Sequence[Any]) -> bool:
    """Whether most of these keys end in a tag. Unless most do, an ending that looks like one is none."""
    sample = [key for key in keys[:_SAMPLE] if isinstance(key, str)]
    return 2 * sum(bool(_TAGGED.fullmatch(key)) for key in sample) > len(sample)


def split_tag(key: str) -> tuple[str, str]:
    """A key's word and its tag, which is empty if it has none."""
    return (found[1], found[2][1:]) if (found := _TAGGED.fullmatch(key)) else (key, "")


def casing_language(words: Sequence[Any]) -> str | None:
    """Turkish, if many of these words have its dotless i or dotted I. Vectors and test sets record no language."""
    sample = [str(word) for word in words[:_SAMPLE]]
    return "tr" if 50 * sum("ı" in word or "İ" in word for word in sample) > len(sample) else None

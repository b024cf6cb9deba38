"""What this library takes for word vectors, and how a word is found among their keys."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol

import numpy as np

from ..keys import lower_key, normalise

_TAGGED = re.compile(r"(.+)(\|[^|]+|_[A-Z]+)", re.DOTALL)  # duck|NOUN, or duck_NOUN as in RusVectores.


class KeyedRows(Protocol):
    """gensim's `KeyedVectors`, a `PPMI`, or anything else with a row of `vectors` for each key."""

    @property
    def index_to_key(self) -> Sequence[Hashable]: ...

    @property
    def vectors(self) -> Any: ...


class HasWordVectors(Protocol):
    """A trained model, ours or gensim's."""

    @property
    def wv(self) -> KeyedRows: ...


WordVectors = KeyedRows | HasWordVectors


def keyed_rows(vectors: object) -> Any:
    """`vectors`, or a model's `wv`."""
    keyed = getattr(vectors, "wv", vectors)
    if not (hasattr(keyed, "index_to_key") and hasattr(keyed, "vectors")):
        raise TypeError(
            "Expected KeyedVectors, a model with `wv`, or an object with `index_to_key` and `vectors`; "
            f"got {type(vectors).__name__}."
        )
    return keyed


def dense_rows(vectors: object) -> Any:
    """As `keyed_rows`, for work that needs at least one vector, and dense ones."""
    keyed = keyed_rows(vectors)
    if not isinstance(keyed.vectors, np.ndarray):
        raise TypeError(
            f"Give dense KeyedVectors, such as a model's wv or cv; got {type(vectors).__name__}. "
            "SVD makes them from PPMI's sparse ones."
        )
    if not len(keyed.index_to_key):
        raise ValueError("There are no vectors. Train the model first.")
    return keyed


def tag_splitter(keys: Sequence[Any]) -> Callable[[str], tuple[str, str]]:
    """A function that cuts a key into its word and its tag. Unless most keys have a tag, none has."""
    sample = [key for key in keys[:1000] if isinstance(key, str)]
    if 2 * sum(bool(_TAGGED.fullmatch(key)) for key in sample) <= len(sample):
        return lambda key: (key, "")
    return lambda key: (found[1], found[2]) if (found := _TAGGED.fullmatch(key)) else (key, "")


def casing_language(words: Sequence[Any]) -> str | None:
    """Turkish, if many of these words have its dotless i or dotted I. Vectors and test sets record no language."""
    sample = [str(word) for word in words[:1000]]
    return "tr" if 50 * sum("ı" in word or "İ" in word for word in sample) > len(sample) else None


def rows_by_word(keys: Sequence[Any]) -> dict[str, int]:
    """The row of each word of running text. Where keys are tagged, it is the word's first, or commonest, tag."""
    untag, rows = tag_splitter(keys), dict[str, int]()
    for row, key in enumerate(keys):
        rows.setdefault(untag(str(key))[0], row)
    return rows


def spellings(token: str, lowercase: bool, lang: str | None) -> list[str]:
    """The keys to try for a token, the best first. `str.lower` is how other programs make theirs."""
    lowered = [lower_key(token, lang), token.lower()] if lowercase else []
    return [token, normalise(token), *lowered]

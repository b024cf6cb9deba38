"""Vectors for other programs: word2vec's file formats, and matrices aligned to a downstream vocabulary."""

import pickle
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..arguments import one_of, whole_number
from ..pairs.renaming import ANY_SPACE, renamed
from ..storage import StrPath, open_output
from ..storage.streams import plain_suffix
from ._decimals import decimal_rows

_NUMBERS_AT_ONCE = 1 << 17


def export_vectors(vectors: Any, path: StrPath, *, binary: bool | None = None) -> dict[str, str]:
    """Write KeyedVectors, or a model's `wv`, in word2vec's format: atomically, and compressed if the suffix says so.

    The format cannot hold white space in a key, so each such character is written as `_`. If that name is taken,
    more are added at its end. Both forms keep every bit of a float32.

    Args:
        binary: By default the file's name decides, before any `.gz`, `.bz2` or `.xz`: `.bin` is binary, and `.kv`
            is instead a pickle for gensim's `KeyedVectors.load`, which keeps keys as they are, and subwords.

    Returns:
        The written name of each key that was changed.
    """
    keyed = _dense(vectors)
    if binary is None and plain_suffix(path) == ".kv":
        with open_output(path) as stream:
            pickle.dump(keyed, stream, protocol=5)
        return {}
    keys = [str(key) for key in keyed.index_to_key]
    if len(set(keys)) < len(keys):
        [(key, _)] = Counter(keys).most_common(1)
        raise ValueError(f"Two keys would both be written as {key!r}. Rename one of them.")
    if binary is None:
        binary = plain_suffix(path) == ".bin"
    names, size = renamed(keys, ANY_SPACE), keyed.vectors.shape[1]
    step = max(1, _NUMBERS_AT_ONCE // size)
    with open_output(path) as stream:
        stream.write(f"{len(keys)} {size}\n".encode())
        for start in range(0, len(keys), step):
            some = keys[start : start + step]
            rows = _finite(keyed.vectors[start : start + len(some)], some)
            lines = zip(some, _binary_rows(rows) if binary else _text_rows(rows), strict=True)
            stream.write(b"".join([names.get(key, key).encode() + row + b"\n" for key, row in lines]))
    return names


def _dense(vectors: Any) -> Any:
    keyed = getattr(vectors, "wv", vectors)
    if not (hasattr(keyed, "index_to_key") and isinstance(getattr(keyed, "vectors", None), np.ndarray)):
        raise TypeError(
            f"Give dense KeyedVectors, such as a model's wv or cv; got {type(vectors).__name__}. "
            "SVD makes them from PPMI's sparse ones."
        )
    if not len(keyed.index_to_key):
        raise ValueError("There are no vectors. Train the model first.")
    return keyed


def _finite(vectors: np.ndarray, keys: list[str]) -> NDArray[np.float32]:
    rows = np.ascontiguousarray(vectors, np.float32)
    finite = np.isfinite(rows).all(axis=1)
    if not finite.all():
        raise ValueError(f"The vector of {keys[finite.argmin()]!r} holds NaN or infinity.")
    return rows


def _binary_rows(rows: NDArray[np.float32]) -> list[bytes]:
    return [b" " + row.tobytes() for row in rows.astype("<f4", copy=False)]


def _text_rows(rows: NDArray[np.float32]) -> list[bytes]:
    text, offsets = decimal_rows(rows)
    data = text[: offsets[-1]].tobytes()
    return [data[start:end] for start, end in pairwise(offsets.tolist())]


@dataclass(frozen=True, eq=False)
class EmbeddingMatrix:
    """The rows for an embedding layer. NumPy takes it for its `matrix`.

    Attributes:
        matrix: A row for each id.
        found: For each row, whether it is a trained vector.
        missing: The tokens without one, padding aside.
        coverage: The share of tokens with one, padding aside.
    """

    matrix: np.ndarray = field(repr=False)
    found: NDArray[np.bool_] = field(repr=False)
    missing: list[str] = field(repr=False)
    coverage: float

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.matrix, dtype, copy=copy)


def embedding_matrix(
    wv: Any,
    vocabulary: Iterable[str] | Mapping[str, int],
    *,
    padding: str | int | None = None,
    unknown: str = "random",
    lowercase: bool = True,
    seed: int = 0,
) -> EmbeddingMatrix:
    """The vectors of a downstream model's tokens, each in the row of its id.

    Args:
        wv: KeyedVectors, or a model that has them as `wv`.
        vocabulary: Tokens in the order of their ids, or a mapping from token to id. A row that no token has, such
            as row 0 under Keras, is zero.
        padding: The token or id whose row is zero.
        unknown: What a token without a vector gets: "random" (normal, with each dimension's mean and spread among
            the vectors found), "mean" (of those) or "zeros".
        lowercase: Where a token has no vector, try it in lower case. It is also tried with `_` for white space.
        seed: For the random rows.
    """
    keyed, ids = _dense(wv), _ids(vocabulary)
    unknown = one_of("choice for unknown words", unknown, ("random", "mean", "zeros"))
    random = np.random.default_rng(whole_number("seed", seed, 0))
    padding_row = _padding_row(padding, ids)
    n_rows = max(*ids.values(), padding_row) + 1
    sources = np.full(n_rows, -1)
    for token, row in ids.items():
        if row != padding_row and sources[row] < 0:
            sources[row] = _find(token, keyed.key_to_index, lowercase)
    found = sources >= 0
    if not found.any():
        raise ValueError(
            f"None of the {len(ids):,} tokens, such as {next(iter(ids))!r}, has a vector. "
            f"The vectors' keys look like {keyed.index_to_key[0]!r}."
        )
    known = np.asarray(keyed.vectors[sources[found]], np.float32)
    matrix = np.zeros((n_rows, known.shape[1]), np.float32)
    matrix[found] = known
    wanted = [token for token, row in ids.items() if row != padding_row]
    missing = [token for token in wanted if not found[ids[token]]]
    empty = sorted({ids[token] for token in missing})
    if unknown != "zeros":
        matrix[empty] = known.mean(axis=0, dtype=np.float64)
    if unknown == "random":
        matrix[empty] += known.std(axis=0) * random.standard_normal((len(empty), known.shape[1]), np.float32)
    return EmbeddingMatrix(matrix, found, missing, 1 - len(missing) / len(wanted))


def _ids(vocabulary: Iterable[str] | Mapping[str, int]) -> dict[str, int]:
    if isinstance(vocabulary, str | set | frozenset | Counter):
        raise TypeError(
            "vocabulary must list the tokens in the order of their ids, or map tokens to ids; "
            f"got a {type(vocabulary).__name__}."
        )
    items = vocabulary.items() if isinstance(vocabulary, Mapping) else zip(vocabulary, count())
    ids: dict[str, int] = {}
    for token, row in items:
        if not isinstance(token, str):
            raise TypeError(f"The vocabulary's tokens must be strings; got {token!r}.")
        if token in ids:
            raise ValueError(f"The vocabulary lists {token!r} twice, as {ids[token]} and {row}.")
        ids[token] = whole_number(f"The id of {token!r}", row, 0)
    if not ids:
        raise ValueError("The vocabulary is empty.")
    return ids


def _padding_row(padding: str | int | None, ids: dict[str, int]) -> int:
    if padding is None:
        return -1
    if not isinstance(padding, str):
        return whole_number("padding", padding, 0, max(ids.values()) + 1)
    if padding not in ids:
        raise ValueError(f"The padding token {padding!r} is not in the vocabulary. Add it, or give its id.")
    return ids[padding]


def _find(token: str, index: Mapping[str, int], lowercase: bool) -> int:
    for spelling in (token, token.lower()) if lowercase else (token,):
        for key in (spelling, ANY_SPACE.sub("_", spelling) if spelling else spelling):
            if key in index:
                return index[key]
    return -1

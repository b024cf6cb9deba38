"""A generated treebank of any size, written as CoNLL-U at several million words a second.

Nine words in ten follow Zipf's law. Each tenth takes the next type in turn, so that every file of at least ten
words a type has the whole vocabulary, and corpora of any length have the same distribution.
"""

from pathlib import Path

import numpy as np

_BLOCK_WORDS = 200_000
_SENTENCE_WORDS = (8, 45)
_TAGS = ["NOUN", "VERB", "ADJ", "ADV", "ADP", "DET", "PRON", "PROPN"]
_RELATIONS = [
    "nsubj",
    "obj",
    "amod",
    "advmod",
    "case",
    "det",
    "nmod",
    "obl",
    "conj",
    "compound",
    "xcomp",
    "mark",
]
_FIELDS = [("id", "S3"), ("word", "S24"), ("head", "S3"), ("relation", "S16")]


def spellings(n_types: int) -> np.ndarray:
    """a, b, ..., z, aa, ab and so on, so that frequent words are short."""
    letters, rest = np.zeros((n_types, 6), np.uint8), np.arange(1, n_types + 1)
    for place in range(6):
        letters[:, place] = np.where(rest > 0, ord("a") + (rest - 1) % 26, 0)
        rest = np.maximum(rest - 1, 0) // 26
    return letters.view("S6").ravel()


def write_files(paths: list[Path], n_words: int, n_types: int) -> None:
    """Write `n_words` words into each of `paths`."""
    forms, types = spellings(n_types), np.arange(n_types)
    tags = np.array([f"\t{tag}\t_\t_\t" for tag in _TAGS], "S")[types % len(_TAGS)]
    words = (forms + b"\t" + forms[types // 2] + tags).astype("S24")
    for seed, path in enumerate(paths):
        random = np.random.default_rng(seed)
        with path.open("wb") as file:
            for start in range(0, n_words, _BLOCK_WORDS):
                file.write(_block(words, start, min(_BLOCK_WORDS, n_words - start), random))


def _block(words: np.ndarray, start: int, size: int, random: np.random.Generator) -> bytes:
    ranks = ((len(words) + 1) ** random.random(size)).astype(np.int64) - 1
    ranks[::10] = (start // 10 + np.arange(len(ranks[::10]))) % len(words)
    ends = np.cumsum(random.integers(*_SENTENCE_WORDS, size // _SENTENCE_WORDS[0] + 1))
    ends = np.append(ends[ends < size - 1], size)
    lengths = np.diff(ends, prepend=0)
    ids = np.arange(1, size + 1) - np.repeat(ends - lengths, lengths)
    # The first word is the root, and any other depends on one of the four before it.
    heads = np.maximum(ids - random.integers(1, 5, size), ids > 1)
    relations = np.where(heads > 0, random.integers(1, len(_RELATIONS) + 1, size), 0)
    relations[ends - 1] += len(_RELATIONS) + 1

    numbers = np.array([f"{number}\t" for number in range(100)], "S3")
    endings = [f"{name}\t_\t_\n{blank}" for blank in ("", "\n") for name in ["root", *_RELATIONS]]
    rows = np.empty(size, _FIELDS)
    rows["id"], rows["word"], rows["head"] = numbers.take(ids), words.take(ranks), numbers.take(heads)
    rows["relation"] = np.array(endings, "S16").take(relations)
    return rows.tobytes().translate(None, b"\0")

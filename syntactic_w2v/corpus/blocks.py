"""Sentences as named integer arrays: the layout that readers make, and that parts and shards hold.

`length` has a value for each sentence, and the other plain names one for each word. A name such as
`roles.label` is a field of a group of rows, which `roles.word` ties to words, in order. A `text` field
holds its rows' UTF-8 end to end, and `size` their lengths.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag

import numpy as np

Arrays = dict[str, np.ndarray]

TOKEN_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "relation")
WORD_ARRAYS = (*TOKEN_COLUMNS, "head", "flags")
GROUPS = {
    "enhanced": ("word", "head", "node", "label"),  # The head is `head.node` where that is an empty node.
    "roles": ("word", "head", "label"),
    "frame": ("word", "label"),
    "multiword": ("word", "size", "form"),
    "document": ("word", "size", "text"),
    # Empty nodes, as their first nine fields, at the sentence's first word.
    "empty": ("word", "size", "text"),
}
# The string table of each array that holds ids.
TABLE_OF = {
    **{column: column for column in TOKEN_COLUMNS},
    **{f"{group}.label": group for group in ("enhanced", "roles", "frame")},
    "multiword.form": "form",
}


class Flag(IntFlag):
    NO_LEMMA = 1  # LEMMA was `_`, and the lemma array holds the form.
    HAS_ROLES = 2  # The sentence had PropBank columns.
    HAS_TREE = 4  # The sentence had heads. Without them, the head array holds zeros.


@dataclass(frozen=True)
class Block:
    """Sentences with string tables of their own, each as (text, offsets) in order of first occurrence."""

    arrays: Arrays
    tables: dict[str, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def from_bytes(cls, arrays: Mapping[str, bytes], tables: Mapping[str, tuple[bytes, bytes]]) -> "Block":
        return cls(
            {
                name: np.frombuffer(data, np.uint8 if name.endswith(".text") else np.int32)
                for name, data in arrays.items()
            },
            {
                name: (np.frombuffer(text, np.uint8), np.frombuffer(offsets, np.int64))
                for name, (text, offsets) in tables.items()
            },
        )


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    """0, then where each run of these sizes ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def narrowed(values: np.ndarray) -> np.ndarray:
    """`values`, none negative, in the smallest unsigned type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))).newbyteorder("<"), copy=False)


def concatenate(runs: Sequence[Arrays]) -> Arrays:
    """Runs of sentences, whose ids index the same tables, as one."""
    starts = offsets_of(np.array([len(run["form"]) for run in runs]))
    return {
        name: np.concatenate(
            [
                run[name] + start if name.endswith(".word") else run[name]
                for run, start in zip(runs, starts[:-1], strict=True)
            ]
        )
        for name in runs[0]
    }


def split(arrays: Arrays, n_sentences: int) -> tuple[Arrays, Arrays]:
    """The first sentences, and the rest."""
    n_words = int(arrays["length"][:n_sentences].sum())
    front, back = {}, {}
    for name, values in arrays.items():
        group, _, field = name.partition(".")
        cut = n_sentences if name == "length" else n_words
        if field:
            cut = int(np.searchsorted(arrays[f"{group}.word"], np.int64(n_words)))
        if field == "text":
            cut = int(arrays[f"{group}.size"][:cut].sum())
        front[name] = values[:cut]
        back[name] = values[cut:] - np.int64(n_words) if field == "word" else values[cut:]
    return front, back


def select(arrays: Arrays, sentences: np.ndarray) -> Arrays:
    """The sentences where the mask `sentences` is true."""
    words = np.repeat(sentences, arrays["length"])
    moved = np.cumsum(words) - 1
    chosen = {}
    for name, values in arrays.items():
        group, _, field = name.partition(".")
        mask = sentences if name == "length" else words[arrays[f"{group}.word"]] if field else words
        if field == "text":
            mask = np.repeat(mask, arrays[f"{group}.size"])
        chosen[name] = moved[values[mask]] if field == "word" else values[mask]
    return chosen

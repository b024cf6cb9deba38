"""Sentences as named integer arrays: the layout that readers make, and that parts and shards hold.

`length` has a value for each sentence, and the other plain names one for each word. A name such as
`roles.label` is a field of a group of rows, which `roles.word` ties to words, in order. A `text` field
holds its rows' UTF-8 end to end, and `size` their lengths.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from ._tables import first_occurrences

Arrays = dict[str, np.ndarray]

TOKEN_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "relation")
WORD_ARRAYS = (*TOKEN_COLUMNS, "head", "flags")
GROUPS = {
    "enhanced": ("word", "head", "node", "label"),  # The head is `head.node` where that is an empty node.
    "roles": ("word", "head", "label"),
    "frame": ("word", "label"),
    "multiword": ("word", "size", "form"),
    "document": ("word", "size", "text"),  # The id, and then a line for each `key = value` comment.
    # Empty nodes, as their first nine fields, at the sentence's first word.
    "empty": ("word", "size", "text"),
}
# Token lists have no other group than this: the first word of each sentence that goes on from the one before.
TOKEN_GROUPS = {"continued": ("word",)}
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
    NO_SPACE = 8  # No space follows the token whose last word this is.
    NEW_PARAGRAPH = 16  # A paragraph starts at this word.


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

    @classmethod
    def from_ids(cls, arrays: Arrays, strings: Mapping[str, Sequence[str]]) -> "Block":
        """The block of `arrays`, whose ids index `strings` in any order. Empty groups may be left out."""
        arrays, tables = with_all_groups(arrays), {}
        for table in dict.fromkeys(TABLE_OF[name] for name in TABLE_OF if name in arrays):
            known = strings.get(table, ())
            used = first_occurrences(ids_in_order(arrays, table), np.zeros(len(known), np.uint8))
            ids = np.zeros(len(known), np.int32)
            ids[used] = np.arange(len(used))
            arrays |= {name: ids[arrays[name]] for name in arrays if TABLE_OF.get(name) == table}
            tables[table] = encode_strings([known[i] for i in used.tolist()])
        return cls(arrays, tables)


def with_all_groups(arrays: Arrays) -> Arrays:
    """`arrays`, with no rows for each group that it lacks."""
    groups = GROUPS if "lemma" in arrays else TOKEN_GROUPS
    names = (f"{group}.{field}" for group, fields in groups.items() for field in fields)
    return arrays | {name: np.zeros(0, np.uint8) for name in names if name not in arrays}


def ids_in_order(arrays: Arrays, table: str) -> np.ndarray:
    """The ids into `table` as a file has them, where a multiword token comes before its first word."""
    ids = np.ascontiguousarray(arrays[table if table in TOKEN_COLUMNS else f"{table}.label"], np.int32)
    if table == "form" and len(arrays.get("multiword.word", ())):
        return np.insert(ids, arrays["multiword.word"].astype(np.int64), arrays["multiword.form"])
    return ids


def encode_strings(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Their UTF-8 end to end, and the offsets that cut it."""
    encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
    return np.frombuffer(b"".join(encoded), np.uint8), offsets_of(np.fromiter(map(len, encoded), np.int64))


def ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The numbers from each start up to its stop, end to end."""
    offsets = offsets_of(stops - starts)
    return np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1])


def grouped(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each different key, from the least, with the positions that have it."""
    order = np.argsort(keys, kind="stable")
    for positions in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []:
        yield int(keys[positions[0]]), positions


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

"""Many strings in three arrays, so that nothing is done in Python for each."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from .._tables import first_occurrences
from ..blocks import offsets_of
from ._keys import WORD_KEYS, KeyTable, word_keys
from ._strings import check_ranges, join_ranges, number_ranges, split_at

Keys = dict[str, np.ndarray]  # By attribute, a 64-bit key for each item.

# Unicode's general categories, with letters and their marks first. A character's kind is its position here.
CATEGORIES = """Lu Ll Lt Lm Lo Mn Mc Me
    Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Cs Co Cn""".split()  # noqa: SIM905
N_LETTER_KINDS = 8
_IDEOGRAPH = 0x20000  # It stands for all later codes.


class Alphabet(NamedTuple):
    """Tables by code point, to be read with `take(codes, mode="clip")`."""

    kind: np.ndarray
    to_lower: np.ndarray  # What to add to a code, modulo 2**32.
    is_blank: np.ndarray  # Spaces, control characters and the byte order mark.


@cache
def alphabet() -> Alphabet:
    codes = np.arange(_IDEOGRAPH + 1, dtype=np.uint32)
    characters = _decoded(codes)
    numbers = {category: number for number, category in enumerate(CATEGORIES)}
    kind = np.fromiter(map(numbers.__getitem__, map(unicodedata.category, characters)), np.uint8)
    lower = codes.copy()
    for code in np.flatnonzero((kind == numbers["Lu"]) | (kind == numbers["Lt"])).tolist():
        lower[code] = ord(characters[code].lower()[0])
    is_blank = np.isin(kind, [numbers[name] for name in ("Zs", "Zl", "Zp", "Cc")]) | (codes == 0xFEFF)
    return Alphabet(kind, lower - codes, is_blank.view(np.uint8))


@dataclass(frozen=True)
class Strings:
    """String i is `codes[starts[i]:stops[i]]`. They may overlap, and come in any order."""

    codes: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), "<u4")
        return cls.of_sizes(codes, np.fromiter(map(len, strings), np.int64, len(strings)))

    @classmethod
    def of_sizes(cls, codes: np.ndarray, sizes: np.ndarray) -> "Strings":
        offsets = offsets_of(sizes)
        return cls(codes, offsets[:-1], offsets[1:])

    def check(self) -> None:
        check_ranges(self.starts, self.stops, len(self.codes))
        _decoded(self.codes)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray) -> "Strings":
        return Strings(self.codes, self.starts[chosen], self.stops[chosen])

    def __add__(self, other: "Strings") -> "Strings":
        """These strings, and then those."""
        other, shift = other.packed(), len(self.codes)
        return Strings(
            np.append(self.codes, other.codes),
            np.append(self.starts, other.starts + shift),
            np.append(self.stops, other.stops + shift),
        )

    @property
    def sizes(self) -> np.ndarray:
        return self.stops - self.starts

    @cached_property
    def keys(self) -> Keys:
        """What a network may know of each, as a word."""
        kinds = alphabet().kind.take(self.codes, mode="clip")
        keys = word_keys(self.codes, self.lower().codes, kinds, self.starts, self.stops)
        return dict(zip(WORD_KEYS, keys, strict=True))

    def lower(self) -> "Strings":
        """In lower case, character for character."""
        return Strings(
            self.codes + alphabet().to_lower.take(self.codes, mode="clip"), self.starts, self.stops
        )

    def packed(self) -> "Strings":
        """The same strings, end to end."""
        return Strings.of_sizes(join_ranges(self.codes, self.starts, self.stops), self.sizes)

    def followed_by(self, others: "Strings") -> "Strings":
        """Each string with the same one of `others` after it."""
        turns = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        return Strings.of_sizes((self + others)[turns].packed().codes, self.sizes + others.sizes)

    def numbered(self) -> "StringColumn":
        """With each different string once, in order of first occurrence."""
        ids, firsts = number_ranges(self.codes, self.starts, self.stops)
        return StringColumn(self[firsts].packed(), ids)

    def split(self, is_gap: np.ndarray | None = None) -> tuple["Strings", np.ndarray]:
        """The chunks between blanks, in a text with one space after each, and where each string's chunks start.

        `is_gap`, a table like those of `Alphabet`, names other characters to split at.
        """
        is_gap = alphabet().is_blank if is_gap is None else is_gap.view(np.uint8)
        *chunks, offsets = split_at(self.codes, self.starts, self.stops, is_gap)
        return Strings(*chunks), offsets

    def n_visible(self) -> np.ndarray:
        """How many characters of each are not blank."""
        before = offsets_of(alphabet().is_blank.take(self.codes, mode="clip") == 0)
        return before[self.stops] - before[self.starts]

    def tolist(self) -> list[str]:
        text = _decoded(self.codes)
        return [
            text[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True)
        ]

    def utf8(self) -> tuple[np.ndarray, np.ndarray]:
        """As a block's table: the text and its offsets."""
        codes = self.packed().codes
        text = np.frombuffer(_decoded(codes).encode("utf-8", "surrogatepass"), np.uint8)
        character_starts = np.append(np.flatnonzero(text & 0xC0 != 0x80), len(text))
        return text, character_starts[offsets_of(self.sizes)]


class StringColumn(NamedTuple):
    """A column of strings, as ids in a table."""

    table: Strings
    ids: np.ndarray

    def compact(self) -> "StringColumn":
        """With only the strings in use, once each, in order of first occurrence."""
        used = first_occurrences(
            np.ascontiguousarray(self.ids, np.int32), np.zeros(len(self.table), np.uint8)
        )
        ids = np.zeros(len(self.table), np.int32)
        table, ids[used] = self.table[used].numbered()
        return StringColumn(table, ids.take(self.ids))


def numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each key, in order of first occurrence, and where each number first occurs."""
    table = KeyTable(keys.astype(np.uint64, copy=False))
    return table.numbers, table.firsts


def _decoded(codes: np.ndarray) -> str:
    return str(codes.astype("<u4", copy=False).data, "utf-32-le", "surrogatepass")

"""Where to cut the chunks between spaces. Each different chunk is decided once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..blocks import offsets_of, ranges
from ._keys import CHARACTER_KEYS, character_keys
from .features import Examples, Template
from .learning import Design, Learner, LearningRun
from .network import Network
from .strings import N_LETTER_KINDS, Keys, StringColumn, Strings, alphabet

# What follows a character: more of its word, a new word of the same multiword token, a new token, or a space.
NO_GAP, WORD_GAP, TOKEN_GAP, SPACE = range(4)

DESIGN = Design(
    [
        Template("character", (-2, -1, 0, 1, 2), 1),
        Template("kind", (0, 1)),
        Template("kinds", (-2, 0, 2)),
        Template("pair", (-1, 0, 1), 1),
        Template("triple", (0, 1), 5),
        Template("run before", (0,), 3),
        Template("run after", (0,), 3),
        Template("label", (-2, -1)),
    ],
    epochs=4,
)


class Segments(NamedTuple):
    """Cut chunks: words, but for those that have a space inside or are not spelled out in their token."""

    text: Strings
    forms: StringColumn
    gaps: np.ndarray
    offsets: np.ndarray  # Where each paragraph's segments start.


@dataclass(frozen=True)
class Tokenizer:
    network: Network

    @classmethod
    def learn(cls, chunks: Strings, gaps: np.ndarray, learning: LearningRun) -> "Tokenizer":
        """From `chunks` of one text, and the gap after each of its characters.

        A chunk that occurs n times is shown about the square root of n times.
        """
        marked = _with_followers(chunks)
        ids = marked.numbered().ids
        shown = np.random.default_rng(learning.seed).random(len(ids)) ** 2 * np.bincount(ids)[ids] < 1
        marked = marked[shown]
        labels = np.minimum(gaps[ranges(marked.starts, marked.stops)], TOKEN_GAP)
        labels[np.cumsum(marked.sizes) - 1] = TOKEN_GAP
        distinct, ids = marked.numbered()
        types = ranges(distinct.starts[ids], distinct.stops[ids])
        examples = Examples(_keys(distinct), types[None], offsets_of(marked.sizes), labels, SPACE)
        return cls(Learner(DESIGN, examples, learning).finish())

    def check(self) -> None:
        self.network.check(SPACE)

    def cut(self, chunks: Strings, chunk_offsets: np.ndarray) -> Segments:
        """`chunk_offsets` says where each paragraph's chunks start."""
        distinct, ids = _with_followers(chunks, chunk_offsets).numbered()
        gaps = self.network.sure_labels(_choice_keys(distinct))
        unsure = distinct[np.minimum.reduceat(gaps, distinct.starts) < 0]  # Most are plain words.
        chosen = self.network.label(_keys(unsure.packed()), None, offsets_of(unsure.sizes))
        gaps[ranges(unsure.starts, unsure.stops)] = chosen
        gaps[distinct.stops - 1], gaps[distinct.stops - 2] = NO_GAP, SPACE
        inner = segments_of(distinct, gaps, np.arange(len(distinct) + 1))
        counts = np.diff(inner.offsets)[ids]
        chosen = ranges(inner.offsets[ids], inner.offsets[ids + 1])
        shifts = np.repeat(chunks.starts - distinct.starts[ids], counts)
        text = Strings(chunks.codes, inner.text.starts[chosen] + shifts, inner.text.stops[chosen] + shifts)
        forms = StringColumn(inner.forms.table, inner.forms.ids[chosen])
        return Segments(text, forms, inner.gaps[chosen], offsets_of(counts)[chunk_offsets])


def segments_of(chunks: Strings, gaps: np.ndarray, chunk_offsets: np.ndarray) -> Segments:
    """Chunks that have one code between them, cut at the `gaps` of their characters."""
    stops = np.flatnonzero(gaps) + 1
    gaps = gaps[stops - 1]
    text = Strings(chunks.codes, np.append(0, stops + (gaps == SPACE))[:-1], stops)
    chunk_firsts = np.append(0, np.flatnonzero(gaps == SPACE) + 1)
    return Segments(text, text.numbered(), gaps, chunk_firsts[chunk_offsets])


def _with_followers(chunks: Strings, chunk_offsets: np.ndarray | None = None) -> Strings:
    """Each chunk with one code more. Unless it ends in a letter, that is the kind of the next chunk's start.

    So "3." may be cut before "The" and whole before "Mai", and most chunks still have only one version.
    """
    kind, codes = alphabet().kind, chunks.codes.copy()
    followers = np.append(kind.take(codes[chunks.starts[1:]], mode="clip"), np.uint8(0))[: len(chunks)]
    if chunk_offsets is not None:  # A paragraph ends as if a capital followed.
        followers[chunk_offsets[chunk_offsets > 0] - 1] = 0
    is_open = kind.take(codes[chunks.stops - 1], mode="clip") >= N_LETTER_KINDS
    codes[chunks.stops[is_open]] = followers[is_open]
    return Strings(codes, chunks.starts, chunks.stops + 1)


def _keys(chunks: Strings) -> Keys:
    kinds = alphabet().kind.take(chunks.codes, mode="clip")
    is_letter = (kinds < N_LETTER_KINDS).view(np.uint8)
    found = character_keys(chunks.codes, kinds, is_letter, chunks.starts, chunks.stops)
    return dict(zip(CHARACTER_KEYS, found, strict=True)) | {"choices": _choice_keys(chunks)}


def _choice_keys(chunks: Strings) -> np.ndarray:
    """The characters on both sides of each gap."""
    keys = chunks.codes.astype(np.uint64) << np.uint64(21) | np.roll(chunks.codes, -1)
    keys[chunks.stops - 1] = keys[chunks.stops - 2] = 0  # No decision is needed there.
    return keys

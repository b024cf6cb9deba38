"""A corpus's pairs as a model trains on them."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ...contexts._arcs import stable_order
from ...contexts.passage import Passage
from ..source import Bags, Sampling
from ._encoding import repeat, subkey
from .counting import Census
from .encoder import Chance, Encoded, Encoder, Ints

T = TypeVar("T")

_PROBES, _PROBE_SENTENCES = 8, 200
_MOST_ARCS_PER_PAIR = 4


class CorpusStream:
    """Parts are runs of sentences with about equal weight.

    Where weights are above 1, an epoch takes several laps over the corpus and deals an arc's repeats out among
    them. Laps are added only while that stays cheap, so a few heavy arcs among light ones repeat within a part.
    """

    def __init__(self, census: Census, sampling: Sampling) -> None:
        self._reader, self._spool, self._seed = census.sides.reader, census.spool, sampling.seed
        self._encoder = census.sides.encoder(sampling.words, sampling.contexts, sampling.sample)
        self._bounds = self._reader.corpus.bounds(self._reader.batch_words)
        weight = np.append(0, np.cumsum(census.batch_weights))
        n_parts = max(1, round(weight[-1] * self._survival(census.sides.own_encoder) / sampling.part_size))
        affordable = int(_MOST_ARCS_PER_PAIR * weight[-1] / census.n_pairs)
        self._n_laps = max(1, min(math.ceil(census.heaviest), affordable, n_parts))
        per_lap = min(round(n_parts / self._n_laps), self._reader.corpus.n_sentences)
        cuts = np.interp(np.linspace(0, weight[-1], per_lap + 1)[1:-1], weight, self._bounds)
        self._cuts = np.unique([0, *np.round(cuts).astype(np.int64), self._bounds[-1]])
        self.n_parts = self._n_laps * (len(self._cuts) - 1)

    def pairs(self, epoch: int, part: int) -> tuple[Ints, Ints]:
        drawn = self._draw(epoch, part, lambda pairs, passage: pairs[:2])
        return _joined(words for words, _ in drawn), _joined(contexts for _, contexts in drawn)

    def bags(self, epoch: int, part: int) -> Bags:
        words, sizes, contexts = map(_joined, zip(*self._draw(epoch, part, _bagged), strict=True))
        offsets = np.zeros(len(sizes) + 1, np.int32)
        np.cumsum(sizes, out=offsets[1:])
        return Bags(words, offsets, contexts)

    def _draw(self, epoch: int, part: int, finish: Callable[[Encoded, Passage], T]) -> list[T]:
        """`finish` on each batch's pairs, subsampled and repeated."""
        if not 0 <= part < self.n_parts:
            raise IndexError(f"There is no part {part} among {self.n_parts}.")
        lap, run = divmod(part, len(self._cuts) - 1)
        start, stop = self._cuts[run : run + 2].tolist()
        inside = self._bounds[self._bounds.searchsorted(start, "right") : self._bounds.searchsorted(stop)]

        def work(passage: Passage) -> list[T]:
            key = subkey(subkey(self._seed, epoch), passage.span.start)
            chance = Chance(key, passage.n_words, lap, self._n_laps)
            encoded = self._encoder.encode(self._filled(passage), key, chance)
            return [finish(_repeated(pairs, chance), passage) for pairs in encoded]

        batches = pairwise([start, *inside.tolist(), stop])
        return [each for batch in batches for piece in self._reader.in_pieces(*batch, work) for each in piece]

    def _filled(self, passage: Passage) -> Passage:
        if self._spool is not None:
            self._spool.fill(passage)
        return passage

    def _survival(self, unsampled: Encoder) -> float:
        """The share of the weight that subsampling and the model's vocabularies leave, from a few sentences."""
        n_batches = len(self._bounds) - 1
        batches = np.unique(np.arange(_PROBES) * n_batches // _PROBES)
        length = _PROBES * _PROBE_SENTENCES // len(batches)

        def weight(encoder: Encoder) -> float:
            def work(passage: Passage) -> float:
                found = encoder.encode(self._filled(passage), passage.span.start)
                return sum(
                    len(pairs.words) if pairs.weights is None else pairs.weights.sum() for pairs in found
                )

            probes = zip(self._bounds[batches].tolist(), self._bounds[batches + 1].tolist(), strict=True)
            return sum(
                sum(self._reader.in_pieces(start, min(start + length, stop), work)) for start, stop in probes
            )

        whole = weight(unsampled)
        return weight(self._encoder) / whole if whole else 1


def _repeated(pairs: Encoded, chance: Chance) -> Encoded:
    if pairs.weights is None and chance.n_laps == 1:
        return pairs
    weights = np.ones(len(pairs.words)) if pairs.weights is None else pairs.weights
    return Encoded(*repeat(*pairs[:3], weights, chance.draws, chance.n_laps), None, pairs.labelled)


def _bagged(pairs: Encoded, passage: Passage) -> tuple[Ints, Ints, Ints]:
    """The words in order of their bags, and each bag's size and context."""
    words, contexts, places = pairs[:3]
    if pairs.labelled:
        # One position is a different context under each of its labels.
        order = np.argsort(places.astype(np.int64) << 32 | contexts, kind="stable")
        words, contexts, places = words.take(order), contexts.take(order), places.take(order)
    elif (places[1:] < places[:-1]).any():
        order = stable_order(places, passage.n_words)  # type: ignore[assignment]
        words, contexts, places = words.take(order), contexts.take(order), places.take(order)
    edges = np.ones(len(words) + 1, bool)
    edges[1:-1] = (places[1:] != places[:-1]) | (contexts[1:] != contexts[:-1])
    offsets = np.flatnonzero(edges)
    return words, np.diff(offsets).astype(np.int32), contexts.take(offsets[:-1])


def _joined(arrays: Iterable[Ints]) -> Ints:
    return np.concatenate(list(arrays))

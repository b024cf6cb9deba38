"""A corpus's pairs as a model trains on them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from ...corpus.batch import Batch
from ..source import Bags, Sampling
from ._encoding import bags, repeat, subkey
from .counting import Census
from .encoder import Chance, Encoded, Encoder, Ints

_PROBES, _PROBE_SENTENCES = 8, 200
_MOST_ARCS_PER_PAIR = 4
_NO_BAGS = np.zeros(0, np.int32)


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
        in_batches = np.interp(self._cuts, self._bounds, np.arange(len(self._bounds)))
        self._n_batches = np.ceil(np.diff(in_batches))
        self.n_parts = self._n_laps * (len(self._cuts) - 1)

    def pairs(self, epoch: int, part: int) -> tuple[Ints, Ints]:
        words, contexts, _ = self._draw(epoch, part, bagged=False)
        return words, contexts

    def bags(self, epoch: int, part: int) -> Bags:
        words, contexts, sizes = self._draw(epoch, part, bagged=True)
        offsets = np.zeros(len(sizes) + 1, np.int32)
        np.cumsum(sizes, out=offsets[1:])
        return Bags(words, offsets, contexts)

    def _draw(self, epoch: int, part: int, bagged: bool) -> Iterator[Ints]:
        """A part's words, contexts and bag sizes, subsampled and repeated."""
        if not 0 <= part < self.n_parts:
            raise IndexError(f"There is no part {part} among {self.n_parts}.")
        lap, run = divmod(part, len(self._cuts) - 1)

        def work(batch: Batch) -> list[tuple[Ints, Ints, Ints]]:
            key = subkey(subkey(self._seed, epoch), batch.start)
            chance = Chance(key, batch.n_words, lap, self._n_laps)
            if window := self._reader.window:
                return [self._encoder.neighbours(batch, window, key).draw(chance.draw_key, bagged)]
            found = [
                _repeated(each, chance) for each in self._encoder.encode(self._filled(batch), key, chance)
            ]
            if bagged:
                return [bags(*each[:3], batch.n_words, each.labelled) for each in found]
            return [(each.words, each.contexts, _NO_BAGS) for each in found]

        pieces = (piece for batch in self._batches(run) for piece in self._reader.in_pieces(*batch, work))
        return map(_joined, zip(*chain.from_iterable(pieces), strict=True))

    def _batches(self, run: int) -> Iterable[tuple[int, int]]:
        start, stop = self._cuts[run : run + 2].tolist()
        if self._spool is not None:  # Its records are the counting pass's batches.
            inside = self._bounds[self._bounds.searchsorted(start, "right") : self._bounds.searchsorted(stop)]
            return pairwise([start, *inside.tolist(), stop])
        count = min(int(self._n_batches[run]), stop - start)
        return pairwise(start + (stop - start) * cut // count for cut in range(count + 1))

    def _filled(self, batch: Batch) -> Batch:
        if self._spool is not None:
            self._spool.fill(batch)
        return batch

    def _survival(self, unsampled: Encoder) -> float:
        """The share of the weight that subsampling and the model's vocabularies leave, from a few sentences."""
        n_batches = len(self._bounds) - 1
        batches = np.unique(np.arange(_PROBES) * n_batches // _PROBES)
        length = _PROBES * _PROBE_SENTENCES // len(batches)

        def weight(encoder: Encoder) -> float:
            def work(batch: Batch) -> float:
                found = encoder.encode(self._filled(batch), batch.start)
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


def _joined(arrays: Sequence[Ints]) -> Ints:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

"""Users' context functions, and the checks on what they return."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpus import Corpus
from ..corpus.batch import Batch
from ..corpus.column import Column, column_of, decode
from ..corpus.sentence import Sentence, read_sentences
from .arcs import MAX_ARCS, MAX_WEIGHT, Arcs, ArcTable, TooManyArcs
from .rules import Mask, Rule, Unsampled
from .tokens import KeyRule

_FINGERPRINT_WORDS = 200_000


@dataclass(frozen=True, eq=False)
class BatchFunction(Rule):
    """A function from a `Batch` to `Arcs`."""

    name: str
    function: Callable[..., Any]
    key_rule: KeyRule = field(default_factory=KeyRule)
    needs_trees, sees_mask = False, True

    def with_keys(self, key_rule: KeyRule) -> Rule:
        return replace(self, key_rule=key_rule)

    def arcs(self, batch: Batch, mask: Mask) -> ArcTable:
        arcs = self._call(batch, mask)
        if arcs.labels is not None:  # They may hold words.
            arcs = arcs._replace(labels=Column(arcs.labels.ids, self.key_rule.normalised(arcs.labels.names)))
        return arcs.distinct(batch.n_words)

    def _call(self, batch: Batch, mask: Mask) -> ArcTable:
        arcs = self.function(batch.masked(mask.kept))
        if not isinstance(arcs, Arcs):
            raise TypeError(
                f"Context {self.name} must return Arcs(words, contexts); got {type(arcs).__name__}. "
                "For a function of one sentence, use register_context(name, per_sentence=True)."
            )
        return checked(self.name, arcs, batch)

    def fingerprint(self, corpus: Corpus, keep_punct: bool, multiword: bool) -> str:
        digest = hashlib.sha256()

        def add(start: int, stop: int) -> None:
            batch = corpus.span(start, stop).read_as(keep_punct=keep_punct, multiword=multiword)
            masks = [batch.present]
            if not self.worth_keeping:  # The function sees which words are masked, and may treat them anyhow.
                masks.append(batch.present & (_mixed(np.arange(len(batch), dtype=np.uint64)) % 4 > 0))
            try:
                digest.update(b"".join([_summed(self.arcs(batch, Unsampled(kept))) for kept in masks]))
            except TooManyArcs:
                if stop - start > 1:  # For a lone sentence, counting has a better error.
                    add(start, (start + stop) // 2)
                    add((start + stop) // 2, stop)

        for bounds in pairwise(corpus.bounds(int(_FINGERPRINT_WORDS / self.density)).tolist()):
            add(*bounds)
        return digest.hexdigest()

    def __getstate__(self) -> dict[str, Any]:
        # Pickle finds a function by its name, and a decorator has given that name to the context.
        name = getattr(self.function, "__qualname__", "")
        holder = getattr(sys.modules.get(self.function.__module__), name, None)
        if getattr(holder, "__wrapped__", None) is self.function:
            self.function.__qualname__ = f"{name}.__wrapped__"
        return vars(self)


class SentenceFunction(BatchFunction):
    """A function from a `Sentence` to tuples of (word, context), with an optional label and weight."""

    worth_keeping, sees_mask = True, False

    @property
    def density(self) -> float:
        return 20  # Not for the arcs' sake: in small batches, slow Python notices Ctrl-C soon.

    def _call(self, batch: Batch, mask: Mask) -> ArcTable:
        rows: list[tuple[Any, ...]] = []
        counts = []
        for sentence in read_sentences(batch.unjoined):
            counts.append(len(found := self._rows(sentence)))
            rows += found
        if not rows:
            return checked(self.name, Arcs([], []), batch)
        if len(set(map(len, rows))) > 1:
            rows = [row + (None, 1)[len(row) - 2 :] for row in rows]
        words, contexts, labels, weights = [*map(list, zip(*rows, strict=True)), None, None][:4]
        if labels is not None and all(label is None for label in labels):
            labels = None
        sentences = np.repeat(np.arange(len(counts)), counts)
        arcs = Arcs(
            self._placed("word", words, sentences, batch),
            self._placed("context", contexts, sentences, batch),
            labels,
            weights,
        )
        return checked(self.name, arcs, batch).joined(batch)

    def _rows(self, sentence: Sentence) -> list[tuple[Any, ...]]:
        result = self.function(sentence)
        rows = list(result) if isinstance(result, Iterable) else [result]
        for row in rows:
            if not isinstance(row, tuple | list) or not 2 <= len(row) <= 4:
                raise TypeError(
                    f"Context {self.name} must return or yield (word, context) positions, each with an "
                    f"optional label and weight; got {row!r:.80} for {sentence!r}."
                )
        return list(map(tuple, rows))

    def _placed(self, side: str, values: Any, sentences: NDArray[np.intp], batch: Batch) -> NDArray[Any]:
        """Positions within sentences as positions in the batch."""
        positions, offsets = _integers(self.name, side, values), batch.offsets
        outside = (positions < 0) | (positions >= np.diff(offsets)[sentences])
        if outside.any():
            sentence = list(read_sentences(batch.unjoined))[sentences[outside.argmax()]]
            raise ValueError(
                f"Context {self.name} gave {side} position {positions[outside.argmax()]} for {sentence!r}, whose "
                f"positions are 0 to {len(sentence) - 1}. Note that a word's head is at position word.head - 1."
            )
        return positions.astype(np.int64) + offsets[sentences]


def _summed(arcs: ArcTable) -> bytes:
    """A hash of distinct arcs, whatever their order and the numbering of their labels."""
    codes = _mixed(arcs.words.astype(np.uint64) << 32 | arcs.contexts.astype(np.uint64))
    if arcs.labels is not None:
        names = [
            hashlib.sha256(name.encode(errors="surrogatepass")).digest()[:8] for name in arcs.labels.names
        ]
        codes = _mixed(codes ^ np.frombuffer(b"".join(names), "<u8").take(arcs.labels.ids))
    weights = np.ones(len(codes)) if arcs.weights is None else arcs.weights
    return int(_mixed(codes ^ weights.view(np.uint64)).sum()).to_bytes(8)


def _mixed(codes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Each bit of a result depends on every bit of its code."""
    for factor in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        codes = (codes ^ codes >> 32) * np.uint64(factor)
    return np.bitwise_xor(codes, codes >> 32)


def checked(name: str, arcs: Arcs, batch: Batch) -> ArcTable:
    """What context `name` returned as a table, less arcs of no weight, or an error that says what is wrong."""
    words = _positions(name, "word", arcs.words, batch.n_words)
    contexts = _positions(name, "context", arcs.contexts, batch.n_words)
    _check_length(name, "contexts", contexts, len(words))
    if len(words) > MAX_ARCS:
        raise TooManyArcs
    apart = batch.sentence.take(words) != batch.sentence.take(contexts)
    if apart.any():
        raise ValueError(
            f"Context {name} joined positions {words[apart.argmax()]} and {contexts[apart.argmax()]}, which are in "
            "different sentences. Keep only the arcs where batch.sentence[words] == batch.sentence[contexts]."
        )
    weights = _weights(name, arcs.weights, len(words))
    table = ArcTable(words, contexts, _labels(name, arcs.labels, len(words)), weights)
    return table if weights is None or weights.all() else table.where(weights > 0)


def _integers(name: str, side: str, values: Any) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(
            f"Context {name} must give a flat array of {side} positions; got shape {array.shape}."
        )
    if array.dtype.kind not in "iu" and len(array):
        hint = {
            "b": " Use np.flatnonzero on a mask.",
            "U": " To use a tag as the context, pass token= to register_context.",
        }.get(array.dtype.kind, "")
        raise TypeError(
            f"Context {name} must give whole numbers as {side} positions; got {array.dtype}.{hint}"
        )
    return array


def _positions(name: str, side: str, values: Any, n_words: int) -> NDArray[np.int32]:
    array = _integers(name, side, values)
    if len(array) and not 0 <= array.min() <= array.max() < n_words:
        wrong = array.min() if array.min() < 0 else array.max()
        hint = " A root's head is -1: keep only the words where batch.head >= 0." if wrong == -1 else ""
        raise ValueError(
            f"Context {name} gave {side} position {wrong}, and this batch's are 0 to {n_words - 1}.{hint}"
        )
    return array.astype(np.int32)


def _labels(name: str, labels: Any, n_arcs: int) -> Column | None:
    if labels is None:
        return None
    if isinstance(labels, str):
        return Column(np.zeros(n_arcs, np.int32), [labels])
    if not isinstance(labels, Column):
        strings = labels.tolist() if isinstance(labels, np.ndarray) else labels
        strings = list(strings) if isinstance(strings, Iterable) else [strings]
        labels = column_of(_strings(name, strings))
    ids = np.asarray(labels.ids)
    _check_length(name, "labels", ids, n_arcs)
    if n_arcs and ids.dtype.kind not in "iu":
        raise TypeError(f"Context {name} must give whole numbers as its labels' ids; got {ids.dtype}.")
    if n_arcs and not 0 <= ids.min() <= ids.max() < len(labels.names):
        raise ValueError(
            f"Context {name} must give label ids from 0 to {len(labels.names) - 1}; got {ids.min()} to {ids.max()}."
        )
    used = decode(ids.astype(np.int32), labels.names.__getitem__)
    return Column(used.ids, _strings(name, used.names))


def _strings(name: str, labels: Sequence[Any]) -> Sequence[str]:
    if wrong := [label for label in labels if not isinstance(label, str)]:
        raise TypeError(f"Context {name} must label every arc with a string, or none; got {wrong[0]!r:.80}.")
    return labels


def _weights(name: str, weights: Any, n_arcs: int) -> NDArray[np.float64] | None:
    if weights is None:
        return None
    array = np.asarray(weights)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"Context {name} must give numbers as weights; got {array.dtype}.")
    if array.ndim:
        _check_length(name, "weights", array, n_arcs)
    array = np.broadcast_to(array, n_arcs).astype(np.float64)
    sound = (array >= 0) & (array <= MAX_WEIGHT)
    if not sound.all():
        raise ValueError(
            f"Context {name} gave the weight {array[sound.argmin()]}; weights are 0 to {MAX_WEIGHT:,}."
        )
    return array


def _check_length(name: str, what: str, values: NDArray[Any], n_arcs: int) -> None:
    if values.shape != (n_arcs,):
        got = f"{len(values):,} {what}" if values.ndim == 1 else f"{what} of shape {values.shape}"
        raise ValueError(f"Context {name} gave {n_arcs:,} words and {got}. Give one for each arc.")

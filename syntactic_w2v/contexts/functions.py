"""Users' context functions, and the checks on what they return."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpus.batch import Batch
from ..corpus.column import Column, column_of, decode
from ..corpus.sentence import Sentence, read_sentences
from .arcs import MAX_ARCS, MAX_WEIGHT, Arcs, ArcTable, TooManyArcs
from .fingerprint import code_fingerprint
from .rules import Mask, Rule


@dataclass(frozen=True, eq=False)
class BatchFunction(Rule):
    """A function from a `Batch` to `Arcs`."""

    name: str
    function: Callable[..., Any]
    needs_trees = False

    def arcs(self, batch: Batch, mask: Mask) -> ArcTable:
        arcs = self.function(batch.masked(mask.kept))
        if not isinstance(arcs, Arcs):
            raise TypeError(
                f"Context {self.name} must return Arcs(words, contexts); got {type(arcs).__name__}. "
                "For a function of one sentence, use register_context(name, per_sentence=True)."
            )
        return checked(self.name, arcs, batch).distinct(batch.n_words)

    def fingerprint(self) -> str:
        return f"{type(self).__name__} {code_fingerprint(self.function)}"

    def __getstate__(self) -> dict[str, Any]:
        # Pickle finds a function by its name, and a decorator has given that name to the context.
        name = getattr(self.function, "__qualname__", "")
        holder = getattr(sys.modules.get(self.function.__module__), name, None)
        if getattr(holder, "__wrapped__", None) is self.function:
            self.function.__qualname__ = f"{name}.__wrapped__"
        return vars(self)


class SentenceFunction(BatchFunction):
    """A function from a `Sentence` to tuples of (word, context), with an optional label and weight."""

    worth_keeping = True

    @property
    def density(self) -> float:
        return 20  # Not for the arcs' sake: in small batches, slow Python notices Ctrl-C soon.

    def arcs(self, batch: Batch, mask: Mask) -> ArcTable:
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
        return checked(self.name, arcs, batch).joined(batch).distinct(batch.n_words)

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

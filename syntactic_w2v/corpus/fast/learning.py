"""Learning a network's weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..blocks import offsets_of
from ._network import LARGEST_OUTPUT, WIDTH, run
from .features import Examples, FeatureSet, Template
from .network import FIRST_ID, UNKNOWN, Network, variant

_SLICE = 20_000  # Items between changes of the learning rate, and chances to stop.
_RANDOM_ROWS = 256  # Of each feature. Rarer ids start at zero, so that they say only what they have learned.
_FORGETTING = 0.3  # A value seen n times is unknown in this / (this + n) of the epochs.
_EXPLORATION = 0.9  # The share of its wrong moves that the parser goes on from, after the first epoch.


class Design(NamedTuple):
    """A network's features, and how it learns from 500,000 words."""

    templates: Sequence[Template]
    epochs: int
    rate: float = 0.3
    output_rate: float = 0.02
    dropout: float = 0.1  # The share of features left out of each decision.
    choice_count: int = 20
    first_square: float = 1.0  # Where AdaGrad's sums start. The larger, the less a rare value learns.

    def scaled(self, n_words: int) -> "Design":
        """Fewer words get more epochs, more dropout and rarer values."""
        smallness = min(500_000 / n_words, 40)
        templates = [
            each._replace(min_count=max(round(each.min_count / smallness**0.5), min(each.min_count, 2)))
            for each in self.templates
        ]
        epochs = max(round(self.epochs * smallness**0.4), 3)
        return self._replace(templates=templates, epochs=epochs, dropout=self.dropout * smallness**0.15)


class LearningRun(NamedTuple):
    """What all the networks of one parser share. `advance` is told each share of an epoch, and may raise."""

    n_words: int
    seed: int
    advance: Callable[[float], object]


@dataclass
class Supervision:
    """What the kernel needs to learn from one slice."""

    labels: np.ndarray
    heads: np.ndarray | None
    squares: np.ndarray
    dropout: float
    rate: float = 0
    output_rate: float = 0
    exploration: float = 0
    seed: int = 0


class Learner:
    """A network while it learns, at a rate that falls evenly to zero."""

    def __init__(self, design: Design, examples: Examples, learning: LearningRun) -> None:
        design = design.scaled(learning.n_words)
        found = FeatureSet(design.templates, design.choice_count, examples)
        self._random, self._counts = np.random.default_rng(learning.seed), found.counts
        rows = np.zeros((found.features[-1, 2:].sum(), WIDTH), np.float32)
        for first, size in found.features[:, 2:].tolist():
            rows[first : first + min(size, _RANDOM_ROWS)] = self._noise(min(size, _RANDOM_ROWS))
        starts = offsets_of(np.array([len(classes) for classes in found.lists])).astype(np.int32)
        choices, outputs = np.concatenate(found.lists).astype(np.int32), self._noise(examples.n_classes)
        self._network = Network(found.columns, found.features, starts, choices, rows, outputs)
        self._epochs = self._run_epochs(design, examples, learning.advance)

    def epoch(self) -> np.ndarray:
        """Learn for one of at least three epochs. Returns each item's class, as chosen before learning from it."""
        return next(self._epochs)

    def finish(self) -> Network:
        """Learn for the remaining epochs, and round the weights to 16 bits, such that no sum can overflow."""
        for _ in self._epochs:
            pass
        rows, outputs = self._network.rows, self._network.outputs
        blocks = np.split(rows, self._network.features[1:, 2])
        largest_sum = np.sum([np.abs(block).max(axis=0) for block in blocks], axis=0).max()
        if not np.isfinite(largest_sum + outputs.sum()):
            raise FloatingPointError("The parser's weights diverged while it learned. Try another seed.")
        rows *= (np.iinfo(np.int16).max - len(blocks)) / largest_sum
        outputs *= LARGEST_OUTPUT / np.abs(outputs).max()
        rows, outputs = (np.rint(weights, out=weights).astype(np.int16) for weights in (rows, outputs))
        return replace(self._network, rows=rows, outputs=outputs)

    def _run_epochs(
        self, design: Design, examples: Examples, advance: Callable[[float], object]
    ) -> Iterator[np.ndarray]:
        network, offsets = self._network, examples.offsets
        squares = np.full(len(network.rows), design.first_square, np.float32)
        truth = Supervision(examples.labels.astype(np.int32), examples.heads, squares, design.dropout)
        heads = None if examples.heads is None else np.empty_like(examples.heads)
        table, n_slices = network.table(examples.keys), -(-len(examples.labels) // _SLICE)
        for epoch in range(design.epochs):
            items = self._forgetful(table).take(examples.types[epoch % len(examples.types)], axis=0)
            truth.exploration = _EXPLORATION if epoch else 0
            for number, chosen in enumerate(
                np.array_split(self._random.permutation(len(offsets) - 1), n_slices)
            ):
                left = 1 - (epoch + number / n_slices) / design.epochs
                truth.rate, truth.output_rate = design.rate * left, design.output_rate * left
                truth.seed = int(self._random.integers(2**63))
                run(network, variant(), items, offsets[chosen], offsets[chosen + 1], heads, truth)
                advance(1 / n_slices)
            yield items[:, 0] - FIRST_ID

    def _forgetful(self, table: np.ndarray) -> np.ndarray:
        """The types' items with some rare values unknown, since new text has many such."""
        table = table.copy()
        for column, name in enumerate(self._network.columns):
            if (counts := self._counts.get(name)) is not None:
                forgotten = self._random.random(len(counts)) < _FORGETTING / (_FORGETTING + counts)
                table[forgotten[table[:, column]], column] = UNKNOWN
        return table

    def _noise(self, n_rows: int) -> np.ndarray:
        return self._random.uniform(-0.1, 0.1, (n_rows, WIDTH)).astype(np.float32)

"""Teaching a network: its tables from counts, and its weights by stochastic gradient descent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..blocks import offsets_of
from ._network import LARGEST_OUTPUT, WIDTH, run
from .lookup import Lookup
from .network import (
    DISTANCES,
    FIRST_ID,
    LABELLING_COLUMNS,
    PARSING_COLUMNS,
    PLACES,
    REACH,
    UNKNOWN,
    Network,
    variant,
)
from .strings import Keys, numbered

_SLICE = 20_000  # Items between changes of the learning rate, and chances to stop.
_LEAST_SHARE = 0.001  # A class that a key has more rarely is taken for a mistake.
_RANDOM_ROWS = 256  # Of each feature. Rarer ids start at zero, so that they say only what they have learned.
_SMALL_IDS = 16  # Distances, and counts of dependents.


class Template(NamedTuple):
    """A feature for each place: an offset in labelling, or one of `PLACES`. Rarer values count as unknown."""

    attribute: str
    places: Sequence[int] | Sequence[str]
    min_count: int = 2  # For 500,000 words.

    def scaled(self, n_words: int) -> "Template":
        least = min(self.min_count, 2)
        return self._replace(min_count=max(round(self.min_count * _smallness(n_words) ** -0.5), least))


class Design(NamedTuple):
    """A network's shape, and how it learns."""

    templates: Sequence[Template]
    epochs: float  # Like dropout, for 500,000 words. Fewer words get more.
    rate: float = 0.3
    output_rate: float = 0.02
    dropout: float = 0.1  # The share of features left out of each decision.
    forgetting: float = 0.3  # A value seen n times is unknown in this / (this + n) of the epochs.
    choice_count: int = 20  # A key seen this often may get only the classes that it was seen with.
    first_square: float = 1.0  # Where AdaGrad's sums start.
    exploration: float = 0.9

    def n_epochs(self, n_words: int) -> int:
        return max(round(self.epochs * _smallness(n_words) ** 0.4), 3)


class Examples(NamedTuple):
    """Sequences of items, with the truth. A negative label teaches nothing, and `heads` make it parsing."""

    keys: Keys
    types: np.ndarray  # A row for each version of the items. The epochs take them in turn.
    offsets: np.ndarray
    labels: np.ndarray
    n_classes: int
    heads: np.ndarray | None = None


class Schooling(NamedTuple):
    """What all the networks of one parser share. `advance` is told each share of an epoch, and may raise."""

    n_words: int
    seed: int
    advance: Callable[[float], object]


@dataclass
class Lesson:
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
    """A network while it learns."""

    def __init__(self, design: Design, examples: Examples, schooling: Schooling) -> None:
        self._design, self._examples, self._schooling = design, examples, schooling
        self._random = np.random.default_rng(schooling.seed)
        columns, lists = _choices(design, examples)
        self._counts: dict[str, np.ndarray] = {}  # By attribute, for each id.
        type_counts = np.bincount(examples.types[0], minlength=len(next(iter(examples.keys.values()))))
        templates = [template.scaled(schooling.n_words) for template in design.templates]
        for name in dict.fromkeys(template.attribute for template in templates):
            if name not in columns and name not in DISTANCES:
                own = [template for template in templates if template.attribute == name]
                counts = type_counts
                if [template.places for template in own] == [
                    (0,)
                ]:  # It is read only where there is a choice.
                    n_choices = np.array([len(classes) for classes in lists])
                    counts = counts * (
                        n_choices[columns["choices"].get(examples.keys["choices"], UNKNOWN)] > 1
                    )
                least = min(template.min_count for template in own)
                columns[name], self._counts[name] = _ids_by_count(examples.keys[name], counts, least)
        features = self._features(templates, list(columns), len(lists))
        rows = np.zeros((features[-1, 2:].sum(), WIDTH), np.float32)
        for first, size in features[:, 2:].tolist():
            rows[first : first + min(size, _RANDOM_ROWS)] = self._noise(min(size, _RANDOM_ROWS))
        starts = offsets_of(np.array([len(classes) for classes in lists])).astype(np.int32)
        choices = np.concatenate(lists).astype(np.int32)
        self._network = Network(columns, features, starts, choices, rows, self._noise(examples.n_classes))
        self._epochs = self._run_epochs()

    def epoch(self) -> np.ndarray:
        """Learn for one of at least three epochs. Returns the classes that it chose, before it learned from each."""
        return next(self._epochs)

    def finish(self) -> Network:
        """Learn for the remaining epochs, and round the weights to 16 bits, such that no sum can overflow."""
        for _ in self._epochs:
            pass
        rows, outputs, first_rows = self._network.rows, self._network.outputs, self._network.features[:, 2]
        blocks = np.split(rows, first_rows[1:])
        largest_sum = sum(np.maximum(block.max(axis=0), -block.min(axis=0)) for block in blocks).max()
        rows *= (np.iinfo(np.int16).max - len(blocks)) / largest_sum
        outputs *= LARGEST_OUTPUT / np.abs(outputs).max()
        return replace(
            self._network,
            rows=np.rint(rows, out=rows).astype(np.int16),
            outputs=np.rint(outputs).astype(np.int16),
        )

    def _run_epochs(self) -> Iterator[np.ndarray]:
        design, examples, network = self._design, self._examples, self._network
        squares = np.full(len(network.rows), design.first_square, np.float32)
        dropout = design.dropout * _smallness(self._schooling.n_words) ** 0.15
        lesson = Lesson(examples.labels.astype(np.int32), examples.heads, squares, dropout)
        heads = None if examples.heads is None else np.empty_like(examples.heads)
        table, n_epochs = network.table(examples.keys), design.n_epochs(self._schooling.n_words)
        n_slices = -(-len(examples.labels) // _SLICE)
        for epoch in range(n_epochs):
            items = self._forgetful(table).take(examples.types[epoch % len(examples.types)], axis=0)
            order = self._random.permutation(len(examples.offsets) - 1)
            lesson.exploration = design.exploration if epoch else 0
            for number, chosen in enumerate(np.array_split(order, n_slices)):
                left = 1 - (epoch + number / n_slices) / n_epochs
                lesson.rate, lesson.output_rate = design.rate * left, design.output_rate * left
                lesson.seed = int(self._random.integers(2**63))
                run(
                    network,
                    variant(),
                    items,
                    examples.offsets[chosen],
                    examples.offsets[chosen + 1],
                    heads,
                    lesson,
                )
                self._schooling.advance(1 / n_slices)
            yield items[:, 0] - FIRST_ID

    def _forgetful(self, table: np.ndarray) -> np.ndarray:
        """The types' items with some rare values unknown, since new text has many such."""
        table, forgetting = table.copy(), self._design.forgetting
        for column, name in enumerate(self._network.columns):
            if (counts := self._counts.get(name)) is not None:
                forgotten = self._random.random(len(counts)) * (forgetting + counts) < forgetting
                table[forgotten[table[:, column]], column] = UNKNOWN
        return table

    def _features(self, templates: list[Template], columns: list[str], n_lists: int) -> np.ndarray:
        features, first_row = [], 0
        for attribute, places, min_count in templates:
            if attribute in self._counts:
                size = int(np.sum(self._counts[attribute] >= min_count))
            else:
                size = {"label": FIRST_ID + self._examples.n_classes, "choices": n_lists}.get(
                    attribute, _SMALL_IDS
                )
            column = (DISTANCES if attribute in DISTANCES else columns).index(attribute)
            for place in places:
                features.append(
                    (
                        PLACES.index(place) if isinstance(place, str) else REACH + place,
                        column,
                        first_row,
                        size,
                    )
                )
                first_row += size
        return np.array(features, np.int32)

    def _noise(self, n_rows: int) -> np.ndarray:
        return self._random.uniform(-0.1, 0.1, (n_rows, WIDTH)).astype(np.float32)


def _smallness(n_words: int) -> float:
    return min(500_000 / n_words, 40)


def _ids_by_count(keys: np.ndarray, type_counts: np.ndarray, min_count: int) -> tuple[Lookup, np.ndarray]:
    """Ids for the keys that are common enough, the commonest first, and the count of each id."""
    numbers, firsts = numbered(keys)
    counts = np.bincount(numbers, type_counts)
    kept = np.argsort(-counts, kind="stable")[: np.sum(counts >= min_count)]
    lookup = Lookup.of(keys[firsts[kept]], FIRST_ID + np.arange(len(kept)))
    return lookup, np.append([np.inf] * FIRST_ID, counts[kept])


def _choices(design: Design, examples: Examples) -> tuple[dict[str, Lookup], list[np.ndarray]]:
    """The kernel's own columns, and the lists of classes. The list UNKNOWN has every class that a rare key had."""
    labels, types = examples.labels, examples.types[0]
    taught = {"choices": labels >= 0}
    if examples.heads is not None:
        lengths = np.diff(examples.offsets)
        is_left = positions_within(lengths) < examples.heads
        taught = {"left choices": (labels >= 0) & is_left, "right choices": (labels >= 0) & ~is_left}
    nothing = np.zeros(0, np.int32)
    names = LABELLING_COLUMNS if examples.heads is None else PARSING_COLUMNS
    columns = dict.fromkeys(names, Lookup.of(nothing, nothing))
    lists: dict[tuple[int, ...], int] = {}
    of_rare_keys = []
    for name, chosen in taught.items():
        numbers, firsts = numbered(examples.keys[name])
        numbers, classes = numbers[types[chosen]], labels[chosen]
        totals = np.bincount(numbers, minlength=len(firsts))
        common = totals[numbers] >= design.choice_count
        of_rare_keys.append(classes[~common])
        pairs, counts = np.unique(
            numbers[common] * np.int64(examples.n_classes) + classes[common], return_counts=True
        )
        owners, classes = np.divmod(
            pairs[counts >= _LEAST_SHARE * totals[pairs // examples.n_classes]], examples.n_classes
        )
        keys, starts = np.unique(owners, return_index=True)
        each = (tuple(classes[start:stop].tolist()) for start, stop in pairwise([*starts, len(classes)]))
        ids = np.array([FIRST_ID + lists.setdefault(classes, len(lists)) for classes in each])
        columns[name] = Lookup.of(examples.keys[name][firsts[keys]], ids)
    rare = np.concatenate(of_rare_keys)
    candidates = rare if len(rare) >= 100 * design.choice_count else labels[labels >= 0]
    open_classes = np.unique(candidates) if len(candidates) else np.array([examples.n_classes - 1])
    return columns, [open_classes] * FIRST_ID + [np.array(classes) for classes in lists]


def positions_within(lengths: np.ndarray) -> np.ndarray:
    """Each item's position in its own sequence."""
    return np.arange(lengths.sum()) - np.repeat(offsets_of(lengths)[:-1], lengths)

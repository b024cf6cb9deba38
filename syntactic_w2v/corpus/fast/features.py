"""What a network reads and what it may answer, chosen by counting in its examples."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..blocks import ranges
from .keymap import KeyMap
from .network import DISTANCES, FIRST_ID, LABELLING_COLUMNS, PARSING_COLUMNS, PLACES, REACH, UNKNOWN
from .strings import Keys, numbered

_LEAST_SHARE = 0.001  # A class that a key has more rarely is taken for a mistake.
_SMALL_IDS = 16  # Distances, and counts of dependents.


class Template(NamedTuple):
    """A feature for each place: an offset in labelling, or one of `PLACES`. Rarer values count as unknown."""

    attribute: str
    places: Sequence[int] | Sequence[str]
    min_count: int = 2


class Examples(NamedTuple):
    """Sequences of items, with the truth. A negative label teaches nothing, and `heads` make it parsing."""

    keys: Keys
    types: np.ndarray  # A row for each version of the items. The epochs take them in turn.
    offsets: np.ndarray
    labels: np.ndarray
    n_classes: int
    heads: np.ndarray | None = None


class FeatureSet:
    """A network's tables, before it has weights.

    Attributes:
        columns, features: As in `Network`.
        lists: The lists of choices. A key seen `choice_count` times has only the classes that it was seen with.
        counts: By attribute, how often each id occurs.
    """

    def __init__(self, templates: Sequence[Template], choice_count: int, examples: Examples) -> None:
        self.columns, self.lists = _choices(examples, choice_count)
        self.counts: dict[str, np.ndarray] = {}
        type_counts = np.bincount(examples.types[0], minlength=len(next(iter(examples.keys.values()))))
        for name in dict.fromkeys(template.attribute for template in templates):
            if name not in self.columns and name not in DISTANCES:
                own = [template for template in templates if template.attribute == name]
                is_local = all(
                    template.places == (0,) for template in own
                )  # Read only where there is a choice.
                counts = type_counts * self._has_choice(examples.keys) if is_local else type_counts
                self._add_column(name, examples.keys[name], counts, min(each.min_count for each in own))
        self.features = self._features(templates, examples.n_classes)

    def _has_choice(self, keys: Keys) -> np.ndarray:
        sizes = np.array([len(classes) for classes in self.lists])
        return sizes[self.columns["choices"].get(keys["choices"], UNKNOWN)] > 1

    def _add_column(self, name: str, keys: np.ndarray, type_counts: np.ndarray, min_count: int) -> None:
        """The commonest keys get the first ids, so that a feature with few rows has those."""
        numbers, firsts = numbered(keys)
        counts = np.bincount(numbers, type_counts)
        kept = np.argsort(-counts, kind="stable")[: np.sum(counts >= min_count)]
        self.columns[name] = KeyMap.of(keys[firsts[kept]], FIRST_ID + np.arange(len(kept)))
        self.counts[name] = np.append([np.inf] * FIRST_ID, counts[kept])

    def _features(self, templates: Sequence[Template], n_classes: int) -> np.ndarray:
        features, first_row = [], 0
        for attribute, places, min_count in templates:
            size = {"label": FIRST_ID + n_classes, "choices": len(self.lists)}.get(attribute, _SMALL_IDS)
            if attribute in self.counts:
                size = int(np.sum(self.counts[attribute] >= min_count))
            column = (DISTANCES if attribute in DISTANCES else tuple(self.columns)).index(attribute)
            for place in places:
                number = PLACES.index(place) if isinstance(place, str) else REACH + place
                features.append((number, column, first_row, size))
                first_row += size
        return np.array(features, np.int32)


def _choices(examples: Examples, choice_count: int) -> tuple[dict[str, KeyMap], list[np.ndarray]]:
    """The kernel's own columns, and the lists of classes. The list UNKNOWN is for rare keys."""
    labels, n_classes, is_taught = examples.labels, examples.n_classes, examples.labels >= 0
    if examples.heads is None:
        names, taught = list(LABELLING_COLUMNS), {"choices": is_taught}
    else:
        lengths = np.diff(examples.offsets)
        is_left = ranges(0 * lengths, lengths) < examples.heads
        names = list(PARSING_COLUMNS)
        taught = {"left choices": is_taught & is_left, "right choices": is_taught & ~is_left}
    columns = dict.fromkeys(names, KeyMap.of(np.zeros(0), np.zeros(0)))
    lists: dict[tuple[int, ...], int] = {}
    of_rare_keys = []
    for name, chosen in taught.items():
        numbers, firsts = numbered(examples.keys[name])
        numbers, classes = numbers[examples.types[0][chosen]].astype(np.int64), labels[chosen]
        totals = np.bincount(numbers, minlength=len(firsts))
        is_common = totals[numbers] >= choice_count
        of_rare_keys.append(classes[~is_common])
        pairs, counts = np.unique((numbers * n_classes + classes)[is_common], return_counts=True)
        owners, classes = np.divmod(pairs[counts >= _LEAST_SHARE * totals[pairs // n_classes]], n_classes)
        keys, starts = np.unique(owners, return_index=True)
        each = (tuple(classes[start:stop].tolist()) for start, stop in pairwise([*starts, len(classes)]))
        ids = np.array([FIRST_ID + lists.setdefault(classes, len(lists)) for classes in each])
        columns[name] = KeyMap.of(examples.keys[name][firsts[keys]], ids)
    # With enough rare keys to judge by, a new one may get only what they had, as a new word is never an article.
    rare = np.concatenate(of_rare_keys)
    candidates = rare if len(rare) >= 100 * choice_count else labels[is_taught]
    open_classes = np.unique(candidates) if len(candidates) else np.array([n_classes - 1])
    return columns, [open_classes] * FIRST_ID + [np.array(classes) for classes in lists]

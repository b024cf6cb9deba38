"""The contexts that a search may try, and the moves between them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from ...arguments import one_of
from ...contexts import Context, registry
from ...contexts.rules import DEFAULT_SIZE, DEFAULT_WEIGHTING

# A mix is the window's size, and then the weights of the window, of dep2h, and of each bag of `deps`.
Mix = tuple[float, ...]
Move = dict[int, float]

_SIZE, _WINDOW, _TREE, _BAGS = range(4)
_LIGHTEST, _HEAVIEST = 0.25, 4
_MOST_RELATIONS, _LEAST_SHARE = 12, 0.01


@dataclass(frozen=True)
class Mixes:
    """A bag is the labelled arcs of one of the `relations`, or with `rest`, those of all the others.

    A corpus without trees has no bags.
    """

    sizes: list[int]
    relations: list[str]
    rest: bool

    @classmethod
    def of(cls, sizes: list[int], labels: Mapping[str, float], chosen: list[str] | None) -> "Mixes":
        """From the weight of each label of `deps`. By default, the most frequent relations get bags."""
        weights = Counter[str]()
        for label, weight in labels.items():
            weights.update({label.partition(":")[0].removesuffix("I"): round(weight)})
        if chosen is None:
            least = _LEAST_SHARE * weights.total()
            chosen = [name for name, weight in weights.most_common(_MOST_RELATIONS) if weight >= least]
        relations = list(dict.fromkeys(one_of("relation", name, weights) for name in chosen))
        return cls(sorted(set(sizes)), relations, len(relations) < len(weights))

    @property
    def _bags(self) -> range:
        return range(_BAGS, _BAGS + len(self.relations) + self.rest)

    @property
    def _usual_size(self) -> int:
        return min(self.sizes, key=lambda size: abs(size - DEFAULT_SIZE))

    def starts(self) -> list[Mix]:
        """The window, and with trees also deps, dep2h, and the window with deps."""
        parts = [(1, 0, 0), (0, 0, 1), (0, 1, 0), (1, 0, 1)][: 4 if self._bags else 1]
        return [(self._usual_size, window, tree, *[deps] * len(self._bags)) for window, tree, deps in parts]

    def context(self, mix: Mix) -> Context:
        parts = [
            (mix[_WINDOW], registry.window(int(mix[_SIZE]), DEFAULT_WEIGHTING)),
            (mix[_TREE], registry.dep2h),
        ]
        named = dict(zip(self.relations, mix[_BAGS:], strict=False))
        for weight in sorted(set(mix[_BAGS:]) - {0}, reverse=True):
            others = [name for name in named if named[name] != weight]
            if self.rest and mix[-1] != weight:
                parts.append((weight, registry.deps.only(relation=named.keys() - others)))
            elif others:
                parts.append((weight, registry.deps.without(relation=others)))
            else:
                parts.append((weight, registry.deps))
        first, *more = (part if weight == 1 else weight * part for weight, part in parts if weight)
        return sum(more, first)

    def moved(self, mix: Mix, moves: Iterable[Move]) -> Mix | None:
        """`mix` after these moves, of which the later prevail. None if nothing is left of it."""
        changes = {place: value for move in moves for place, value in move.items()}
        values = [changes.get(place, value) for place, value in enumerate(mix)]
        if not values[_WINDOW]:
            values[_SIZE] = self._usual_size
        return tuple(values) if any(values[_WINDOW:]) else None

    def rounds(self) -> list[Callable[[Mix], list[Move]]]:
        """The kinds of move, from coarse to fine."""
        return [self._whole_parts, self._switches, self._doublings]

    def _whole_parts(self, mix: Mix) -> list[Move]:
        """The next size of window each way; and each part added, doubled, halved or removed."""
        at = self.sizes.index(int(mix[_SIZE]))
        moves: list[Move] = [{_SIZE: size} for size in self.sizes[max(at - 1, 0) : at + 2]]
        for places in [[_WINDOW], self._bags, [_TREE]] if self._bags else [[_WINDOW]]:
            if any(mix[place] for place in places):
                moves += [
                    {place: _bounded(factor * mix[place]) for place in places} for factor in (2, 0.5, 0)
                ]
            else:
                moves.append(dict.fromkeys(places, 1))
        return moves

    def _switches(self, mix: Mix) -> list[Move]:
        """Each bag taken out or put in, after Vulić et al. (2017)."""
        usual = max(mix[_BAGS:], default=0) or 1
        return [{place: 0 if mix[place] else usual} for place in self._bags]

    def _doublings(self, mix: Mix) -> list[Move]:
        return [{place: _bounded(2 * mix[place])} for place in self._bags]


def _bounded(weight: float) -> float:
    return weight and min(max(weight, _LIGHTEST), _HEAVIEST)

"""Contexts that are read off the dependency tree."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from . import _dependencies, _trees
from ._dependencies import Part
from .arcs import ArcTable, both_ways
from .column import Column
from .passage import Mask, Passage
from .rules import Kin, Rule, as_bytes


@dataclass(frozen=True)
class Chain(Rule):
    """A word's parent of some kind, that word's parent, and so on, for `length` steps."""

    length: int
    both_ways = False

    def parents(self, passage: Passage) -> NDArray[np.int32]:
        raise NotImplementedError

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        return ArcTable(*_trees.chains(self.parents(passage), self.length, self.both_ways))


class Ancestors(Chain):
    """The head, its head, and so on."""

    kin = Kin.ABOVE

    def parents(self, passage: Passage) -> NDArray[np.int32]:
        return passage.head


class Siblings(Chain):
    """The nearest words with the same head, on each side."""

    kin = Kin.BESIDE
    both_ways = True

    def parents(self, passage: Passage) -> NDArray[np.int32]:
        return _trees.previous_siblings(passage.head, as_bytes(passage.present))


@dataclass(frozen=True)
class Neighbourhood(Rule):
    """Every word at most `depth` edges away."""

    depth: int

    @property
    def density(self) -> float:
        return min(2 * self.depth**2, 40)

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        return ArcTable(*_trees.neighbourhoods(passage.head, self.depth))


@dataclass(frozen=True)
class Dependencies(Rule):
    """Levy and Goldberg's labelled head and dependents, with prepositions folded into the labels."""

    has_labels = True

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        relations, forms = passage.column("relation"), passage.column("form")
        parts = np.array([_part(name) for name in relations.names], np.uint8)
        dependents, heads, labels, folded = _dependencies.fold(
            passage.head, relations.ids, parts, forms.ids, as_bytes(passage.present)
        )
        names = [
            f"{relations.names[code & 0xFFFFFFFF]}:{forms.names[code >> 32]}" for code in folded.tolist()
        ]
        return both_ways(dependents, heads, Column(labels, list(map(str.lower, [*relations.names, *names]))))


# In UD the noun heads its preposition. In ClearNLP's and Google's relations the preposition heads its object.
_PARTS = {
    "nmod": Part.NOMINAL,
    "obl": Part.NOMINAL,
    "case": Part.CASE,
    "prep": Part.PREPOSITION,
    "adpmod": Part.PREPOSITION,
    "agent": Part.MAYBE_PREPOSITION,
    "dative": Part.MAYBE_PREPOSITION,
    "pobj": Part.OBJECT,
    "adpobj": Part.OBJECT,
}


@cache
def _part(relation: str) -> Part:
    base, _, subtype = relation.lower().partition(":")
    return Part.OTHER if subtype == "poss" else _PARTS.get(base, Part.OTHER)

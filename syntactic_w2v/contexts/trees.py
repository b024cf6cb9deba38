"""Contexts that are read off the dependency tree."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from . import _dependencies, _trees
from ._dependencies import Part
from .arcs import ArcTable, both_ways
from .column import Column
from .passage import Mask, Passage
from .rules import Kin, Rule, as_bytes


@dataclass(frozen=True)
class Ancestors(Rule):
    """The head, its head, and so on, `depth` deep."""

    depth: int
    kin = Kin.ABOVE

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        return ArcTable(*_trees.chains(passage.head, self.depth))


@dataclass(frozen=True)
class Siblings(Rule):
    """The `reach` nearest words with the same head, on each side."""

    reach: int
    kin = Kin.BESIDE

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        previous = _trees.previous_siblings(passage.head, as_bytes(passage.present))
        return ArcTable(*_trees.chains(previous, self.reach, both_ways=True))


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

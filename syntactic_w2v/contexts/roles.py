"""Contexts from semantic roles."""

from dataclasses import dataclass

from ..corpus.roles import semantic_roles
from .arcs import ArcTable, both_ways
from .column import Column
from .passage import Mask, Passage
from .rules import Rule


@dataclass(frozen=True)
class Roles(Rule):
    """The predicates that take the word as an argument and, with `arguments`, the word's own arguments."""

    arguments: bool
    has_labels = worth_keeping = True

    @property
    def density(self) -> float:
        return 0.5

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        argument, predicate, label, names = semantic_roles(passage.span)
        if self.arguments:
            arcs = both_ways(argument, predicate, Column(label, names))
        else:
            arcs = ArcTable(argument, predicate, Column(label, [name + "I" for name in names]))
        return passage.adopt(arcs).distinct(passage.n_words)

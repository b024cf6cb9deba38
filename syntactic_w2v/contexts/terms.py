"""One term of a sum: a rule, and what is done to its arcs."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .arcs import ArcTable, inverse_label
from .column import Column
from .passage import Mask, Passage
from .rules import Kin, Rule
from .tokens import Token
from .windows import Window


@dataclass(frozen=True)
class Filter:
    """A test of the relation or the UPOS at one end of an arc."""

    column: str
    on_word: bool
    values: frozenset[str]

    def matches(self, passage: Passage, arcs: ArcTable) -> NDArray[np.bool_]:
        own, other = (arcs.words, arcs.contexts) if self.on_word else (arcs.contexts, arcs.words)
        if self.column == "upos":
            return passage.column("upos").isin(self.values).take(own)
        if arcs.labels is not None:
            return self._named(arcs.labels)
        # An edge of the tree is named by its dependent, whichever end that is.
        named = self._named(passage.column("relation"))
        is_head = passage.head.take(other) == own
        return (named.take(other) & is_head) | (named.take(own) & ~is_head)

    def _named(self, labels: Column) -> NDArray[np.bool_]:
        """Where a label is one of the values, a subtype of one, or the inverse of either."""
        subtypes = tuple(f"{value}:" for value in self.values)
        found = [
            name in self.values or name.removesuffix("I") in self.values or name.startswith(subtypes)
            for name in labels.names
        ]
        return np.array(found, bool).take(labels.ids)


@dataclass(frozen=True)
class Term:
    """A rule's arcs, inverted, filtered, labelled and weighted, in that order.

    Attributes:
        filters: Groups of tests. Arcs that pass all of a group are kept if it is marked True, else dropped.
        labelled: None leaves the arcs as the rule gave them.
        token: None stands for the model's `context_token`.
    """

    rule: Rule
    inverted: bool = False
    filters: tuple[tuple[bool, tuple[Filter, ...]], ...] = ()
    labelled: bool | None = None
    weight: float = 1.0
    token: Token | None = None

    @property
    def kin(self) -> Kin:
        return self.rule.kin.inverted() if self.inverted else self.rule.kin

    def inverse(self) -> "Term":
        filters = tuple(
            (keep, tuple(replace(test, on_word=not test.on_word) for test in tests))
            for keep, tests in self.filters
        )
        return replace(self, inverted=not self.inverted, filters=filters)

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        arcs, weight = self._found(passage, mask)
        if self.inverted:
            labels = None if arcs.labels is None else arcs.labels.map(inverse_label)
            arcs = ArcTable(arcs.contexts, arcs.words, labels, arcs.weights)
        for keep, tests in self.filters:
            arcs = arcs.where(np.logical_and.reduce([test.matches(passage, arcs) for test in tests]) == keep)
        if self.labelled and arcs.labels is None:
            arcs = arcs._replace(labels=self.rule.labels(passage, mask, arcs))
        elif self.labelled is False and arcs.labels is not None:
            arcs = arcs._replace(labels=None).distinct(passage.n_words)
        if weight == 1:
            return arcs
        weights = np.full(len(arcs.words), weight) if arcs.weights is None else arcs.weights * weight
        return arcs._replace(weights=weights)

    def _found(self, passage: Passage, mask: Mask) -> tuple[ArcTable, float]:
        """The rule's arcs, and the weight that has still to be put on them."""
        if isinstance(self.rule, Window) and self.weight <= 1 and not self.inverted:
            # A window can leave out the arcs that the draws would discard, which is most of its work.
            draws = mask.draws
            if draws is not None:
                return self.rule.arcs(passage, mask, draws if self.weight == 1 else draws / self.weight), 1
        return self.rule.arcs(passage, mask), self.weight

"""The commonest contexts, recognised so that their pairs can be made with no arcs in between."""

from collections.abc import Collection
from typing import NamedTuple

from ...contexts.terms import Term
from ...contexts.trees import Chain
from ...contexts.windows import Window

# Every word pays for every step of a chain, whether or not it has that many ancestors.
_LONGEST_CHAIN = 3


class Steps(NamedTuple):
    """How far along a rule's chain a word's contexts lie, upwards and downwards."""

    rule: Chain
    up: int
    down: int


def lone_window(terms: Collection[Term]) -> Window | None:
    """The window that `terms` consist of, if they are no more than that."""
    term, *others = terms
    plain = not others and not term.inverted and _is_plain(term)
    return term.rule if plain and isinstance(term.rule, Window) else None


def short_chains(terms: Collection[Term]) -> list[Steps]:
    """The union of `terms`, if they are all short chains, and otherwise nothing."""
    found: dict[type, Steps] = {}
    for term in terms:
        rule = term.rule
        if not (isinstance(rule, Chain) and rule.length <= _LONGEST_CHAIN and _is_plain(term)):
            return []
        up, down = (rule.length * (rule.both_ways or term.inverted == way) for way in (False, True))
        known = found.get(type(rule), Steps(rule, 0, 0))
        found[type(rule)] = Steps(rule, max(up, known.up), max(down, known.down))
    return list(found.values())


def _is_plain(term: Term) -> bool:
    return not term.filters and not term.labelled and term.weight == 1

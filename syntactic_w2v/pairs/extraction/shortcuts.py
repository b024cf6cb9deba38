"""The commonest contexts, recognised so that their pairs can be made with no arcs in between."""

from collections.abc import Collection
from typing import NamedTuple

from ...contexts.arcs import MAX_REACH
from ...contexts.context import Term
from ...contexts.rules import Ancestors, Chain, Neighbourhood, Siblings, Window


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


def as_chains(terms: Collection[Term]) -> list[Steps]:
    """The union of `terms`, if they are all made of chains, and otherwise nothing."""
    found: dict[type, Steps] = {}
    for steps in map(_steps, terms):
        if not steps:
            return []
        for rule, up, down in steps:
            known = found.get(type(rule), Steps(rule, 0, 0))
            found[type(rule)] = Steps(rule, max(up, known.up), max(down, known.down))
    return list(found.values())


def _steps(term: Term) -> list[Steps]:
    match term.rule if _is_plain(term) else None:
        case Chain(length) as rule if rule.both_ways:
            return [Steps(rule, length, length)]
        case Chain(length) as rule:
            return [Steps(rule, 0, length) if term.inverted else Steps(rule, length, 0)]
        case Neighbourhood(1):
            return [Steps(Ancestors(1), 1, 1)]
        case Neighbourhood(2):
            return [Steps(Ancestors(2), 2, 2), Steps(Siblings(MAX_REACH), MAX_REACH, MAX_REACH)]
    return []


def _is_plain(term: Term) -> bool:
    return not term.filters and not term.labelled and term.weight == 1

"""A context's terms, taken together on a passage."""

from collections.abc import Collection
from itertools import combinations

from .arcs import ArcTable, join_arcs
from .context import Context, terms_of
from .passage import Mask, Passage
from .terms import Term
from .tokens import Token


def terms_by_token(
    context: Context, default: Token, columns: Collection[str]
) -> dict[Token, dict[int, Term]]:
    """The numbered terms that spell their contexts by each token, if a corpus with `columns` can serve them."""
    groups: dict[Token, dict[int, Term]] = {}
    for number, term in enumerate(terms_of(context)):
        tested = {test.column for _, tests in term.filters for test in tests}
        if term.rule.needs_trees and "head" not in columns:
            raise ValueError(
                f"The context {str(context)!r} needs dependency trees, and this corpus has none. Parse the text "
                "with Corpus.from_text, read CoNLL-U with Corpus.from_conllu, or use context='window'."
            )
        if "upos" in tested and "upos" not in columns:
            raise ValueError(f"The context {str(context)!r} tests UPOS tags, and this corpus has none.")
        groups.setdefault(term.token or default, {})[number] = term
    for token in groups:
        token.check(columns)
    return groups


def union(terms: dict[int, Term], passage: Passage, mask: Mask) -> list[ArcTable]:
    """The arcs of `terms`, each once at its largest weight, in a table without labels and one with."""
    for number, term in terms.items():
        if number not in passage.arcs:
            passage.arcs[number] = term.arcs(passage, mask)
    tables = []
    for labelled in (False, True):
        numbers = [number for number in terms if (passage.arcs[number].labels is not None) == labelled]
        if numbers:
            table = join_arcs([passage.arcs[number] for number in numbers])
            overlap = any(terms[a].kin & terms[b].kin for a, b in combinations(numbers, 2))
            tables.append(table.distinct(passage.n_words) if overlap else table)
    return tables

"""Which words of a parsed corpus are punctuation, whatever its tags."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .view import CorpusView

# Universal Dependencies 2, and CONJ from 1.
_UD_TAGS = frozenset({
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT",
    "SCONJ", "SYM", "VERB", "X",
})  # fmt: skip
_PUNCT_RELATION = re.compile("punct?|p|pnct|aux[gkx]", re.IGNORECASE)
_WORD_RELATION = re.compile("case|poss|possessive|suffix|cc", re.IGNORECASE)  # The ' of "girls'" is a word.
_PENN_BRACKET = re.compile("-[LR][RSC]B-", re.IGNORECASE)
_SYMBOLS = frozenset("#%&*@/\\_§‰")  # Unicode calls these punctuation, and treebanks mostly do not.


def find_punctuation(view: CorpusView, ids: Callable[[str], np.ndarray]) -> NDArray[np.bool_]:
    """For some words, whose `ids` in each column are given: their UD tag decides, or else relation and form."""

    def table(column: str, test: Callable[[str], object]) -> NDArray[np.bool_]:
        if (column, test) not in view.cache:
            view.cache[column, test] = np.array([bool(test(name)) for name in view.strings(column)])
        return view.cache[column, test]

    def each(column: str, test: Callable[[str], object]) -> NDArray[np.bool_]:
        return table(column, test).take(ids(column))

    tags = view.strings("upos")
    tagged = ids("upos") == (tags.index("PUNCT") if "PUNCT" in tags else -1)
    if table("upos", _UD_TAGS.__contains__).all():
        return tagged
    by_form = each("form", _is_punctuation) & ~each("relation", _WORD_RELATION.fullmatch)
    inferred = by_form | each("relation", _PUNCT_RELATION.fullmatch)
    return np.where(each("upos", _UD_TAGS.__contains__), tagged, inferred)


def _is_punctuation(form: str) -> bool:
    if form[:1].isalnum():
        return False
    marks = (
        c in "`´" or c.isspace() or (unicodedata.category(c)[0] == "P" and c not in _SYMBOLS) for c in form
    )
    return all(marks) or _PENN_BRACKET.fullmatch(form) is not None

"""Stanza's and spaCy's sentences as CoNLL-U, which the corpus reader then checks and stores."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

_SEPARATORS = str.maketrans("\t\r\n", "   ")


def newdoc(name: object) -> str:
    return f"# newdoc id = {name}\n"


def stanza_sentence(sentence: Any) -> str:
    empty_after: dict[int, str] = defaultdict(str)  # Only a treebank that Stanza has read has empty nodes.
    for node in sentence.empty_words:
        empty_after[node.id[0]] += _stanza_word(f"{node.id[0]}.{node.id[1]}", node)
    lines = [empty_after[0]]
    for token in sentence.tokens:
        if len(token.words) > 1:
            lines.append(_line(f"{token.words[0].id}-{token.words[-1].id}", token.text))
        lines += [_stanza_word(word.id, word) + empty_after[word.id] for word in token.words]
    return "".join(lines) + "\n"


def _stanza_word(number: int | str, w: Any) -> str:
    return _line(number, w.text or "_", w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.deps)


def spacy_sentences(doc: Any) -> Iterator[Any]:
    """The spans of a `Doc` that are sentences, none with a head outside it."""
    if not doc.has_annotation("SENT_START"):
        return iter([doc[:]])
    heads = np.array([token.head.i for token in doc], dtype=np.int64)
    rightmost, leftmost = np.maximum.accumulate(heads), np.minimum.accumulate(heads[::-1])[::-1]
    starts = [s.start for s in doc.sents if s.start and rightmost[s.start - 1] < s.start <= leftmost[s.start]]
    return (doc[start:stop] for start, stop in pairwise([0, *starts, len(doc)]))


def spacy_sentence(span: Any, parsed: bool = True) -> str:
    """A sentence without its whitespace tokens, whose dependents go to the nearest word above them."""
    words = [token for token in span if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(words, 1)}
    lines = []
    for number, word in enumerate(words, 1):
        head = relation = None
        if parsed:
            above = (numbers[token.i] for token in word.ancestors if token.i in numbers)
            head = next(above, 0)
            relation = word.dep_ if head else "root"
        lines.append(
            _line(number, word.text, word.lemma_, word.pos_, word.tag_, str(word.morph), head, relation)
        )
    return "".join(lines) + "\n" if lines else ""


def _line(
    number: int | str,
    form: str,
    lemma: str | None = None,
    upos: str | None = None,
    xpos: str | None = None,
    feats: str | None = None,
    head: int | None = None,
    relation: str | None = None,
    deps: str | None = None,
) -> str:
    return (
        f"{number}\t{form.translate(_SEPARATORS)}\t{(lemma or '_').translate(_SEPARATORS)}\t"
        f"{upos or '_'}\t{xpos or '_'}\t{feats or '_'}\t"
        f"{'_' if head is None else head}\t{relation or '_'}\t{deps or '_'}\t_\n"
    )

"""A parsed corpus as the text that peers read."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from syntactic_w2v.corpus import Corpus, open_corpus


def lower_cased_sentences(source: str | Corpus) -> Iterator[list[str]]:
    """Each sentence's words without punctuation, in lower case, and split at any spaces within them."""
    corpus = open_corpus(source)
    forms = np.array([form.lower() for form in corpus.strings("form")], object)
    is_word = np.array(corpus.strings("upos")) != "PUNCT"
    for start, stop in pairwise(corpus.bounds(1_000_000).tolist()):
        span = corpus.span(start, stop)
        words = np.where(is_word[span.ids("upos")], forms[span.ids("form")], "").tolist()
        for first, last in pairwise(span.offsets.tolist()):
            yield " ".join(words[first:last]).split()

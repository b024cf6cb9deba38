"""A corpus, cut into batches for one context."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ...contexts.arcs import TooManyArcs
from ...contexts.context import Context, terms_by_token, terms_of
from ...contexts.tokens import Token
from ...corpus import Corpus
from ...corpus.batch import Batch
from .shortcuts import as_chains, lone_window

T = TypeVar("T")

# A batch is large enough to hide Python's share of the work, and small enough to stay in the cache.
_BATCH_ARCS = 400_000
_BATCH_WORDS = (2_000, 128_000)


class Reader:
    """Everything that decides a corpus's arcs. Small, and sent to an executor's workers.

    Attributes:
        groups: The context's numbered terms, by the token that spells their contexts.
        window, chains: The shortcuts that the context, or a group, allows.
        batch_words: The size of a batch to count or draw.
        listed_words: The size of a batch whose arcs are listed.
    """

    def __init__(
        self, corpus: Corpus, context: Context, tokens: tuple[Token, Token], keep_punct: bool, multiword: bool
    ) -> None:
        self.corpus, self.context, self.keep_punct, self.multiword = corpus, context, keep_punct, multiword
        self.word_token, context_token = tokens
        self.groups = terms_by_token(context, context_token, corpus.columns)
        self.word_token.check(corpus.columns)
        self.terms = terms_of(context)
        density = sum(term.rule.density for term in self.terms)
        self.listed_words = int(np.clip(_BATCH_ARCS / density, *_BATCH_WORDS))
        self.window = lone_window(self.terms)
        self.chains = {token: as_chains(terms.values()) for token, terms in self.groups.items()}
        self.batch_words = _BATCH_WORDS[1] if self.window else self.listed_words

    @property
    def tokens(self) -> list[Token]:
        """The different tokens of both sides."""
        return list(dict.fromkeys([self.word_token, *self.groups]))

    def batch(self, start: int, stop: int) -> Batch:
        return self.corpus.span(start, stop).read_as(keep_punct=self.keep_punct, multiword=self.multiword)

    def in_pieces(self, start: int, stop: int, work: Callable[[Batch], T]) -> list[T]:
        """`work` on these sentences: all at once, or in as many halves as their number of arcs demands."""
        batch = self.batch(start, stop)
        try:
            return [work(batch)]
        except TooManyArcs as error:
            if stop - start == 1:
                raise ValueError(
                    f"Cannot take the context {str(self.context)!r} of corpus[{start}], a sentence of "
                    f"{batch.n_words:,} words: {error}. Split the sentence, or use a narrower context."
                ) from None
        middle = (start + stop) // 2
        return self.in_pieces(start, middle, work) + self.in_pieces(middle, stop, work)

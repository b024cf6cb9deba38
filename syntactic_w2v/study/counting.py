"""The pairs that a study's models learn from, each kind identified and counted once for all models and seeds."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..contexts.context import terms_by_token
from ..corpus import Corpus
from ..pairs import PairOptions, Pairs, make_pairs
from .steps import digest


@dataclass(frozen=True)
class SharedPairs:
    """The first step that opens them, on any worker, leaves their counts in `scratch` for the others.

    Attributes:
        fingerprint: Equal for equal pairs. A user's function counts by what it gives, and never by its code.
    """

    corpus: Corpus
    options: PairOptions
    fingerprint: str
    scratch: Path

    @classmethod
    def of(cls, corpus: Corpus, options: PairOptions, scratch: Path) -> "SharedPairs":
        options = options.for_corpus(corpus)
        switches = {"keep_punct": options.keep_punct, "multiword": options.multiword}
        arcs, settings = options.context.fingerprint_on(corpus, **switches), options.settings
        if options.rewrite is not None:
            (words, contexts), tables = options.tokens(corpus), corpus.span(0, 0).read_as(**switches)
            tokens = [words, *terms_by_token(options.context, contexts, corpus.columns)]
            settings["rewrite"] = [list(each.spell_all(tables.column(each.column).names)) for each in tokens]
        return cls(corpus, options, digest(corpus.fingerprint, arcs, settings), scratch)

    def open(self, workers: int) -> Pairs:
        options = replace(self.options, workers=workers, progress=False)
        return make_pairs(self.corpus, options, cache=self.scratch / self.fingerprint)

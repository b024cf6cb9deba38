"""What a context gives on the corpus, found before anything is trained."""

from dataclasses import dataclass
from typing import Any

from ..corpus import Corpus
from ..pairs import Pairs
from .profile import profile_context
from .scoring import Scoring
from .steps import Record, Step
from .variants import Variant


@dataclass(frozen=True)
class Survey(Step):
    """The sizes of the vocabularies, their coverage of the sets, and the context's profile.

    Attributes:
        optional: The user did not choose the context, so one that the corpus cannot serve is only a `problem`.
    """

    corpus: Corpus
    variant: Variant
    scoring: Scoring
    optional: bool

    def identity(self) -> list[Any]:
        variant = self.variant
        return [
            self.corpus.fingerprint,
            variant.fingerprint,
            variant.pair_options,
            self.scoring.identity,
        ]

    def accepts(self, record: Record) -> bool:
        return "problem" not in record

    def make(self, workers: int) -> Record:
        context, options = self.variant.context, self.variant.pair_options
        try:
            pairs = Pairs.from_corpus(self.corpus, context, workers=workers, progress=False, **options)
            self._check_side(pairs)
        except ValueError as error:
            if self.optional:
                return {"problem": str(error)}
            raise
        switches = {name: pairs.settings[name] for name in ("keep_punct", "multiword")}
        profile = profile_context(self.corpus, context, workers=workers, **switches)
        scored = pairs.contexts if self.scoring.side == "contexts" else pairs.words
        return {
            "words": len(pairs.words),
            "contexts": len(pairs.contexts),
            "dropped": len(pairs.dropped_words),
            "pairs": len(pairs),
            "coverage": self.scoring.coverage(list(scored.keys)),
            "n_words": profile.n_words,
            "offsets": list(profile.offsets.items()),
        }

    def _check_side(self, pairs: Pairs) -> None:
        if self.scoring.side == "sum" and set(pairs.words.keys).isdisjoint(pairs.contexts.keys):
            raise ValueError(
                f"No context of {self.variant.name!r} is also a word, so it has no sum to score. "
                'Use an unlabelled context, or vectors="words".'
            )

"""The views of each word that a recipe fuses. A row's length, up to 1, is how far to trust it."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ...contexts import Context, get_context
from ...corpus import Corpus
from ...errors import DroppedWordsWarning, InputWarning, warn
from ...models.keyed import rows_of
from ...models.word2vec import SyntacticWord2Vec
from ...pairs import KEY_OPTIONS, NoPairsError, PairOptions
from ..filling import fill_missing
from ..fusion import concatenate
from ..members import centered, normalized
from .annotations import Annotations, lemma_token, sent_to
from .morphology import ToBase
from .spelling import from_subwords, spelled_alike

_WHITENING = 0.6
_CORE_WORDS = 50_000  # Means and axes come from the most frequent words, however long the vocabulary's tail.
_RARE = 50  # The count at which a word's spelling has half its weight.
_START_LENGTH = 1.5  # Of the vectors that the syntactic model starts from.
_REFERENCE_WORDS = 16_000_000

# Dependencies tell one name or number from another very little, and these would take most of the dimensions.
_NOT_BY_SYNTAX = ("PROPN", "NUM", "DET", "CCONJ")


@dataclass(frozen=True)
class _Stage:
    """A skip-gram model's settings on a corpus of the reference size."""

    context: Context
    sample: float
    alpha: float
    negative: int
    epochs: int
    context_min_count: int = 0

    def settings(self, n_words: int, min_count: int) -> dict[str, Any]:
        """A smaller corpus gets more epochs, less subsampling and rarer contexts, and a larger one fewer epochs."""
        smallness = _REFERENCE_WORDS / n_words
        return {
            "context": self.context,
            "context_min_count": max(round(self.context_min_count / math.sqrt(max(smallness, 1))), min_count),
            "sample": min(self.sample * math.sqrt(max(smallness, 1)), 0.5),
            "alpha": self.alpha,
            "negative": self.negative,
            "epochs": round(self.epochs * min(max(smallness**0.25, 0.25), 4)),
        }


_FORMS = _Stage(get_context("window(4)"), sample=1e-4, alpha=0.06, negative=5, epochs=6)
_NARROW = _Stage(get_context("window(2)"), sample=3e-5, alpha=0.075, negative=10, epochs=10)
_WIDE = _Stage(get_context("window(8)"), sample=3e-5, alpha=0.06, negative=5, epochs=8)
_DEPENDENCIES = get_context("deps").without(upos=_NOT_BY_SYNTAX).without(word_upos=_NOT_BY_SYNTAX)
_SYNTAX = _Stage(_DEPENDENCIES, sample=1e-3, alpha=0.05, negative=10, epochs=15, context_min_count=20)
# Without trees. Function words tell the most of what a word does, and a short run keeps to what it has seen often.
_BRIEF = _Stage(get_context("window(2)"), sample=1e-3, alpha=0.02, negative=5, epochs=5)
# Without a parse, if the words have base forms.
_TOPICS = _Stage(get_context("window(15)"), sample=2e-5, alpha=0.05, negative=5, epochs=7)
_POSITIONS = _Stage(
    get_context("positional(2)"), sample=1e-3, alpha=0.05, negative=10, epochs=8, context_min_count=20
)


class Views:
    """Trains the model of forms, which every recipe starts from, and on request the others, with `options` for each.

    Attributes:
        forms: The words, with their counts. A vector is the sum of the word's two sides, centred and of unit length.
        matrices: Each view by its name.
    """

    def __init__(self, corpus: Corpus, options: dict[str, Any]) -> None:
        self.corpus, self.options, self.has_lemmas = corpus, options, "lemma" in corpus.columns
        self.workers: int = options["workers"]
        model = self._trained(_FORMS)
        self.forms = model.combined_vectors()
        self.counts = self.forms.expandos["count"]
        self.importance = self.counts[:_CORE_WORDS] ** 0.5
        self.unit(self.forms.vectors)
        self.matrices = {"forms": self.unit(model.wv.vectors)}
        self.lemma_options: dict[str, Any] = (
            {"token": lemma_token(options.get("token"))} if self.has_lemmas else {}
        )

    @cached_property
    def annotations(self) -> Annotations:
        keys = PairOptions.of({name: value for name, value in self.options.items() if name in KEY_OPTIONS})
        return Annotations(self.corpus, self.forms.key_to_index, keys, self.workers)

    def add_spelling(self) -> None:
        spelling = self.unit(spelled_alike(self.forms.index_to_key, self.forms.vectors, self.workers))
        self.matrices["spelling"] = _scaled(spelling, _RARE / (_RARE + self.counts))

    def add_lemmas(self, *, brief: bool, fill: bool) -> None:
        """Add the windows of lemmas, and syntax.

        Args:
            brief: Without trees, let a brief training on a window stand in for syntax.
            fill: Predict the rows of the words whose lemmas a model lacks. Otherwise they are zeros.
        """
        syntax = _SYNTAX if "upos" in self.corpus.columns else replace(_SYNTAX, context=get_context("deps"))
        try:
            self._add_lemmas(syntax if "head" in self.corpus.columns else _BRIEF if brief else None, fill)
        except NoPairsError:
            warn(
                "Too few pairs reach min_count, so the recipe does without syntax. Give more text.",
                InputWarning,
            )

    def add_base_forms(self, rows: np.ndarray) -> None:
        """Add the views that need no parse, given the row of each word's base form."""
        words = self.forms.index_to_key
        bases = [words[row] for row in rows]
        derived = {word: base for word, base in zip(words, bases, strict=True) if word != base}
        rewrite = ToBase(derived, self.options.get("rewrite"))
        topics = self._for_keys(bases, self._further(_TOPICS, rewrite=rewrite).combined_vectors())
        positions = self._for_keys(words, self._further(_POSITIONS).wv)
        forms = self.forms.vectors
        subwords = self.unit(from_subwords(words, forms + topics, self.counts, self.workers))
        views = {"topics": topics, "positions": positions, "subwords": subwords}
        self.matrices = {"forms": forms} | {name: self._filled(view) for name, view in views.items()}

    def unit(self, matrix: np.ndarray) -> np.ndarray:
        return centered(normalized(matrix, self.workers), self.importance, self.workers)

    def whitened(
        self, weighted: list[tuple[np.ndarray, float]], size: int, importance: np.ndarray
    ) -> np.ndarray:
        """Views with their weights, as unit rows on their `size` principal axes, which are made more equal."""
        rows = np.arange(len(self.forms))
        found = concatenate(
            weighted, rows, size, importance=importance, whitening=_WHITENING, workers=self.workers
        )
        return normalized(found, self.workers)

    def lemma_shares(self, index: dict[str, int]) -> sparse.csr_array:
        """Words by the lemmas of `index`. Without lemmas, each word stands for itself."""
        if self.has_lemmas:
            return self.annotations.lemmas(index)
        return sent_to(self.forms.index_to_key, index)

    def _add_lemmas(self, last: _Stage | None, fill: bool) -> None:
        def whole(view: np.ndarray) -> np.ndarray:
            return self._filled(view) if fill else view

        def of_lemmas(stage: _Stage, **own: Any) -> SyntacticWord2Vec:
            return self._further(stage, **self.lemma_options, **own)

        self.matrices["wide"] = whole(self._by_form(of_lemmas(_WIDE).combined_vectors()))
        self.matrices["narrow"] = whole(self._by_form(narrow := of_lemmas(_NARROW).combined_vectors()))
        if last is not None:
            offsets = narrow.vectors - narrow.vectors.mean(axis=0)
            narrow.vectors = _START_LENGTH * normalized(offsets, self.workers)
            found = self._by_form(of_lemmas(last, pretrained=None if last is _BRIEF else narrow).wv)
            found = self.whitened([(found, 1)], found.shape[1], self.importance)
            trust = self.annotations.share_outside(_NOT_BY_SYNTAX)
            self.matrices["brief" if last is _BRIEF else "syntax"] = _scaled(whole(found), trust)

    def _trained(self, stage: _Stage, **own: Any) -> SyntacticWord2Vec:
        """Every model of the recipe is made here."""
        settings = stage.settings(self.corpus.n_words, self.options["min_count"])
        return SyntacticWord2Vec(self.corpus, **settings | self.options | own)

    def _further(self, stage: _Stage, **own: Any) -> SyntacticWord2Vec:
        # A word that only a later model drops still gets a vector, so that model's warning would mislead.
        with warnings.catch_warnings(action="ignore", category=DroppedWordsWarning):
            return self._trained(stage, **own)

    def _filled(self, view: np.ndarray) -> np.ndarray:
        """Predict the rows of zeros from the forms, in place. Words that lack the same view would seem alike."""
        known = np.column_stack([view.any(axis=1), np.ones(len(view), bool)])
        fill_missing([view, self.forms.vectors], known, self.workers)
        return view

    def _for_keys(self, keys: list[str], vectors: KeyedVectors) -> np.ndarray:
        rows = rows_of(keys, vectors)
        return self.unit(vectors.vectors[rows] * (rows >= 0)[:, None])

    def _by_form(self, vectors: KeyedVectors) -> np.ndarray:
        lemmas = normalized(vectors.vectors.copy(), self.workers)
        return self.unit(self.lemma_shares(vectors.key_to_index) @ lemmas)


def _scaled(matrix: np.ndarray, trust: np.ndarray) -> np.ndarray:
    matrix *= np.sqrt(trust)[:, None]
    return matrix

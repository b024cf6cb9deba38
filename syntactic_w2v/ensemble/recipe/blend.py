"""The recipe "blend-1". Its numbers are part of its name: other numbers make "blend-2", beside it."""

import math
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ...arguments import one_of, whole_number
from ...contexts import Context, get_context
from ...corpus import Corpus, CorpusLike, open_corpus
from ...errors import warn
from ...models.keyed import keyed_vectors, rows_of
from ...models.options import DroppedWordsWarning, chosen_seed
from ...models.word2vec import SyntacticWord2Vec
from ...pairs import KEY_OPTIONS, NoPairsError, PairOptions
from ...pairs.options import KeyKeywords
from ...tasks import thread_count
from ..fusion import concatenate
from ..members import centered, normalized
from .annotations import Annotations, lemma_token
from .crowding import with_isolation
from .spelling import spelled_alike

RECIPES = ("blend-1",)

_WEIGHTS = {"forms": 0.2, "narrow": 0.5, "wide": 0.2, "syntax": 1.0, "inflection": 0.3, "spelling": 0.15}
_WHITENING = 0.6
_LEAST_SIZE = 100  # Of the models. A smaller result is cut from these.
_LEAST_CORRECTED = 10  # A smaller result has no dimension to spare for crowding.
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


class RecipeKeywords(KeyKeywords, total=False):
    """The options of `SyntacticWord2Vec` that the recipe passes on. It refuses `context_token`."""

    max_final_vocab: int | None
    device: str
    executor: Executor | None
    progress: bool | None


def train_recipe(
    corpus: CorpusLike,
    vector_size: int = 100,
    workers: int | None = None,
    *,
    min_count: int = 5,
    seed: int | None = 1,
    recipe: Literal["blend-1"] = "blend-1",
    **options: Unpack[RecipeKeywords],
) -> KeyedVectors:
    """Word vectors that are good at both similarity and analogy, with nothing to tune.

    It trains skip-gram on windows of forms, on windows of lemmas and on labelled dependencies, adds
    what each word's tags and spelling say, and reduces them all to one vector of unit length. What the corpus
    lacks is left out, with a warning. The same seed gives the same bits for any number of workers.

    Args:
        corpus: A `Corpus`, the path of CoNLL-U or of a saved corpus, or token lists. By default parsed
            words are lower-cased, without punctuation, and token lists are taken as given.
        min_count: The fewest occurrences that give a word a vector.
        seed: None draws one, which `lifecycle_events` records.
        recipe: The name and version. Give it, to keep these settings when a later release has a better default.
        **options: Those that choose the words, such as `token` and `stop_words`, and those that say where to work.
    """
    one_of("recipe", recipe, RECIPES)
    size = whole_number("vector_size", vector_size, 1)
    for name in options.keys() - (RecipeKeywords.__annotations__.keys() - {"context_token"}):
        raise TypeError(f"The recipe takes no {name}. It chooses its own contexts and how to train them.")
    keys = PairOptions.of({name: value for name, value in options.items() if name in KEY_OPTIONS})
    shared: dict[str, Any] = {
        **options,
        "stop_words": keys.stop_words,  # Read once, since it may be an iterator.
        "vector_size": max(size, _LEAST_SIZE),
        "workers": thread_count(workers),
        "min_count": whole_number("min_count", min_count, 1),
        "seed": chosen_seed(seed),
    }
    SyntacticWord2Vec(**shared)  # Checks the options before the corpus is read.
    corpus = open_corpus(corpus, workers=workers, progress=options.get("progress"))
    _report_absent(corpus)
    forms = SyntacticWord2Vec(
        corpus, **_FORMS.settings(corpus.n_words, min_count), **shared
    ).combined_vectors()
    counts = forms.expandos["count"]
    importance = counts[:_CORE_WORDS] ** 0.5
    views = dict(_views(corpus, forms, Annotations(corpus, forms.key_to_index, keys), importance, shared))
    weighted = [(matrix, _WEIGHTS[name]) for name, matrix in views.items()]
    corrected = size >= _LEAST_CORRECTED
    rows, width = np.arange(len(forms)), size - 1 if corrected else size
    fused = normalized(concatenate(weighted, rows, width, importance=importance, whitening=_WHITENING))
    if corrected:
        fused = with_isolation(fused, shared["workers"])
    vectors = keyed_vectors(forms.index_to_key, counts, fused)
    vectors.add_lifecycle_event("train_recipe", recipe=recipe, views=list(views), seed=shared["seed"])
    return vectors


def _views(
    corpus: Corpus,
    forms: KeyedVectors,
    annotations: Annotations,
    importance: np.ndarray,
    options: dict[str, Any],
) -> Iterator[tuple[str, np.ndarray]]:
    """Matrices with a row for each of `forms`, whose length, up to 1, is how far to trust it."""
    counts, has_lemmas = forms.expandos["count"], "lemma" in corpus.columns
    options = options | {"token": lemma_token(options.get("token"))} if has_lemmas else options

    def unit(matrix: np.ndarray) -> np.ndarray:
        return centered(normalized(matrix), importance)

    def trained(stage: _Stage, start: KeyedVectors | None = None) -> SyntacticWord2Vec:
        settings = stage.settings(corpus.n_words, options["min_count"]) | options
        # A word that only a later model drops still gets a vector, so that model's warning would mislead.
        with warnings.catch_warnings(action="ignore", category=DroppedWordsWarning):
            return SyntacticWord2Vec(corpus, pretrained=start, **settings)

    def by_form(vectors: KeyedVectors) -> np.ndarray:
        shares = annotations.lemmas(vectors.key_to_index) if has_lemmas else _same_words(forms, vectors)
        return unit(shares @ normalized(vectors.vectors.copy()))

    def whitened(matrix: np.ndarray) -> np.ndarray:
        rows, size = np.arange(len(matrix)), matrix.shape[1]
        return normalized(concatenate([(matrix, 1)], rows, size, importance=importance, whitening=_WHITENING))

    yield "forms", (written := unit(forms.vectors))
    yield "spelling", _scaled(unit(spelled_alike(forms.index_to_key, written)), _RARE / (_RARE + counts))
    if (inflections := annotations.inflections()).size:
        yield "inflection", unit(np.sqrt(inflections))
    try:
        yield "wide", by_form(trained(_WIDE).combined_vectors())
        yield "narrow", by_form(narrow := trained(_NARROW).combined_vectors())
        if "head" in corpus.columns:
            narrow.vectors = _START_LENGTH * normalized(narrow.vectors - narrow.vectors.mean(axis=0))
            syntax = whitened(by_form(trained(_SYNTAX, narrow).wv))
            yield "syntax", _scaled(syntax, annotations.share_outside(_NOT_BY_SYNTAX))
    except NoPairsError:
        warn("Too few pairs reach min_count, so the recipe does without syntax. Give more text.")


def _scaled(matrix: np.ndarray, trust: np.ndarray) -> np.ndarray:
    matrix *= np.sqrt(trust)[:, None]
    return matrix


def _same_words(forms: KeyedVectors, vectors: KeyedVectors) -> sparse.csr_array:
    """Forms by the words of `vectors`, with a 1 where they are the same."""
    rows = rows_of(forms.index_to_key, vectors)
    known = np.flatnonzero(rows >= 0)
    return sparse.csr_array(
        (np.ones(len(known), np.float32), (known, rows[known])), (len(forms), len(vectors))
    )


def _report_absent(corpus: Corpus) -> None:
    wanted = {"trees": {"head"}, "lemmas": {"lemma"}, "XPOS tags or features": {"xpos", "feats"}}
    if absent := [name for name, columns in wanted.items() if not columns & corpus.columns]:
        warn(
            f"This corpus has no {' and no '.join(absent)}, so the recipe does without, and its vectors will be "
            "weaker. Corpus.from_text parses text."
        )

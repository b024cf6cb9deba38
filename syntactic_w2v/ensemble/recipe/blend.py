"""The recipes. A recipe's numbers are part of its name: other numbers make another recipe, beside it."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, Literal, Unpack

import numpy as np
from gensim.models import KeyedVectors

from ...arguments import one_of, whole_number
from ...contexts import Context, get_context
from ...corpus import Corpus, CorpusLike, open_corpus
from ...errors import InputWarning, warn
from ...models.catalogue import pair_options_of
from ...models.keyed import keyed_vectors
from ...models.options import chosen_seed
from ...models.word2vec import SyntacticWord2Vec
from ...native.arithmetic import for_blocks, map_blocks, one_blas_thread
from ...pairs import KEY_OPTIONS, NoPairsError, PairOptions, make_pairs
from ...pairs.options import KeyKeywords
from ...tasks import thread_count
from ..members import normalized
from .contrast import pushes
from .crowding import with_isolation
from .morphology import base_rows, share_ordinary
from .views import Views

_LEAST_SIZE = 100  # Of the models. A smaller result is cut from these.
_LEAST_CORRECTED = 10  # A smaller result has no dimension to spare for crowding.

_FIRST_WEIGHTS = {
    "forms": 0.2,
    "narrow": 0.5,
    "wide": 0.2,
    "syntax": 1.0,
    "inflection": 0.3,
    "spelling": 0.15,
}

_WEIGHTS = {"forms": 0.45, "narrow": 0.3, "wide": 0.2, "syntax": 1.2, "brief": 0.6, "spelling": 0.2}
_NAME_WEIGHTS = {"forms": 0.3, "wide": 1.0, "spelling": 0.15}
_INFLECTION = 0.55  # The share of an inflected word's squared length that says how it is inflected.
_NOUN_CONTRAST = 0.55  # Nouns are joined to their own kind, and other words more often to their opposites.
_CONTRASTED_WORDS = 30_000
_COORDINATION = get_context("dep1 + head").only(relation="conj")
_NEARBY, _NEARBY_CONTRAST = get_context("window(3, uniform)"), 6.0  # Without trees. Its bonds are weaker.

_UNPARSED_WEIGHTS = {"forms": 0.15, "topics": 0.6, "positions": 0.7, "subwords": 0.8}
_UNPARSED_CONTRAST = 8.0
_LEAST_DERIVED = (
    0.02  # The share of the words that must have a base form, to show that spelling means something.
)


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
    recipe: Literal["blend-1", "blend-2", "blend-3"] = "blend-3",
    **options: Unpack[RecipeKeywords],
) -> KeyedVectors:
    """Train word vectors that are good at both similarity and analogy, with nothing to tune.

    It trains skip-gram on windows of words, on windows of lemmas and on labelled dependencies. It adds what
    each word's tags and spelling say, and reduces all of these to one vector of length 1. If the text is not
    parsed, it finds the words' base forms itself, and word order stands in for the dependencies.

    Args:
        corpus: A `Corpus`, the path of CoNLL-U or of a saved corpus, or lists of tokens. By default parsed
            words are put in lower case and punctuation is dropped, while lists of tokens are taken as they
            are.
        vector_size: The number of dimensions of each vector.
        workers: The number of threads. By default there is one for each core.
        min_count: Words that occur fewer times than this get no vector.
        seed: The same seed gives exactly the same vectors with any number of workers. With None, one is drawn
            at random and recorded in the result's `lifecycle_events`.
        recipe: The version of the recipe. Give it if you want the same settings after a later release has
            changed the default.
        **options: The options of `SyntacticWord2Vec` that choose the words, such as `token`, `stop_words` and
            `max_final_vocab`, and also `device`, `executor` and `progress`.

    Returns:
        The vectors, as gensim's `KeyedVectors`.

    Examples:
        >>> from syntactic_w2v import train_recipe
        >>> from syntactic_w2v.datasets import make_treebank
        >>> vectors = train_recipe(make_treebank(200), vector_size=20)
        >>> vectors["pilot"].shape
        (20,)
    """
    one_of("recipe", recipe, _RECIPES)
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
    if recipe != "blend-3" or _has_parse(corpus):
        _report_absent(corpus)
    views, corrected = Views(corpus, shared), size >= _LEAST_CORRECTED
    with one_blas_thread():
        fused = _RECIPES[recipe](views, size - corrected)
    if corrected:
        fused = with_isolation(fused, shared["workers"])
    vectors = keyed_vectors(views.forms.index_to_key, views.counts, fused)
    vectors.add_lifecycle_event(
        "train_recipe", recipe=recipe, views=list(views.matrices), seed=shared["seed"]
    )
    return vectors


def _first_blend(views: Views, size: int) -> np.ndarray:
    views.matrices["forms"] = views.forms.vectors
    views.add_spelling()
    views.add_lemmas(brief=False, fill=False)
    if (inflections := views.annotations.inflections()).size:
        views.matrices["inflection"] = views.unit(np.sqrt(inflections))
    return _fused(views, _FIRST_WEIGHTS, size, views.importance)


def _second_blend(views: Views, size: int, *, fill: bool = False) -> np.ndarray:
    """Meaning in most dimensions, and in the last few how a word is inflected, if it is."""
    views.add_spelling()
    views.add_lemmas(brief=True, fill=fill)
    tags = views.annotations.inflections(inflected_only=True)
    n_tags = min(size // 12, tags.shape[1], 24) if tags.any() else 0
    meaning = _contrasted(views, _meaning(views, size - n_tags))
    if not n_tags:
        return meaning
    views.matrices["inflection"] = tags * views.annotations.share_within_lemmas(tags, views.importance)
    inflection = _fused(views, {"inflection": 1}, n_tags, views.importance)
    share = _INFLECTION * views.annotations.share_inflected()[:, None]
    return normalized(np.hstack([np.sqrt(1 - share) * meaning, np.sqrt(share) * inflection]), views.workers)


def _third_blend(views: Views, size: int) -> np.ndarray:
    """Spelling makes up for a missing parse, if it can. Otherwise this is the second blend, with no gaps in a view."""
    if not _has_parse(views.corpus):
        rows = base_rows(views.forms.index_to_key, views.forms.vectors)
        if np.mean(rows != np.arange(len(rows))) >= _LEAST_DERIVED:
            views.add_base_forms(rows)
            meaning = _fused(views, _UNPARSED_WEIGHTS, size, views.importance)
            # A city stands beside its country, and moving the two apart would spoil their analogy.
            ordinary = share_ordinary(rows, meaning, views.counts)
            return _apart(views, meaning, _NEARBY, _UNPARSED_CONTRAST, ordinary)
    return _second_blend(views, size, fill=True)


def _has_parse(corpus: Corpus) -> bool:
    return bool(corpus.columns & {"head", "lemma"})


def _meaning(views: Views, size: int) -> np.ndarray:
    """Names and other words each get all the dimensions, since few questions compare one with the other."""
    names = 1 - views.annotations.share_outside(["PROPN"])
    importance, core = views.importance**0.8, slice(len(views.importance))
    common = _fused(views, _WEIGHTS, size, importance * (1 - 0.8 * names[core]))
    if names.max() < 0.5:
        return common
    own = _fused(views, _NAME_WEIGHTS, size, importance * (names[core] + 0.1))

    def products(block: slice) -> np.ndarray:
        return (own[core][block].T * importance[block]) @ common[core][block]

    def blend(block: slice) -> None:
        common[block] += names[block, None] * (own[block] @ rotation - common[block])

    # The rotation that brings the names' vectors closest to the common ones (orthogonal Procrustes).
    left, _, right = np.linalg.svd(
        sum(map_blocks(products, len(importance), views.workers), np.zeros((size, size)))
    )
    rotation = (left @ right).astype(np.float32)
    for_blocks(blend, len(common), views.workers)
    return normalized(common, views.workers)


def _contrasted(views: Views, meaning: np.ndarray) -> np.ndarray:
    """Move each word away from those that it is coordinated with or, without trees, that it stands beside."""
    if "head" not in views.corpus.columns:
        return _apart(views, meaning, _NEARBY, _NEARBY_CONTRAST, np.ones(len(meaning), np.float32))
    outside = views.annotations.share_outside
    movable = 1 - outside(["ADJ", "ADV", "VERB"]) + _NOUN_CONTRAST * (1 - outside(["NOUN"]))
    return _apart(views, meaning, _COORDINATION, 1, movable)


def _apart(
    views: Views, meaning: np.ndarray, context: Context, strength: float, movable: np.ndarray
) -> np.ndarray:
    """Move each word, as far as it is `movable`, away from the close words that it has as its `context`."""
    own = {"context": context, "max_final_vocab": _CONTRASTED_WORDS}
    wanted = pair_options_of(views.options | views.lemma_options | own)
    with suppress(NoPairsError):
        pairs = make_pairs(views.corpus, wanted)
        shares = views.lemma_shares(pairs.words.index)
        lemmas = shares.T @ (meaning * views.counts[:, None].astype(np.float32))
        moves = shares @ pushes(pairs, lemmas, pairs.counts(**wanted.running), strength)
        moves *= movable[:, None]
        meaning += moves
    return normalized(meaning, views.workers)


def _fused(views: Views, weights: Mapping[str, float], size: int, importance: np.ndarray) -> np.ndarray:
    weighted = [(matrix, weights[name]) for name, matrix in views.matrices.items() if name in weights]
    return views.whitened(weighted, size, importance)


_RECIPES = {"blend-1": _first_blend, "blend-2": _second_blend, "blend-3": _third_blend}


def _report_absent(corpus: Corpus) -> None:
    wanted = {
        "trees": {"head"},
        "lemmas": {"lemma"},
        "XPOS tags or features": {"xpos", "feats"},
        "UPOS tags": {"upos"},
    }
    if absent := [name for name, columns in wanted.items() if not columns & corpus.columns]:
        warn(
            f"This corpus has no {' and no '.join(absent)}, so the recipe does without, and its vectors will be "
            "weaker. Corpus.from_text parses text.",
            InputWarning,
        )

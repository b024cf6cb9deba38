"""The one check, for every model, that it was given a corpus and a context, or pairs."""

import os
from typing import Any

import numpy as np

from ..contexts import get_context
from ..contexts.rules import DEFAULT_SIZE, DEFAULT_WEIGHTING
from .extraction import CorpusSource
from .pairs import Pairs, min_counts
from .supplied import NOT_ON_AN_EXECUTOR, Listing, SuppliedSource
from .vocabulary import Vocabulary

_RUNNING = ("workers", "executor", "progress")


def resolve_pairs(corpus: Any, pairs: Any, context: Any = None, **options: Any) -> Pairs:
    """The pairs that a model's arguments describe.

    `pairs` is a `Pairs`, the path of a pair file, or an iterable of pairs. `options` are those of
    `Pairs.from_corpus`, where None means that the user gave none. One that cannot apply is an error.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(corpus, Pairs) and pairs is None:
        corpus, pairs = None, corpus
    if (corpus is None) == (pairs is None):
        but = "" if corpus is None else ", but not both"
        raise ValueError(f"Give a corpus, with a context if you wish, or pairs={but}.")
    if pairs is None:
        return Pairs.from_corpus(corpus, context, **options)

    running = {name: options.pop(name, None) for name in _RUNNING}
    if context is not None:
        options["context"] = str(get_context(context))
    if isinstance(pairs, Pairs) and isinstance(pairs.source, CorpusSource):
        if context is not None and pairs.source.context == get_context(
            context, window=DEFAULT_SIZE, weighting=DEFAULT_WEIGHTING
        ):
            del options["context"]
        _refuse_changes(pairs.settings, options)
        return pairs
    if running["executor"] is not None:
        raise ValueError(NOT_ON_AN_EXECUTOR)
    least = min_counts(options.pop("min_count", 1), options.pop("context_min_count", None))
    _refuse_changes({"keep_punct": False, "multiword": False}, options)
    if isinstance(pairs, str | os.PathLike):
        return Pairs.from_file(
            pairs,
            min_count=least[0],
            context_min_count=least[1],
            workers=running["workers"],
            progress=running["progress"],
        )
    if not isinstance(pairs, Pairs):
        return Pairs.from_iterable(
            pairs, min_count=least[0], context_min_count=least[1], progress=running["progress"]
        )
    return _narrowed(pairs, *least)


def _refuse_changes(settings: dict[str, Any], options: dict[str, Any]) -> None:
    for name, value in options.items():
        # The two switches cannot tell a default from a choice when they are off.
        if value is not False and value != settings.get(name):
            raise ValueError(
                f"{name}={value!r} cannot apply to pairs that are already made. "
                "Leave it out, or give the model a corpus instead of pairs."
            )


def _narrowed(pairs: Pairs, least_word: int, least_context: int) -> Pairs:
    source = pairs.source
    assert isinstance(source, SuppliedSource)
    if pairs.words.counts.min() >= least_word and pairs.contexts.counts.min() >= least_context:
        return pairs
    words, contexts = _among(pairs.words, least_word), _among(pairs.contexts, least_context)
    return Pairs(SuppliedSource(source.rows, words, contexts, source.workers))


def _among(vocabulary: Vocabulary, least: int) -> Listing:
    counts = np.append(np.where(vocabulary.counts >= least, vocabulary.counts, 0), 0)
    return lambda keys, _: counts[vocabulary.ids(keys)]

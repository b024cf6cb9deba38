"""Which words and contexts a model takes from its data or from bare counts, and the settings that suit them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arguments import whole_number
from ...corpus import Corpus
from ...native.blocks import default_blocks, default_chunk_size
from ...pairs import NoPairsError, Pairs, Vocabulary
from ...pairs.integers import Key, key_of, keys_of, spellings_of
from ...pairs.vocabulary import Cutoff, TrimRule
from ..fitting import word2vec_settings
from .data import Opened, TrainingData
from .embeddings import Embeddings, counted_words, counts_of, weights_of
from .settings import Settings

FITTED = ("alpha", "epochs", "negative", "sample", "context_min_count")


@dataclass(frozen=True)
class Selection:
    """The words that were seen, however rare, and those that the model is to take.

    Attributes:
        pairs: None if the words came without any.
        lonely: Words that are frequent enough, in a batch that has no pair.
    """

    seen: list[str]
    counts: NDArray[np.int64]
    words: Vocabulary
    least_count: int
    pairs: Pairs | None = None
    lonely: Sequence[str] = ()

    @property
    def raw_vocab(self) -> dict[Key, int]:
        return dict(zip(keys_of(self.seen), self.counts.tolist(), strict=True))

    @property
    def in_order_seen(self) -> Vocabulary:
        ids = self.words.ids(self.seen)
        return self.words.take(ids[ids >= 0])

    def report(self, sample: float) -> dict[str, int]:
        """What gensim's `prepare_vocab` returns."""
        keep = self.words.keep_probabilities(sample)
        return {
            "drop_unique": len(self.seen) - len(self.words),
            "retain_total": int(self.words.counts.sum()),
            "downsample_unique": int((keep < 1).sum()),
            "downsample_total": int(keep @ self.words.counts),
            "num_retained_words": len(self.words),
        }


def select_from_counts(
    counts: Mapping[Key, int] | None, settings: Settings, rule: TrimRule | None, known: set[str]
) -> Selection:
    """The words that pass the limits or are `known`, most frequent first."""
    if not counts:
        raise RuntimeError("There is nothing to choose words from. Call build_vocab, or scan_vocab first.")
    checked = [whole_number(f"The count of {key!r}", count, 0) for key, count in counts.items()]
    seen = counted_words(spellings_of(list(counts)), np.array(checked, np.int64))
    cutoff = Cutoff(settings.min_count, settings.max_size, _on_keys(rule), known)
    kept = np.flatnonzero(cutoff(seen.keys, seen.counts))
    if not (len(kept) or known):
        raise ValueError(f"No word has a count of min_count={cutoff.min_count} or more. Lower min_count.")
    words = seen.take(kept[np.argsort(-seen.counts[kept], kind="stable")])
    return Selection(seen.keys, seen.counts, words, cutoff.least_count(seen.counts))


def select_from_data(
    data: TrainingData,
    settings: Settings,
    embeddings: Embeddings,
    rule: TrimRule | None,
    *,
    update: bool,
    has_min_count: bool,
) -> Selection:
    """The words and pairs of the opened data. An update may have none."""
    assert data.opened is not None
    is_corpus = isinstance(data.opened.data, Corpus)
    try:
        pairs = data.count(
            settings,
            embeddings,
            update,
            min_count=settings.min_count if has_min_count or is_corpus else None,
            context_min_count=settings.context_min_count,
            max_final_vocab=settings.max_size,
            trim_rule=_on_keys(rule) if is_corpus else rule,
        )
    except NoPairsError as error:
        if not update:
            raise
        nothing = np.zeros(0, np.int64)
        return Selection([], nothing, counted_words([], nothing), settings.min_count, None, error.words)
    return Selection(*pairs.raw_counts, pairs.words, pairs.effective_min_count, pairs)


def _on_keys(rule: TrimRule | None) -> TrimRule | None:
    """A rule is shown an integer token as the integer."""
    given: Any = rule
    return rule and (lambda spelling, count, least: given(key_of(spelling), count, least))


def fitted_settings(settings: Settings, opened: Opened, pairs: Pairs, n_counted: int = 0) -> dict[str, Any]:
    """A value for each of `FITTED`, for a model whose first data this is. None depends on earlier data."""
    values = {name: getattr(Settings, name) for name in FITTED}
    if not opened.keeps_gensims_defaults(n_counted):
        fitted = word2vec_settings(pairs)
        if settings.hs:  # The tree takes many decisions for each pair, and needs no more.
            del fitted["alpha"], fitted["negative"]
        values |= fitted
    if pairs.corpus is not None and pairs.options.context_min_count != pairs.options.min_count:
        values["context_min_count"] = pairs.options.context_min_count
    return values


def settings_after_update(settings: Settings, opened: Opened, embeddings: Embeddings) -> dict[str, Any]:
    """A gensim program may go on from a tiny first batch to a huge stream, which needs fewer passes."""
    if not opened.is_gensims:
        return {}
    enough = opened.keeps_gensims_defaults(int(counts_of(embeddings.wv).sum()))
    values = vars(Settings) if enough else word2vec_settings(embeddings)
    return {name: min(getattr(settings, name), values[name]) for name in ("epochs", "sample")}


def fitted_schedule(embeddings: Embeddings, blocks: int | None) -> dict[str, int]:
    """`blocks` and `chunk_size` for the vocabularies. The second depends on any `blocks` that the user has set."""
    sizes = weights_of(embeddings.cv).sum(), len(embeddings.wv), len(embeddings.cv)
    blocks = blocks or default_blocks(*sizes)
    return {"blocks": blocks, "chunk_size": default_chunk_size(*sizes, blocks)}

"""When each word's use changed."""

from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ...contexts.registry import ContextLike
from ...corpus import Corpus, CorpusLike, open_corpus
from ...errors import CoverageWarning, warn
from ...models.catalogue import pair_options_of
from ...models.options import chosen_seed
from ...native.arithmetic import one_blas_thread
from ..lookup.index import WordFinder
from .breaks import Breaks
from .dated_uses import DatedUses
from .differences import Design
from .findings import Findings, are_common, flag_settings
from .history import Dates, Timeline, Vocabulary
from .periods import Clock, Floats, Periods, divided, period_starts
from .resampling import checked_options
from .results import Record
from .scores import Changes, scales
from .units import FEWEST_UNITS, Fields, Units
from .uses import UseReader, with_window


def timeline(
    corpus: CorpusLike,
    by: str,
    *,
    unit: Fields = None,
    within: Fields = None,
    periods: Iterable[Any] | None = None,
    words: str | Iterable[str] | None = None,
    names: bool = False,
    fdr: float = 0.05,
    context: ContextLike | None = None,
    seed: int | None = 1,
    **options: Any,
) -> Timeline:
    """For every word: how much its use changed over time, when, and whether in a step or by a slow drift.

    The uses before and after every possible time are compared. A word `differs` if its best time divides them more
    sharply than the best time does when the units are put in a random order. It has `changed` if it also moved further
    than the other words did. The drift that all words share is removed first.

    Args:
        corpus: Text whose documents have fields, or the path of a saved corpus.
        by: A field of the documents that holds numbers, such as years, or dates.
        unit: A field, such as "author", or several. Documents with the same value are reordered together.
        within: A field, or several. Units change places only with those that have the same value.
        periods: The times at which periods start. Earlier text is a period too. By default there are up to 64, with
            about equally much text.
        words: Report only these, and count false discoveries only among them.
        names: Let names, numbers and fragments be among the words that `changed`. Without tags they always are.
        fdr: The false discovery rate: the share of the flagged words that may be expected to be flagged by chance.
        context: What stands around a use. By default it is a window of ten words, even where there are trees.
        seed: Decides the training and the shuffles. None draws one, which the result records.
        **options: For `SyntacticWord2Vec`, such as `token` or `device`. A word is ranked if it has twice `min_count`
            uses, and occurs in two periods.

    Returns:
        The ranking of the words, with the time of each one's change and the evidence for it.

    Examples:
        >>> from syntactic_w2v import timeline
        >>> from syntactic_w2v.datasets import make_treebank
        >>> corpus = make_treebank(300)
        >>> corpus = corpus.with_documents(corpus.documents.assign(year=range(1900, 1930)))
        >>> history = timeline(corpus, by="year", periods=[1910, 1920], vector_size=8, epochs=1)
        >>> [int(row["last"]) for row in history.periods.rows]
        [1909, 1919, 1929]
    """
    settings = {"by": by, "unit": unit, "within": within} | flag_settings(names, fdr)
    options = checked_options(options, context=context, seed=chosen_seed(seed))
    corpus = open_corpus(corpus, workers=options.get("workers"), progress=options.get("progress"))
    clock, times = Clock.read(corpus, by)
    cuts = None if periods is None else clock.times(period_starts(periods), "periods")
    asked = (
        None if words is None else _keys(corpus, [words] if isinstance(words, str) else list(words), options)
    )
    units = Units.of(corpus, unit=unit, within=within, seed=options["seed"])
    spans, design, notes = divided(units, clock, times[units.row], cuts)
    if design.n_movable.sum() < 2 * FEWEST_UNITS:
        raise ValueError(
            f"Too few {units.kind} can be reordered to tell what is chance: there are {design.n_movable.sum()}, and "
            f"a timeline needs {2 * FEWEST_UNITS}. Give more text, or a finer unit"
            + f", or a broader field than within={within!r}" * bool(within)
            + "."
        )
    settings |= {"words": asked, "periods": None if cuts is None else [clock.name(cut) for cut in cuts]}
    reader, wv = UseReader.trained(units, options)
    return dated(reader, wv, clock, spans, design, Record.of([corpus], reader, settings, options, notes))


def dated(
    reader: UseReader, wv: KeyedVectors, clock: Clock, periods: Periods, design: Design, record: Record
) -> Timeline:
    """The timeline itself, once the model is trained."""
    settings, least = record.settings, 2 * max(reader.finder.options.min_counts[0], 1)
    keys = np.array(wv.index_to_key, object)[wv.expandos["count"] >= least]
    with one_blas_thread():
        uses = DatedUses(reader, keys.tolist(), design, periods)
        is_ranked = (uses.counts.sum(axis=1) >= least) & (np.count_nonzero(uses.counts, axis=1) > 1)
        breaks, apart, gain, evidence, p = uses.measured(is_ranked, settings["seed"])

    # The best of many cuts is too good by chance. How much of that luck a word had is unknown, so only the estimate
    # and the lower end of its interval lose it.
    scale = scales(apart.agreement)
    errors = apart.null_error / scale, apart.error / scale
    luck = gain * errors[0]
    # Whitened noise is spread over all dimensions, so it is nearly normal.
    changes = Changes.of(apart.squared / scale - luck, *errors, skewed=False)
    changes = changes._replace(
        high=np.maximum(Changes.of(apart.squared / scale, *errors, skewed=False).high, changes.high)
    )

    tags, counts = reader.commonest_tags(keys.tolist()), uses.counts[is_ranked]
    own_tags = None if tags is None else list(compress(tags, is_ranked))
    # Evened out, most words lie within noise of 0, and a root would only spread them.
    findings, order = Findings.of(
        keys[is_ranked].tolist(), own_tags, counts, changes, p, changes.change, evidence, settings
    )
    dates = _dates(
        Breaks._make(values[order] for values in breaks), scale[order], luck[order], findings, periods
    )
    result = Timeline(
        record=record._replace(notes=record.notes + _notes(findings, record)),
        _reader=reader,
        _findings=findings,
        _dates=dates,
        _clock=clock,
        _periods=periods,
        _design=design,
        _vocabulary=Vocabulary(keys, are_common(keys.tolist(), None if settings["names"] else tags)),
    )
    vars(result)["_dated"] = uses  # It would be read again on first use.
    return result


def _dates(breaks: Breaks, scale: Floats, luck: Floats, findings: Findings, periods: Periods) -> Dates:
    """The breaks as times. A word that may not have changed at all could have done so at any time of its life."""
    occurs, when = findings.uses > 0, periods.start[breaks.cut + 1]
    first, last = occurs.argmax(axis=1), occurs.shape[1] - 1 - occurs[:, ::-1].argmax(axis=1)
    earliest = periods.first[np.where(findings.differs, breaks.low, first)]
    latest = periods.last[np.where(findings.differs, breaks.high + 1, last)]
    return Dates(
        when, np.minimum(earliest, when), np.maximum(latest, when), breaks.is_step, breaks.cut, scale, luck
    )


def _notes(findings: Findings, record: Record) -> list[str]:
    notes = []
    if rare := sorted(set(record.settings["words"] or ()) - set(findings.word)):
        notes.append(f"These are too rare to be ranked, or occur in only one period: {', '.join(rare)}.")
        warn(notes[-1], CoverageWarning)
    elif np.isnan(findings.p).all():
        warn(f"No word is in enough {record.unit} to be tested. Give more text.", CoverageWarning)
    return notes + findings.notes


def _keys(corpus: Corpus, words: list[str], options: dict[str, Any]) -> list[str]:
    """The keys that these words mean. One that does not occur is an error now, before the model is trained."""
    if not words:
        raise ValueError("words is empty. Name some, or leave it out for all words.")
    finder, keys = WordFinder(corpus, pair_options_of(with_window(options))), []
    for word in words:
        key, *others = finder.keys_of(word)
        if others:
            raise ValueError(
                f"A timeline follows single words, and {word!r} is several. Join them first with "
                "corpus.with_phrases, and ask for the joined word."
            )
        if key is None or key not in finder.types_of(finder.reader.word_token).known:
            raise finder.missing(word)
        keys.append(key)
    return list(dict.fromkeys(keys))

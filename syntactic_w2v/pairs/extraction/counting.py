"""The passes that find a corpus's two vocabularies.

The first counts tokens, which says what is rare. The second counts pairs. If there are labelled contexts, the
rare ones are only known then, and a third counts the pairs that are left without them.
"""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...contexts.tokens import Token
from ...corpus.column import column_of
from ...errors import warn
from ..source import NoPairsError
from ..vocabulary import Selector, Vocabulary
from .labelled import Keys
from .lexicon import Lexicon, Selection
from .reader import Reader
from .sides import Sides
from .spool import Spool
from .tally import PairJob, Tally, tally_pairs, tally_tokens
from .tasks import Runner

# A task's result is as long as the vocabularies, so a task must be longer still, or time would not be linear.
_TASK_WORDS = 500_000
_WORDS_PER_KEY = 4
_TOKEN_BATCH_WORDS = 128_000


@dataclass(frozen=True)
class Census:
    """What counting found.

    Attributes:
        batch_weights: The summed weight of the pairs in each batch.
        heaviest: The largest weight of a pair.
    """

    sides: Sides
    dropped_words: list[str]
    n_pairs: int
    batch_weights: NDArray[np.float64]
    heaviest: float
    spool: Spool | None


def take_census(reader: Reader, select_words: Selector, select_contexts: Selector, runner: Runner) -> Census:
    sides = _select_tokens(reader, select_words, select_contexts, runner)
    folder = runner.scratch.path if any(term.rule.worth_keeping for term in reader.terms) else None
    tally = _count_pairs("Counting pairs", sides, True, folder, runner)
    spool = None if folder is None else Spool(folder, tally.records)
    term_arcs, has_labels = tally.term_arcs, len(tally.labelled.codes) > 0
    if has_labels:
        sides = sides.with_labelled(_with_labelled(sides, tally, select_contexts))
        del tally
        tally = _count_pairs("Counting frequent pairs", sides, False, spool, runner)
    _check_pairs(reader, tally.n_pairs, term_arcs)
    lonely = np.flatnonzero(tally.words == 0)
    dropped = [
        sides.words.keys[word] for word in lonely[np.argsort(-sides.words.counts[lonely], kind="stable")]
    ]
    sides = sides.narrowed(tally.words, tally.contexts)
    return Census(sides, dropped, tally.n_pairs, np.array(tally.batches), tally.heaviest, spool)


def _select_tokens(
    reader: Reader, select_words: Selector, select_contexts: Selector, runner: Runner
) -> Sides:
    lexicons = _count_tokens(reader, runner)
    words = Selection.make(lexicons[reader.word_token], select_words)
    if not words.vocabulary:
        raise NoPairsError(_no_words(words.lexicon))
    contexts = {token: Selection.make(lexicons[token], select_contexts) for token in reader.groups}
    merged = reduce(Vocabulary.merged, [selection.vocabulary for selection in contexts.values()])
    return Sides(reader, words, contexts, words.vocabulary, merged)


def _count_tokens(reader: Reader, runner: Runner) -> dict[Token, Lexicon]:
    first = reader.batch(0, 0)
    values = {token.column: first.column(token.column).names for token in reader.tokens}
    counts = {column: np.zeros(len(names), np.int64) for column, names in values.items()}
    bounds = reader.corpus.bounds(_TOKEN_BATCH_WORDS)
    n_batches = _n_batches(sum(map(len, values.values())), _TOKEN_BATCH_WORDS)
    for result in runner.run("Counting words", tally_tokens, reader, bounds, n_batches):
        for column, totals in counts.items():
            totals += result.arrays[column]
    return {token: Lexicon(token, values[token.column], counts[token.column]) for token in reader.tokens}


def _count_pairs(
    description: str, sides: Sides, discover: bool, spool: Spool | Path | None, runner: Runner
) -> Tally:
    reader = sides.reader
    job = PairJob(sides.own_encoder, len(sides.words), len(sides.contexts), discover, spool)
    n_batches = _n_batches(job.n_words + job.n_contexts, reader.batch_words)
    bounds = reader.corpus.bounds(reader.batch_words)
    return Tally(job).add_results(runner.run(description, tally_pairs, job, bounds, n_batches))


def _n_batches(n_keys: int, batch_words: int) -> int:
    """How many batches make a task."""
    return -(-max(_TASK_WORDS, _WORDS_PER_KEY * n_keys) // batch_words)


def _with_labelled(sides: Sides, tally: Tally, select: Selector) -> Vocabulary:
    """The contexts that `select` keeps, of the plain ones that have a pair and the labelled ones."""
    plain = np.flatnonzero(tally.contexts)
    keys = Keys([sides.contexts.keys[context] for context in plain], tally.labelled, sides.context_lexicons)
    labelled_counts = tally.labelled_counts[: len(tally.labelled.codes)].astype(np.int64)
    counts = np.concatenate([sides.contexts.counts[plain], labelled_counts])
    chosen = np.flatnonzero(select(keys, counts))
    # Contexts that are spelled alike are one: the label "a" on the token "b_c", and "a_b" on "c".
    merged = column_of(keys.take(chosen))
    totals, by_token = np.zeros(len(merged.names), np.int64), np.zeros(len(merged.names), bool)
    np.add.at(totals, merged.ids, counts[chosen])
    by_token[merged.ids[chosen < len(plain)]] = True
    return Vocabulary(list(merged.names), totals, np.zeros(len(totals)), by_token)


def _no_words(lexicon: Lexicon) -> str:
    if not lexicon.keys:
        return "The corpus has nothing but punctuation. Pass keep_punct=True to keep it."
    top = lexicon.counts.argmax()
    return (
        f"No word is left after min_count: the most frequent of {len(lexicon.keys):,}, {lexicon.keys[top]!r:.80}, "
        f"has a count of {lexicon.counts[top]:,}. Lower min_count, or use a larger corpus."
    )


def _check_pairs(reader: Reader, n_pairs: int, term_arcs: NDArray[np.int64]) -> None:
    context = repr(str(reader.context))
    advice = "Try it on a sentence with show_pairs, and check any names in it against the corpus's."
    if n_pairs == 0 and term_arcs.any():
        raise NoPairsError(
            f"No pair is left after min_count: the context {context} joins no frequent word to a frequent "
            "context. Lower min_count or context_min_count, or use a larger corpus."
        )
    if n_pairs == 0:
        raise NoPairsError(
            f"The context {context} gives no pairs between the words that pass min_count. {advice}"
        )
    if not term_arcs.all():
        warn(f"Part of the context {context} gives no pairs on this corpus. {advice}")

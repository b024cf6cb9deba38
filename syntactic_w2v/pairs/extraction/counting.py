"""The passes that find a corpus's two vocabularies, in threads or on an executor.

The first counts tokens, which says what is rare. The second counts pairs. If there are labelled contexts, the
rare ones are only known then, and a third counts the pairs that are left without them.
"""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...contexts.arcs import as_bytes
from ...contexts.tokens import Token
from ...corpus import Corpus
from ...corpus.batch import Batch
from ...corpus.column import Column
from ...errors import OptionWarning, warn
from ...native._strings import StringIndex
from ...progress import progress_bar
from ...storage import Format, TemporaryFolder, atomic_path, load_archive, save_archive
from ...storage.system import discard
from ...tasks import check_wanted, run_tasks, thread_count
from ..integers import key_of
from ..options import PairOptions
from ..source import NoPairsError
from ..vocabulary import Cutoff, Vocabulary
from ._encoding import add_up, count_tokens
from .encoder import CorpusKeys, EncodedPairs, Encoder
from .labelled import LabelledCodes, LabelledCounts, LabelledTable, LabelledTally
from .lexicon import FrequentTypes, Lexicon
from .reader import ArcRecord, BatchReader, as_chains

# What a task found, in a form that can go through a file.
_Sums = tuple[dict[str, Any], dict[str, np.ndarray]]
_SUMS = Format("counting result", 1)

# A task's result is as long as the vocabularies, so a task must be longer still, or time would not be linear.
_TASK_WORDS = 500_000
_WORDS_PER_KEY = 4
_TOKEN_BATCH_WORDS = 128_000


class PairTotals:
    """Sums over pairs.

    Attributes:
        words, contexts: The weight of each id.
        labelled, labelled_counts: The labelled contexts in the batches added, and how many pairs each has.
        term_arcs: Above 0 for each term that gave an arc, before any mask.
        batches: The weight of each batch.
        heaviest: The largest weight of a pair.
    """

    def __init__(self, encoder: Encoder) -> None:
        self.words, self.contexts = np.zeros(encoder.n_words), np.zeros(encoder.n_contexts)
        self.labelled, self.labelled_counts = LabelledCodes(), np.zeros(0)
        self.term_arcs = np.zeros(len(encoder.reader.terms), np.int64)
        self.batches: list[float] = []
        self.records: list[ArcRecord] = []
        self.n_pairs, self.heaviest = 0, 0.0

    def add_batch(self, batch: Batch, encoder: Encoder, find_labelled: bool) -> None:
        if window := encoder.reader.window:
            window_pairs = encoder.window_pairs(batch, window)
            self._note(*window_pairs.add_up(self.words, self.contexts), 1.0)
            self.term_arcs += window_pairs.n_arcs
            return
        # Nothing is added until all is encoded, since a batch with too many arcs is tried again in halves.
        for pairs in list(encoder.encode(batch, new_codes=self.labelled if find_labelled else None)):
            self._add_pairs(pairs, find_labelled)
        for number in np.flatnonzero(self.term_arcs == 0).tolist():
            if number in batch.arcs:
                self.term_arcs[number] = len(batch.arcs[number].words)
            else:
                chains = as_chains([encoder.reader.terms[number]])
                self.term_arcs[number] = any((rule.parents(batch) >= 0).any() for rule, _, _ in chains)

    def sums(self, labelled: LabelledCounts) -> _Sums:
        content = {name: getattr(self, name) for name in ("batches", "records", "n_pairs", "heaviest")}
        arrays = {name: getattr(self, name) for name in ("words", "contexts", "term_arcs")}
        return (
            content | {"labels": labelled.labels},
            arrays | {"codes": labelled.codes, "counts": labelled.counts},
        )

    def add_sums(self, content: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        """All but the labelled contexts, which are too many to add up in one thread."""
        self.words += arrays["words"]
        self.contexts += arrays["contexts"]
        self.term_arcs += arrays["term_arcs"]
        self.batches += content["batches"]
        self.records += content["records"]
        self.n_pairs += content["n_pairs"]
        self.heaviest = max(self.heaviest, content["heaviest"])

    def _add_pairs(self, pairs: EncodedPairs, find_labelled: bool) -> None:
        add_up(pairs.words, pairs.weights, self.words)
        if pairs.labelled and find_labelled:
            self._count_labelled(pairs.contexts)
        else:
            add_up(pairs.contexts, pairs.weights, self.contexts)
        if pairs.weights is None:
            self._note(len(pairs.words), len(pairs.words), 1.0)
        else:
            self._note(len(pairs.words), float(pairs.weights.sum()), float(pairs.weights.max(initial=0)))

    def _note(self, n_pairs: int, weight: float, heaviest: float) -> None:
        self.n_pairs += n_pairs
        self.batches[-1] += weight
        self.heaviest = max(self.heaviest, heaviest)

    def _count_labelled(self, numbers: NDArray[np.int32]) -> None:
        if (size := len(self.labelled.codes)) > len(self.labelled_counts):
            self.labelled_counts = np.pad(self.labelled_counts, (0, size))
        add_up(numbers, None, self.labelled_counts)


def count_corpus(
    reader: BatchReader,
    words: Cutoff,
    contexts: Cutoff,
    options: PairOptions,
    arcs_folder: Path | None,
    cache: Path | None,
) -> tuple[CorpusKeys, PairTotals]:
    """The keys that pass the cutoffs, and the sums over their pairs.

    Slow arcs are saved in `arcs_folder`. Each pass's sums are read from `cache` if they are there, or else put there.
    """
    made = json.dumps([reader.corpus.fingerprint, reader.options.settings])
    name = hashlib.sha256(made.encode()).hexdigest()[:32]
    first, second, third = (cache and cache / f"{name}-{number}.zip" for number in range(3))
    lexicons = _count_tokens(reader, options, first)
    word_types = FrequentTypes(lexicons[reader.word_token], words)
    if not word_types.vocabulary:
        raise NoPairsError(_no_words(word_types.lexicon))
    context_types = {token: FrequentTypes(lexicons[token], contexts) for token in reader.groups}
    plain = reduce(Vocabulary.merged, [types.vocabulary for types in context_types.values()])
    keys = CorpusKeys(word_types, context_types, word_types.vocabulary, plain)

    totals, labelled = _count_pairs("Counting pairs", reader, keys, options, arcs_folder, second)
    reader.saved_arcs, term_arcs = totals.records, totals.term_arcs
    if len(labelled):
        keys = _with_frequent_contexts(keys, totals.contexts, labelled.at_least(contexts.floor), contexts)
        del totals, labelled
        totals, _ = _count_pairs("Counting frequent pairs", reader, keys, options, None, third)
    # Data that may only use a model's contexts can be a single sentence, on which a term often finds nothing.
    _check_pairs(reader, keys.words, totals.n_pairs, term_arcs, expect_all=contexts.min_count is not None)
    return keys, totals


def working_folder(corpus: Corpus, executor: Executor | None) -> TemporaryFolder:
    """A temporary folder that the executor's workers, if any, can see."""
    beside = corpus.folders[0].parent if executor is not None and corpus.folders else None
    try:
        return TemporaryFolder(beside, shared=True)
    except PermissionError as error:
        raise PermissionError(
            f"Counting needs a temporary folder in {beside or tempfile.gettempdir()}, which cannot be "
            "written. With an executor, save the corpus in a folder that its workers can write to."
        ) from error


def _count_tokens(reader: BatchReader, options: PairOptions, cached: Path | None) -> dict[Token, Lexicon]:
    first = reader.batch(0, 0)
    values = {token.column: first.column(token.column).names for token in reader.tokens}
    sizes = {column: len(names) for column, names in values.items()}
    if cached and cached.exists():
        _, counts = load_archive(cached, _SUMS)
    else:
        counts = {column: np.zeros(size, np.int64) for column, size in sizes.items()}
        task, n_keys = partial(_sum_tokens, reader, sizes), sum(sizes.values())
        for _, arrays in _run("Counting words", task, reader.corpus, _TOKEN_BATCH_WORDS, n_keys, options):
            for column, totals in counts.items():
                totals += arrays[column]
        if cached:
            save_archive(cached, _SUMS, {}, counts)
    return {token: Lexicon(token, values[token.column], counts[token.column]) for token in reader.tokens}


def _sum_tokens(reader: BatchReader, sizes: dict[str, int], bounds: list[int]) -> _Sums:
    counts = {column: np.zeros(size, np.int64) for column, size in sizes.items()}
    for start, stop in pairwise(bounds):
        check_wanted()
        batch = reader.batch(start, stop)
        for column, totals in counts.items():
            count_tokens(batch.column(column).ids, as_bytes(batch.present), totals)
    return {}, counts


def _count_pairs(
    description: str,
    reader: BatchReader,
    keys: CorpusKeys,
    options: PairOptions,
    arcs_folder: Path | None,
    cached: Path | None,
) -> tuple[PairTotals, LabelledTally]:
    encoder = Encoder(reader, keys, keys.words, keys.contexts)
    task, totals = partial(_sum_pairs, encoder, keys.labelled is None, arcs_folder), PairTotals(encoder)
    labelled = LabelledTally()

    def tally(first_sentence: int, sums: _Sums) -> _Sums:
        content, arrays = sums
        found = LabelledCounts(content["labels"], arrays.pop("codes"), arrays.pop("counts"))
        labelled.add(found, first_sentence)
        return sums

    if cached and cached.exists():
        totals.add_sums(*tally(0, load_archive(cached, _SUMS)))
        return totals, labelled
    n_keys = len(keys.words) + len(keys.contexts)
    for sums in _run(description, task, reader.corpus, reader.batch_words, n_keys, options, tally):
        totals.add_sums(*sums)
    if cached:
        save_archive(cached, _SUMS, *totals.sums(labelled.at_least(0)))
    return totals, labelled


def _sum_pairs(encoder: Encoder, find_labelled: bool, arcs_folder: Path | None, bounds: list[int]) -> _Sums:
    totals, reader = PairTotals(encoder), encoder.reader
    path = arcs_folder and arcs_folder / f"{bounds[0]}.arcs"

    def count(batch: Batch) -> None:
        totals.add_batch(batch, encoder, find_labelled)
        if path:
            totals.records.append(reader.save_arcs(batch, file, path))

    with ExitStack() as stack:
        if path:
            file = stack.enter_context(stack.enter_context(atomic_path(path)).open("wb"))
        for start, stop in pairwise(bounds):
            check_wanted()
            totals.batches.append(0.0)
            reader.in_pieces(start, stop, count)
    labels, codes = list(totals.labelled.labels), totals.labelled.codes.codes
    return totals.sums(LabelledCounts(labels, codes, totals.labelled_counts[: len(codes)]))


def _run(
    description: str,
    task: Callable[[list[int]], _Sums],
    corpus: Corpus,
    batch_words: int,
    n_keys: int,
    options: PairOptions,
    then: Callable[[int, _Sums], _Sums] = lambda _, sums: sums,
) -> Iterator[_Sums]:
    """`task` on the bounds of each run of batches, in order, so that nothing depends on who ran it.

    Each result first goes through `then`, with the run's first sentence, in whichever thread of this process has it.
    """
    bounds = corpus.bounds(batch_words).tolist()
    step = -(-max(_TASK_WORDS, _WORDS_PER_KEY * n_keys) // batch_words)
    shares = [bounds[start : start + step + 1] for start in range(0, len(bounds) - 1, step)]
    with ExitStack() as stack:
        bar = stack.enter_context(progress_bar(description, bounds[-1], "sentences", options.progress))
        results: Any
        if options.executor is None:
            workers = min(thread_count(options.workers), len(shares))
            results = run_tasks(lambda share: then(share[0], task(share)), shares, workers=workers)
        else:
            folder = stack.enter_context(working_folder(corpus, options.executor)).path
            results = run_tasks(
                partial(_to_file, task, folder), shares, executor=options.executor, folder=folder
            )
        for share, result in stack.enter_context(closing(results)):
            yield result if options.executor is None else then(share[0], _from_file(result))
            bar.update(share[-1] - share[0])


def _to_file(task: Callable[[list[int]], _Sums], folder: Path, share: list[int]) -> Path:
    path = folder / f"{share[0]}.zip"
    save_archive(path, _SUMS, *task(share))
    return path


def _from_file(path: Path) -> _Sums:
    sums = load_archive(path, _SUMS)
    discard(path)
    return sums


def _with_frequent_contexts(
    keys: CorpusKeys, plain_weights: NDArray[np.float64], found: LabelledCounts, cutoff: Cutoff
) -> CorpusKeys:
    """With the contexts that `cutoff` keeps, of the plain ones that have a pair and the labelled ones."""
    plain, found_counts = keys.contexts.take(np.flatnonzero(plain_weights)), found.counts.astype(np.int64)
    spell = partial(found.keys, lexicons=keys.context_lexicons)
    candidates = chain(plain.keys, spell(np.arange(len(found_counts))))
    is_kept = cutoff(candidates, np.concatenate([plain.counts, found_counts]))
    plain, chosen = plain.take(np.flatnonzero(is_kept[: len(plain)])), np.flatnonzero(is_kept[len(plain) :])
    # Strings that are made in their final order lie in memory so, and are several times as quick to go through.
    chosen = chosen[np.argsort(-found_counts[chosen], kind="stable")]

    # Contexts that are spelled alike are one: the label "a" on the token "b_c", and "a_b" on "c".
    merged = StringIndex([*plain.keys, *spell(chosen)])
    size = len(merged.strings)
    plain_ids, labelled_ids = np.split(merged.numbers, [len(plain)])
    counts, by_token, codes = np.zeros(size, np.int64), np.zeros(size, bool), np.full(size, -1, np.int64)
    np.add.at(counts, merged.numbers, np.concatenate([plain.counts, found_counts[chosen]]))
    by_token[plain_ids] = True
    codes[labelled_ids] = found.codes[chosen]
    codes[plain_ids] = -1
    return replace(
        keys,
        contexts=Vocabulary(merged.strings, counts, np.zeros(size), by_token),
        labelled=LabelledTable.of(merged.strings, keys.context_lexicons, found.labels, codes),
        labels=Column((1 + (codes >> 32)).astype(np.int32), ["", *found.labels]),
    )


def _no_words(lexicon: Lexicon) -> str:
    if not lexicon.keys:
        return "The corpus has nothing but punctuation. Pass keep_punct=True to keep it."
    top = lexicon.counts.argmax()
    return (
        f"No word is left after min_count: the most frequent of {len(lexicon.keys):,}, "
        f"{key_of(lexicon.keys[top])!r:.80}, has a count of {lexicon.counts[top]:,}. "
        "Lower min_count, or use a larger corpus."
    )


def _check_pairs(
    reader: BatchReader, words: Vocabulary, n_pairs: int, term_arcs: NDArray[np.int64], *, expect_all: bool
) -> None:
    context = repr(str(reader.context))
    advice = "Try it on a sentence with show_pairs, and check any names in it against the corpus's."
    if n_pairs == 0 and term_arcs.any():
        raise NoPairsError(
            f"No pair is left after min_count: the context {context} joins no frequent word to a frequent "
            "context. Lower min_count or context_min_count, or use a larger corpus.",
            words.keys,
        )
    if n_pairs == 0:
        raise NoPairsError(
            f"The context {context} gives no pairs between the words that pass min_count. {advice}",
            words.keys,
        )
    if expect_all and not term_arcs.all():
        warn(f"Part of the context {context} gives no pairs on this corpus. {advice}", OptionWarning)

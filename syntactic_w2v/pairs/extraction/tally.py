"""The tasks of the counting passes, and the sums of their results."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...contexts.arcs import as_bytes
from ...contexts.context import Term
from ...corpus.batch import Batch
from ...storage import atomic_path
from ._encoding import add_up, count_tokens
from ._window import Neighbours
from .encoder import Encoded, Encoder
from .labelled import Discovered
from .reader import Reader
from .shortcuts import as_chains
from .spool import Record, Spool, write_record
from .tasks import Result


def tally_tokens(reader: Reader, bounds: list[int], check: Callable[[], None]) -> Result:
    """How often each value occurs in the tokens' columns."""
    first = reader.batch(0, 0)
    counts = {
        token.column: np.zeros(len(first.column(token.column).names), np.int64) for token in reader.tokens
    }
    for start, stop in pairwise(bounds):
        check()
        batch = reader.batch(start, stop)
        for column, totals in counts.items():
            count_tokens(batch.column(column).ids, as_bytes(batch.present), totals)
    return Result({}, counts)


@dataclass(frozen=True)
class PairJob:
    """What `tally_pairs` needs.

    Attributes:
        discover: Whether to count all labelled contexts that occur, and not those that the encoder knows.
        spool: The arcs that an earlier pass kept, or else a folder to keep them in.
    """

    encoder: Encoder
    n_words: int
    n_contexts: int
    discover: bool
    spool: Spool | Path | None


class Tally:
    """Sums over pairs.

    Attributes:
        words, contexts: The weight of each id.
        labelled, labelled_counts: The labelled contexts discovered, and how many pairs each has.
        term_arcs: Above 0 for each term that gave an arc, before any mask.
        batches: The weight of each batch.
    """

    def __init__(self, job: PairJob) -> None:
        self.words, self.contexts = np.zeros(job.n_words), np.zeros(job.n_contexts)
        self.labelled, self.labelled_counts = Discovered(), np.zeros(0)
        self.term_arcs = np.zeros(len(job.encoder.reader.terms), np.int64)
        self.batches: list[float] = []
        self.records: list[Record] = []
        self.n_pairs, self.heaviest = 0, 0.0

    def add_pairs(self, pairs: Encoded, discover: bool) -> None:
        add_up(pairs.words, pairs.weights, self.words)
        if pairs.labelled and discover:
            self._count_labelled(pairs.contexts, None)
        else:
            add_up(pairs.contexts, pairs.weights, self.contexts)
        if pairs.weights is None:
            self._note(len(pairs.words), len(pairs.words), 1.0)
        else:
            self._note(len(pairs.words), float(pairs.weights.sum()), float(pairs.weights.max(initial=0)))

    def add_window(self, neighbours: Neighbours) -> None:
        self._note(*neighbours.add_up(self.words, self.contexts), 1.0)
        self.term_arcs += neighbours.n_arcs

    def _note(self, n_pairs: int, weight: float, heaviest: float) -> None:
        self.n_pairs += n_pairs
        self.batches[-1] += weight
        self.heaviest = max(self.heaviest, heaviest)

    def _count_labelled(self, numbers: NDArray[np.int32], counts: NDArray[np.float64] | None) -> None:
        if (size := len(self.labelled.codes)) > len(self.labelled_counts):
            self.labelled_counts = np.pad(self.labelled_counts, (0, size))
        add_up(numbers, counts, self.labelled_counts)

    def result(self) -> Result:
        codes = self.labelled.codes.codes
        content = {name: getattr(self, name) for name in ("batches", "records", "n_pairs", "heaviest")}
        arrays = {name: getattr(self, name) for name in ("words", "contexts", "term_arcs")}
        return Result(
            content | {"labels": list(self.labelled.labels)},
            arrays | {"codes": codes, "counts": self.labelled_counts[: len(codes)]},
        )

    def add_results(self, results: Iterable[Result]) -> "Tally":
        for content, arrays in results:
            self.words += arrays["words"]
            self.contexts += arrays["contexts"]
            self.term_arcs += arrays["term_arcs"]
            self._count_labelled(self.labelled.absorb(content["labels"], arrays["codes"]), arrays["counts"])
            self.batches += content["batches"]
            self.records += map(Record._make, content["records"])
            self.n_pairs += content["n_pairs"]
            self.heaviest = max(self.heaviest, content["heaviest"])
        return self


def tally_pairs(job: PairJob, bounds: list[int], check: Callable[[], None]) -> Result:
    """The sums over the pairs of these batches."""
    tally, encoder, reader = Tally(job), job.encoder, job.encoder.reader
    if job.discover:
        encoder = replace(encoder, labelled=tally.labelled)
    name = f"{bounds[0]}.arcs"
    slow_terms = [number for number, term in enumerate(reader.terms) if term.rule.worth_keeping]

    def count(batch: Batch) -> None:
        if reader.window:
            tally.add_window(encoder.neighbours(batch, reader.window))
            return
        if isinstance(job.spool, Spool):
            job.spool.fill(batch)
        # Nothing is added until all is encoded, since a batch with too many arcs is tried again in halves.
        for pairs in list(encoder.encode(batch)):
            tally.add_pairs(pairs, job.discover)
        for number in np.flatnonzero(tally.term_arcs == 0).tolist():
            tally.term_arcs[number] = _has_arcs(batch, number, reader.terms[number])
        if isinstance(job.spool, Path):
            tally.records.append(write_record(file, name, batch, slow_terms))

    with ExitStack() as stack:
        if isinstance(job.spool, Path):
            file = stack.enter_context(stack.enter_context(atomic_path(job.spool / name)).open("wb"))
        for start, stop in pairwise(bounds):
            check()
            tally.batches.append(0.0)
            reader.in_pieces(start, stop, count)
    return tally.result()


def _has_arcs(batch: Batch, number: int, term: Term) -> bool:
    if number in batch.arcs:
        return len(batch.arcs[number].words) > 0
    return any((steps.rule.parents(batch) >= 0).any() for steps in as_chains([term]))

"""Times counting a corpus and making one epoch's pairs, against a whole epoch of skip-gram.

python -m benchmarks.pair_making CORPUS [CONTEXT ...] [--workers 2]
"""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any
from unittest.mock import patch

from gensim.models.callbacks import CallbackAny2Vec

from benchmarks.measure import report, timed
from syntactic_w2v import Corpus, Pairs, SyntacticWord2Vec
from syntactic_w2v.contexts import Context, get_context, list_contexts
from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.pairs.source import Sampling, Stream

SAMPLE, SLICE_SIZE = 1e-3, 250_000  # As in gensim.


class EpochClock(CallbackAny2Vec):
    def on_epoch_begin(self, model: Any) -> None:
        self.start = time.perf_counter()

    def on_epoch_end(self, model: Any) -> None:
        self.seconds = time.perf_counter() - self.start


def counted(corpus: Corpus, context: str, workers: int) -> tuple[Pairs, Stream]:
    pairs = Pairs.from_corpus(corpus, context, workers=workers, progress=False)
    return pairs, pairs.source.stream(
        Sampling(pairs.words, pairs.contexts, SAMPLE, 1, SLICE_SIZE, bags=False)
    )


def made(make: Callable[[int, int], Any], n_slices: int, workers: int) -> int:
    """Make an epoch's parts and drop them. Returns the number of pairs."""
    with ThreadPoolExecutor(workers) as threads:
        return sum(threads.map(lambda part: len(make(0, part)[0]), range(n_slices)))


def figures(corpus: Corpus, context: str, workers: int) -> dict[str, float]:
    (pairs, stream), counting = timed(partial(counted, corpus, context, workers))
    n_pairs, alone = timed(partial(made, stream.pairs, stream.n_slices, 1))
    anew = pairs.source.stream(Sampling(pairs.words, pairs.contexts, SAMPLE, 1, SLICE_SIZE))
    (_, unspooled), (_, bags) = (
        timed(partial(made, make, anew.n_slices, 1)) for make in (anew.pairs, anew.bags)
    )
    making = median(timed(partial(made, stream.pairs, stream.n_slices, workers))[1] for _ in range(3))
    clock = EpochClock()
    spent: list[float] = []
    make = type(stream).pairs

    def clocked(*arguments: Any) -> Any:
        part, seconds = timed(partial(make, *arguments))
        spent.append(seconds)
        return part

    with patch.object(type(stream), "pairs", clocked):
        SyntacticWord2Vec(
            pairs=pairs,
            negative=5,
            sample=SAMPLE,
            epochs=1,
            workers=workers,
            callbacks=[clock],
            progress=False,
        )
    return {
        "pairs_in_an_epoch": n_pairs,
        "counting_seconds": round(counting, 2),
        "ns_a_pair_on_one_thread": round(alone / n_pairs * 1e9, 1),
        "ns_a_pair_if_not_spooled": round(unspooled / n_pairs * 1e9, 1),
        "ns_a_pair_in_cbow_bags": round(bags / n_pairs * 1e9, 1),
        "making_seconds": round(making, 3),
        "epoch_seconds": round(clock.seconds, 3),
        "making_by_itself_over_the_epoch": round(making / clock.seconds, 2),
        "share_of_the_threads_time_in_the_epoch": round(sum(spent) / (workers * clock.seconds), 2),
    }


def distinct_contexts() -> list[str]:
    """The name of every context, less those that repeat another, as `w2v` does `window`."""
    names: dict[Context, str] = {}
    for name in list_contexts():
        names.setdefault(get_context(name), str(get_context(name)))
    return list(names.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="CoNLL-U or a saved corpus")
    parser.add_argument("contexts", nargs="*", help="spellings; by default, every built-in context")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    corpus = open_corpus(arguments.corpus, workers=arguments.workers)
    names = arguments.contexts or distinct_contexts()
    report({"words": corpus.n_words} | {name: figures(corpus, name, arguments.workers) for name in names})

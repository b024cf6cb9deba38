"""The kernel's share of the measured arithmetic and memory peaks: `python -m benchmarks.roofline wikipedia/`."""

import argparse
import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from syntactic_w2v import Pairs
from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.models.word2vec.backend import noise_masses
from syntactic_w2v.models.word2vec.cpu._kernel import Chunk, Grid, Kernel
from syntactic_w2v.models.word2vec.cpu.backend import noise_tables, taker_weights
from syntactic_w2v.native._tables import WIDEST_VARIANT, balanced_groups
from syntactic_w2v.native.blocks import default_blocks, default_chunk_size
from syntactic_w2v.native.rows import padded_zeros
from syntactic_w2v.pairs.source import Sampling

from .measure import compiled, report, timed

THREADS, NEGATIVE, SLICE_SIZE = 2, 5, 250_000


def best_rate(prepare: Callable[[], Callable[[int], float]]) -> float:
    """What all threads together do in a second, in the best of five tries. Each returns how much it did."""
    rates = []
    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(5):
            work = prepare()
            amount, seconds = timed(lambda work=work: sum(pool.map(work, range(THREADS))))
            rates.append(amount / seconds)
    return max(rates)


def peaks(scale: float) -> tuple[float, float]:
    library = compiled("peaks.c", "-march=native", "-ffp-contract=fast")
    library.multiply_add.restype = library.stream.restype = ctypes.c_double
    rounds, arrays = (
        ctypes.c_long(int(5e7 * scale)),
        [padded_zeros(int(8e6 * scale), 16) for _ in range(THREADS)],
    )
    return (
        best_rate(lambda: lambda _: library.multiply_add(rounds, ctypes.byref(ctypes.c_float(0.5)))),
        best_rate(lambda: lambda i: library.stream(arrays[i].ctypes, ctypes.c_size_t(arrays[i].size))),
    )


def kernel_figures(pairs: Pairs, size: int, arithmetic: float, bandwidth: float) -> dict[str, Any]:
    """One chunk of the default schedule, already sorted into cells."""
    source, random = pairs.source, np.random.default_rng(0)
    sides = source.words, source.contexts
    shape = source.contexts.weights.sum(), *(len(side.keys) for side in sides)
    blocks, stream = default_blocks(*shape), source.stream(Sampling(*sides, 1e-3, 1, SLICE_SIZE))
    kept = [side.weights * side.keep_probabilities(1e-3) for side in sides]
    rows, columns = (balanced_groups(each, blocks) for each in kept)
    column_noise, noise, noise_starts = noise_tables(noise_masses(sides[1].weights, 0.75), columns, blocks)
    words, contexts = (padded_zeros(n_rows, size) for n_rows in shape[1:])
    words[:, :size] = random.uniform(-1 / size, 1 / size, (len(words), size))
    kernel = Kernel(
        variant=WIDEST_VARIANT,
        size=size,
        words=words,
        contexts=contexts,
        nodes=None,
        locks=None,
        negative=NEGATIVE,
        noise=noise,
        noise_starts=noise_starts,
        paths=None,
        stop=np.zeros(1, np.int32),
    )
    grid = Grid(kernel, rows, columns, column_noise, taker_weights(kept[0], NEGATIVE, 0.025))
    n_slices = max(1, default_chunk_size(*shape, blocks) // SLICE_SIZE)
    parts = random.permutation(stream.n_slices)[:n_slices].tolist()
    buckets = [grid.bucket(*stream.pairs(0, part), part) for part in parts]
    share = sum(part.n_pairs for part in buckets) / THREADS

    def prepare() -> Callable[[int], float]:
        chunk = Chunk(grid, buckets, (0.025, 0.025), 1)
        return lambda seat: chunk.work(seat, THREADS) or share

    rate = best_rate(prepare)
    takers = sum(int(part.starts[1, -1]) for part in buckets) / (share * THREADS)  # For each pair.
    # Each decision is a dot product and two updates. A pair reads and writes its word and its context, and a taker
    # its word and its share of the negatives.
    useful = rate * 3 * (1 + takers * NEGATIVE) * size
    moved = rate * 2 * (2 + takers * (1 + NEGATIVE / 16)) * words.strides[0]
    return {
        "million pairs a second": rate / 1e6,
        "share of the multiply-add peak": useful / arithmetic,
        "GB of rows read and written a second": moved / 1e9,
        "share of memory bandwidth": moved / bandwidth,
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="CoNLL-U, or a compiled corpus")
    parser.add_argument("--small", action="store_true", help="measure the peaks too briefly to mean anything")
    options = parser.parse_args(arguments)
    pairs = Pairs.from_corpus(open_corpus(options.corpus), "window")
    arithmetic, bandwidth = peaks(0.01 if options.small else 1)
    figures = {
        f"{size} dimensions": kernel_figures(pairs, size, arithmetic, bandwidth) for size in (100, 300)
    }
    report({"G multiply-adds a second": arithmetic / 1e9, "memory GB a second": bandwidth / 1e9} | figures)


if __name__ == "__main__":
    main()

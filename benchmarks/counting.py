"""The memory and time of `Pairs.counts()`: `python -m benchmarks.counting CORPUS --context dep2h`."""

import resource
import sys

import click

from syntactic_w2v import Pairs

from .measure import peak_memory, report, timed


@click.command()
@click.argument("corpus")
@click.option("--context", default="dep2h")
@click.option("--min-count", default=5)
@click.option("--workers", default=2)
def main(corpus: str, context: str, min_count: int, workers: int) -> None:
    with peak_memory() as peak:
        pairs, scanning = timed(
            lambda: Pairs.from_corpus(corpus, context, min_count=min_count, workers=workers, progress=False)
        )
        matrix, counting = timed(lambda: pairs.counts(workers=workers, progress=False))
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    report(
        {
            "pairs": len(pairs),
            "cells": matrix.nnz,
            "seconds for the vocabularies": round(scanning, 2),
            "seconds for the matrix": round(counting, 2),
            "MB of the matrix": round(
                sum(a.nbytes for a in (matrix.data, matrix.indices, matrix.indptr)) / 1e6
            ),
            "peak MB, less mapped files": round(peak.megabytes),
            "peak MB, with them": round(resident / 1e6),
        }
    )


if __name__ == "__main__":
    main()

"""Training's peak memory, on a corpus and on ten copies of it: `python -m benchmarks.memory wikipedia/`."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from .measure import peak_memory, report


def train(path: Path, context: str, copies: int) -> dict[str, float]:
    """`min_count` grows with the copies, so that the vocabulary stays the same."""
    with peak_memory() as peak:
        from syntactic_w2v import SyntacticWord2Vec

        model = SyntacticWord2Vec(path, context=context, min_count=5 * copies, epochs=1, workers=2)
    matrices = (model.wv.vectors.nbytes + model.cv.vectors.nbytes) / 1e6
    return {
        "words": model.corpus_total_words,
        "types": len(model.wv),
        "MB less matrices": peak.megabytes - matrices,
    }


def main(arguments: list[str] | None = None) -> None:
    from syntactic_w2v import Corpus

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conllu", help="a CoNLL-U file, folder or glob")
    parser.add_argument("--context", default="window")
    options, figures = parser.parse_args(arguments), {}
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            path = Path(folder, str(copies))
            Corpus.from_conllu([options.conllu] * copies, out=path, workers=2)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                figures[f"{copies}x"] = fresh.submit(train, path, options.context, copies).result()
    report(figures)


if __name__ == "__main__":
    main()

"""Selections, beside compiling the same documents: `python -m benchmarks.selecting CONLLU`.

Every other document is selected, which gives the most runs. Selecting is timed on a corpus that was just opened,
up to the point where the selection has numbered its strings. Compiling reads uncompressed CoNLL-U.
"""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

from syntactic_w2v import Corpus, SyntacticWord2Vec

from .measure import peak_memory, report, timed


def half(folder: Path) -> Corpus:
    corpus = Corpus.load(folder)
    return corpus.select(np.arange(corpus.n_documents) % 2 == 0)


def medians(repeats: int, **work: Callable[[], object]) -> dict[str, float]:
    """The seconds of each, taken in turns so that a change of load falls on all."""
    rounds = [{name: timed(call)[1] for name, call in work.items()} for _ in range(repeats)]
    return {name: statistics.median(each[name] for each in rounds) for name in work}


def against_compiling(conllu: str, scratch: Path, repeats: int) -> dict[str, object]:
    Corpus.from_conllu(conllu, out=scratch / "whole", progress=False)
    half(scratch / "whole").to_conllu(scratch / "half.conllu")
    making = medians(
        repeats,
        compile=partial(Corpus.from_conllu, scratch / "half.conllu", out=scratch / "half", progress=False),
        select=partial(half, scratch / "whole"),
        select_and_number=lambda: half(scratch / "whole").strings("form"),
    )
    figures: dict[str, object] = {
        "words selected": half(scratch / "whole").n_words,
        "seconds": making,
        "selecting / compiling": making["select"] / making["compile"],
    }
    for context in ("window", "dep2h"):
        train = partial(SyntacticWord2Vec, context=context, min_count=2, epochs=5, negative=5, progress=False)
        seconds = medians(
            repeats,
            compiled=lambda train=train: train(Corpus.load(scratch / "half")),
            selected=lambda train=train: train(half(scratch / "whole")),
        )
        figures[f"training {context}"] = seconds | {"ratio": seconds["selected"] / seconds["compiled"]}
    return figures


def one_line_documents(n: int, scratch: Path) -> dict[str, float]:
    """The seconds of each step, from a file to the vectors of half of it, and the memory that they added."""
    with (scratch / "lines.conllu").open("w") as file:
        for number in range(n):
            words = (f"{i}\tw{number * i % 5000}\t_\tX\t_\t_\t{i - 1}\tdep\t_\t_\n" for i in range(1, 9))
            file.write(f"# newdoc id = d{number}\n# year = {1900 + number % 2}\n{''.join(words)}\n")
    seconds = {}
    with peak_memory() as peak:
        corpus, seconds["compile"] = timed(
            lambda: Corpus.from_conllu(scratch / "lines.conllu", progress=False)
        )
        table, seconds["documents"] = timed(lambda: corpus.documents)
        chosen, seconds["select"] = timed(lambda: corpus.select(table["year"] == 1900))
        seconds["resample"] = timed(chosen.resample)[1]
        seconds["train"] = timed(lambda: SyntacticWord2Vec(chosen, epochs=1, min_count=1, progress=False))[1]
        seconds["save"] = timed(lambda: chosen.save(scratch / "lines"))[1]
    return seconds | {"added MB": peak.megabytes - peak.at_start}


@click.command()
@click.argument("conllu")
@click.option("--repeats", default=3, help="Runs of each step, of which the median counts.")
@click.option("--documents", default=1_000_000, help="One-line documents. A quarter as many are timed too.")
def main(conllu: str, repeats: int, documents: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = {n: one_line_documents(n, Path(folder)) for n in (documents // 4, documents)}
        report(against_compiling(conllu, Path(folder), repeats) | {"one-line documents": lines})


if __name__ == "__main__":
    main()

"""Two one-thread Dask workers beside two local ones, each side in a fresh process.

    python -m benchmarks.dask_overhead parse en_ewt-ud-dev.conllu --parser spacy [--model DIR] [--copies 8]
    python -m benchmarks.dask_overhead study wikipedia/part-00.conllu.xz [--context window ...]

Both sides' times include loading their libraries and models. The cluster's start and stop are timed apart.
"""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click

import syntactic_w2v
from syntactic_w2v.cluster import DaskExecutor
from syntactic_w2v.corpus import Corpus, open_corpus

from .measure import report, timed
from .parsing import read_texts


def parse(texts: list[str], options: dict, out: Path, **running) -> str:
    return Corpus.from_text(texts, out=out, **options, **running).fingerprint


def study(corpus: Path, contexts: tuple[str, ...], out: Path, **running) -> str:
    syntactic_w2v.run_study(corpus, contexts, out=out, report=False, **running)
    return (out / "scores.csv").read_text()


def measure(job, on_dask: bool) -> tuple[str, dict]:
    with tempfile.TemporaryDirectory() as out:
        if not on_dask:
            result, seconds = timed(partial(job, Path(out), workers=2))
            return result, {"local": seconds}
        executor, starting = timed(partial(DaskExecutor, "local", workers=2))
        result, seconds = timed(partial(job, Path(out), executor=executor))
        return result, {
            "Dask": seconds,
            "Dask, started and stopped": starting + seconds + timed(executor.shutdown)[1],
        }


def compare(job, rounds: int) -> None:
    results, seconds = set(), {}
    for on_dask in [False, True] * rounds:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            result, times = fresh.submit(measure, job, on_dask).result()
        results.add(result)
        for name, taken in times.items():
            seconds.setdefault(name, []).append(round(taken, 2))
    ratios = {name: round(min(times) / min(seconds["local"]), 2) for name, times in seconds.items()}
    report({"seconds": seconds, "ratios": ratios, "same result": len(results) == 1})


@click.group()
def main() -> None:
    pass


@main.command("parse")
@click.argument("treebank")
@click.option("--parser", default="stanza")
@click.option("--model", help="A folder of models.")
@click.option("--copies", default=8, help="Parse the text this many times over.")
@click.option("--rounds", default=1)
def compare_parsing(treebank: str, parser: str, model: str | None, copies: int, rounds: int) -> None:
    compare(partial(parse, read_texts(treebank) * copies, {"parser": parser, "model_dir": model}), rounds)


@main.command("study")
@click.argument("corpus")
@click.option(
    "--context", "contexts", multiple=True, default=["window", "dep1", "dep2", "dep2h", "sib1", "allsib"]
)
@click.option("--rounds", default=1)
def compare_studies(corpus: str, contexts: tuple[str, ...], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        open_corpus(corpus).save(folder)
        compare(partial(study, Path(folder), contexts), rounds)


if __name__ == "__main__":
    main()

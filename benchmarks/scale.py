"""Time and peak memory of each stage on a generated treebank, beside the same on a tenth of it.

    python -m benchmarks.scale FOLDER [--words 160000000] [--types 1500000] [--stage NAME ...]

Both sizes have the same vocabulary. Each figure comes from a fresh process. A stage reads what the earlier ones
left in FOLDER, which needs about 55 bytes a word, and is yours to delete.
"""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
from gensim.models import KeyedVectors

from syntactic_w2v import Corpus, Pairs, SyntacticWord2Vec, evaluate_analogies

from .measure import peak_memory, report, timed
from .zipf_treebank import spellings, write_files

CONTEXT, WORKERS = "dep2h", 2
QUESTIONS, QUESTION_WORDS = 19_544, 905  # As in Google's set.


def texts(folder: Path, tenths: int) -> list[Path]:
    return [folder / f"{number}.conllu" for number in range(tenths)]


def generate(folder: Path, n_words: int, n_types: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_files(texts(folder, 10), n_words // 10, n_types)
    random = np.random.default_rng(0)
    words = random.choice(spellings(n_types), QUESTION_WORDS - 1, replace=False).astype(str).reshape(-1, 2)
    first = random.integers(len(words), size=QUESTIONS)
    second = (first + random.integers(1, len(words), size=QUESTIONS)) % len(words)
    lines = map(" ".join, np.hstack([words[first], words[second]]))
    (folder / "questions.txt").write_text("\n".join([": generated", *lines]))


def compile_text(folder: Path, tenths: int) -> dict:
    files, out = texts(folder, tenths), folder / f"{tenths}.corpus"
    corpus, seconds = timed(lambda: Corpus.from_conllu(files, out=out, workers=WORKERS))
    sizes = {"CoNLL-U MB": megabytes(files), "corpus MB": megabytes(out.iterdir())}
    return {"seconds": seconds, "words": corpus.n_words, **sizes}


def count(folder: Path, tenths: int) -> dict:
    pairs, seconds = timed(lambda: pairs_of(folder, tenths))
    return {"seconds": seconds, "pairs": pairs.source.n_pairs}


def count_matrix(folder: Path, tenths: int) -> dict:
    pairs = pairs_of(folder, tenths)
    matrix, seconds = timed(lambda: pairs.counts(workers=WORKERS))
    size = matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes
    return {"seconds": seconds, "cells": matrix.nnz, "matrix MB": size / 1e6}


def train(folder: Path, tenths: int) -> dict:
    corpus = Corpus.load(folder / f"{tenths}.corpus")
    model = SyntacticWord2Vec(
        context=CONTEXT, min_count=1, epochs=1, negative=5, sample=1e-3, workers=WORKERS
    )
    _, building = timed(lambda: model.build_vocab(corpus))
    (n_pairs, _), epoch = timed(model.train)
    model.wv.save(str(folder / f"{tenths}.kv"))
    return {
        "seconds": building + epoch,
        "epoch seconds": epoch,
        "pairs trained": n_pairs,
        "types": len(model.wv),
        "matrices MB": (model.wv.vectors.nbytes + model.cv.vectors.nbytes) / 1e6,
        "vocabularies MB": vocabulary_bytes(model.wv, model.cv) / 1e6,
    }


def evaluate(folder: Path, tenths: int) -> dict:
    vectors = KeyedVectors.load(str(folder / f"{tenths}.kv"))
    _, seconds = timed(lambda: evaluate_analogies(vectors, folder / "questions.txt"))
    return {"seconds": seconds, "vectors MB": vectors.vectors.nbytes / 1e6}


STAGES = {
    "compile": compile_text,
    "count": count,
    "matrix": count_matrix,
    "train": train,
    "evaluate": evaluate,
}


def pairs_of(folder: Path, tenths: int) -> Pairs:
    return Pairs.from_corpus(Corpus.load(folder / f"{tenths}.corpus"), CONTEXT, min_count=1, workers=WORKERS)


def megabytes(paths) -> float:
    return sum(path.stat().st_size for path in paths) / 1e6


def vocabulary_bytes(*sides: KeyedVectors) -> int:
    """Their lists, dictionaries and indices, and each string once. Worked out without taking memory."""
    total = 0
    for number, side in enumerate(sides):
        total += sys.getsizeof(side.index_to_key) + sys.getsizeof(side.key_to_index)
        total += sum(map(sys.getsizeof, side.key_to_index.values()))
        total += sum(sys.getsizeof(key) for key in side.index_to_key if not number or key not in sides[0])
    return total


def measure(stage: str, folder: Path, tenths: int) -> dict:
    with peak_memory() as peak:
        start = time.thread_time()
        figures = STAGES[stage](folder, tenths)
        # What this thread does, a cluster's client does too, however many workers it has.
        figures["caller's CPU seconds"] = time.thread_time() - start
    return {name: round(value, 2) for name, value in {**figures, "peak MB": peak.megabytes}.items()}


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--words", default=160_000_000, help="In the larger corpus.")
@click.option("--types", type=click.IntRange(QUESTION_WORDS), default=1_500_000)
@click.option("--stage", "stages", type=click.Choice(["generate", *STAGES]), multiple=True)
def main(folder: Path, words: int, types: int, stages: tuple[str, ...]) -> None:
    if words < 100 * types:
        raise click.UsageError("For a tenth of the corpus to have every type, give 100 words for each.")
    if not stages or "generate" in stages:
        report({"generate": {"seconds": round(timed(lambda: generate(folder, words, types))[1], 2)}})
    for stage in filter(STAGES.__contains__, stages or STAGES):
        figures = {}
        for size, tenths in {"tenth": 1, "whole": 10}.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                figures[size] = fresh.submit(measure, stage, folder, tenths).result()
        ratio = figures["whole"]["seconds"] / max(figures["tenth"]["seconds"], 0.01)
        report({stage: {**figures, "ratio of times": round(ratio, 2)}})


if __name__ == "__main__":
    main()

"""The analogy evaluator beside gensim's, and on a very large vocabulary beside NumPy's bare product.

python -m benchmarks.analogies gensim VECTORS
python -m benchmarks.analogies large [--words 1500000]
python -m benchmarks.analogies ensembles CORPUS
"""

import statistics

import click
import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from benchmarks.measure import peak_memory, report, timed
from syntactic_w2v.ensemble import compare_ensembles
from syntactic_w2v.evaluation import evaluate_analogies, load_analogies

QUESTIONS = datapath("questions-words.txt")


@click.group()
def main() -> None:
    """Measure the evaluator and the ensembles."""


def evaluate_from_file(vectors: KeyedVectors) -> tuple[int, int]:
    """All of our work, from reading the questions to the confidence intervals."""
    result = evaluate_analogies(vectors, QUESTIONS)
    return result.correct, result.answerable


@main.command("gensim")
@click.argument("path", type=click.Path(exists=True))
def beside_gensim(path: str) -> None:
    """Both evaluators on the same vectors."""
    from syntactic_w2v.vectors.reading import read_vectors

    vectors = read_vectors(path, allow_pickle=True)
    (correct, answerable), ours = timed(lambda: evaluate_from_file(vectors))
    (_, sections), theirs = timed(lambda: vectors.evaluate_word_analogies(QUESTIONS, len(vectors)))
    right, wrong = len(sections[-1]["correct"]), len(sections[-1]["incorrect"])
    report(
        {
            "shape": vectors.vectors.shape,
            "ours": {"seconds": ours, "correct": correct, "answerable": answerable},
            "gensim": {"seconds": theirs, "correct": right, "answerable": right + wrong},
            "times as fast": theirs / ours,
        }
    )


def random_vectors(n_words: int, size: int) -> KeyedVectors:
    """Random vectors, with the questions' words scattered among them so that all can be answered."""
    random = np.random.default_rng(0)
    asked = sorted({word.lower() for _, a, b, c, answers in load_analogies() for word in (a, b, c, *answers)})
    vectors = KeyedVectors(size)
    vectors.index_to_key = [f"word{row}" for row in range(n_words)]
    for row, word in zip(random.choice(n_words, len(asked), replace=False), asked, strict=True):
        vectors.index_to_key[row] = word
    vectors.key_to_index = {key: row for row, key in enumerate(vectors.index_to_key)}
    vectors.vectors = random.standard_normal((n_words, size), np.float32)
    return vectors


def bare_product(questions: np.ndarray, words: np.ndarray, block: int) -> None:
    """The product alone, with no norms and no maximum, by blocks into one buffer: whole, it is 117 GB."""
    out = np.empty((block, len(questions)), np.float32)
    for start in range(0, len(words), block):
        rows = words[start : start + block]
        np.matmul(rows, questions.T, out=out[: len(rows)])


@main.command()
@click.option("--words", default=1_500_000)
@click.option("--size", default=100)
def large(words: int, size: int) -> None:
    """All questions on random vectors. The product gets its fastest block size."""
    vectors = random_vectors(words, size)
    with peak_memory() as peak:
        (_, answerable), ours = timed(lambda: evaluate_from_file(vectors))
    questions, sample = vectors.vectors[:answerable].copy(), vectors.vectors[:16_384]
    trials = {
        block: timed(lambda block=block: bare_product(questions, sample, block))[1]
        for block in (128, 256, 512, 2048, 8192)
    }
    block = min(trials, key=trials.__getitem__)
    _, product = timed(lambda: bare_product(questions, vectors.vectors, block))
    report(
        {
            "shape": vectors.vectors.shape,
            "questions": answerable,
            "ours": {"seconds": ours, "megabytes beyond the vectors": peak.megabytes - peak.at_start},
            "bare product": {"seconds": product, "block": block},
            "times as fast": product / ours,
        }
    )


@main.command()
@click.argument("corpus", type=click.Path(exists=True))
@click.option("--splits", default=5)
def ensembles(corpus: str, splits: int) -> None:
    """Held-out accuracy of window, dep2h and deps models and their combinations, over several splits."""
    from syntactic_w2v import SyntacticWord2Vec

    models = {
        name: SyntacticWord2Vec(corpus, context=name, workers=2).wv for name in ("window", "dep2h", "deps")
    }
    comparisons = [compare_ensembles(models, vector_size=100, seed=seed) for seed in range(splits)]
    figures = {}
    for name in comparisons[0].common:
        accuracies = [comparison.common[name].accuracy for comparison in comparisons]
        figures[name] = {
            "mean": statistics.mean(accuracies),
            "least": min(accuracies),
            "most": max(accuracies),
        }
    tests = {
        f"{first} against {second}": [each.test(first, second).overall.p_value for each in comparisons]
        for first, second in [("reduced fusion", "window"), ("fusion", "oracle"), ("router", "fusion")]
    }
    report({"held-out accuracy": figures, "p-values": tests})


if __name__ == "__main__":
    main()

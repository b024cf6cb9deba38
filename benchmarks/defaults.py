"""The settings that follow the data, beside a fixed grid and the usual constants.

python -m benchmarks.defaults CORPUS [--words N]... [--context C]... [--model glove] [--cache FILE]

A run's score is its mean over the training halves of Google and SimLex-999 and all of WordSim-353, or else its
correlation on `--similarity`.
"""

import json
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from syntactic_w2v import Corpus, evaluate_analogies, evaluate_similarity
from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.evaluation import load_analogies, load_similarity
from syntactic_w2v.models.catalogue import MODELS

from .measure import report, timed

CONTEXTS = ("window", "dep1", "dep2h", "srl1", "deps")
USUAL = {
    "skipgram": {"alpha": 0.025, "epochs": 5, "negative": 5, "sample": 1e-3, "context_min_count": 5},
    "cbow": {"alpha": 0.025, "epochs": 5, "negative": 5, "sample": 1e-3, "context_min_count": 5},
    "glove": {"alpha": 0.05, "epochs": 25, "x_max": 100, "context_min_count": 5},
}


def grid(model: str, context: str, n_words: int) -> list[dict[str, Any]]:
    """The larger the corpus, the fewer the points, since each takes longer."""
    size = (n_words > 500_000) + (n_words > 5_000_000)
    if model == "glove":
        alphas, caps = [(0.05, 0.15), (0.05, 0.15), (0.1,)][size], (2, 10, 100)
        points = product(alphas, caps, [(10, 25, 100), (10, 25), (15,)][size])
        return [
            USUAL[model] | {"alpha": alpha, "x_max": cap, "epochs": epochs} for alpha, cap, epochs in points
        ]
    lengths = [
        [(20, 5), (40, 5), (80, 5), (40, 15)],
        [(10, 5), (20, 5), (40, 5), (20, 15)],
        [(15, 5), (8, 15)],
    ][size]
    least = [(2, 5), (5, 10), (20,)][size] if context == "deps" else (5,)
    return [
        {"alpha": alpha, "epochs": epochs, "negative": negative, "sample": sample, "context_min_count": count}
        for alpha, (epochs, negative), sample, count in product((0.05, 0.1), lengths, (1e-3, 1e-4), least)
    ]


def scorer(similarity: str | None) -> Callable[[Any], list[float]]:
    questions = [] if similarity else [load_analogies().split(seed=0)[0]]
    sets = [load_similarity(similarity or "wordsim353")]
    sets[:0] = [] if similarity else [load_similarity().split(seed=0)[0]]
    return lambda vectors: [
        *(evaluate_analogies(vectors, each).accuracy or 0 for each in questions),
        *(evaluate_similarity(vectors, each).spearman or 0 for each in sets),
    ]


def first_words(corpus: Corpus, n_words: int) -> Corpus:
    return corpus.take_sentences([0], corpus.bounds(n_words)[1:2])


@click.command()
@click.argument("source")
@click.option("--words", "sizes", type=int, multiple=True, default=(200_000, 2_000_000, 17_000_000))
@click.option("--context", "contexts", multiple=True, default=CONTEXTS)
@click.option("--model", type=click.Choice(list(USUAL)), default="skipgram")
@click.option("--similarity", help="A set in the corpus's language.")
@click.option("--grid/--no-grid", "searched", default=True)
@click.option("--fitted/--no-fitted", default=True)
@click.option("--seeds", default=1, help="To score on. They are not the one that chose the grid's best.")
@click.option("--workers", default=2)
@click.option("--cache", type=click.Path(path_type=Path), help="JSON Lines of the runs that are done.")
def main(source, sizes, contexts, model, similarity, searched, fitted, seeds, workers, cache):
    whole, score = open_corpus(source), scorer(similarity)
    done = dict(map(json.loads, cache.read_text().splitlines())) if cache and cache.exists() else {}

    def run(corpus, context, settings, seed=1):
        key = json.dumps([model, corpus.n_words, context, settings, seed], sort_keys=True)
        if key not in done or not settings:
            options = {"context": context, "seed": seed, "workers": workers, **settings}
            try:
                trained, seconds = timed(lambda: MODELS[model].train(corpus, **options))
            except FloatingPointError:
                return {"mean": -1}
            used = getattr(trained, "settings", vars(trained))
            done[key] = {"seconds": seconds, "scores": score(trained.wv)} | {n: used[n] for n in USUAL[model]}
            print(key, done[key], file=sys.stderr, flush=True)
            if cache:
                with cache.open("a") as file:
                    print(json.dumps([key, done[key]]), file=file)
        return done[key] | {"mean": fmean(done[key]["scores"])}

    figures = {}
    for corpus, context in product([first_words(whole, size) for size in sizes], contexts):
        chosen = {"usual": USUAL[model]} | ({"fitted": {}} if fitted else {})
        if searched:
            points = grid(model, context, corpus.n_words)
            chosen["best of the grid"] = max(points, key=lambda each: run(corpus, context, each)["mean"])
        row = figures[f"{context} on {corpus.n_words:,} words"] = {}
        for name, settings in chosen.items():
            runs = [run(corpus, context, settings, seed) for seed in range(2, seeds + 2)]
            row[name] = runs[0] | {"mean": fmean(each["mean"] for each in runs)}
    report(figures)


if __name__ == "__main__":
    main()

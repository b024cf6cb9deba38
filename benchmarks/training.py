"""Training on a window, beside gensim's `corpus_file=` and fastText: `python -m benchmarks.training wikipedia/`."""

import argparse
import sys
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.native._tables import WIDEST_VARIANT
from syntactic_w2v.native.simd import VARIANTS

from .contenders import PEERS, Text, Trained, averaged, gensim, ours
from .measure import report, timed
from .plain_text import lower_cased_sentences

ALIASES = 16
TREE = {"hs": 1, "negative": 0}
OBJECTIVES = {"CBOW": {"sg": 0}, "CBOW, hs": {"sg": 0, **TREE}, "skip-gram, hs": TREE}


def skipgram(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    """The default model over several seeds, with each of our instruction sets and numbers of workers."""
    variants = {f"ours, {name}": {"simd": name} for name in VARIANTS[1:WIDEST_VARIANT]}
    variants = {"ours": {}, "ours, 1 worker": {"workers": 1}} | variants
    runs: dict[str, list[dict[str, Any]]] = {name: [] for name in ("gensim", *variants)}
    same_bits = True
    for seed in range(1, options.seeds + 1):
        trained = {name: ours(text, seed=seed, **settings) for name, settings in variants.items()}
        trained["gensim"] = gensim(text, seed=seed)
        if options.keep:
            trained["gensim"].vectors.save(str(options.keep / f"gensim-sg-{seed}.kv"))
        others = [trained["ours, 1 worker"], *([ours(text, seed=seed, workers=4)] if seed == 1 else [])]
        same_bits &= all(
            np.array_equal(other.vectors.vectors, trained["ours"].vectors.vectors) for other in others
        )
        for name, each in trained.items():
            runs[name].append(each.figures())
            print(seed, name, runs[name][-1], file=sys.stderr, flush=True)
    figures = compared({name: averaged(each) for name, each in runs.items()})
    return figures | {"same bits on 1, 2 and 4 workers": same_bits}


def second_worker(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    """One worker and then two, in three rounds for each seed, since a shared host's speed drifts."""
    rounds = [[ours(text, workers=count).seconds for count in (1, 2)] for _ in range(3 * options.seeds)]
    gains = sorted(one / two for one, two in rounds)
    return {"seconds on one and on two": rounds, "speed-ups": gains, "median speed-up": median(gains)}


def objectives(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    return {
        name: compared({"ours": ours(text, **kind).figures(), "gensim": gensim(text, **kind).figures()})
        for name, kind in OBJECTIVES.items()
        if options.objective in (None, name)
    }


def sizes(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    """One epoch on half of the text, at other sizes, and with a vocabulary far larger than any cache."""
    with text.path.open(encoding="utf-8") as file:
        sentences = [line.split() for line in islice(file, text.corpus.n_sentences // 2)]
    half = Text.of(sentences, text.path.with_name("half.txt"))
    draws = iter(np.random.default_rng(0).integers(ALIASES, size=half.corpus.n_words).tolist())
    aliased = ([f"{word}#{next(draws)}" for word in words] for words in sentences)
    large = Text.of(aliased, text.path.with_name("large.txt"))
    del sentences
    trainers, figures = {"ours": ours} | PEERS, {}
    for size, workers in [(100, 2), (100, 1), (300, 2), (300, 1)]:
        settings = {"vector_size": size, "workers": workers, "epochs": 1}
        row = {name: train(half, **settings).figures() for name, train in trainers.items()}
        figures[f"{size} dimensions, workers={workers}"] = compared(row)
    row = {}
    for name, train in trainers.items():
        trained = train(large, min_count=1, epochs=1)
        row[name] = without_aliases(trained).figures() | {"words": len(trained.vectors)}
    return figures | {"large vocabulary": compared(row), "fasttext is installed": "fasttext" in PEERS}


def without_aliases(trained: Trained) -> Trained:
    """Each word that has all its aliases, as their mean."""
    aliased = trained.vectors
    stems = [key[:-2] for key in aliased.index_to_key if key.endswith("#0")]
    rows = {stem: [aliased.key_to_index.get(f"{stem}#{alias}") for alias in range(ALIASES)] for stem in stems}
    rows = {stem: found for stem, found in rows.items() if None not in found}
    vectors = KeyedVectors(aliased.vector_size)
    vectors.add_vectors(list(rows), aliased.vectors[list(rows.values())].mean(axis=1))
    return replace(trained, vectors=vectors)


def curve(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    """Quality against seconds, with a whole run for each number of epochs."""
    plans = {"ours": (ours, [1, 2, 5, 15]), "gensim": (gensim, [1, 2])}
    return {
        name: [{"epochs": count} | train(text, epochs=count).figures() for count in counts]
        for name, (train, counts) in plans.items()
    }


def compared(row: dict[str, Any]) -> dict[str, Any]:
    return {
        name: each | {"times gensim": row["gensim"]["seconds"] / each["seconds"]}
        for name, each in row.items()
    }


def plot(figures: dict[str, Any], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    curves = dict(figures["curve"])
    if "skipgram" in figures:
        curves["gensim"] = [*curves["gensim"], {"epochs": 5} | figures["skipgram"]["gensim"]]
    for panel, score, title in zip(
        axes, ["analogies", "simlex"], ["Google analogies", "SimLex-999"], strict=True
    ):
        for name, points in curves.items():
            label = "syntactic-w2v" if name == "ours" else name
            panel.plot(*([point[key] for point in points] for key in ("seconds", score)), "o-", label=label)
            for point in points:
                panel.annotate(
                    point["epochs"], (point["seconds"], point[score]), (5, -10), textcoords="offset points"
                )
        panel.set(xscale="log", xlabel="Seconds (points are labelled with epochs)", title=title)
        panel.margins(0.12)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, metadata={"Date": None})


SECTIONS = {section.__name__: section for section in (skipgram, second_worker, objectives, sizes, curve)}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="CoNLL-U, or a compiled corpus")
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--objective", choices=OBJECTIVES, help="measure only this one of the objectives")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path, help="where to draw the curve, as SVG")
    parser.add_argument(
        "--keep", type=Path, help="a folder for gensim's vectors, which other benchmarks reuse"
    )
    options = parser.parse_args(arguments)
    corpus, seconds = timed(lambda: open_corpus(options.corpus, workers=2))
    with tempfile.TemporaryDirectory() as folder:
        text = Text.of(lower_cased_sentences(corpus), Path(folder, "text.txt"), corpus)
        figures = {name: SECTIONS[name](text, options) for name in options.sections}
    report({"seconds to open the corpus": seconds} | figures)
    if options.plot and "curve" in figures:
        plot(figures, options.plot)


if __name__ == "__main__":
    main()

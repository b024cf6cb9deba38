"""`compare_corpora` and `stability` where the truth is known: `python -m benchmarks.change wikipedia.corpus`.

null       Halves at random by document, in which no word should be flagged.
uneven     The same, but a fifth of the documents against one quarter of each of the others.
planted    Words swapped in pairs in one half, in all, half or a quarter of their uses, beside plain Procrustes.
speed      One comparison, beside gensim's skip-gram on the two halves.
intervals  How often an interval from one small sample holds the mean cosine of other samples.
"""

import argparse
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from syntactic_w2v import Corpus, SyntacticWord2Vec, compare_corpora, stability
from syntactic_w2v.analysis import CorpusComparison
from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.corpus.blocks import TABLE_OF, Block
from syntactic_w2v.corpus.parts import derive

from .contenders import SETTINGS, Text, gensim
from .measure import peak_memory, report, timed
from .plain_text import lower_cased_sentences

SAMPLES = 24


def halves(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    first = np.random.default_rng(seed).permutation(corpus.n_documents) % 2 == 0
    return corpus.select(first), corpus.select(~first)


def compared(first: Corpus, second: Corpus, seed: int = 1) -> CorpusComparison:
    result = compare_corpora([first, second], context="window", seed=seed, **SETTINGS)
    print(result.ranking.title, file=sys.stderr, flush=True)
    return result


def false_flags(result: CorpusComparison) -> dict[str, Any]:
    p = np.array([row["p"] for row in result.ranking.rows])
    below = {f"share of p under {level}": float(np.mean(p < level)) for level in (0.05, 0.001)}
    return {"tested": len(p), "flagged": result.changed, **below}


def null(corpus: Corpus, options: argparse.Namespace) -> Any:
    return [false_flags(compared(*halves(corpus, seed), seed)) for seed in range(options.splits)]


def uneven(corpus: Corpus, options: argparse.Namespace) -> Any:
    figures = []
    for seed in range(options.splits):
        random = np.random.default_rng(seed)
        few = random.permutation(corpus.n_documents) % 5 == 0
        starts, sizes = corpus.document_bounds[:-1][~few], np.diff(corpus.document_bounds)[~few]
        quarter = random.integers(4, size=len(starts))
        short = corpus.take_sentences(starts + sizes * quarter // 4, starts + sizes * (quarter + 1) // 4)
        figures.append(false_flags(compared(corpus.select(few), short, seed)))
    return figures


def swapped(corpus: Corpus, words: list[str], share: float, random: np.random.Generator) -> Corpus:
    """`corpus`, in which this share of the uses of each word are its partner's."""
    strings = {table: corpus.strings(table) for table in TABLE_OF.values()}
    forms = list(dict.fromkeys([*strings["form"], *words]))
    partners = {word: forms.index(words[number ^ 1]) for number, word in enumerate(words)}
    target = np.array([partners.get(form.lower(), number) for number, form in enumerate(forms)], np.int32)

    def block(start: int, stop: int) -> Block:
        arrays = corpus.span(start, stop).arrays()
        ids = np.where(random.random(len(arrays["form"])) < share, target[arrays["form"]], arrays["form"])
        return Block.from_ids(arrays | {"form": ids}, strings | {"form": forms})

    return Corpus(
        derive(corpus.view, (block(*ends) for ends in pairwise(corpus.bounds(500_000).tolist())), None)
    )


def planted(corpus: Corpus, options: argparse.Namespace) -> Any:
    figures = {}
    for seed, share in enumerate(options.shares, 10):
        (first, second), random = halves(corpus, seed), np.random.default_rng(seed)
        counts = [
            Counter(word for words in lower_cased_sentences(half) for word in words)
            for half in (first, second)
        ]
        frequent = sorted(word for word, count in (counts[0] & counts[1]).items() if count >= options.uses)
        words = random.choice(frequent, options.words, replace=False).tolist()
        result = compared(first, swapped(second, words, share, random), seed)
        rows, eligible = result.ranking.rows, set(frequent)
        by_distance = sorted(rows, key=lambda row: -row["distance"])
        rankings = {
            "ours": rows,
            "Procrustes": by_distance,
            "ours, among the frequent": [row for row in rows if row["word"] in eligible],
            "Procrustes, among the frequent": [row for row in by_distance if row["word"] in eligible],
        }
        figures[f"share {share:g}"] = {
            "planted and flagged": len(set(words) & set(result.changed)),
            "missed": sorted(set(words) - set(result.changed)),
            "falsely flagged": sorted(set(result.changed) - set(words)),
            **{name: placed(ranking, words) for name, ranking in rankings.items()},
        }
    return figures


def placed(ranking: list[dict[str, Any]], words: list[str]) -> dict[str, float]:
    ranks = 1 + np.flatnonzero([row["word"] in words for row in ranking])
    precision = np.sum(np.arange(1, len(ranks) + 1) / ranks) / len(words)
    return {
        f"in the first {len(words)}": int(np.sum(ranks <= len(words))),
        "average precision": float(precision),
    }


def speed(corpus: Corpus, options: argparse.Namespace) -> Any:
    sides = halves(corpus, 0)
    with peak_memory() as peak:
        seconds = timed(lambda: compared(*sides))[1]
    with tempfile.TemporaryDirectory() as folder:
        texts = (Text.of(lower_cased_sentences(side), Path(folder) / "half.txt", side) for side in sides)
        theirs = sum(gensim(text).seconds for text in texts)
    return {"seconds": seconds, "peak MB": peak.megabytes, "gensim": theirs, "ratio": theirs / seconds}


def intervals(corpus: Corpus, options: argparse.Namespace) -> Any:
    """On pairs of one sample's 2,000 commonest words: some at random, and some that are nearest in another."""
    group = np.random.default_rng(0).permutation(corpus.n_documents) % SAMPLES
    result = stability(corpus.select(group == 0), context="window", **SETTINGS)
    chooser, *others = (
        SyntacticWord2Vec(corpus.select(group == number), context="window", seed=number, **SETTINGS).wv
        for number in range(1, SAMPLES)
    )
    everywhere = [chooser, *others, *result.runs]
    words = [word for word in result.wv.index_to_key[:2000] if all(word in each for each in everywhere)]
    cosines = chooser.vectors_for_all(words).get_normed_vectors()
    cosines = cosines @ cosines.T - 2 * np.eye(len(words))
    partners = {"near": cosines.argmax(axis=1), "random": np.roll(np.arange(len(words)), len(words) // 2)}
    figures = {}
    for name, numbers in partners.items():
        pairs = [(word, words[number]) for word, number in zip(words, numbers, strict=True)]
        found = [result.similarity(*pair) for pair in pairs]
        truth = np.array([[each.similarity(*pair) for each in others] for pair in pairs])
        figures[name] = {
            "pairs": len(pairs),
            "covered": float(
                np.mean(
                    [
                        each.low <= mean <= each.high
                        for each, mean in zip(found, truth.mean(axis=1), strict=True)
                    ]
                )
            ),
            "sd over the samples' sd": float(
                np.median([each.sd for each in found] / truth.std(axis=1, ddof=1))
            ),
        }
    return figures


MEASURES = {each.__name__: each for each in (null, uneven, planted, speed, intervals)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--measure", action="append", choices=MEASURES, help="by default, all")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--shares", type=float, nargs="+", default=[1, 0.5, 0.25])
    parser.add_argument("--words", type=int, default=40, help="how many to swap, an even number")
    parser.add_argument(
        "--uses", type=int, default=100, help="the fewest that a swapped word has in each half"
    )
    arguments = parser.parse_args()
    opened = open_corpus(arguments.corpus)
    for measure in arguments.measure or MEASURES:
        report({measure: MEASURES[measure](opened, arguments)})

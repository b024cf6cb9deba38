"""Training on a window, beside gensim's `corpus_file=` and pWord2Vec: `python -m benchmarks.training wikipedia/`."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.native._tables import WIDEST_VARIANT
from syntactic_w2v.native.simd import VARIANTS

from .contenders import Text, averaged, gensim, ours, pword2vec
from .measure import report, timed
from .plain_text import lower_cased_sentences

TREE = {"hs": 1, "negative": 0}
OBJECTIVES = {"CBOW": {"sg": 0}, "CBOW, hs": {"sg": 0, **TREE}, "skip-gram, hs": TREE}


def skipgram(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    """Each trainer at each size, over several seeds. The peers' threads race, so their seeds are only repeats."""
    figures = {}
    for size in options.dimensions:
        trainers = {"ours": ours, "gensim": gensim}
        trainers |= {"pWord2Vec": partial(pword2vec, options.pword2vec)} if options.pword2vec else {}
        row = {}
        for name, train in trainers.items():
            seeds = range(1, 1 + (options.seeds if name == "ours" else options.peer_seeds or options.seeds))
            row[name] = averaged([train(text, vector_size=size, seed=seed).figures() for seed in seeds])
            print(size, name, row[name], file=sys.stderr, flush=True)
        figures[f"{size} dimensions"] = compared(row)
    return figures


def variants(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    """Our other numbers of workers and instruction sets."""
    runs = {f"{count} workers": ours(text, workers=count) for count in (1, 2, 4)}
    same_bits = len({each.vectors.vectors.tobytes() for each in runs.values()}) == 1
    runs |= {name: ours(text, simd=name) for name in VARIANTS[1:WIDEST_VARIANT]}
    return {name: each.figures() for name, each in runs.items()} | {
        "same bits on 1, 2 and 4 workers": same_bits
    }


def objectives(text: Text, options: argparse.Namespace) -> dict[str, Any]:
    return {
        name: compared({"ours": ours(text, **kind).figures(), "gensim": gensim(text, **kind).figures()})
        for name, kind in OBJECTIVES.items()
        if options.objective in (None, name)
    }


def compared(row: dict[str, Any]) -> dict[str, Any]:
    return {
        name: each | {"times gensim": row["gensim"]["seconds"] / each["seconds"]}
        for name, each in row.items()
    }


SECTIONS = {section.__name__: section for section in (skipgram, variants, objectives)}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="CoNLL-U, or a compiled corpus")
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--objective", choices=OBJECTIVES, help="measure only this one of the objectives")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-seeds", type=int, help="fewer than --seeds, to save time")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[100, 300])
    parser.add_argument("--pword2vec", metavar="PROGRAM", help="IntelLabs/pWord2Vec, built")
    options = parser.parse_args(arguments)
    corpus, seconds = timed(lambda: open_corpus(options.corpus, workers=2))
    with tempfile.TemporaryDirectory() as folder:
        text = Text.of(lower_cased_sentences(corpus), Path(folder, "text.txt"), corpus)
        figures = {name: SECTIONS[name](text, options) for name in options.sections}
    report({"seconds to open the corpus": seconds} | figures)


if __name__ == "__main__":
    main()

"""The same training under several installed copies of the library, such as two releases, or two systems' wheels.

    python -m benchmarks.builds wikipedia.corpus released/bin/python new/bin/python --text TEXT --spacy FOLDER
    python -m benchmarks.builds wikipedia.corpus linux/bin/python ".ci/wine windows python" --jobs skip-gram

Each argument after the corpus is the command of a Python. They take turns at each job, once for each seed. The times
and the scores are means over the seeds.
"""

import argparse
import json
import shlex
import subprocess
import sys
from statistics import mean
from typing import Any

from .measure import report

GENSIMS = "context='window', alpha=0.025, negative=5, epochs=5, sample=1e-3, **common"
PARSING = "Corpus.from_text_files(text, parser='spacy', model_dir=spacy, fast=True, workers=2)"
JOBS = {
    "skip-gram": f"SyntacticWord2Vec(corpus, {GENSIMS}).wv",
    "skip-gram-300": f"SyntacticWord2Vec(corpus, vector_size=300, {GENSIMS}).wv",
    "default": "SyntacticWord2Vec(corpus, **common).wv",
    "CBOW": f"SyntacticWord2Vec(corpus, sg=0, {GENSIMS}).wv",
    "subwords": f"SyntacticWord2Vec(corpus, min_n=3, max_n=6, {GENSIMS}).wv",
    "GloVe": "GloVe(corpus, context='window', epochs=5, **common).wv",
    "recipe": "train_recipe(corpus, **common)",
    "text": f"train_recipe({PARSING}, **common)",
}
# The other Pythons have only the library. Counting reads the corpus's pages before the clock starts.
PROGRAM = """
import json, sys, time
from gensim.test.utils import datapath
from syntactic_w2v import Corpus, GloVe, Pairs, SyntacticWord2Vec, evaluate_analogies, evaluate_similarity, train_recipe
job, seed, path, text, spacy = sys.argv[1:]
corpus, common = Corpus.load(path), {"workers": 2, "seed": int(seed)}
Pairs.from_corpus(corpus, "head")
start = time.perf_counter()
vectors = eval(job)
figures = {"seconds": time.perf_counter() - start, "google": evaluate_analogies(vectors).accuracy}
for name, file in ("simlex", "simlex999.txt"), ("wordsim", "wordsim353.tsv"):
    figures[name] = evaluate_similarity(vectors, datapath(file)).spearman
print(json.dumps(figures))
"""


def measure(python: str, job: str, seed: int, options: argparse.Namespace) -> dict[str, float | None]:
    # With -I, the copy that is installed is imported, and not this checkout.
    arguments = [JOBS[job], seed, options.corpus, options.text, options.spacy]
    command = [*shlex.split(python), "-I", "-c", PROGRAM, *map(str, arguments)]
    figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print(job, seed, python, figures, file=sys.stderr, flush=True)
    return figures


def compare(job: str, options: argparse.Namespace) -> list[dict[str, Any]]:
    turns = [[measure(python, job, seed, options) for python in options.pythons] for seed in options.seeds]
    builds: list[dict[str, Any]] = []
    for python, runs in zip(options.pythons, zip(*turns, strict=True), strict=True):
        means = {
            name: mean(run[name] for run in runs) for name, value in runs[0].items() if value is not None
        }
        first = builds[0] if builds else means
        builds.append(
            {"python": python, **means, "times the first's speed": first["seconds"] / means["seconds"]}
        )
    return builds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", help="a saved corpus that every copy can open")
    parser.add_argument("pythons", nargs="+")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--text", help="the corpus's raw text, without which the job `text` is left out")
    parser.add_argument(
        "--spacy", metavar="FOLDER", help="the spaCy model that teaches the fast parser there"
    )
    options = parser.parse_args()
    jobs = [job for job in options.jobs if job != "text" or (options.text and options.spacy)]
    report({job: compare(job, options) for job in jobs})

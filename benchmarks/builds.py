"""The same training under several installed copies of the library, such as the wheels for Linux and for Windows.

    python -m benchmarks.builds wikipedia.corpus linux/bin/python ".ci/wine windows python"

Each argument after the corpus is the command of a Python. They take turns, and each job's shortest time counts.
"""

import argparse
import json
import shlex
import subprocess
from typing import Any

from .measure import report

SETTINGS = "context='window', workers=2, epochs=5"
JOBS = {
    "skip-gram": f"SyntacticWord2Vec(corpus, {SETTINGS})",
    "CBOW": f"SyntacticWord2Vec(corpus, sg=0, {SETTINGS})",
    "GloVe": f"GloVe(corpus, {SETTINGS})",
    "recipe": "train_recipe(corpus, workers=2)",
}
# The other Pythons have only the library. The first training reads the corpus's pages, and is not timed.
PROGRAM = """
import json, sys, sysconfig, timeit
from syntactic_w2v import Corpus, GloVe, SyntacticWord2Vec, train_recipe
corpus = Corpus.load(sys.argv[1])
simd = SyntacticWord2Vec(corpus, context="window", epochs=1).simd
seconds = [timeit.timeit(job, number=1, globals=globals()) for job in sys.argv[2:]]
print(json.dumps({"system": sysconfig.get_platform(), "simd": simd, "seconds": seconds}))
"""


def time_jobs(python: str, corpus: str, jobs: list[str]) -> dict[str, Any]:
    # With -I, the copy that is installed is imported, and not this checkout.
    command = [*shlex.split(python), "-I", "-c", PROGRAM, corpus, *(JOBS[job] for job in jobs)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def compare(pythons: list[str], corpus: str, jobs: list[str], rounds: int) -> list[dict[str, Any]]:
    turns = [[time_jobs(python, corpus, jobs) for python in pythons] for _ in range(rounds)]
    builds: list[dict[str, Any]] = []
    for python, runs in zip(pythons, zip(*turns, strict=True), strict=True):
        seconds = {job: min(run["seconds"][number] for run in runs) for number, job in enumerate(jobs)}
        first = builds[0]["seconds"] if builds else seconds
        ratios = {job: seconds[job] / first[job] for job in jobs}
        builds.append({"python": python, **runs[0], "seconds": seconds, "time over the first's": ratios})
    return builds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", help="a saved corpus")
    parser.add_argument("pythons", nargs="+")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    report({"builds": compare(options.pythons, options.corpus, options.jobs, options.rounds)})

"""Brown clusters beside two peers: seconds from text to a paths file, and mutual information.

python -m benchmarks.brown CORPUS [--wcluster PROGRAM] [--brown-clustering PYTHON]
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import report, timed
from benchmarks.plain_text import lower_cased_sentences
from syntactic_w2v import BrownClusters
from syntactic_w2v.corpus import open_plain_text

BOUNDARY = "$#$"  # wcluster ignores line ends, and forms no bigram with this word.
PYPI_SCRIPT = """
import sys
from brown_clustering import BigramCorpus, BrownClustering

sentences = [line.split() for line in open(sys.argv[1], encoding="utf-8")]
corpus = BigramCorpus(sentences, alpha=1e-6)  # It needs some smoothing, but smoothing costs information.
clusters = BrownClustering(corpus, m=int(sys.argv[3])).train()
with open(sys.argv[2], "w", encoding="utf-8") as paths:
    paths.writelines(f"{number}\\t{word}\\t0\\n" for number, words in enumerate(clusters) for word in words)
"""


def write_texts(corpus: str, min_count: int, plain: Path, bounded: Path) -> None:
    """Rare words are removed here, since the programs treat the gaps that they leave differently."""
    counts = Counter(word for sentence in lower_cased_sentences(corpus) for word in sentence)
    with plain.open("w", encoding="utf-8") as first, bounded.open("w", encoding="utf-8") as second:
        for sentence in lower_cased_sentences(corpus):
            line = " ".join(word for word in sentence if counts[word] >= min_count)
            print(line, file=first)
            print(line, BOUNDARY, file=second)


def score(paths: Path, text: Path) -> dict[str, float]:
    """The mutual information of adjacent classes, from the two files alone."""
    rows = [line.split("\t") for line in paths.read_text(encoding="utf-8").splitlines()]
    names, numbers = np.unique([bits for bits, _, _ in rows], return_inverse=True)
    classes = dict(zip([word for _, word, _ in rows], numbers.tolist(), strict=True))
    size = len(names) + 1  # The last class stands for sentence ends and unclustered words.
    with text.open(encoding="utf-8") as lines:
        stream = np.fromiter(
            (classes.get(word, size - 1) for line in lines for word in line.split()), np.int64
        )
    joint = np.bincount(stream[:-1] * size + stream[1:], minlength=size**2).reshape(size, size)[:-1, :-1]
    joint = joint / joint.sum()
    seen, independent = joint > 0, np.outer(joint.sum(axis=1), joint.sum(axis=0))
    bits = float(np.sum(joint[seen] * np.log2(joint[seen] / independent[seen])))
    return {"words": len(rows), "clusters": len(names), "mutual information in bits": round(bits, 5)}


def ours(folder: Path, options: argparse.Namespace) -> None:
    corpus = open_plain_text(folder / "plain", workers=options.workers)
    model = BrownClusters(corpus, n_clusters=options.clusters, min_count=1, workers=options.workers)
    model.save_paths(folder / "paths")


def wcluster(folder: Path, options: argparse.Namespace) -> None:
    flags = {"text": folder / "bounded", "output_dir": folder / "wcluster", "paths": folder / "paths"}
    flags |= {"c": options.clusters, "threads": options.workers}
    command = [options.wcluster, *(str(part) for name in flags for part in (f"--{name}", flags[name]))]
    subprocess.run(command, check=True, capture_output=True)


def brown_clustering(folder: Path, options: argparse.Namespace) -> None:
    command = [
        options.brown_clustering,
        "-c",
        PYPI_SCRIPT,
        folder / "plain",
        folder / "paths",
        str(options.clusters),
    ]
    threads = {"NUMBA_NUM_THREADS": str(options.workers)}
    subprocess.run(command, check=True, capture_output=True, env=os.environ | threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--wcluster", help="the built program of percyliang/brown-cluster")
    parser.add_argument("--brown-clustering", help="a Python that has PyPI's brown-clustering")
    parser.add_argument("--clusters", type=int, default=200)
    parser.add_argument("--min-count", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_texts(options.corpus, options.min_count, folder / "plain", folder / "bounded")

        def measure(program: Callable[[Path, argparse.Namespace], None]) -> dict[str, float]:
            (folder / "paths").unlink(missing_ok=True)
            _, seconds = timed(lambda: program(folder, options))
            return {"seconds": round(seconds, 3), **score(folder / "paths", folder / "bounded")}

        mine = measure(ours)
        found: dict[str, Any] = {"BrownClusters": mine}
        for program in wcluster, brown_clustering:
            name = program.__name__
            if shutil.which(getattr(options, name) or ""):
                peer = found[name] = measure(program)
                found[f"times as fast as {name}"] = round(peer["seconds"] / mine["seconds"], 1)
            else:
                found[name] = f"skipped: --{name.replace('_', '-')} names no program"
    report(found)


if __name__ == "__main__":
    main()

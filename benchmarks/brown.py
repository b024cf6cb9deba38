"""Brown clusters beside Liang's wcluster: seconds from text to a paths file, and mutual information.

python -m benchmarks.brown CORPUS WCLUSTER
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.measure import report, timed
from benchmarks.plain_text import lower_cased_sentences
from syntactic_w2v import BrownClusters
from syntactic_w2v.corpus import open_plain_text

MIN_COUNT = 5
BOUNDARY = "$#$"  # wcluster ignores line ends, and forms no bigram with this word.


def write_texts(corpus: str, ours: Path, theirs: Path) -> None:
    """Rare words are removed here, since the two programs treat the gaps that they leave differently."""
    counts = Counter(word for sentence in lower_cased_sentences(corpus) for word in sentence)
    with ours.open("w", encoding="utf-8") as plain, theirs.open("w", encoding="utf-8") as bounded:
        for sentence in lower_cased_sentences(corpus):
            line = " ".join(word for word in sentence if counts[word] >= MIN_COUNT)
            print(line, file=plain)
            print(line, BOUNDARY, file=bounded)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("wcluster", help="the built program of percyliang/brown-cluster")
    parser.add_argument("--clusters", type=int, default=200)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        plain, bounded, paths, peer = (Path(scratch, name) for name in ("plain", "bounded", "paths", "peer"))
        write_texts(options.corpus, plain, bounded)

        def ours() -> None:
            corpus = open_plain_text(plain, workers=options.workers)
            BrownClusters(corpus, n_clusters=options.clusters, workers=options.workers).save_paths(paths)

        flags = {"text": bounded, "output_dir": peer, "c": options.clusters, "threads": options.workers}
        command = [options.wcluster, *(str(part) for name in flags for part in (f"--{name}", flags[name]))]
        _, our_seconds = timed(ours)
        _, peer_seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        report(
            {
                "BrownClusters": {"seconds": round(our_seconds, 1), **score(paths, bounded)},
                "wcluster": {"seconds": round(peer_seconds, 1), **score(peer / "paths", bounded)},
                "times as fast": round(peer_seconds / our_seconds, 1),
            }
        )


if __name__ == "__main__":
    main()

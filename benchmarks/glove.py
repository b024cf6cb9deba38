"""GloVe beside Stanford's programs, from the same text with the same settings: seconds, loss and scores.

python -m benchmarks.glove CORPUS [--stanford FOLDER]
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec

from benchmarks.measure import report, timed
from benchmarks.plain_text import lower_cased_sentences
from syntactic_w2v import GloVe, evaluate_analogies, evaluate_similarity
from syntactic_w2v.corpus import open_plain_text

SIZE, WINDOW, MIN_COUNT = 100, 5, 5
HUGE_PAGES = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"
}  # Our rows are on huge pages, so the peer's are too.


class Stopwatch(CallbackAny2Vec):
    def on_train_begin(self, model: GloVe) -> None:
        self.start = time.perf_counter()

    def on_train_end(self, model: GloVe) -> None:
        self.seconds = time.perf_counter() - self.start


def figures(vectors: KeyedVectors, loss: float, training: float, whole: float) -> dict[str, float]:
    return {
        "seconds training": round(training, 3),
        "seconds from text": round(whole, 3),
        "words": len(vectors),
        "last loss": round(loss, 6),
        "Google analogies": round(evaluate_analogies(vectors).accuracy, 4),
        "SimLex-999": round(evaluate_similarity(vectors).spearman, 4),
    }


def ours(text: Path, options: argparse.Namespace) -> dict[str, float]:
    watch = Stopwatch()
    settings = {name: getattr(options, name) for name in ("epochs", "seed", "workers")}
    settings |= {"vector_size": SIZE, "window": WINDOW, "min_count": MIN_COUNT, "callbacks": [watch]}
    model, seconds = timed(lambda: GloVe(open_plain_text(text, workers=options.workers), **settings))
    return figures(model.combined_vectors(), model.losses[-1], watch.seconds, seconds)


def stanford(text: Path, options: argparse.Namespace) -> dict[str, float]:
    folder, seconds = text.parent, {}

    def run(program: str, source: str, target: str, **flags: Any) -> str:
        command = [Path(options.stanford, program).resolve()]
        command += [str(part) for name in flags for part in (f"-{name.replace('_', '-')}", flags[name])]
        with (folder / source).open("rb") as stdin, (folder / target).open("wb") as stdout:
            done, seconds[program] = timed(
                lambda: subprocess.run(
                    command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=subprocess.PIPE,
                    cwd=folder,
                    check=True,
                    env=os.environ | HUGE_PAGES,
                )
            )
        return done.stderr.decode()

    run("vocab_count", text.name, "vocab.txt", min_count=MIN_COUNT)
    run("cooccur", text.name, "counts.bin", window_size=WINDOW, memory=4, vocab_file="vocab.txt")
    run("shuffle", "counts.bin", "shuffled.bin", memory=4, seed=options.seed)
    files = {"input_file": "shuffled.bin", "vocab_file": "vocab.txt", "save_file": "vectors", "binary": 1}
    settings = {"vector_size": SIZE, "iter": options.epochs, "threads": options.workers, "seed": options.seed}
    log = run("glove", text.name, "output", **files, **settings)

    words = [line.split()[0] for line in (folder / "vocab.txt").read_text(encoding="utf-8").splitlines()]
    vectors = KeyedVectors(SIZE)
    vectors.add_vectors(
        words, np.fromfile(folder / "vectors.bin").reshape(2, len(words), -1).sum(axis=0)[:, :SIZE]
    )
    loss = float(re.findall(r"cost: (\S+)", log)[-1])
    return figures(vectors, loss, seconds["glove"], sum(seconds.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--stanford", help="the folder of stanfordnlp/GloVe's four built programs")
    parser.add_argument("--epochs", type=int, default=25)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "text.txt")
        with text.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(sentence) + "\n" for sentence in lower_cased_sentences(options.corpus))
        mine = ours(text, options)
        found: dict[str, Any] = {"epochs": options.epochs, "GloVe": mine}
        if options.stanford and shutil.which(Path(options.stanford, "glove").resolve()):
            peer = found["Stanford"] = stanford(text, options)
            found["times as fast"] = {
                name: round(peer[f"seconds {name}"] / mine[f"seconds {name}"], 1)
                for name in ("training", "from text")
            }
        else:
            found["Stanford"] = "skipped: --stanford names no folder with its programs"
    report(found)


if __name__ == "__main__":
    main()

"""From a pair file to saved vectors, beside word2vecf: `python -m benchmarks.word2vecf CORPUS PROGRAMS`.

PROGRAMS is the folder of BIU-NLP/word2vecf's built programs. Each side is one process with the same flags and
files, timed from its start to its exit. Both are given the two vocabulary files, so neither time includes making
them.
"""

import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from gensim.models import KeyedVectors

from syntactic_w2v import Pairs, evaluate_analogies, evaluate_similarity

from .measure import report, timed

FILES = ["-train", "pairs", "-wvocab", "words", "-cvocab", "contexts", "-output", "vectors", "-debug", "0"]
FLAGS = "-size 100 -negative 5 -iters 5 -sample 1e-3 -threads 2"


def figures(command: list[str], folder: Path) -> dict[str, float]:
    _, seconds = timed(lambda: subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True))
    vectors = KeyedVectors.load_word2vec_format(folder / "vectors")
    (folder / "vectors").unlink()
    return {
        "seconds": round(seconds, 2),
        "words": len(vectors),
        "Google analogies": round(evaluate_analogies(vectors).accuracy, 4),
        "SimLex-999": round(evaluate_similarity(vectors).spearman, 4),
    }


@click.command()
@click.argument("corpus")
@click.argument("programs", required=False, type=click.Path(path_type=Path, resolve_path=True))
@click.option("--context", default="dep2h")
@click.option("--flags", default=FLAGS, help="For both programs, which must write text.")
@click.option("--seeds", default=3, help="Runs of ours. word2vecf has no seed, and runs once.")
def main(corpus: str, programs: Path | None, context: str, flags: str, seeds: int) -> None:
    arguments = [*FILES, *shlex.split(flags)]
    with tempfile.TemporaryDirectory() as scratch:
        folder, pairs = Path(scratch), Pairs.from_corpus(corpus, context, progress=False)
        vocabularies = {"word_vocabulary": folder / "words", "context_vocabulary": folder / "contexts"}
        pairs.to_file(folder / "pairs", separator=" ", progress=False, **vocabularies)
        with (folder / "pairs").open("rb") as file:
            if len(file.readline().split()) > 2:
                raise click.UsageError(f"{context} has weights, which word2vecf cannot read.")
        ours = [sys.executable, "-m", "syntactic_w2v", "word2vecf", *arguments, "-seed"]
        runs = [figures([*ours, str(seed)], folder) for seed in range(1, seeds + 1)]
        mean = {name: round(statistics.mean(run[name] for run in runs), 4) for name in runs[0]}
        results = {"pairs": len(pairs), "flags": flags, "our runs": runs, "our mean": mean}
        if programs is None or not (programs / "word2vecf").is_file():
            results["word2vecf"] = "skipped: the program was not found"
        else:
            peer = figures([str(programs / "word2vecf"), *arguments], folder)
            results |= {"word2vecf": peer, "times as fast": round(peer["seconds"] / mean["seconds"], 1)}
    report(results)


if __name__ == "__main__":
    main()

"""The recipe beside gensim's skip-gram, default and tuned, and fastText with subwords.

python -m benchmarks.recipe CORPUS --cache FOLDER [--only CONTENDER] [--seeds 1,2,3]

Each contender's vectors and seconds are kept in the folder, and are trained only if they are not there. The
recipe was tuned on the training halves of `split(seed=0)`, so the held-out halves are the fair figures.
"""

import json
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from gensim.models import KeyedVectors, Word2Vec

from benchmarks.measure import report, timed
from benchmarks.plain_text import lower_cased_sentences
from syntactic_w2v import evaluate_analogies, evaluate_similarity, train_recipe
from syntactic_w2v.corpus import open_plain_text
from syntactic_w2v.evaluation import load_analogies, load_similarity
from syntactic_w2v.vectors.reading import read_vectors

SIZE, WORKERS = 100, 2


class Data:
    """The corpus, and its text, which is written before any peer's clock starts."""

    def __init__(self, corpus: str, scratch: Path) -> None:
        self.corpus, self.scratch = corpus, scratch

    @cached_property
    def text(self) -> str:
        path = self.scratch / "text.txt"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words) + "\n" for words in lower_cased_sentences(self.corpus))
        return str(path)


def recipe(data: Data, seed: int) -> tuple[KeyedVectors, float]:
    return timed(lambda: train_recipe(data.corpus, SIZE, WORKERS, seed=seed))


def first_recipe(data: Data, seed: int) -> tuple[KeyedVectors, float]:
    return timed(lambda: train_recipe(data.corpus, SIZE, WORKERS, seed=seed, recipe="blend-1"))


def recipe_on_text(data: Data, seed: int) -> tuple[KeyedVectors, float]:
    """Without trees, lemmas or tags: on what the peers are given."""
    text = data.text
    return timed(lambda: train_recipe(open_plain_text(text), SIZE, WORKERS, seed=seed))


def gensim(data: Data, seed: int, **settings: Any) -> tuple[KeyedVectors, float]:
    common = {"corpus_file": data.text, "sg": 1, "vector_size": SIZE, "workers": WORKERS, "seed": seed}
    return timed(lambda: Word2Vec(**common, **settings).wv)


def tuned_gensim(data: Data, seed: int) -> tuple[KeyedVectors, float]:
    return gensim(data, seed, sample=1e-4, alpha=0.05, epochs=10)


def fasttext(data: Data, seed: int) -> tuple[KeyedVectors, float]:
    """Its default skip-gram, with n-grams of 3 to 6 characters. The time includes its output."""
    settings = {"input": data.text, "output": data.scratch / "fasttext", "dim": SIZE, "thread": WORKERS}
    flags = [str(part) for name, value in (settings | {"seed": seed}).items() for part in (f"-{name}", value)]
    _, seconds = timed(
        lambda: subprocess.run(["fasttext", "skipgram", *flags], check=True, capture_output=True)
    )
    return read_vectors(data.scratch / "fasttext.vec"), seconds


CONTENDERS: dict[str, Callable[[Data, int], tuple[KeyedVectors, float]]] = {
    "recipe": recipe,
    "blend-1": first_recipe,
    "recipe-on-text": recipe_on_text,
    "gensim-sg": gensim,
    "gensim-tuned": tuned_gensim,
    "fasttext": fasttext,
}
FIRST_SEED_ONLY = ("blend-1", "recipe-on-text", "gensim-tuned", "fasttext")


def scores(vectors: KeyedVectors) -> dict[str, float | None]:
    google, simlex = load_analogies(), load_similarity("simlex999")
    parts = {"held-out": (google.split(seed=0)[1], simlex.split(seed=0)[1]), "whole": (google, simlex)}
    figures: dict[str, float | None] = {}
    for part, (questions, judgements) in parts.items():
        result = evaluate_analogies(vectors, questions)
        figures[f"{part} google"] = result.accuracy
        figures |= {f"{part} {name}": result.groups[name].accuracy for name in ("lexical", "grammatical")}
        figures |= {
            f"{name} {part}": each.accuracy for name, each in result.categories.items() if part == "whole"
        }
        figures[f"{part} simlex999"] = evaluate_similarity(vectors, judgements).spearman
        figures[f"{part} questions answerable"] = result.answerable
    return figures | {"wordsim353": evaluate_similarity(vectors, "wordsim353").spearman}


def measured(name: str, seed: int, data: Data, cache: Path) -> dict[str, float | None]:
    """One run's figures. Vectors that were put in the cache by other means have no time."""
    saved, timing = (cache / f"{name}-{seed}{suffix}" for suffix in (".kv", ".json"))
    if not saved.exists():
        vectors, seconds = CONTENDERS[name](data, seed)
        vectors.save(str(saved))
        timing.write_text(json.dumps(seconds))
    return {"seconds": json.loads(timing.read_text()) if timing.exists() else None} | scores(
        read_vectors(saved, allow_pickle=True)
    )


def summary(runs: list[dict[str, float | None]]) -> dict[str, Any]:
    columns = {
        name: [round(value, 4) for run in runs if (value := run[name]) is not None] for name in runs[0]
    }
    return {
        name: {"mean": round(statistics.mean(each), 4), "runs": each}
        for name, each in columns.items()
        if each
    }


@click.command()
@click.argument("corpus", type=click.Path(exists=True))
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), help="One folder for each corpus.")
@click.option("--only", type=click.Choice(list(CONTENDERS)), multiple=True)
@click.option("--seeds", default="1,2,3")
def main(corpus: str, cache: Path | None, only: tuple[str, ...], seeds: str) -> None:
    """Train what the cache lacks, and score everything."""
    figures: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as scratch:
        data, cache = Data(corpus, Path(scratch)), cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        for name in only or CONTENDERS:
            wanted = [int(seed) for seed in seeds.split(",")][: 1 if name in FIRST_SEED_ONLY else None]
            if name == "fasttext" and not shutil.which("fasttext"):
                figures[name] = "skipped: the fasttext command is not installed"
            else:
                figures[name] = summary([measured(name, seed, data, cache) for seed in wanted])
    report(figures)


if __name__ == "__main__":
    main()

"""One text in the form that each trainer reads fastest, and the trainers, timed and scored alike."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

from syntactic_w2v import Corpus, SyntacticWord2Vec, evaluate_analogies, evaluate_similarity

from .measure import timed

SETTINGS = {
    "sg": 1,
    "vector_size": 100,
    "alpha": 0.025,
    "negative": 5,
    "epochs": 5,
    "sample": 1e-3,
    "min_count": 5,
    "workers": 2,
}
OURS = SETTINGS | {"context_min_count": 5}  # So that nothing follows the data.


@dataclass(frozen=True)
class Text:
    """A loaded corpus for us, and a file of its words for the peers."""

    corpus: Corpus
    path: Path

    @classmethod
    def of(cls, sentences: Iterable[list[str]], path: Path, corpus: Corpus | None = None) -> "Text":
        with path.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words) + "\n" for words in sentences if words)
        with path.open(encoding="utf-8") as file:
            return cls(corpus or Corpus.from_tokens(map(str.split, file)), path)


@dataclass(frozen=True)
class Trained:
    """`seconds` runs from the loaded corpus or the file to the vectors, so it includes counting the words."""

    vectors: KeyedVectors
    seconds: float

    def figures(self) -> dict[str, Any]:
        analogies = evaluate_analogies(self.vectors).accuracy
        simlex = evaluate_similarity(self.vectors, datapath("simlex999.txt")).spearman
        return {"seconds": self.seconds, "analogies": analogies, "simlex": simlex}


def ours(text: Text, simd: str | None = None, **settings: Any) -> Trained:
    with patch.dict(os.environ, {"SYNTACTIC_W2V_SIMD": simd} if simd else {}):
        return Trained(
            *timed(lambda: SyntacticWord2Vec(text.corpus, context="window", **SETTINGS | settings).wv)
        )


def gensim(text: Text, **settings: Any) -> Trained:
    return Trained(*timed(lambda: Word2Vec(corpus_file=str(text.path), **SETTINGS | settings).wv))


def pword2vec(program: str, text: Text, **settings: Any) -> Trained:
    """Intel's program, as a whole process, with the text in memory and binary output."""
    settings, out = SETTINGS | settings, text.path.with_suffix(".bin")
    names = {"size": "vector_size", "iter": "epochs", "threads": "workers", "min-count": "min_count"}
    flags = {flag: settings[names.get(flag, flag)] for flag in (*names, "alpha", "negative", "sample")}
    flags |= {"train": text.path, "output": out, "window": 5, "batch-size": 11, "binary": 1, "debug": 0}
    words = [str(word) for flag, value in flags.items() for word in (f"-{flag}", value)]
    _, seconds = timed(lambda: subprocess.run([program, *words], check=True, capture_output=True))
    return Trained(KeyedVectors.load_word2vec_format(out, binary=True, unicode_errors="replace"), seconds)


def averaged(runs: list[dict[str, Any]]) -> dict[str, Any]:
    known = {name: [run[name] for run in runs if run[name] is not None] for name in runs[0]}
    return {name: mean(values) if values else None for name, values in known.items()} | {"runs": runs}

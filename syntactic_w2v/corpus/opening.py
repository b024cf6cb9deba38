"""A corpus from what users hand to a model."""

import os
from pathlib import Path
from typing import Any

from ..storage import StrPath
from .compiler import Reading, compile_files, thread_count
from .corpus import Corpus
from .folder import is_corpus_folder
from .writer import build


def open_corpus(source: Any, *, workers: int | None = None, progress: bool | None = None) -> Corpus:
    """A corpus from a `Corpus`, a saved one, CoNLL-U, a list of `Path`s or token lists."""
    if isinstance(source, Corpus):
        return source
    if isinstance(source, str | os.PathLike):
        if os.path.isdir(os.path.expanduser(source)) and is_corpus_folder(Path(source).expanduser()):
            return Corpus.load(source)
        return Corpus.from_conllu(source, workers=workers, progress=progress)
    if not hasattr(source, "__iter__") and not hasattr(source, "__getitem__"):
        raise TypeError(f"Expected a Corpus, a path or lists of tokens; got {source!r:.80}.")
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return Corpus.from_conllu(source, workers=workers, progress=progress)
    return Corpus.from_tokens(source, progress=progress)


def open_plain_text(path: StrPath, *, workers: int | None = None, progress: bool | None = None) -> Corpus:
    """What `from_tokens` makes of `line.split()` for each line of a file, which may be compressed."""
    files, threads = [Path(path).expanduser()], thread_count(workers)
    return Corpus(
        build(None, lambda folder: compile_files(files, folder, Reading(plain=True), threads, None, progress))
    )

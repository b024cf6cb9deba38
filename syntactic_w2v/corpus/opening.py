"""A corpus from what users hand to a model."""

import os
from pathlib import Path
from typing import Any

from ..errors import InputError, warn
from ..storage import StrPath
from ..tasks import thread_count
from .compiler import Reading, compile_files
from .corpus import Corpus
from .faults import SKIP_HINT
from .folder import is_corpus_folder
from .inputs import is_named_conllu
from .writer import build

_HOW_TO_SKIP = (
    ' To drop such sentences, compile it first: Corpus.from_conllu(..., on_error="skip"), or '
    "syntactic-w2v compile --on-error skip."
)
_IF_NOT_CONLLU = (
    " If it is not CoNLL-U, give plain text as corpus_file= or --text, and a pair file as pairs= or --pairs."
)


def is_stored(source: Any) -> bool:
    """Whether it is a corpus or names one, and so is not token lists."""
    listed = isinstance(source, list | tuple) and any(isinstance(path, os.PathLike) for path in source[:1])
    return listed or isinstance(source, Corpus | str | os.PathLike)


def open_corpus(source: Any, *, workers: int | None = None, progress: bool | None = None) -> Corpus:
    """A corpus from a `Corpus`, a saved one, CoNLL-U, a list of `Path`s or token lists."""
    if isinstance(source, Corpus):
        return source
    if isinstance(source, str | os.PathLike) and is_saved(source):
        return Corpus.load(source)
    if is_stored(source):
        return _compiled(source, workers, progress)
    if not hasattr(source, "__iter__") and not hasattr(source, "__getitem__"):
        raise TypeError(f"Expected a Corpus, a path or lists of tokens; got {source!r:.80}.")
    if type(source) is list and source and all(type(each) is tuple and len(each) == 2 for each in source):
        warn(
            "These are read as sentences of two words. If they are (word, context) pairs, give them as pairs=."
        )
    return Corpus.from_tokens(source, progress=progress)


def open_plain_text(path: StrPath, *, workers: int | None = None, progress: bool | None = None) -> Corpus:
    """What `from_tokens` makes of `line.split()` for each line of a file, which may be compressed."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"corpus_file must be the path of a plain text file; got {path!r:.80}.")
    if is_saved(path) or is_named_conllu(path):
        kind = "a saved corpus" if is_saved(path) else "CoNLL-U"
        raise ValueError(f"{path} is {kind}, not plain text. Give it as the first argument instead.")
    files, threads = [Path(path).expanduser()], thread_count(workers)
    return Corpus(
        build(None, lambda folder: compile_files(files, folder, Reading(plain=True), threads, None, progress))
    )


def is_saved(path: StrPath) -> bool:
    """Whether `path` is a corpus's folder. Unlike `Path.is_dir`, this takes a text too long to be a path."""
    return os.path.isdir(os.path.expanduser(path)) and is_corpus_folder(Path(path).expanduser())


def _compiled(source: Any, workers: int | None, progress: bool | None) -> Corpus:
    """The advice in an error is changed, since whoever opens a corpus this way has no `on_error` to pass."""
    try:
        return Corpus.from_conllu(source, workers=workers, progress=progress)
    except InputError as error:
        advice = _HOW_TO_SKIP if is_named_conllu(error.path) else _HOW_TO_SKIP + _IF_NOT_CONLLU
        raise type(error)(error.path, error.line, error.message.replace(SKIP_HINT, advice)) from None

"""One run of a parser, from texts to a corpus."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any

from ...arguments import one_of
from ...progress import progress_bar
from ...storage import StrPath
from ..corpus import Corpus
from ..inputs import find_files
from .checkpoint import open_checkpoint
from .dispatch import Dispatcher
from .options import Options
from .reading import DOCUMENT_UNITS, FOLDER_SUFFIXES, Document, read_files, read_texts
from .recipes import adapt
from .shards import Shard, cut_shards


def from_text(texts: Iterable[Any] | str, lang: str = "en", **options: Any) -> Corpus:
    """See `Corpus.from_text`."""
    if isinstance(texts, PathLike):
        raise TypeError("texts must be strings; got a path. For files use Corpus.from_text_files.")
    if isinstance(texts, Mapping | set | frozenset | bytes) or not isinstance(texts, Iterable):
        raise TypeError(f"texts must be a string, or strings in a fixed order; got {type(texts).__name__}.")
    texts = [texts] if isinstance(texts, str) else texts
    listed = texts if isinstance(texts, list | tuple) else ()
    if listed and all(isinstance(text, str) and isfile(text) for text in listed):
        raise ValueError(
            f"{listed[0]!r} is the name of a file, and would be parsed as a text. Use Corpus.from_text_files."
        )
    return _run(partial(read_texts, texts), isinstance(texts, list | tuple), Options.of(lang, options))


def from_text_files(
    paths: StrPath | Iterable[StrPath],
    lang: str = "en",
    *,
    field: str | None = None,
    document: str = "paragraph",
    **options: Any,
) -> Corpus:
    """See `Corpus.from_text_files`."""
    files = find_files(paths, suffixes=FOLDER_SUFFIXES, kind="text")
    read = partial(read_files, files, field, one_of("kind of document", document, DOCUMENT_UNITS))
    return _run(read, all(path.is_file() for path in files), Options.of(lang, options))


def _run(read: Callable[[bool], Iterable[Document]], repeatable: bool, options: Options) -> Corpus:
    parser = None if options.pipeline is None else adapt(options.pipeline, options.pretokenized)
    pretokenized = options.pretokenized if parser is None else parser.pretokenized

    def shards() -> Iterator[Shard]:
        return cut_shards(islice(read(pretokenized), options.limit), options.shard_size, pretokenized)

    with open_checkpoint(options.out) as checkpoint:
        total = _measure(shards(), options.progress) if repeatable else None
        dispatcher = Dispatcher(options, checkpoint.folder, parser)
        lengths = {"max_sentence_length": options.max_sentence_length, "shard_size": options.shard_size}
        checkpoint.begin(
            {**dispatcher.identity, **lengths, "pretokenized": pretokenized, "threads": options.threads}
        )
        with progress_bar("Parsing", total, "characters", options.progress) as bar:
            dispatcher.parse(_unfinished(checkpoint.missing(shards()), bar), bar.update)
        corpus, summary = checkpoint.finish()
    if summary.n_split:
        warnings.warn(
            f"Sentences split for being too long: {summary.n_split:,} (max_sentence_length is "
            f"{options.max_sentence_length}).",
            stacklevel=4,
        )
    return corpus


def _measure(shards: Iterable[Shard], progress: bool | None) -> int:
    """Read all the input once, so that a bad line stops the run in its first minutes and not its last."""
    total = 0
    with progress_bar("Checking", None, "characters", progress) as bar:
        bar.leave = False
        for shard in shards:
            total += shard.size
            bar.update(shard.size)
    if not total:
        raise ValueError("There is no text to parse.")
    return total


def _unfinished(shards: Iterable[tuple[Shard, Path | None]], bar: Any) -> Iterator[tuple[Shard, Path]]:
    for shard, path in shards:
        if path is not None:
            yield shard, path
        elif bar.total is not None:
            bar.total -= shard.size  # Counted as progress, it would spoil the estimate of the time left.

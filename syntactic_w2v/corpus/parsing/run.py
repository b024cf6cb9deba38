"""One run of a parser, from texts to a corpus."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from os import PathLike
from os.path import isdir, isfile
from pathlib import Path
from typing import Any, Unpack

from ...arguments import one_of
from ...errors import warn
from ...progress import progress_bar
from ...storage import StrPath
from ..corpus import Corpus
from ..inputs import find_files
from .checkpoint import open_checkpoint
from .options import ParseKeywords, ParseOptions
from .reading import DOCUMENT_UNITS, FOLDER_SUFFIXES, TextDocument, check_names, read_files, read_texts
from .shards import TextShard, cut_shards, paragraphs_of
from .workers import ParserPool


class SummaryWarning(UserWarning):
    """A count that the run's `Summary` has too."""


def from_text(texts: Iterable[Any] | str, lang: str = "en", **options: Unpack[ParseKeywords]) -> Corpus:
    """See `Corpus.from_text`."""
    if isinstance(texts, PathLike):
        raise TypeError("texts must be strings; got a path. For files use Corpus.from_text_files.")
    if any(hasattr(type(texts), name) for name in ("columns", "column_names", "schema")):
        raise TypeError(
            f"texts must be strings; got a {type(texts).__name__}. Use Corpus.from_table(table, text=COLUMN)."
        )
    if isinstance(texts, Mapping | set | frozenset | bytes) or not isinstance(texts, Iterable):
        raise TypeError(f"texts must be a string, or strings in a fixed order; got {type(texts).__name__}.")
    texts = [texts] if isinstance(texts, str) else texts
    if isinstance(texts, list | tuple) and texts and all(map(_is_path, texts)):
        raise ValueError(
            f"{texts[0]!r} is the name of a file, and would be parsed as a text. Use Corpus.from_text_files."
        )
    if isinstance(name := getattr(texts, "name", None), str) and hasattr(texts, "readline"):
        check_names([Path(name)])
    repeatable = isinstance(texts, Collection) and not isinstance(texts, Iterator)
    return _run(partial(read_texts, texts), repeatable, ParseOptions.of(lang, options))


def _is_path(text: object) -> bool:
    return isinstance(text, str) and (isfile(text) or ("/" in text[1:] and isdir(text)))


def from_text_files(
    paths: StrPath | Iterable[StrPath],
    lang: str = "en",
    *,
    field: str | None = None,
    document: str = "paragraph",
    **options: Unpack[ParseKeywords],
) -> Corpus:
    """See `Corpus.from_text_files`."""
    files = find_files(paths, suffixes=FOLDER_SUFFIXES, kind="text")
    check_names(files)
    read = partial(read_files, files, field, one_of("kind of document", document, DOCUMENT_UNITS))
    return _run(read, all(path.is_file() for path in files), ParseOptions.of(lang, options))


def _run(read: Callable[[bool], Iterable[TextDocument]], repeatable: bool, options: ParseOptions) -> Corpus:
    parser = options.given_parser()
    pretokenized = options.pretokenized if parser is None else parser.pretokenized

    def shards() -> Iterator[TextShard]:
        documents = islice(read(pretokenized), options.limit)
        return cut_shards(paragraphs_of(documents, pretokenized), options.shard_size)

    with open_checkpoint(options.out) as checkpoint:
        total = _measure(shards(), options.progress) if repeatable else None
        pool = ParserPool(options, checkpoint.folder, parser)
        lengths = {"max_sentence_length": options.max_sentence_length, "shard_size": options.shard_size}
        checkpoint.begin(
            {**pool.info.identity, **lengths, "pretokenized": pretokenized, "threads": options.threads}
        )
        with progress_bar("Parsing", total, "characters", options.progress) as bar:
            pool.parse(_unfinished(checkpoint.missing(shards()), bar), bar.update)
        corpus, summary = checkpoint.finish()
    if summary.n_split:
        warn(
            f"Sentences split for being too long: {summary.n_split:,} (max_sentence_length is "
            f"{options.max_sentence_length}).",
            SummaryWarning,
        )
    return corpus


def _measure(shards: Iterable[TextShard], progress: bool | None) -> int:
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


def _unfinished(
    shards: Iterable[tuple[TextShard, Path | None]], bar: Any
) -> Iterator[tuple[TextShard, Path]]:
    for shard, path in shards:
        if path is not None:
            yield shard, path
        elif bar.total is not None:
            bar.total -= shard.size  # Counted as progress, it would spoil the estimate of the time left.

"""One run of a parser, from texts to a stored corpus."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from os import PathLike
from os.path import isdir, isfile, sep
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ...arguments import one_of
from ...errors import InputWarning, OptionWarning, PerformanceWarning, SummaryWarning, warn
from ...progress import progress_bar
from ...storage import StrPath, TemporaryFolder
from ...storage.streams import check_encoding
from ...tasks import thread_count
from ..inputs import find_inputs
from ..opening import check_lang
from ..provenance import ProvenanceRecorder
from ..store import Store
from ..unspaced import UnspacedText
from ..view import CorpusView
from .checkpoint import FAST_PARSER_FILE, SAMPLE, ParseCheckpoint, Summary, digest, open_checkpoint
from .cleaner import Cleaner
from .options import ParseKeywords, ParseOptions
from .parser import Parser
from .reading import (
    DOCUMENT_UNITS,
    FOLDER_SUFFIXES,
    OTHER_SUFFIXES,
    TextDocument,
    check_names,
    read_files,
    read_texts,
)
from .sampling import EVEN_SAMPLE_WORDS, SAMPLE_WORDS, choose_sample, draw_evenly
from .shards import Paragraph, TextShard, cut_shards, paragraphs_of
from .spool import Spool
from .tables import TableLike, TableReader
from .teaching import FastAdapter, poor_agreement, teach
from .workers import ParserPool

SHARD_SIZE, FAST_SHARD_SIZE = 100_000, 2_000_000  # characters, by default
_LONG_RUN = 600  # seconds
_NO_TEXT = "There is no text to parse."


def from_text(texts: Iterable[Any] | str, lang: str | None, **options: Unpack[ParseKeywords]) -> Store:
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
    return _ParseRun(partial(read_texts, texts), repeatable, ParseOptions.of(lang, options)).corpus()


def from_text_files(
    paths: StrPath | Iterable[StrPath],
    lang: str | None,
    field: str | None,
    document: str,
    encoding: str,
    **options: Unpack[ParseKeywords],
) -> Store:
    """See `Corpus.from_text_files`."""
    files = find_inputs(paths, suffixes=FOLDER_SUFFIXES, otherwise=OTHER_SUFFIXES, kind="text")
    check_names(file.path for file in files)
    unit = one_of("kind of document", document, DOCUMENT_UNITS)
    read = partial(read_files, files, field, unit, check_encoding(encoding))
    return _ParseRun(read, all(isfile(file.path) for file in files), ParseOptions.of(lang, options)).corpus()


def from_table(
    table: TableLike, text: str, lang: str | None, encoding: str, **options: Unpack[ParseKeywords]
) -> Store:
    """See `Corpus.from_table`."""
    reader = TableReader(table, text, check_encoding(encoding))
    return _ParseRun(reader.read, reader.repeatable, ParseOptions.of(lang, options), reader).corpus()


def _is_path(text: object) -> bool:
    return isinstance(text, str) and (isfile(text) or (not {"/", sep}.isdisjoint(text[1:]) and isdir(text)))


class _ParseRun:
    def __init__(
        self,
        read: Callable[[bool], Iterable[TextDocument]],
        repeatable: bool,
        options: ParseOptions,
        table: TableReader | None = None,
    ) -> None:
        self._read, self._repeatable, self._options, self._table = read, repeatable, options, table
        self._given: Parser | None = options.given_parser()
        self._pretokenized = options.pretokenized if self._given is None else self._given.pretokenized
        self._total: int | None = None  # characters, once they have all been read
        self._cleans = options.clean
        self._cleaner: Cleaner | None = None  # Of the latest reading.
        self._recorder = ProvenanceRecorder()  # Likewise.

    def corpus(self) -> Store:
        with open_checkpoint(self._options.out) as checkpoint:
            if self._cleans and checkpoint.predates_cleaning:
                self._cleans = False
                warn(
                    f"{self._options.out} was begun by a release that did not clean text, so its text stays as it "
                    "was typed. To clean it, give another out. To keep it so, pass clean=False (--no-clean).",
                    OptionWarning,
                )
            store, summary = self._fast(checkpoint) if self._options.fast else self._plain(checkpoint)
        if summary.n_split:
            warn(
                f"Sentences split for being too long: {summary.n_split:,} (max_sentence_length is "
                f"{self._options.max_sentence_length}).",
                SummaryWarning,
            )
        if summary.n_empty and self._table:
            warn(f"Rows skipped for having no {self._table.column!r}: {summary.n_empty:,}.", SummaryWarning)
        return store

    def _plain(self, checkpoint: ParseCheckpoint) -> tuple[Store, Summary]:
        """One parser for all the text. A slow one starts only when no bad line is left to stop it."""
        is_fast = isinstance(self._given, FastAdapter)
        if self._repeatable and not is_fast:
            for _ in self._measured(self._paragraphs(checkpoint), "Checking"):
                pass
        pool = ParserPool(self._options, checkpoint.folder, self._given)
        size = self._options.shard_size or (FAST_SHARD_SIZE if is_fast else SHARD_SIZE)
        checkpoint.begin(self._settings(pool, size))
        is_slow = not is_fast and self._options.parser is not None
        with closing(self._paragraphs(checkpoint)) as paragraphs:
            self._parse(pool, checkpoint, cut_shards(paragraphs, size), self._total, forecast=is_slow)
        return self._finish(checkpoint, pool)

    def _fast(self, checkpoint: ParseCheckpoint) -> tuple[Store, Summary]:
        """The input is read once, into a spool, since the sample is known only at its end."""
        options = self._options
        with TemporaryFolder(checkpoint.folder) as scratch:
            spool = Spool(scratch.path / "text")
            paragraphs = spool.keep(self._measured(self._paragraphs(checkpoint), "Reading"))
            n_words, sample = self._sample(checkpoint, (paragraph.text for paragraph in paragraphs))
            pool = ParserPool(options, checkpoint.folder, self._given)
            size = options.shard_size or SHARD_SIZE
            settings = self._settings(pool, size)
            if sample is None:
                checkpoint.begin(settings)
            else:
                checkpoint.begin({**settings, "fast": n_words, SAMPLE: digest(sample)})
                if not checkpoint.is_finished:
                    pool = self._taught(checkpoint, pool, sample, size)
                if checkpoint.agreement and (problem := poor_agreement(checkpoint.agreement)):
                    warn(problem, InputWarning)
                size = options.shard_size or FAST_SHARD_SIZE
            self._parse(pool, checkpoint, cut_shards(spool, size), self._total)
        return self._finish(checkpoint, pool)

    def _sample(self, checkpoint: ParseCheckpoint, texts: Iterable[str]) -> tuple[int, list[str] | None]:
        """The sample's size, and its texts. Work with a record of version 2 goes on with the sample that it had."""
        fast = self._options.fast
        if checkpoint.predates_cleaning:
            n_words = EVEN_SAMPLE_WORDS if fast is True else fast
            return n_words, draw_evenly(texts, n_words)
        n_words = SAMPLE_WORDS if fast is True else fast
        return n_words, choose_sample(texts, n_words, thread_count(self._options.workers))

    def _taught(
        self, checkpoint: ParseCheckpoint, teacher: ParserPool, sample: list[str], size: int
    ) -> ParserPool:
        """The teacher's work is a run of its own, in a folder within this one's."""
        options, out = self._options, checkpoint.out
        with open_checkpoint(out and out / SAMPLE) as inner:
            inner.begin(self._settings(teacher, size))
            paragraphs = (Paragraph(str(number), text) for number, text in enumerate(sample, 1))
            self._parse(
                teacher, inner, cut_shards(paragraphs, size), sum(map(len, sample)), "Parsing a sample"
            )
            store, summary = inner.finish(self._lang(teacher), teacher.info.name)
        view = CorpusView.of(store)
        parser, agreement = teach(view, out and out / FAST_PARSER_FILE, options.workers, options.progress)
        checkpoint.note_taught(parser.fingerprint, agreement, summary.n_split)
        return ParserPool(options, checkpoint.folder, FastAdapter(parser, self._pretokenized, view, sample))

    def _paragraphs(self, checkpoint: ParseCheckpoint) -> Generator[Paragraph, None, None]:
        paragraphs = self._recorded(islice(self._read(self._pretokenized), self._options.limit))
        if self._cleans:
            self._cleaner = Cleaner(self._pretokenized)
            paragraphs = self._cleaner.clean(paragraphs, checkpoint.folder)
        yield from paragraphs

    def _recorded(self, documents: Iterable[TextDocument]) -> Iterator[Paragraph]:
        """Their paragraphs. Each document that has any is noted, with its file."""
        self._recorder = recorder = ProvenanceRecorder()
        for document in documents:
            for paragraph in paragraphs_of([document], self._pretokenized):
                if paragraph.document is not None:
                    recorder.begin(document.id, document.is_numbered, document.file)
                if document.is_plain:
                    recorder.add(paragraph.text)
                yield paragraph

    def _measured(self, paragraphs: Iterable[Paragraph], description: str) -> Iterator[Paragraph]:
        total = 0
        with progress_bar(description, None, "characters", self._options.progress) as bar:
            bar.leave = False
            for shard in cut_shards(paragraphs, SHARD_SIZE):
                total += shard.size
                bar.update(shard.size)
                yield from shard.paragraphs
        if not total:
            raise ValueError(_NO_TEXT)
        self._total = total
        if self._table:
            self._table.documents()  # What is amiss in them is then known before any parsing.

    def _settings(self, pool: ParserPool, shard_size: int) -> dict[str, Any]:
        return {
            **pool.info.identity,
            "max_sentence_length": self._options.max_sentence_length,
            "shard_size": shard_size,
            "clean": self._cleans,
            "pretokenized": self._pretokenized,
            "threads": self._options.threads,
        }

    def _parse(
        self,
        pool: ParserPool,
        checkpoint: ParseCheckpoint,
        shards: Iterable[TextShard],
        total: int | None,
        description: str = "Parsing",
        forecast: bool = False,
    ) -> None:
        clock = Forecast(total) if forecast else None
        if not checkpoint.predates_cleaning:
            shards = self._of_words(shards, self._lang(pool))

        def unfinished() -> Iterator[tuple[TextShard, Path]]:
            for shard, path in checkpoint.missing(shards):
                if path is not None:
                    yield shard, path
                elif total is not None:  # Counted as progress, it would spoil the estimate of the time left.
                    bar.total -= shard.size
                    if clock:
                        clock.left = (clock.left or 0) - shard.size

        def advance(size: int) -> None:
            bar.update(size)
            if clock:
                clock.advance(size)

        with progress_bar(description, total, "characters", self._options.progress) as bar:
            pool.parse(unfinished(), advance)

    def _of_words(self, shards: Iterable[TextShard], lang: str | None) -> Iterator[TextShard]:
        """The same shards, as long as a tokenizer for `lang` can find the words in them."""
        text, size = UnspacedText(), 0
        for shard in shards:
            text.add([paragraph.text for paragraph in shard.paragraphs])
            size += shard.size
            if size >= SHARD_SIZE:  # Less would be judged by a single quotation.
                self._check_words(text, lang)
            yield shard
        self._check_words(text, lang)

    def _check_words(self, text: UnspacedText, lang: str | None) -> None:
        if language := text.uncut_language(None if self._pretokenized else lang):
            remedy = f'lang="{language.codes[0]}" (--lang {language.codes[0]})'
            if self._pretokenized:
                remedy += ", and leave out pretokenized"
            elif self._given is not None:
                remedy += ", with a pipeline for that language or none"
            raise ValueError(
                f"Much of this text is {language.name}, which has no spaces between its words, so whole "
                f"clauses would be taken for words. Pass {remedy}. If the text is in several languages, "
                "parse each one separately."
            )

    def _finish(self, checkpoint: ParseCheckpoint, pool: ParserPool) -> tuple[Store, Summary]:
        if not checkpoint.n_shards:
            raise ValueError(_NO_TEXT)
        documents, n_empty = (self._table.documents(), self._table.n_empty) if self._table else (None, 0)
        changes, provenance = {}, self._recorder.finish()
        if self._cleaner:
            changes = dict(sorted((+self._cleaner.counts).items()))
            has_text = np.frombuffer(self._cleaner.has_text, bool)
            documents = None if documents is None else documents.filter(has_text)
            provenance = provenance.take(np.flatnonzero(has_text))
            n_empty += int(np.count_nonzero(~has_text)) if self._table else 0
        return checkpoint.finish(self._lang(pool), pool.info.name, documents, n_empty, changes, provenance)

    def _lang(self, pool: ParserPool) -> str | None:
        """The model knows best, unless it is for many languages or gives no code."""
        for lang in pool.info.lang, self._options.lang:
            with suppress(ValueError):
                if lang not in (None, "xx", "mul"):
                    return check_lang(lang)
        return None


class Forecast:
    """Says once, as early as it can tell, that a run will be long.

    Attributes:
        left: The characters still to parse, if that is known.
    """

    def __init__(self, left: int | None, now: Callable[[], float] = time.monotonic) -> None:
        self.left, self._now, self._start = left, now, now()
        self._first: float | None = None  # When the first shard was done, and the workers had started.
        self._since_first, self._has_spoken = 0, False

    def advance(self, size: int) -> None:
        """Note a finished shard."""
        now = self._now()
        if self.left is not None:
            self.left -= size
        if self._first is None:
            self._first = now
            return
        self._since_first += size
        # Workers finish their first shards together, which says nothing of their speed.
        if self._has_spoken or now - self._first < min(max(10, 1.5 * (self._first - self._start)), 120):
            return
        rate = self._since_first / (now - self._first)
        remaining = (self.left or 0) / rate
        if now - self._start + remaining > _LONG_RUN and self.left != 0:
            self._has_spoken = True
            outlook = (
                f"takes about {_duration(1e8 / rate)} for each 100 million characters"
                if self.left is None
                else f"will take about {_duration(remaining)} more"
            )
            warn(
                f"Parsing {outlook}. With fast=True (--fast) and another out, this parser reads only a sample, and "
                "teaches one that is many times as fast.",
                PerformanceWarning,
            )


def _duration(seconds: float) -> str:
    for unit, size in ("days", 86400), ("hours", 3600):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{max(seconds / 60, 2):.0f} minutes"

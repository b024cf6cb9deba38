"""Files to a corpus: workers read pieces into parts, and one thread merges the parts in order."""

import re
import shutil
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from .. import tasks
from ..cleaning import clean_text
from ..errors import InputError, InputWarning, SummaryWarning, warn
from ..progress import progress_bar
from ..storage import StrPath
from ..storage.streams import check_encoding
from ..storage.system import discard
from ._conllu import ConlluReader
from ._tokens import TokenReader
from .faults import MESSAGES, MixedTreesError, ReadReport, Remedies, feed
from .folder import build
from .inputs import FIRST_LINES, kind_of_file
from .layouts import CONLLU, ColumnLayout, layout_of_file, named_layout
from .parts import PART_WORDS, Part, merge
from .pieces import PIECE_BYTES, Piece, cut, is_streamed
from .provenance import InputFile, Provenance
from .store import Store, write_provenance
from .unspaced import UnspacedText

_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*#.*\n)*?\s*#\s*global\.columns\s*=(.*)")
_NOT_PLAIN = {
    "JSON": "Parse it with Corpus.from_text_files(field=...), or `syntactic-w2v parse --field`.",
    "a vertical file": 'Read it with Corpus.from_conllu(columns="vertical"), or without --text and with --columns.',
    "a table": "Parse it with Corpus.from_table(text=COLUMN), or `syntactic-w2v parse --text COLUMN`.",
    "subtitles": "Parse them with Corpus.from_text_files, or `syntactic-w2v parse`.",
    "markup": "Save its text without the tags.",
    "CoNLL": "Give it as the first argument instead.",
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read the files. Without a `layout`, each file has the one that it declares, or CoNLL-U's."""

    plain: bool = False
    clean: bool = False  # Only plain text is ever cleaned.
    layout: ColumnLayout | None = None
    skip: bool = False
    lang: str | None = None
    remedies: Remedies = Remedies()  # noqa: RUF009
    need_trees: bool = False
    encoding: str = "utf-8"


@dataclass
class _Tally:
    """What is counted while pieces are read.

    Attributes:
        documents: The path of each piece of a treebank, with the number of documents that begin in it.
        changes: What cleaning did to plain text.
    """

    documents: list[tuple[str, int]] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=Counter)

    def add(self, later: "_Tally") -> None:
        self.documents += later.documents
        self.changes += later.changes


def compile_files(
    inputs: list[InputFile],
    out: StrPath | None,
    options: ReadOptions,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Store:
    """The corpus of these files."""
    files = [Path(file.path) for file in inputs]
    check_encoding(options.encoding)
    if executor is not None and out is None:
        raise ValueError("With an executor, give `out`: a folder that its workers can see too.")
    threads, report = tasks.thread_count(workers), ReadReport()
    if executor is not None:
        files = [file.absolute() for file in files]
    for file in filter(Path.is_file, files):
        file.open("rb").close()  # An unreadable last file should not cost an hour.
    named = f"{files[0]} holds" if len(files) == 1 else f"{files[0]} and the files after it hold"

    def write(options: ReadOptions, folder: Path) -> None:
        # Tasks of a first attempt may still be running during the second, so each has its own folder.
        work = folder / ("parts-with-trees" if options.need_trees else "parts")
        tally = _Tally()
        try:
            with closing(_read_parts(files, work, options, threads, executor, progress, tally)) as parts:
                empty = f"{named} no sentences."
                report.add(merge(parts, folder, empty=empty, lang=options.lang, cleaned=options.clean))
            if changes := ", ".join(f"{kind} ({n:,})" for kind, n in sorted(tally.changes.items())):
                warn(f"Changed by cleaning, which --no-clean leaves out: {changes}.", SummaryWarning)
            names = {str(path): file.name for path, file in zip(files, inputs, strict=True)}
            return write_provenance(folder, _provenance(folder, names, tally.documents))
        except MixedTreesError:
            if not options.skip or not all(file.is_file() for file in files):
                raise
        # Only now is it known that the sentences without heads are the faulty ones.
        for shard in folder.glob("*.npz"):
            discard(shard)
        return write(replace(options, need_trees=True), folder)

    store = build(out, partial(write, options))
    if n := report.n_skipped:
        first = report.places["fault"].error(report.message)
        warn(f"Skipped {n:,} faulty sentence{'s' * (n > 1)}. The first: {first}", InputWarning)
    return store


def _provenance(folder: Path, names: dict[str, str], counts: list[tuple[str, int]]) -> Provenance | None:
    """Of the corpus in `folder`. `counts` has the path of each piece, and the documents that begin in it."""
    if not any(n for _, n in counts):
        return None
    places = {path: place for place, path in enumerate(names, 1)}
    file = np.repeat([places[path] for path, _ in counts], [n for _, n in counts])
    number = Store(folder).provenance.number
    # Documents that begin after the last word are not stored.
    return Provenance(list(names.values()), np.zeros(len(names), np.int64), file[: len(number)], number)


def _read_parts(
    files: list[Path],
    work: Path,
    options: ReadOptions,
    workers: int,
    executor: Executor | None,
    progress: bool | None,
    tally: _Tally,
) -> Generator[Part, None, None]:
    """The parts of `files`. What is counted in them is added to `tally`."""
    streamed = any(is_streamed(file, files, options.encoding) for file in files)
    total = None if streamed else sum(file.stat().st_size for file in files)
    # A task of a streamed file carries its text, so fewer of those may wait.
    ahead = 2 * workers if executor is None or streamed else None
    report, any_words = ReadReport(), False
    with ExitStack() as stack:
        work.mkdir()
        stack.callback(shutil.rmtree, work, ignore_errors=True)
        bar = stack.enter_context(progress_bar("Reading", total, "bytes", progress))
        read = partial(read_pieces, options, work, executor is None)
        shares = enumerate(_shares(cut(files, options.plain, options.encoding)))
        # With one worker, its thread still reads while this one merges.
        results = tasks.run_tasks(read, shares, workers=workers, executor=executor, folder=work, ahead=ahead)
        for (_, pieces), (parts, counted) in stack.enter_context(closing(results)):
            tally.add(counted)
            for part in map(_taken, parts):
                any_words |= len(part.block.arrays["form"]) > 0
                report.add(part.report)
                report.check(options.remedies, options.skip, any_words)
                yield part
            bar.update(sum(piece.size for piece in pieces))


def _taken(part: Part | Path) -> Part:
    if isinstance(part, Part):
        return part
    loaded = Part.load(part)
    discard(part)
    return loaded


def _shares(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Small files share a task."""
    task, cost = [], 0
    for piece in pieces:
        task.append(piece)
        cost += piece.cost
        if cost >= PIECE_BYTES:
            yield task
            task, cost = [], 0
    if task:
        yield task


def read_pieces(
    options: ReadOptions, work: Path, local: bool, share: tuple[int, list[Piece]]
) -> tuple[list[Part | Path], _Tally]:
    """A worker's task: write the parts of its pieces into `work`, up to the first fault unless skipping.

    A `local` task hands over its last part, usually its only one, in memory.
    """
    task, pieces = share
    paths: list[Part | Path] = []
    tally = _Tally()

    def new_reader() -> ConlluReader | TokenReader:
        if options.plain:
            return TokenReader()
        # A lone `_` may be real text, so it stops nothing, though it goes with the stripped sentences.
        return ConlluReader(need_trees=options.need_trees, stripped_at=1 if options.skip else 2)

    def save() -> None:
        paths.append(Part(reader.block(), report).save(work / f"{task}-{len(paths)}.npz"))

    reader, report = new_reader(), ReadReport()
    for piece in (read for whole in pieces for read in whole.read(options.plain)):
        tasks.check_wanted()
        if reader.n_words >= PART_WORDS:
            save()
            reader, report = new_reader(), ReadReport()
        if isinstance(reader, TokenReader):
            _read_plain(reader, piece, options.clean, tally.changes)
        else:
            before = reader.n_documents
            report.add(_read_treebank(reader, piece, options))
            tally.documents.append((piece.before.path, reader.n_documents - before))
        # After a small file with nothing sound, the next ones show whether a skip would leave anything.
        if report.layout or (
            report.message and not options.skip and (reader.n_words or piece.size >= PIECE_BYTES)
        ):
            break
    tasks.check_wanted()
    if local:
        return [*paths, Part(reader.block(), report)], tally
    save()
    return paths, tally


def _read_plain(reader: TokenReader, piece: Piece, clean: bool, changes: Counter[str]) -> None:
    assert piece.data is not None
    # Its last line may have been cut short.
    head = piece.head.rpartition(b"\n")[0] or piece.head
    lines = [line for line in map(str.strip, head.decode("utf-8-sig", "replace").splitlines()) if line]
    if lines and (kind := kind_of_file(lines[:FIRST_LINES], tokenized=True)):
        raise InputError(
            piece.before.path, None, f"This looks like {kind}, not plain text. {_NOT_PLAIN[kind]}"
        )
    (text := UnspacedText()).add(lines)
    if language := text.uncut_language(None):
        code = language.codes[0]
        message = (
            f"This is {language.name} without spaces between its words, so whole clauses would be taken for words. "
            f'Parse it with Corpus.from_text_files(lang="{code}"), or `syntactic-w2v parse --lang {code}`.'
        )
        raise InputError(piece.before.path, None, message)
    if fault := reader.feed(_cleaned_lines(piece.data, changes) if clean else piece.data, piece.mid_line):
        raise piece.before.plus(fault[1]).error(MESSAGES[fault[0]])


def _cleaned_lines(data: bytes, changes: Counter[str]) -> bytes:
    """Every line keeps its number, and bytes that are not UTF-8 stay, for the reader to report."""
    text = data.decode(errors="surrogateescape").replace("\ufeff", " ")
    lines = (
        "\r".join([clean_text(each, changes, " ") for each in line.split("\r")]) for line in text.split("\n")
    )
    return "\n".join(lines).encode(errors="surrogateescape")


def _read_treebank(reader: ConlluReader, piece: Piece, options: ReadOptions) -> ReadReport:
    assert piece.data is not None
    if options.layout is not None:
        if given := layout_of_file(options.layout, piece.head):
            return feed(reader, piece.data, piece.before, given)
        advice = options.remedies.columns.format('"FORM,XPOS,LEMMA"')
        message = (
            "It is not clear what the columns of this vertical file hold. Name each, with _ for one to skip: for a "
            f"word, its tag and its lemma, separated by tabs, {advice}."
        )
        raise InputError(piece.before.path, None, message)
    declared = _DECLARATION.match(piece.head)
    layout = _declared(declared[1].decode(errors="replace"), piece.before.path) if declared else CONLLU
    report = feed(reader, piece.data, piece.before, layout)
    for line, names in reader.declarations:
        if _declared(names, piece.before.path) != layout:
            message = "These columns are not those that the file began with. Split the file at this line."
            raise piece.before.plus(line).error(message)
    return report


def _declared(names: str, path: str) -> ColumnLayout:
    try:
        return named_layout(names.split())
    except ValueError as error:
        raise InputError(path, None, f"Its `# global.columns` cannot be read. {error}") from None

"""Files to a corpus: workers read pieces into parts, and one thread merges the parts in order."""

import shutil
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .. import tasks
from ..progress import progress_bar
from ._conllu import ConlluReader
from ._tokens import TokenReader
from .faults import SKIP_HINT, MixedTreesError
from .parts import PART_WORDS, Findings, Part, feed, merge
from .pieces import PIECE_BYTES, Piece, cut, is_streamed


@dataclass(frozen=True)
class Reading:
    """How to read the files."""

    plain: bool = False
    skip: bool = False
    need_trees: bool = False

    def reader(self) -> ConlluReader | TokenReader:
        return TokenReader() if self.plain else ConlluReader(skip=self.skip, need_trees=self.need_trees)


def compile_files(
    files: list[Path],
    folder: Path,
    reading: Reading,
    workers: int,
    executor: Executor | None,
    progress: bool | None,
) -> Findings:
    """Write the corpus of `files` into `folder`."""
    if executor is not None:
        files = [file.absolute() for file in files]
    for file in filter(Path.is_file, files):
        file.open("rb").close()  # An unreadable last file should not cost an hour.
    named = f"{files[0]} holds" if len(files) == 1 else f"{files[0]} and the files after it hold"
    # Tasks of a first attempt may still be running during the second, so each has its own folder.
    work = folder / ("parts-with-trees" if reading.need_trees else "parts")
    try:
        with closing(_read_parts(files, work, reading, workers, executor, progress)) as parts:
            return merge(parts, folder, f"{named} no sentences.")
    except MixedTreesError:
        if not reading.skip or not all(file.is_file() for file in files):
            raise
    # Only now is it known that the sentences without heads are the faulty ones.
    for shard in folder.glob("*.npz"):
        shard.unlink()
    return compile_files(files, folder, replace(reading, need_trees=True), workers, executor, progress)


def _read_parts(
    files: list[Path],
    work: Path,
    reading: Reading,
    workers: int,
    executor: Executor | None,
    progress: bool | None,
) -> Generator[Part, None, None]:
    streamed = any(is_streamed(file, files) for file in files)
    total = None if streamed else sum(file.stat().st_size for file in files)
    # A task of a streamed file carries its text, so fewer of those may wait.
    ahead = 2 * workers if executor is None or streamed else None
    with ExitStack() as stack:
        work.mkdir()
        stack.callback(shutil.rmtree, work, ignore_errors=True)
        bar = stack.enter_context(progress_bar("Reading", total, "bytes", progress))
        read = partial(read_pieces, reading, work, executor is None)
        shares = enumerate(_tasks(cut(files, reading.plain)))
        # With one worker, its thread still reads while this one merges.
        results = tasks.run_tasks(read, shares, workers=workers, executor=executor, folder=work, ahead=ahead)
        for (_, pieces), parts in stack.enter_context(closing(results)):
            for part in map(_taken, parts):
                if not reading.skip:
                    part.findings.raise_fault("" if reading.plain else SKIP_HINT)
                yield part
            bar.update(sum(piece.size for piece in pieces))


def _taken(part: Part | Path) -> Part:
    if isinstance(part, Part):
        return part
    loaded = Part.load(part)
    part.unlink()
    return loaded


def _tasks(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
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
    reading: Reading, work: Path, local: bool, share: tuple[int, list[Piece]]
) -> list[Part | Path]:
    """A worker's task: write the parts of its pieces into `work`, up to the first fault unless skipping.

    A `local` task hands over its last part, usually its only one, in memory.
    """
    task, pieces = share
    paths: list[Part | Path] = []
    reader, findings = reading.reader(), Findings()

    def save() -> None:
        paths.append(Part(reader.block(), findings).save(work / f"{task}-{len(paths)}.npz"))

    for before, data in (chunk for piece in pieces for chunk in piece.read(reading.plain)):
        tasks.check_wanted()
        if reader.n_words >= PART_WORDS:
            save()
            reader, findings = reading.reader(), Findings()
        findings.add(feed(reader, data, before))
        if findings.message and not reading.skip:
            break
    tasks.check_wanted()
    if local:
        return [*paths, Part(reader.block(), findings)]
    save()
    return paths

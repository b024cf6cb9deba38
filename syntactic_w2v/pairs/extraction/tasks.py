"""Running the tasks of a counting pass, in threads or on an executor."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...corpus import Corpus
from ...progress import progress_bar
from ...storage import Format, load_archive, save_archive
from ...tasks import check_wanted, run_tasks

_RESULT = Format("counting result", 1)


class Result(NamedTuple):
    """What a task found, in a form that can go through a file."""

    content: dict[str, Any]
    arrays: dict[str, np.ndarray]


# A task takes its job, the bounds of its batches, and a function to call before each batch.
Task = Callable[[Any, list[int], Callable[[], None]], Result]


class Scratch:
    """A temporary folder, which the process that made it removes when nothing refers to it any more."""

    def __init__(self, parent: Path | None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=".syntactic-w2v-", dir=parent))
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class Runner:
    """Runs tasks and gives their results in order, so that nothing depends on who ran them."""

    def __init__(
        self, corpus: Corpus, workers: int, executor: Executor | None, progress: bool | None
    ) -> None:
        self.corpus, self.workers, self.executor, self.progress = corpus, workers, executor, progress

    @cached_property
    def scratch(self) -> "Scratch":
        """A folder that the workers can see."""
        beside = self.corpus.path.parent if self.executor is not None and self.corpus.path else None
        try:
            return Scratch(beside)
        except PermissionError as error:
            raise PermissionError(
                f"Counting needs a temporary folder in {beside or tempfile.gettempdir()}, which cannot be "
                "written. With an executor, save the corpus in a folder that its workers can write to."
            ) from error

    def run(
        self, description: str, task: Task, job: Any, bounds: np.ndarray, n_batches: int
    ) -> Iterator[Result]:
        """`task` on each run of `n_batches` batches."""
        shares = [
            bounds[start : start + n_batches + 1].tolist() for start in range(0, len(bounds) - 1, n_batches)
        ]
        with ExitStack() as stack:
            bar = stack.enter_context(progress_bar(description, int(bounds[-1]), "sentences", self.progress))
            if self.executor is None:
                workers = min(self.workers, len(shares))
                results = run_tasks(lambda share: task(job, share, check_wanted), shares, workers=workers)
            else:
                results = self._remote(task, job, shares)
            for share, result in stack.enter_context(closing(results)):
                yield result
                bar.update(share[-1] - share[0])

    def _remote(
        self, task: Task, job: Any, shares: list[list[int]]
    ) -> Generator[tuple[list[int], Result], None, None]:
        with tempfile.TemporaryDirectory(dir=self.scratch.path, ignore_cleanup_errors=True) as name:
            to_file = partial(_run_to_file, task, job, Path(name))
            with closing(run_tasks(to_file, shares, executor=self.executor, folder=Path(name))) as paths:
                for share, path in paths:
                    yield share, Result(*load_archive(path, _RESULT))
                    path.unlink()


def _run_to_file(task: Task, job: Any, folder: Path, share: list[int]) -> Path:
    path = folder / f"{share[0]}.zip"
    save_archive(path, _RESULT, *task(job, share, check_wanted))
    return path

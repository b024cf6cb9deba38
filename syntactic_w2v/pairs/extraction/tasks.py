"""Running the tasks of a counting pass, in threads or on an executor."""

import os
import shutil
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...corpus import Corpus
from ...progress import progress_bar
from ...storage import Format, load_archive, save_archive

_RESULT = Format("counting result", 1)
_IN_FLIGHT = 128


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
        results = self._local(task, job, shares) if self.executor is None else self._remote(task, job, shares)
        with progress_bar(description, int(bounds[-1]), "sentences", self.progress) as bar:
            for result, share in zip(results, shares, strict=True):
                yield result
                bar.update(share[-1] - share[0])

    def _local(self, task: Task, job: Any, shares: Sequence[list[int]]) -> Iterator[Result]:
        stopped = threading.Event()

        def check() -> None:
            if stopped.is_set():
                raise CancelledError

        if self.workers == 1 or len(shares) == 1:
            yield from (task(job, share, check) for share in shares)
            return
        with ThreadPoolExecutor(self.workers) as pool:
            try:
                yield from _in_order(
                    (pool.submit(task, job, share, check) for share in shares), self.workers + 1
                )
            finally:
                stopped.set()

    def _remote(self, task: Task, job: Any, shares: Sequence[list[int]]) -> Iterator[Result]:
        assert self.executor is not None
        with tempfile.TemporaryDirectory(dir=self.scratch.path, ignore_cleanup_errors=True) as folder:
            futures = (
                self.executor.submit(_run_to_file, task, job, share, Path(folder, f"{share[0]}.zip"))
                for share in shares
            )
            for path in _in_order(futures, _IN_FLIGHT):
                yield Result(*load_archive(path, _RESULT))
                path.unlink()


def _run_to_file(task: Task, job: Any, share: list[int], path: Path) -> Path:
    if not path.parent.is_dir():
        raise FileNotFoundError(
            f"This worker cannot see {path.parent}. Save the corpus in a folder that all workers share."
        )
    save_archive(path, _RESULT, *task(job, share, lambda: None))
    return path


def _in_order(futures: Iterator[Future[Any]], most: int) -> Iterator[Any]:
    """Each future's result, with at most `most` submitted and not yet read."""
    waiting: deque[Future[Any]] = deque()
    try:
        for future in futures:
            waiting.append(future)
            if len(waiting) == most:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()

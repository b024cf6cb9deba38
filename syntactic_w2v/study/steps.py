"""Pieces of work that each end in one file, named for all that decides it."""

import hashlib
import json
from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from ..errors import FormatError
from ..progress import progress_bar
from ..release import release
from ..storage import Format
from ..tasks import Needs, run_tasks, thread_count, threads_per_task

STEPS = "steps"

STEP_FORMAT = Format("study step", 1)

StepResult = dict[str, Any]


def digest(*identity: Any) -> str:
    """A name for whatever `identity` decides, in this release."""
    text = json.dumps([release(), *identity], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Step:
    """A subclass says what decides its record, and makes it. All of it is sent to the worker that does so."""

    folder: Path

    def identity(self) -> list[Any]:
        raise NotImplementedError

    def make(self, workers: int) -> StepResult:
        raise NotImplementedError

    def memory(self) -> int:
        """About how many bytes `make` needs."""
        return 0

    def accepts(self, record: StepResult) -> bool:
        """Whether a record from an earlier call will do."""
        return True

    @cached_property
    def path(self) -> Path:
        return self.folder / STEPS / f"{type(self).__name__.lower()}-{digest(*self.identity())}.json"

    def read(self) -> StepResult:
        return STEP_FORMAT.read_json(self.path)

    def is_done(self) -> bool:
        try:
            return self.accepts(self.read())
        except (FileNotFoundError, FormatError):
            return False


class StepRunner:
    """Does the steps: in this process, one after another, or on an executor's workers."""

    def __init__(self, workers: int | None, executor: Executor | None, progress: bool | None) -> None:
        self.executor, self.progress = executor, progress
        self.workers = None if workers is None else thread_count(workers)
        self.threads = thread_count(workers) if executor is None else threads_per_task(executor, self.workers)

    def finish(self, description: str, steps: Iterable[Step]) -> None:
        """Do the steps that are not done yet, each once."""
        distinct = {step.path: step for step in steps}
        waiting = [step for step in distinct.values() if not step.is_done()]
        with progress_bar(description, len(distinct), "steps", self.progress) as bar:
            bar.unit_scale = False
            bar.update(len(distinct) - len(waiting))
            if waiting:
                with closing(self._spread(waiting)) as paths, self._limit_blas():
                    for _ in paths:
                        bar.update()

    def _limit_blas(self) -> AbstractContextManager[object]:
        """Scoring is matrix products, which would otherwise take every core whatever `workers` is."""
        return threadpool_limits(self.threads) if self.executor is None else nullcontext()

    def _spread(self, steps: list[Step]) -> Generator[tuple[int, Path], None, None]:
        return run_tasks(
            partial(_do, steps, self.threads),
            range(len(steps)),
            executor=self.executor,
            folder=steps[0].path.parent,
            needs=lambda number: Needs(self.threads, steps[number].memory()),
            ordered=False,
        )


def _do(steps: list[Step], threads: int, number: int) -> Path:
    step = steps[number]
    if not step.is_done():  # A lost worker may have finished it.
        STEP_FORMAT.write_json(step.path, step.make(threads))
    return step.path

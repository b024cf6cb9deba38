"""Gives shards to this process, to local workers or to an executor."""

import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from ...tasks import run_tasks
from .options import Options
from .parser import Parser
from .recipes import copy_parser
from .shards import Shard
from .spacy_parser import SpacyParser
from .stanza_parser import StanzaParser
from .tasks import Job, identify_task, parse_shard, shard_task
from .workers import default_workers, local_workers

# Fewer characters are parsed before new processes have paid for their start.
_WORTH_WORKERS: dict[type, int] = {StanzaParser: 150_000, SpacyParser: 400_000}
_IN_FLIGHT = 1024  # tasks on an executor, which cannot be asked how many workers it has

_Work = Iterator[tuple[Shard, Path]]
_Advance = Callable[[int], object]


class Dispatcher:
    """Loads the parser unless it is given. With an executor, only the workers load it."""

    def __init__(self, options: Options, folder: Path, parser: Parser | None) -> None:
        self._options = options
        self._job = Job(
            secrets.token_hex(8), options.named_parser(), folder, options.max_sentence_length, options.threads
        )
        if parser is None and options.executor is not None:
            [(_, self.identity)] = run_tasks(
                identify_task, [self._job], executor=options.executor, folder=folder
            )
        else:
            parser = parser or self._job.recipe.load()
            self.identity = parser.identity
        self._parser = parser

    def parse(self, work: _Work, advance: _Advance) -> None:
        """Write each shard to its path, and call `advance` with its size."""
        executor = self._options.executor
        if executor is not None:
            if first := list(islice(work, 1)):
                self._submit(executor, chain(first, work), _IN_FLIGHT, advance)
            return
        assert self._parser is not None
        workers, work = self._local_count(self._parser, work)
        if workers > 1:
            with local_workers(workers) as pool:
                self._submit(pool, work, 2 * workers, advance)
            return
        for shard, path in work:
            parse_shard(self._parser, shard, self._job, path)
            advance(shard.size)

    def _local_count(self, parser: Parser, work: _Work) -> tuple[int, _Work]:
        """How many workers to use, never more than there are shards, and all of `work` again."""
        workers, ahead = self._options.workers, []
        if workers is None:
            size, enough = 0, _WORTH_WORKERS[type(parser)]
            while size < enough and (item := next(work, None)):
                ahead.append(item)
                size += item[0].size
            workers = 1 if parser.on_gpu or size < enough else default_workers(self._job.threads)
        ahead += islice(work, workers)
        return min(workers, len(ahead)), chain(ahead, work)

    def _submit(self, executor: Executor, work: _Work, in_flight: int, advance: _Advance) -> None:
        job, copy = self._job, self._job.folder / "pipeline.pickle"
        if self._options.pipeline is not None and self._parser is not None:
            job = replace(job, recipe=copy_parser(self._parser, copy))
        self._parser = None  # Each worker has its own, so this one's memory can go.
        task = partial(shard_task, job, self.identity)
        results = run_tasks(task, work, executor=executor, folder=job.folder, ahead=in_flight, ordered=False)
        try:
            with closing(results):
                for (shard, _), _ in results:
                    advance(shard.size)
        finally:
            copy.unlink(missing_ok=True)

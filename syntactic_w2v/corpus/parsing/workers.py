"""Parses shards in this process, in local workers or on an executor."""

import hashlib
import io
import math
import os
import pickle
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from threadpoolctl import ThreadpoolController

from ...storage import atomic_path
from ...tasks import follow_parent, run_tasks, thread_count
from ..blocks import Block
from ..fast import Parse
from ..parts import Part
from .checkpoint import PIPELINE_COPY, differences
from .memory import free_memory
from .options import ParseOptions, load_parser
from .parser import Parser, ParserInfo
from .shards import Paragraph, TextShard

# On an executor, which cannot be asked how many workers it has. The client holds their text.
_IN_FLIGHT, _IN_FLIGHT_CHARACTERS = 1024, 1 << 29

_Work = Iterator[tuple[TextShard, Path]]
_Advance = Callable[[int], object]

# Stanza and spaCy are not thread-safe, so the threads of a worker take turns with its one parser.
_turn = threading.Lock()
_loaded: dict[str, Parser] = {}


@dataclass(frozen=True)
class _ParseJob:
    """What all the tasks of one run share."""

    run: str  # Unique, so that a worker which outlives a run never takes the old parser for the next one's.
    load: Callable[[], Parser]
    longest: int
    threads: int


class ParserPool:
    """One parser, wherever it runs. Unless it is given, it is loaded: with an executor, by the workers alone."""

    def __init__(self, options: ParseOptions, folder: Path, parser: Parser | None) -> None:
        self._options, self._folder, self._is_given = options, folder, parser is not None
        load = partial(load_parser, *options.model_names())
        self._job = _ParseJob(secrets.token_hex(8), load, options.max_sentence_length, options.threads)
        if parser is None and options.executor is not None:
            [(_, self.info)] = run_tasks(_identify, [self._job], executor=options.executor, folder=folder)
        else:
            parser = parser or load()
            self.info = parser.info
        self._parser = parser

    def parse(self, work: _Work, advance: _Advance) -> None:
        """Write each shard to its path, and call `advance` with its size. This ends the pool's use."""
        try:
            self._dispatch(work, advance)
        finally:
            self._parser = None

    def _dispatch(self, work: _Work, advance: _Advance) -> None:
        executor = self._options.executor
        if executor is not None:
            if first := list(islice(work, 1)):
                in_flight = min(_IN_FLIGHT, _IN_FLIGHT_CHARACTERS // first[0][0].size)
                self._submit(executor, chain(first, work), in_flight, advance)
            return
        assert self._parser is not None
        if self._parser.thread_safe:
            task, threads = (
                partial(_parse_shard, self._parser, self._job),
                thread_count(self._options.workers),
            )
            with closing(run_tasks(task, work, workers=threads, ordered=False)) as results:
                for (shard, _), _ in results:
                    advance(shard.size)
            return
        workers, work = self._local_count(self._parser, work)
        if workers > 1:
            with local_workers(workers) as pool:
                self._submit(pool, work, 2 * workers, advance)
            return
        for shard, path in work:
            _parse_shard(self._parser, self._job, (shard, path))
            advance(shard.size)

    def _local_count(self, parser: Parser, work: _Work) -> tuple[int, _Work]:
        """How many processes to use, never more than there are shards, and all of `work` again."""
        workers, ahead = self._options.workers, []
        if workers is None:
            if parser.worth_processes == math.inf:
                return 1, work
            size = 0
            while size < parser.worth_processes and (item := next(work, None)):
                ahead.append(item)
                size += item[0].size
            workers = 1 if size < parser.worth_processes else self._affordable(parser)
        ahead += islice(work, workers)
        return min(workers, len(ahead)), chain(ahead, work)

    def _affordable(self, parser: Parser) -> int:
        """As many workers as there are both cores and free memory for, and at least one."""
        return max(min(thread_count(None) // self._job.threads, free_memory() // parser.worker_bytes), 1)

    def _submit(self, executor: Executor, work: _Work, in_flight: int, advance: _Advance) -> None:
        job = self._job
        if self._is_given:
            job = replace(job, load=_copied(self._parser, self._folder / PIPELINE_COPY))
        self._parser = None  # Each worker has its own, so this one's memory can go.
        task = partial(_parse_on_worker, job, self.info.identity)
        results = run_tasks(
            task, work, executor=executor, folder=self._folder, ahead=in_flight, ordered=False
        )
        with closing(results):
            for (shard, _), _ in results:
                advance(shard.size)


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    """Fresh processes that end when this one does. With loky, a script needs no `__main__` guard."""
    import loky

    # A long sentence raises a parser's memory for good, which loky would take for a leak and restart it for.
    env = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    pool = loky.ProcessPoolExecutor(count, initializer=follow_parent, initargs=(os.getpid(),), env=env)
    try:
        yield pool
    except loky.process_executor.TerminatedWorkerError as error:
        raise ChildProcessError(
            "A parsing worker died, perhaps for want of memory. Try again with fewer workers. If you gave "
            "out, the text that is already parsed there is kept."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _copied(parser: Parser | None, path: Path) -> Callable[[], Parser]:
    """Write `parser` where workers can see it, and return what loads it there."""

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(
                value, type(_turn)
            ):  # Stanza's model cache holds a lock. A copy needs only a new one.
                return threading.Lock, ()
            return super().reducer_override(value)

    buffer = io.BytesIO()
    try:
        Pickler(buffer).dump(parser)
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(
            f"This pipeline cannot be copied to workers ({error}). Pass workers=1 and no executor."
        ) from error
    with atomic_path(path) as draft:
        draft.write_bytes(buffer.getbuffer())
    return partial(_load_copy, path, hashlib.sha256(buffer.getbuffer()).hexdigest())


def _load_copy(path: Path, checksum: str) -> Parser:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != checksum:  # Unpickle only what this run wrote.
        raise OSError(f"{path} changed during the parse. Repeat the call to go on.")
    return pickle.loads(content)


def _parser_of(job: _ParseJob) -> Parser:
    if job.run not in _loaded:
        _loaded.clear()
        _loaded[job.run] = job.load()
    return _loaded[job.run]


def _identify(job: _ParseJob) -> ParserInfo:
    """Which parser a worker loads. As the first task, this also fetches the models once."""
    with _turn:
        return _parser_of(job).info


def _parse_on_worker(job: _ParseJob, identity: dict[str, Any], work: tuple[TextShard, Path]) -> Path:
    with _turn:
        if work[1].exists():
            return work[1]
        parser = _parser_of(job)
        if parser.info.identity != identity:
            raise ValueError(
                f"The worker on {socket.gethostname()} has another pipeline than this parse began with "
                f"({differences(identity, parser.info.identity)}). Give every worker the same release and "
                "models."
            )
        if not parser.thread_safe:
            return _parse_shard(parser, job, work)
    return _parse_shard(parser, job, work)


def _parse_shard(parser: Parser, job: _ParseJob, work: tuple[TextShard, Path]) -> Path:
    """Parse a shard, and write it atomically to its path."""
    (_, paragraphs, _), path = work
    with nullcontext() if parser.thread_safe else _arithmetic_threads(job.threads):
        parsed = parser.parse([paragraph.text for paragraph in paragraphs], job.longest)
    starts = np.searchsorted(parsed.text, np.arange(len(paragraphs) + 1))  # Each paragraph's first sentence.
    block = _with_starts(parsed.block, paragraphs, starts)
    counts = {
        "n_documents": block.n_documents,
        "n_split": _count_split(parsed, paragraphs, starts),
    }
    return Part(block).save(path, counts)


def _with_starts(block: Block, paragraphs: list[Paragraph], starts: np.ndarray) -> Block:
    """`block`, with a mark at the first word of each document and of each later paragraph."""
    later = starts[:-1][[paragraph.follows_blank_line for paragraph in paragraphs]]
    first = [number for number, paragraph in enumerate(paragraphs) if paragraph.document is not None]
    return block.with_starts(later, starts[first], [str(paragraphs[number].document) for number in first])


def _count_split(parsed: Parse, paragraphs: list[Paragraph], starts: np.ndarray) -> int:
    """A sentence that runs over several paragraphs is counted in the first."""
    continues = np.append(parsed.continues, False)
    continues[starts[:-1][[paragraph.starts_mid_sentence for paragraph in paragraphs]]] = True
    continues[starts[1:][[paragraph.ends_mid_sentence for paragraph in paragraphs]]] = True
    return int(np.count_nonzero(continues[1:] & ~continues[:-1]))


@contextmanager
def _arithmetic_threads(count: int) -> Iterator[None]:
    """BLAS and PyTorch round by their number of threads, which must therefore not come from the machine."""
    with _blas().limit(limits=count), _torch_threads(count):
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    torch = sys.modules.get("torch")
    if torch is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

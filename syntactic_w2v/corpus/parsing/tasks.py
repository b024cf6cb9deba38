"""The work that is done in this process, in local workers and on an executor alike."""

import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..parts import write_part
from .conllu import newdoc
from .parser import Parser, Pieces
from .recipes import CopiedParser, NamedParser
from .shards import Passage, Shard

# Pipelines are not thread-safe, so the threads of a worker take turns with its one parser.
_turn = threading.Lock()
_loaded: dict[str, Parser] = {}


@dataclass(frozen=True)
class Job:
    """What all the tasks of one run share."""

    run: str  # Unique, so that a worker which outlives a run never takes the old parser for the next one's.
    recipe: NamedParser | CopiedParser
    folder: Path
    longest: int
    threads: int


def identify_task(job: Job) -> dict[str, Any]:
    """The identity of the parser that a worker loads. As the first task, it also fetches the models once."""
    with _turn:
        return _parser_of(job).identity


def shard_task(job: Job, identity: dict[str, Any], work: tuple[Shard, Path]) -> Path:
    """`parse_shard` with this worker's parser."""
    shard, path = work
    with _turn:
        if path.exists():
            return path
        parser = _parser_of(job)
        if parser.identity != identity:
            raise ValueError(
                f"The worker on {socket.gethostname()} has another pipeline than this run began with "
                f"({differences(identity, parser.identity)}). Give every worker the same release and models."
            )
        return parse_shard(parser, shard, job, path)


def parse_shard(parser: Parser, shard: Shard, job: Job, path: Path) -> Path:
    """Parse `shard` and write it atomically to `path`."""
    with _torch_threads(job.threads):
        parsed = parser.parse([passage.text for passage in shard.passages], job.longest)
    blocks = []
    for passage, sentences in zip(shard.passages, parsed, strict=True):
        if passage.document is not None:
            blocks.append(newdoc(passage.document))
        blocks += [piece for pieces in sentences for piece in pieces]
    counts = {
        "n_documents": sum(passage.document is not None for passage in shard.passages),
        "n_split": sum(map(_count_split, shard.passages, parsed)),
    }
    return write_part("".join(blocks).encode(), path, name=f"The parse of shard {shard.number}", info=counts)


def differences(before: dict[str, Any], now: dict[str, Any]) -> str:
    """The settings that differ, for a message. Checksums are shortened."""
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    shown = ["parser"] if "parser" in changed else changed
    return "; ".join(f"{key} was {before.get(key)!s:.24} and is {now.get(key)!s:.24}" for key in shown)


def _parser_of(job: Job) -> Parser:
    if job.run not in _loaded:
        _loaded.clear()
        _loaded[job.run] = job.recipe.load()
    return _loaded[job.run]


def _count_split(passage: Passage, sentences: list[Pieces]) -> int:
    """A sentence that runs over several passages is counted in the first."""
    split = [len(pieces) > 1 for pieces in sentences]
    if split and passage.ends_mid_sentence:
        split[-1] = True
    return sum(split[1:] if passage.starts_mid_sentence else split)


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    """PyTorch's rounding depends on its number of threads, which must therefore not come from the machine."""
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

"""The finished shards of a run, from which it goes on after being killed.

A shard's file is named for its number and for a hash of its text and of the settings. So whoever writes it,
however often, a name stands for one content, and any other name shows that the input has changed.
"""

import fcntl
import hashlib
import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...storage import Format, StrPath
from ..corpus import Corpus, assemble
from ..folder import PARTS, check_destination
from ..parts import part_info
from .shards import Shard
from .tasks import differences

RECORD = Format("parsing record", 1)
_RECORD, _LOCK = "parsing.json", "lock"
_SHARD = re.compile(r"(\d+)-[0-9a-f]+\.part")


@dataclass(frozen=True)
class Summary:
    """What a run made. `n_split` sentences were too long, and `n_sentences` counts their pieces."""

    n_documents: int
    n_sentences: int
    n_words: int
    n_split: int


def read_summary(out: StrPath) -> Summary:
    """The summary of the finished run whose corpus is in `out`."""
    record = _read_record(Path(out).expanduser() / PARTS)
    if not record.get("finished"):
        raise ValueError(f"{out} holds no finished run of a parser.")
    return Summary(**record["finished"]["summary"])


@contextmanager
def open_checkpoint(out: StrPath | None) -> Iterator["Checkpoint"]:
    """The checkpoint in `out`, for this run alone, or a temporary one."""
    if out is None:
        with tempfile.TemporaryDirectory(prefix="syntactic-w2v-") as folder:
            yield Checkpoint(Path(folder), None)
        return
    target = check_destination(out).resolve()
    if not (target / PARTS / _RECORD).exists() and any(path.name != PARTS for path in target.glob("*")):
        raise FileExistsError(
            f"{out} holds a corpus that was not parsed into it. Give another out, or delete it."
        )
    (target / PARTS).mkdir(parents=True, exist_ok=True)
    with (target / PARTS / _LOCK).open("a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Ends with the process, however that ends.
        except (BlockingIOError, PermissionError):
            raise OSError(f"Another run is parsing into {out}. Wait for it, or give another out.") from None
        except OSError:
            pass  # Some network file systems have no locks.
        yield Checkpoint(target / PARTS, target)


class Checkpoint:
    """Call `begin`, write every shard that `missing` yields, and call `finish`."""

    def __init__(self, folder: Path, out: Path | None) -> None:
        self.folder = folder
        self._out = out
        self._record = _read_record(folder)
        self._found = {
            path.name: int(m[1]) for path in folder.iterdir() if (m := _SHARD.fullmatch(path.name))
        }
        self._names: list[str] = []

    def begin(self, settings: dict[str, Any]) -> None:
        """Record `settings`, which must be those of any work that is here."""
        if not self._found and not self._record.get("finished"):
            self._record = {"settings": settings, "finished": None}
            RECORD.write_json(self.folder / _RECORD, self._record)
        elif self._record.get("settings") != settings:
            changes = differences(self._record.get("settings", {}), settings)
            raise self._changed(f"with another pipeline or other options ({changes})")

    def missing(self, shards: Iterable[Shard]) -> Iterator[tuple[Shard, Path | None]]:
        """Each shard with the path to write it to, or with None if it is finished.

        Gaps wait until every finished shard has been matched, so that a changed input never adds a file.
        """
        numbers = set(self._found.values())
        last, gaps = max(numbers, default=-1), []
        for shard in shards:
            self._names.append(name := self._name(shard))
            if self._record["finished"] or name in self._found:
                yield shard, None
            elif shard.number in numbers:
                raise self._changed(
                    f"from other text or with another limit (see {shard.passages[0].text[:40]!r} and on)"
                )
            else:
                gaps.append((shard, self.folder / name))
            if shard.number >= last:
                yield from gaps
                gaps.clear()
        if len(self._names) <= last:
            raise self._changed("from more text, or with a higher limit")

    def finish(self) -> tuple[Corpus, Summary]:
        """Merge the shards into the corpus, and delete them once it is safely written."""
        if not self._names:
            raise ValueError("There is no text to parse.")
        digest = _digest(self._names)
        if finished := self._record["finished"]:
            corpus, summary = self._reopen(finished, digest), Summary(**finished["summary"])
        else:
            parts = [self.folder / name for name in self._names]
            counts = [part_info(part) for part in parts]
            summary = Summary(**{key: sum(c[key] for c in counts) for key in Summary.__annotations__})
            corpus = assemble(parts, self._out)
            finished = {"input": digest, "corpus": corpus.fingerprint, "summary": asdict(summary)}
            RECORD.write_json(
                self.folder / _RECORD, {"settings": self._record["settings"], "finished": finished}
            )
        for path in self.folder.iterdir():
            if path.name not in (_RECORD, _LOCK):
                path.unlink(missing_ok=True)
        return corpus, summary

    def _reopen(self, finished: dict[str, Any], digest: str) -> Corpus:
        if finished["input"] != digest:
            raise self._changed("from other text or with another limit")
        corpus = Corpus.load(self.folder.parent)
        if corpus.fingerprint != finished["corpus"]:
            raise FileExistsError(
                f"{self._out} now holds a different corpus. Give another out, or delete it."
            )
        return corpus

    def _name(self, shard: Shard) -> str:
        return f"{shard.number:07d}-{_digest([self._record['settings'], shard.passages])}.part"

    def _changed(self, how: str) -> ValueError:
        return ValueError(
            f"{self._out} was parsed {how}. Run it as before to go on. "
            "To start again, give another out or delete it."
        )


def _read_record(folder: Path) -> dict[str, Any]:
    if not (folder / _RECORD).exists():
        return {}
    record = RECORD.read_json(folder / _RECORD)
    if not isinstance(record.get("settings"), dict) or "finished" not in record:
        raise RECORD.damaged(folder / _RECORD, "it lacks its settings")
    return record


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]

"""The finished shards of a run, from which it goes on after being killed.

A shard's file is named for its number and for a hash of its text and of the settings. So whoever writes it,
however often, a name stands for one content, and any other name shows that the input has changed.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...storage import Format, StrPath, TemporaryFolder, exclusive
from ...storage.temporary import DRAFT_PREFIX
from ..corpus import Corpus, assemble
from ..folder import PARTS, check_destination
from ..manifest import MANIFEST
from ..parts import part_info
from .shards import TextShard

RECORD = Format("parsing record", 1)
_RECORD, _LOCK = "parsing.json", "lock"
PIPELINE_COPY = "pipeline.pickle"
_SCRATCH = (DRAFT_PREFIX, ".tasks-", PIPELINE_COPY)  # How the names start of what only a live run needs.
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
def open_checkpoint(out: StrPath | None) -> Iterator["ParseCheckpoint"]:
    """The checkpoint in `out`, for this run alone, or a temporary one."""
    if out is None:
        with TemporaryFolder() as temporary:
            yield ParseCheckpoint(temporary.path, None)
        return
    target = check_destination(out)
    folder, is_new = target / PARTS, not target.exists()
    _check_is_ours(target, out)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with exclusive(
            folder / _LOCK, f"Another run is parsing into {out}. Wait for it, or give another out."
        ):
            checkpoint = ParseCheckpoint(folder, target)
            checkpoint.tidy()
            try:
                yield checkpoint
            finally:
                checkpoint.tidy()
    finally:
        with suppress(OSError):  # Only a run that did nothing leaves them empty.
            folder.rmdir()
            if is_new:
                target.rmdir()


def _check_is_ours(target: Path, out: StrPath) -> None:
    """Refuse a folder in which finishing would replace what no run of a parser put there."""
    if (target / PARTS / _RECORD).exists():
        if (target / MANIFEST).exists() and not _read_record(target / PARTS)["finished"]:
            Corpus.load(target)  # A run that was killed as it ended leaves a sound one.
        return
    found = [
        path for path in [*target.glob("*"), *target.glob(f"{PARTS}/*")] if path.name not in (PARTS, _LOCK)
    ]
    if strangers := sorted(path.name for path in found if not path.name.startswith(_SCRATCH)):
        held = "a corpus" if MANIFEST in strangers else strangers[0]
        raise FileExistsError(f"{out} holds {held} that was not parsed into it. Give a new or empty folder.")


class ParseCheckpoint:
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

    def missing(self, shards: Iterable[TextShard]) -> Iterator[tuple[TextShard, Path | None]]:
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
                    f"from other text or with another limit (see {shard.paragraphs[0].text[:40]!r} and on)"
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
            if _SHARD.fullmatch(path.name):
                path.unlink(missing_ok=True)
        return corpus, summary

    def tidy(self) -> None:
        """Remove what stopped workers left, and the record of a run that finished nothing."""
        for path in self.folder.glob("*"):
            if path.name.startswith(DRAFT_PREFIX):
                shutil.rmtree(path, ignore_errors=True)
            if path.name.startswith(_SCRATCH) and path.is_file():
                path.unlink(missing_ok=True)
        if not _read_record(self.folder).get("finished") and not any(self.folder.glob("*.part")):
            (self.folder / _RECORD).unlink(missing_ok=True)

    def _reopen(self, finished: dict[str, Any], digest: str) -> Corpus:
        if finished["input"] != digest:
            raise self._changed("from other text or with another limit")
        corpus = Corpus.load(self.folder.parent)
        if corpus.fingerprint != finished["corpus"]:
            raise FileExistsError(
                f"{self._out} now holds a different corpus. Give another out, or delete it."
            )
        return corpus

    def _name(self, shard: TextShard) -> str:
        return f"{shard.number:07d}-{_digest([self._record['settings'], shard.paragraphs])}.part"

    def _changed(self, how: str) -> ValueError:
        return ValueError(
            f"{self._out} was parsed {how}. Run it as before to go on. "
            "To start again, give another out or delete it."
        )


def differences(before: dict[str, Any], now: dict[str, Any]) -> str:
    """The settings that differ, for a message. Checksums are shortened."""
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    shown = ["parser"] if "parser" in changed else changed
    return "; ".join(f"{key} was {before.get(key)!s:.24} and is {now.get(key)!s:.24}" for key in shown)


def _read_record(folder: Path) -> dict[str, Any]:
    if not (folder / _RECORD).exists():
        return {}
    record = RECORD.read_json(folder / _RECORD)
    if not isinstance(record.get("settings"), dict) or "finished" not in record:
        raise RECORD.damaged(folder / _RECORD, "it lacks its settings")
    return record


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]

"""The finished shards of a run, from which it goes on after being killed.

A shard's file is named for its number and for a hash of its text and of the settings. So whoever writes it,
however often, a name stands for one content, and any other name shows that the input has changed.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...storage import Format, StrPath, TemporaryFolder, exclusive
from ...storage.system import discard, remove
from ...storage.temporary import DRAFT_PREFIX
from ..documents import DocumentTable, table_parquet
from ..fast import Agreement
from ..fields import frame_of, from_parquet
from ..folder import PARTS, check_destination
from ..manifest import MANIFEST
from ..parts import assemble, part_info
from ..provenance import Provenance
from ..store import Store, write_provenance
from .shards import TextShard

RECORD = Format("parsing record", 3)
_RECORD, _LOCK = "parsing.json", "lock"
SAMPLE, FAST_PARSER_FILE = "sample", "fast.parser"  # Beside the corpus, after a fast run.
PIPELINE_COPY = "pipeline.pickle"
_SCRATCH = (DRAFT_PREFIX, ".tasks-", PIPELINE_COPY)  # How the names start of what only a live run needs.
_COUNTS = ("n_documents", "n_sentences", "n_words", "n_split")
_SHARD = re.compile(r"(\d+)-[0-9a-f]+\.part")


@dataclass(frozen=True)
class Summary:
    """What a finished parse made, as `read_summary` gives it.

    Attributes:
        n_documents: The number of documents.
        n_sentences: The number of sentences. Each piece of a sentence that was split counts as one.
        n_words: The number of words.
        n_split: How many sentences were split because they were too long.
        n_empty: How many rows of a table were skipped because they had no text.
        agreement: With `fast`, how well the fast parser agrees with its teacher on sentences that it did not
            learn from.
        cleaned: How many changes of each kind cleaning made, such as `{"apostrophes": 12}`.

    Examples:
        >>> from syntactic_w2v import Corpus
        >>> from syntactic_w2v.corpus.parsing import read_summary
        >>> corpus = Corpus.from_text("The pilot flies.", parser=None, out="parsed")
        >>> summary = read_summary("parsed")
        >>> summary.n_sentences, summary.n_words
        (1, 4)
    """

    n_documents: int
    n_sentences: int
    n_words: int
    n_split: int
    n_empty: int = 0
    agreement: Agreement | None = None
    cleaned: dict[str, int] = field(default_factory=dict, hash=False)


def read_summary(out: StrPath) -> Summary:
    """Read the counts that a finished parse left beside its corpus.

    Args:
        out: The folder that was given as `out` to `Corpus.from_text`, `from_text_files` or `from_table`.

    Returns:
        The counts of what was parsed, split, skipped and cleaned.

    Examples:
        >>> from syntactic_w2v import Corpus
        >>> from syntactic_w2v.corpus.parsing import read_summary
        >>> corpus = Corpus.from_text(["A king sings.", "A pilot flies."], parser=None, out="parsed")
        >>> read_summary("parsed").n_documents
        2
    """
    record = _read_record(Path(out).expanduser() / PARTS)
    if not record.get("finished"):
        raise ValueError(
            f"{out} holds no finished parse. Give the folder that was passed as out= when the text was "
            "parsed. If that parse was stopped, repeat the call to finish it."
        )
    return _summary(record)


def _summary(record: dict[str, Any]) -> Summary:
    agreement = Agreement(**record["taught"]["agreement"]) if "taught" in record else None
    return Summary(**record["finished"]["summary"], agreement=agreement)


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
            folder / _LOCK, f"Another process is parsing into {out}. Wait for it, or give another out."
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
            Store(target)  # A run that was killed as it ended leaves a sound one.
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
        self.out = out
        self._record = _read_record(folder)
        self._found = {
            path.name: int(m[1]) for path in folder.iterdir() if (m := _SHARD.fullmatch(path.name))
        }
        self._names: list[str] = []

    @property
    def is_finished(self) -> bool:
        return bool(self._record.get("finished"))

    @property
    def n_shards(self) -> int:
        """How many `missing` has seen."""
        return len(self._names)

    @property
    def agreement(self) -> dict[str, float] | None:
        return self._record.get("taught", {}).get("agreement")

    @property
    def predates_cleaning(self) -> bool:
        """Whether the work here was begun with a record of version 1 or 2, when no text was cleaned."""
        return "settings" in self._record and "clean" not in self._record["settings"] and self._holds_work()

    def begin(self, settings: dict[str, Any]) -> None:
        """Record `settings`, which must be those of any work that is here."""
        before = self._record.get("settings", {})
        if self.predates_cleaning:
            # Those records' checksum of a pipeline with a sentencizer cannot be made again in another process.
            unknown = ("model", "sentencizer") if "sentencizer" in settings else ()
            before = before | {"clean": False} | {key: settings[key] for key in unknown}
        if not self._holds_work():
            self._record = {"settings": settings, "finished": None}
            self._write()
        elif before != settings and before | {SAMPLE: None} == settings | {SAMPLE: None}:
            raise self._changed("from other text or with another limit")
        elif before != settings:
            changes = differences(before | {SAMPLE: None}, settings | {SAMPLE: None})
            raise self._changed(f"with another pipeline or other options ({changes})")

    def note_taught(self, fingerprint: str, agreement: Agreement, n_split: int) -> None:
        """Record the fast parser, which must be that of any finished shard. Its teacher split `n_split`."""
        if self._found and self._record.get("taught", {}).get("parser") != fingerprint:
            raise self._changed(f"with another {FAST_PARSER_FILE} than it has now")
        self._record["taught"] = {"parser": fingerprint, "agreement": agreement._asdict(), "n_split": n_split}
        self._write()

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

    def finish(
        self,
        lang: str | None,
        parser: str,
        documents: DocumentTable | None = None,
        n_empty: int = 0,
        changes: Mapping[str, int] | None = None,
        provenance: Provenance | None = None,
    ) -> tuple[Store, Summary]:
        """Merge the shards into the corpus, and delete them once it is safely written. `changes` are cleaning's."""
        if self.is_finished:
            store = self._reopen(documents)
            if provenance is not None:
                store = _with_files_renamed(store, provenance)
        else:
            parts = [self.folder / name for name in self._names]
            infos = [part_info(part) for part in parts]
            counts = {key: sum(info[key] for info in infos) for key in _COUNTS} | {"n_empty": n_empty}
            counts["n_split"] += self._record.get("taught", {}).get("n_split", 0)
            cleaned = self._record["settings"].get("clean", False)
            store = assemble(
                parts,
                self.out,
                lang=lang,
                parser=parser,
                documents=documents,
                cleaned=cleaned,
                provenance=provenance,
            )
            self._record["finished"] = {
                "input": digest(self._names),
                "corpus": store.fingerprint,
                "summary": counts | {"cleaned": dict(changes or {})},
            }
            self._write()
        for path in self.folder.iterdir():
            if _SHARD.fullmatch(path.name):
                discard(path)
        return store, _summary(self._record)

    def tidy(self) -> None:
        """Remove what stopped workers left, and the record of a run that finished nothing."""
        for path in self.folder.glob("*"):
            if path.name.startswith(DRAFT_PREFIX):
                shutil.rmtree(path, ignore_errors=True)
            if path.name.startswith(_SCRATCH) and path.is_file():
                discard(path)
        if not self._holds_work():
            remove(self.folder / _RECORD)

    def _holds_work(self) -> bool:
        has_sample = self.out is not None and (self.out / SAMPLE / PARTS / _RECORD).exists()
        return self.is_finished or has_sample or any(self.folder.glob("*.part"))

    def _write(self) -> None:
        RECORD.write_json(self.folder / _RECORD, self._record)

    def _reopen(self, documents: DocumentTable | None) -> Store:
        if self._record["finished"]["input"] != digest(self._names):
            raise self._changed("from other text or with another limit")
        store = Store(self.folder.parent)
        if store.fingerprint != self._record["finished"]["corpus"]:
            raise FileExistsError(f"{self.out} now holds a different corpus. Give another out, or delete it.")
        stored = store.document_table()
        if documents is not None and not _same_table(
            stored, table_parquet(documents), self.predates_cleaning
        ):
            raise ValueError(
                f"{self.out} was parsed from this text, but with other columns beside it. To change them without "
                "parsing again, use Corpus.load(out).with_documents(table)."
            )
        return store

    def _name(self, shard: TextShard) -> str:
        paragraphs = [paragraph[:4] for paragraph in shard.paragraphs]  # The fields that version 1 had.
        return f"{shard.number:07d}-{digest([self._record['settings'], paragraphs])}.part"

    def _changed(self, how: str) -> ValueError:
        return ValueError(
            f"{self.out} was parsed {how}. To go on, repeat the call with the text and the options that it "
            "first had. To start again, give another out or delete that folder."
        )


def _with_files_renamed(store: Store, provenance: Provenance) -> Store:
    """A finished run's corpus, with the names that the files of its text have now."""
    if np.array_equal(store.provenance.file_names, provenance.file_names):
        return store
    write_provenance(store.folder, provenance)
    if store.manifest.provenance:
        discard(store.folder / store.manifest.provenance[0])
    return Store(store.folder)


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
    return {key: value for key, value in record.items() if key not in ("format", "version")}


def _same_table(stored: bytes | None, given: bytes, is_old: bool) -> bool:
    """Equal tables need not be equal Parquet.

    A run that `is_old`, with a record of version 1 or 2, read some columns as other types and others not at all.
    Those cannot be compared.
    """
    if stored is None or stored == given:
        return is_old or stored == given
    before, now = from_parquet(stored), from_parquet(given)
    if is_old:
        alike = [field.name for field in before.schema if field in list(now.schema)]
        before, now = before.select(alike), now.select(alike)
    return before.equals(now) or frame_of(before).equals(frame_of(now))


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]

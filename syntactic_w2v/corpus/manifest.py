"""corpus.json: what a corpus holds, and in which files."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from ..errors import FormatError
from .sealed import CORPUS, Seal, digest_of

MANIFEST = "corpus.json"
DATA_FILE = re.compile(r"(shard|strings)-[0-9a-f]{32}\.npz")


class ShardEntry(NamedTuple):
    name: str
    size: int
    n_sentences: int
    n_words: int


@dataclass(frozen=True)
class Manifest:
    parsed: bool
    columns: list[str]
    n_skipped: int
    n_strings: dict[str, int]
    strings: Seal
    shards: list[ShardEntry]

    @property
    def files(self) -> dict[str, int]:
        """The size of each file that the corpus needs."""
        return {self.strings.name: self.strings.size} | {shard.name: shard.size for shard in self.shards}

    @property
    def fingerprint(self) -> str:
        return digest_of(
            [self.parsed, self.columns, self.strings.name, [shard.name for shard in self.shards]]
        )

    def write(self, folder: Path) -> None:
        content = asdict(self)
        CORPUS.write_json(folder / MANIFEST, {"checksum": digest_of(content), **content})

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The manifest of `folder`, if it is sound and its files are there, each at its size."""
        if not folder.exists():
            raise FileNotFoundError(f"There is no saved corpus at {folder}.")
        if not (folder / MANIFEST).is_file():
            raise FormatError(
                f"{folder} is not a saved corpus, or was never finished: it has no {MANIFEST}. "
                "To read CoNLL-U, use Corpus.from_conllu."
            )
        content = CORPUS.read_json(folder / MANIFEST)
        try:
            manifest = cls(
                parsed=bool(content["parsed"]),
                columns=[str(column) for column in content["columns"]],
                n_skipped=int(content["n_skipped"]),
                n_strings={table: int(n) for table, n in content["n_strings"].items()},
                strings=Seal(*content["strings"]),
                shards=[ShardEntry(name, *map(int, counts)) for name, *counts in content["shards"]],
            )
            if digest_of(asdict(manifest)) != content["checksum"]:
                raise ValueError("it does not match its checksum")
            manifest._check_files(folder)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise CORPUS.damaged(folder / MANIFEST, error) from error
        return manifest

    def _check_files(self, folder: Path) -> None:
        if not self.shards or not all(
            0 < shard.n_sentences <= shard.n_words < 2**31 for shard in self.shards
        ):
            raise ValueError("its counts are impossible")
        for name, size in self.files.items():
            if not DATA_FILE.fullmatch(name) or not (folder / name).is_file():
                raise ValueError(f"{name} is missing")
            if (found := (folder / name).stat().st_size) != size:
                raise ValueError(f"{name} has {found:,} bytes, not {size:,}")

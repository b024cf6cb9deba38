"""Parts: blocks read independently of each other, on their way to being merged into a corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..arguments import one_of
from ..progress import progress_bar
from ..storage import Format, StrPath, load_archive, save_archive
from ._conllu import ConlluReader
from ._tokens import TokenReader
from .blocks import Block, narrowed
from .faults import MESSAGES, SKIP_HINT, MixedTreesError, Place
from .writer import Writer

PART = Format("part of a corpus", 1)
PART_WORDS = 1 << 18


@dataclass
class Findings:
    """What reading found besides sentences: the first place of each sort, and the first fault's message."""

    n_skipped: int = 0
    places: dict[str, Place] = field(default_factory=dict)  # Of "fault", "tree" and "treeless".
    message: str = ""

    def add(self, later: "Findings") -> None:
        self.n_skipped += later.n_skipped
        self.places = later.places | self.places
        self.message = self.message or later.message

    def raise_fault(self, hint: str = "") -> None:
        if "fault" in self.places:
            raise self.places["fault"].error(self.message + hint)

    def raise_mixture(self) -> None:
        if "tree" in self.places and "treeless" in self.places:
            message = f"This sentence has no heads, but the one at {self.places['tree']} has.{SKIP_HINT}"
            raise MixedTreesError(*self.places["treeless"].error(message).args)


@dataclass(frozen=True)
class Part:
    block: Block
    findings: Findings

    def save(self, path: StrPath, info: Mapping[str, Any] | None = None) -> Path:
        arrays = {name: narrowed(values) for name, values in self.block.arrays.items()}
        counts = {"n_sentences": len(arrays["length"]), "n_words": len(arrays["form"])}
        for name, (text, offsets) in self.block.tables.items():
            arrays |= {f"{name}:text": text, f"{name}:offsets": offsets}
        content = {
            "info": {**(info or {}), **counts, "n_skipped": self.findings.n_skipped},
            "findings": vars(self.findings),
            "tables": list(self.block.tables),
        }
        save_archive(path, PART, content, arrays)
        return Path(path)

    @classmethod
    def load(cls, path: StrPath) -> "Part":
        content, arrays = load_archive(path, PART)
        tables = {
            name: (arrays.pop(f"{name}:text"), arrays.pop(f"{name}:offsets")) for name in content["tables"]
        }
        findings = Findings(**content["findings"])
        findings.places = {sort: Place(*place) for sort, place in findings.places.items()}
        return cls(Block(arrays, tables), findings)


def feed(reader: ConlluReader | TokenReader, data: bytes, before: Place) -> Findings:
    """Give `reader` the whole sentences that follow the line `before`."""
    n_skipped = reader.n_skipped
    reader.feed(data)
    lines, message = {"tree": reader.tree_line, "treeless": reader.treeless_line}, ""
    if reader.fault:
        kind, lines["fault"], text, number = reader.fault
        message = MESSAGES[kind].format(text=text, n=number, s="s" * (number != 1))
    places = {sort: before._replace(line=before.line + line) for sort, line in lines.items() if line}
    return Findings(reader.n_skipped - n_skipped, places, message)


def read_part(conllu: bytes, name: str, on_error: str = "raise") -> Part:
    """The sentences of `conllu`, which errors call `name`."""
    skip = one_of("on_error", on_error, ("raise", "skip")) == "skip"
    reader = ConlluReader(skip=skip)
    findings = feed(reader, conllu, Place(name, 0, 0))
    if not skip:
        findings.raise_fault()
    return Part(reader.block(), findings)


def token_parts(sentences: Iterator[Iterable[str]], progress: bool | None) -> Iterator[Part]:
    number = 0
    with progress_bar("Reading", None, "words", progress) as bar:
        while True:
            reader = TokenReader()
            number += reader.take(sentences, number, PART_WORDS)
            bar.update(reader.n_words)
            yield Part(reader.block(), Findings())
            if reader.n_words < PART_WORDS:
                return


def write_part(
    conllu: bytes,
    path: StrPath,
    *,
    name: str = "parser output",
    on_error: str = "raise",
    info: Mapping[str, Any] | None = None,
) -> Path:
    """Check `conllu` and save it atomically, with any `info` that JSON holds."""
    return read_part(conllu, name, on_error).save(path, info)


def part_info(path: StrPath) -> dict[str, Any]:
    """The `info` of a part whose checksums hold, with `n_sentences`, `n_words` and `n_skipped`."""
    return load_archive(path, PART)[0]["info"]


def merge(parts: Iterable[Part], folder: Path, empty: str) -> Findings:
    """Write a corpus of `parts` into `folder`. `empty` is the error if they hold no sentence."""
    writer, findings = Writer(folder), Findings()
    for part in parts:
        findings.add(part.findings)
        findings.raise_mixture()
        writer.add(part.block)
    if not writer.n_words:
        findings.raise_fault(" Every sentence was skipped, so there is no corpus.")
        raise ValueError(empty)
    writer.finish(findings.n_skipped)
    return findings

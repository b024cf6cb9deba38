"""The data that `input_options` name."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..corpus import Corpus, open_plain_text
from ..corpus.faults import Remedies
from ..corpus.inputs import find_treebanks, matching_paths
from ..corpus.opening import is_saved, open_view
from ..pairs import Pairs
from ..storage import StrPath
from .options import taken

_REMEDIES = Remedies(
    skip=" To drop such sentences, compile it first: syntactic-w2v compile --on-error skip.",
    columns="pass --columns {}",
    names="ID,FORM,...",
    otherwise=" If it is not a treebank, give plain text as --text, and a pair file as --pairs.",
)


def expanded(patterns: Sequence[str]) -> list[str]:
    """Each glob's matches, as a shell gives them, though not on Windows. Any other name stays as it is written."""
    names: list[str] = []
    for pattern in patterns:
        matches = [] if os.path.exists(pattern) else matching_paths(pattern)
        names += map(str, matches) if matches else [pattern]
    return names


def open_treebanks(paths: Sequence[StrPath], reading: dict[str, Any], options: dict[str, Any]) -> Corpus:
    """A saved corpus or treebanks, by the `treebank_options` in `reading` and the workers in `options`."""
    source = paths[0] if len(paths) == 1 else list(map(Path, paths))
    running: dict[str, Any] = {name: options.get(name) for name in ("workers", "progress")}
    return Corpus(open_view(source, **reading, **running, remedies=_REMEDIES))


class Input:
    """A corpus, plain text or a pair file. It takes its own options out of `options`.

    Attributes:
        files: Everything that will be read, which no output may replace.
    """

    def __init__(self, options: dict[str, Any]) -> None:
        paths = options.pop("paths")
        self._text, self._pairs = options.pop("text", None), options.pop("pairs", None)
        self._clean = options.pop("clean", None)
        self._vocabularies = taken(options, ("word_vocabulary", "context_vocabulary"))
        self._reading = taken(options, ("lang", "columns", "encoding"))
        self.is_pair_file = self._pairs is not None
        if bool(paths) + (self._text is not None) + self.is_pair_file != 1:
            raise click.UsageError("Give one of: a corpus, --text FILE, --pairs FILE.")
        if self._clean is not None and self._text is None:
            raise click.UsageError(
                "--clean and --no-clean go with --text. Other input is taken as it is written."
            )
        if self._vocabularies and not self.is_pair_file:
            raise click.UsageError(
                "--word-vocabulary and --context-vocabulary are read, and go with --pairs."
            )
        self._saved = Path(paths[0]).expanduser() if len(paths) == 1 and is_saved(paths[0]) else None
        self._conllu = (
            [Path(file.path) for file in find_treebanks(paths)] if paths and not self._saved else []
        )
        if self._reading.get("columns") and not self._conllu:
            raise click.UsageError("--columns describes a treebank's files, and goes with those.")
        if self._reading.get("lang") and self.is_pair_file:
            raise click.UsageError("--lang goes with a corpus. Pairs are taken as they are written.")
        if "executor" in options and not self._saved:
            raise click.UsageError(
                "--scheduler needs a compiled corpus. Make one with: syntactic-w2v compile FILES --out FOLDER"
            )
        stored = self._saved.iterdir() if self._saved else self._conllu
        self.files = [*stored, self._text, self._pairs, *self._vocabularies.values()]

    def open(self, options: dict[str, Any]) -> Corpus | Pairs:
        """Read it. A pair file takes the minimum counts out of `options`."""
        running: dict[str, Any] = {name: options.get(name) for name in ("workers", "progress")}
        encoding = self._reading.get("encoding") or "utf-8"
        if self._text is not None:
            lang, clean = self._reading.get("lang"), self._clean is not False
            return open_plain_text(self._text, lang=lang, clean=clean, encoding=encoding, **running)
        if self._pairs is None:
            return open_treebanks([self._saved] if self._saved else self._conllu, self._reading, options)
        least = taken(options, ("min_count", "context_min_count"))
        return Pairs.from_file(self._pairs, encoding=encoding, **self._vocabularies, **least, **running)

"""The data that `input_options` name."""

from pathlib import Path
from typing import Any

import click

from ..corpus import Corpus, open_corpus, open_plain_text
from ..corpus.inputs import find_files
from ..corpus.opening import is_saved
from ..pairs import Pairs
from .options import taken


class Input:
    """A corpus, plain text or a pair file. It takes its own options out of `options`.

    Attributes:
        files: Everything that will be read, which no output may replace.
    """

    def __init__(self, options: dict[str, Any]) -> None:
        paths = options.pop("paths")
        self._text, self._pairs = options.pop("text", None), options.pop("pairs", None)
        self._vocabularies = taken(options, ("word_vocabulary", "context_vocabulary"))
        self.is_pair_file = self._pairs is not None
        if bool(paths) + (self._text is not None) + self.is_pair_file != 1:
            raise click.UsageError("Give one of: a corpus, --text FILE, --pairs FILE.")
        if self._vocabularies and not self.is_pair_file:
            raise click.UsageError(
                "--word-vocabulary and --context-vocabulary are read, and go with --pairs."
            )
        self._saved = Path(paths[0]).expanduser() if len(paths) == 1 and is_saved(paths[0]) else None
        self._conllu = find_files(paths) if paths and not self._saved else []
        if "executor" in options and not self._saved:
            raise click.UsageError(
                "--scheduler needs a compiled corpus. Make one with: syntactic-w2v compile"
            )
        stored = self._saved.iterdir() if self._saved else self._conllu
        self.files = [*stored, self._text, self._pairs, *self._vocabularies.values()]

    def open(self, options: dict[str, Any]) -> Corpus | Pairs:
        """Read it. A pair file takes the minimum counts out of `options`."""
        running: dict[str, Any] = {name: options.get(name) for name in ("workers", "progress")}
        if self._text is not None:
            return open_plain_text(self._text, **running)
        if self._pairs is None:
            return open_corpus(self._saved or self._conllu, **running)
        least = taken(options, ("min_count", "context_min_count"))
        return Pairs.from_file(self._pairs, **self._vocabularies, **least, **running)

"""The `Corpus` class, and the ways to make one."""

import operator
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np

from ..arguments import one_of, whole_number
from ..storage import StrPath, open_output
from ..tasks import thread_count
from .batch import Batch, column_strings
from .compiler import Reading, compile_files
from .export import check_forms, conllu_text
from .folder import check_destination, refuse_parsed, replacing
from .inputs import find_files
from .parts import Findings, Part, merge, read_part, token_parts
from .sampling import chosen_blocks
from .sentence import Sentence, read_sentences
from .store import Store
from .writer import build

_BATCH_WORDS = 1 << 14  # Turned into strings at a time.
_EMPTY = "The corpus has no sentences."


class Corpus:
    """Sentences as integer columns in mapped files. Immutable, and safe to read from many threads.

    Make one with a `from_` method or `load`. Without `out`, it lives in a temporary folder that is
    removed with it.
    """

    def __init__(self, store: Store) -> None:
        if not isinstance(store, Store):
            raise TypeError("Make a Corpus with Corpus.from_conllu, from_text, from_tokens or load.")
        self._store = store
        self._bounds: dict[int, np.ndarray] = {}

    @classmethod
    def from_conllu(
        cls,
        source: StrPath | Iterable[StrPath],
        *,
        out: StrPath | None = None,
        on_error: Literal["raise", "skip"] = "raise",
        workers: int | None = None,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> "Corpus":
        """Compile CoNLL-U: a file (plain, .gz, .bz2 or .xz), a folder, a glob, or a list of those.

        A faulty sentence is an `InputError` with its file and line. With `on_error="skip"` it is dropped,
        counted in `n_skipped` and reported in a warning. `workers` threads read, by default one for each
        core, unless there is an `executor`, whose workers must see the files and `out`.
        """
        reading = Reading(skip=one_of("on_error", on_error, ("raise", "skip")) == "skip")
        if executor is not None and out is None:
            raise ValueError("With an executor, give `out`: a folder that its workers can see too.")
        files, threads = find_files(source), thread_count(workers)
        findings = Findings()
        store = build(
            out,
            lambda folder: findings.add(compile_files(files, folder, reading, threads, executor, progress)),
        )
        if n := findings.n_skipped:
            first = findings.places["fault"].error(findings.message)
            warnings.warn(f"Skipped {n:,} faulty sentence{'s' * (n > 1)}. The first: {first}", stacklevel=2)
        return cls(store)

    @classmethod
    def from_tokens(
        cls, sentences: Iterable[Iterable[str]], *, out: StrPath | None = None, progress: bool | None = False
    ) -> "Corpus":
        """A corpus without trees, from lists of any strings, read once. Empty lists are left out."""
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(
                f"Expected lists of tokens; got {sentences!r:.80}. "
                "Use Corpus.from_conllu for a file, or Corpus.from_text for text."
            )
        iterator = iter(sentences)
        empty = "The token lists hold no words."
        if iterator is sentences:
            empty += " A generator can be read only once: if this one was used before, make a new one."
        return _from_parts(token_parts(iterator, progress), out, empty)

    @classmethod
    def from_text(
        cls,
        texts: Iterable[str | Sequence[str] | Sequence[Sequence[str]]] | str,
        lang: str = "en",
        *,
        out: StrPath | None = None,
        parser: str = "stanza",
        package: str | None = None,
        model_dir: StrPath | None = None,
        pipeline: Any = None,
        pretokenized: bool = False,
        max_sentence_length: int = 200,
        shard_size: int = 100_000,
        limit: int | None = None,
        workers: int | None = None,
        threads: int = 1,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> "Corpus":
        """Parse `texts`, each a document, with the `parser` "stanza" or "spacy", or with your own `pipeline`.

        With `out`, a run that was stopped goes on from its finished shards, of `shard_size` characters each.
        Sentences of over `max_sentence_length` words are split, and `limit` counts documents. `threads` is how
        many each worker gives its parser.
        """
        from .parsing import from_text

        return from_text(
            texts, lang, out=out, parser=parser, package=package, model_dir=model_dir, pipeline=pipeline,
            pretokenized=pretokenized, max_sentence_length=max_sentence_length, shard_size=shard_size,
            limit=limit, workers=workers, threads=threads, executor=executor, progress=progress,
        )  # fmt: skip

    @classmethod
    def from_text_files(
        cls,
        paths: StrPath | Iterable[StrPath],
        lang: str = "en",
        *,
        field: str | None = None,
        document: str = "paragraph",
        **options: Any,
    ) -> "Corpus":
        """Parse text files, or the `field` of JSON Lines, with the `options` of `from_text`.

        `paths` is a file (compressed too), a folder, a glob, or a list of those. `document` says what part of
        a text file is one document.
        """
        from .parsing import from_text_files

        return from_text_files(paths, lang, field=field, document=document, **options)

    @classmethod
    def from_docs(cls, docs: Iterable[Any], *, out: StrPath | None = None) -> "Corpus":
        """A corpus of Stanza or spaCy documents that are already parsed."""
        from .parsing import from_docs

        return from_docs(docs, out=out)

    @classmethod
    def load(cls, path: StrPath) -> "Corpus":
        """Open a saved corpus. Damage is a `FormatError`, now or when the damaged column is first read."""
        return cls(Store(Path(path).expanduser().resolve()))

    def save(self, path: StrPath) -> None:
        """Copy the corpus to a folder that is new, empty, or a corpus, which is replaced atomically."""
        folder = check_destination(path)
        if folder != self.path:
            refuse_parsed(path)
        with replacing(folder) as draft:
            self._store.copy_to(draft)

    def to_conllu(self, path: StrPath) -> None:
        """Write one CoNLL-U file, compressed as its suffix says. MISC and most comments are not kept."""
        if not self.parsed:
            check_forms(self.strings("form"))
        with open_output(path) as stream:
            for start, stop in pairwise(self.bounds(_BATCH_WORDS).tolist()):
                stream.write(conllu_text(self.span(start, stop)).encode())

    def sample(self, n: int, *, seed: int | None = 0, out: StrPath | None = None) -> "Corpus":
        """A new corpus of `n` different sentences, drawn evenly, in their order here. `seed=None` draws anew."""
        n = whole_number("n", n, 1, self.n_sentences)
        chosen = np.sort(np.random.default_rng(seed).choice(self.n_sentences, n, replace=False))
        return _from_parts((Part(block, Findings()) for block in chosen_blocks(self._store, chosen)), out)

    @property
    def n_sentences(self) -> int:
        return int(self._store.sentence_starts[-1])

    @property
    def n_words(self) -> int:
        """Syntactic words, punctuation included: multiword tokens and empty nodes do not count."""
        return int(self._store.word_starts[-1])

    @property
    def n_skipped(self) -> int:
        """How many faulty sentences `on_error="skip"` dropped."""
        return self._store.manifest.n_skipped

    @property
    def columns(self) -> frozenset[str]:
        """The columns that hold anything. "head" is among them if there are trees."""
        return self._store.columns

    @property
    def parsed(self) -> bool:
        """False if the corpus was made from token lists."""
        return self._store.manifest.parsed

    @property
    def fingerprint(self) -> str:
        """A hash of the content, whatever files it came from."""
        return self._store.fingerprint

    @property
    def path(self) -> Path | None:
        """The folder that the corpus is read from, unless that is temporary."""
        return None if self._store.owner else self._store.folder

    def strings(self, column: str) -> list[str]:
        """The strings of `column`, in order of first occurrence. The list is shared: do not change it."""
        return column_strings(self._store, column)

    def bounds(self, max_words: int) -> np.ndarray:
        """Sentence numbers, from 0 to `n_sentences`, that cut it into runs of about `max_words` words.

        A run starts at the first sentence that starts at or after each multiple of `max_words`.
        """
        step = min(whole_number("max_words", max_words, 1), self.n_words)
        if step not in self._bounds:
            self._bounds[step] = self._store.bounds(step)
        return self._bounds[step]

    def span(self, start: int, stop: int) -> Batch:
        """The sentences from `start` up to `stop`, as columns."""
        start = whole_number("start", start, 0, self.n_sentences)
        return Batch(self._store, start, whole_number("stop", stop, start, self.n_sentences))

    def __len__(self) -> int:
        return self.n_sentences

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...
    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        if isinstance(index, slice):
            numbers = range(self.n_sentences)[index]
            if numbers and numbers.step == 1:
                return list(read_sentences(self.span(numbers.start, numbers.stop)))
            return [self[number] for number in numbers]
        if not -self.n_sentences <= operator.index(index) < self.n_sentences:
            raise IndexError(f"There is no sentence {index} in a corpus of {self.n_sentences:,}.")
        number = operator.index(index) % self.n_sentences
        return next(read_sentences(self.span(number, number + 1)))

    def __iter__(self) -> Iterator[Sentence]:
        step = max(1, _BATCH_WORDS * self.n_sentences // self.n_words)
        for start in range(0, self.n_sentences, step):
            yield from read_sentences(self.span(start, min(start + step, self.n_sentences)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._store,)

    def __repr__(self) -> str:
        trees = "with" if "head" in self.columns else "without"
        return f"<Corpus of {self.n_sentences:,} sentences and {self.n_words:,} words, {trees} trees>"


def assemble(parts: Iterable[StrPath], out: StrPath | None) -> Corpus:
    """The corpus of the files that `write_part` wrote, in this order."""
    return Corpus(build(out, lambda folder: merge(map(Part.load, parts), folder, _EMPTY), by_parser=True))


def from_conllu_bytes(
    chunks: Iterable[bytes], out: StrPath | None = None, *, name: str = "CoNLL-U"
) -> Corpus:
    """The corpus of `chunks`, each of whole sentences. Errors give `name`, and the line within the chunk."""
    return _from_parts((read_part(chunk, name) for chunk in chunks), out)


def _from_parts(parts: Iterable[Part], out: StrPath | None, empty: str = _EMPTY) -> Corpus:
    return Corpus(build(out, lambda folder: merge(parts, folder, empty)))

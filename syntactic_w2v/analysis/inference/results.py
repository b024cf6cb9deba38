"""What a comparison, a timeline and a regression share: a record of how they were made, saving, and the page."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from html import escape
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast

import numpy as np

from ...arguments import whole_number
from ...corpus import Corpus, open_corpus
from ...evaluation.tables import Table, Tabular, printable
from ...models.catalogue import pair_options_of
from ...models.keyed import keyed_vectors
from ...native.arithmetic import one_blas_thread
from ...release import release
from ...storage import Format, StrPath, load_archive, save_archive, write_text
from ...storage.archive import Stored
from ..pages.page import Page
from .examples import Examples
from .units import Units
from .uses import UseReader, background_options

Answer = TypeVar("Answer", bound=Table)

LEADING = 50

_NAMED = 5  # Of the words whose details a file holds, in a message.

_UNIT_ARRAYS = "bounds", "row", "side", "unit", "stratum", "starts", "stops"
_RUNNING = "workers", "progress", "executor", "callbacks"


class Record(NamedTuple):
    """How a result was made.

    Attributes:
        settings: The arguments that decided it, with the defaults filled in. The seed is among them.
        model: The options of the model from which uses were made, or None if vectors were given.
        fingerprints: The `Corpus.fingerprint` of each corpus.
        release: The version of syntactic-w2v, with a hash of its code.
        unit, n_units: What was shuffled, such as "documents", and how many there are.
        notes: What else was done that bears on the answer, in sentences.
    """

    settings: dict[str, Any]
    model: dict[str, Any] | None
    fingerprints: list[str]
    release: str
    n_words: int
    unit: str
    n_units: int
    notes: list[str]

    @classmethod
    def of(
        cls,
        corpora: Sequence[Corpus],
        reader: UseReader,
        settings: Mapping[str, Any],
        options: Mapping[str, Any] | None,
        notes: Iterable[str] = (),
    ) -> "Record":
        """From the corpora as the user gave them, and the `options` of the background model, if one was trained."""
        units, spelling, model = reader.units, reader.finder.options.settings, None
        if options is not None:
            settings = {**settings, "seed": options["seed"]}
            model = {
                name: value
                for name, value in background_options(units.text, options).items()
                if name not in (*spelling, *_RUNNING, "window") and not callable(value)
            }
        return cls(
            plain({**settings, **spelling}),
            plain(model),
            [corpus.fingerprint for corpus in corpora],
            release(),
            units.corpus.n_words,
            units.kind,
            units.n_units,
            [*units.notes, *notes],
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(Tabular):
    """A finding that can show its evidence, describe its method, and be saved.

    Attributes:
        record: How it was made.
    """

    _FORMAT: ClassVar[Format]

    record: Record
    _reader: UseReader | None = None
    _answers: dict[str, Table] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that decided the result, with the defaults filled in."""
        return self.record.settings

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done that bears on the answer, in sentences."""
        return tuple(self.record.notes)

    @property
    def unit(self) -> str:
        """What was shuffled, such as "documents"."""
        return self.record.unit

    def method(self) -> str:
        """A paragraph for the method section of a paper, with the figures and settings of this result.

        Returns:
            Plain text.
        """
        record, settings = self.record, self.settings
        around = f"the context {settings['context']}, with words read as {settings['token']!r}"
        if record.model is None:
            uses = f"Each use of a word was represented by given vectors of its contexts ({around})."
        else:
            options = ", ".join(f"{name}={value}" for name, value in record.model.items() if name != "seed")
            uses = (
                f"One word2vec model was trained on all of it, without the documents' fields ({around}; {options}). "
                "Each use of a word was represented by the sum of the vectors of its contexts, with frequent contexts "
                "weighted down (Arora et al. 2017)."
            )
        fingerprints = ", ".join(each[:12] for each in record.fingerprints)
        sentences = [
            f"The text has {record.n_words:,} words in {record.n_units:,} {record.unit}.",
            uses,
            self._method(),
            *self._facts(),
            f"The analysis used syntactic-w2v {record.release} with seed {settings['seed']}, on text with the "
            f"fingerprint{'s' * (len(record.fingerprints) > 1)} {fingerprints}.",
        ]
        return " ".join(sentences)

    def save_html(self, path: StrPath, *, words: Iterable[str] = (), topn: int = LEADING) -> None:
        """Write one page with no script or outside file, with details of `words` and of the `topn` leading words.

        Args:
            path: The file to write, which is replaced if it exists.
            words: Words to show in detail, besides the leading ones.
            topn: How many of the leading words to show in detail. By default it is 50.
        """
        write_text(path, self._checked_page(words, topn).as_html(self._facts(), self.method()))

    def save(self, path: StrPath, *, words: Iterable[str] = (), topn: int = LEADING) -> None:
        """Write one file without pickle, for `load`.

        It holds the sentences and neighbours that `save_html` would show with these arguments, and any others that
        were asked for. It can also give fewer of each. It does not hold the corpus.

        Args:
            path: The file to write, which is replaced if it exists.
            words: Words to keep in detail, besides the leading ones.
            topn: How many of the leading words to keep in detail. By default it is 50.
        """
        self._checked_page(words, topn)
        content, arrays = self._stored()
        content = {"result": content, "record": self.record._asdict()}
        content["answers"] = {question: asdict(answer) for question, answer in self._answers.items()}
        if self._reader is not None:
            vectors, units = self._reader.vectors, self._reader.units
            content["reader"] = {"contexts": vectors.index_to_key, "scale": self._reader.scale}
            arrays = arrays | {f"units.{name}": getattr(units, name) for name in _UNIT_ARRAYS}
            arrays["contexts"] = vectors.vectors
        save_archive(path, self._FORMAT, content, arrays)

    @classmethod
    def load(cls, path: StrPath, corpus: Any = None, **options: Any) -> Self:
        """Open what `save` wrote.

        Args:
            path: The file.
            corpus: The corpus that it was made from, or for a comparison the corpora, as they were given. Without
                it, only the words whose details were saved have sentences and neighbours.
            **options: `workers`, `progress`, and what a file cannot hold, such as a function given as `rewrite`.

        Returns:
            The result.
        """
        content, arrays = load_archive(path, cls._FORMAT)
        try:
            record = Record(**content["record"])
            answers = {
                question: (Examples if "summaries" in answer else Table)(**answer)
                for question, answer in content["answers"].items()
            }
            own = cls._restored(content["result"], arrays)
        except (KeyError, TypeError) as error:
            raise cls._FORMAT.damaged(path, repr(error)) from error
        reader = None if corpus is None else _reader(path, record, (content, arrays), corpus, options)
        return cls(**own, record=record, _reader=reader, _answers=answers)

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *map(printable, self.notes)])

    def _repr_html_(self) -> str:
        return f'{super()._repr_html_()}<p class="tex2jax_ignore mathjax_ignore">{escape(" ".join(self.notes))}</p>'

    def _facts(self) -> list[str]:
        """The sentences of the notes without their advice on arguments, for a reader who does not run the code."""
        return [each for note in self.notes for each in re.split(r"(?<=\.) ", note) if "=" not in each]

    def _method(self) -> str:
        """The sentences of `method` on what was done with the uses."""
        raise NotImplementedError

    def _page(self, words: list[str], topn: int) -> Page:
        """The page. Whatever it needs of the corpus must come through `_answer`, so that `save` keeps it."""
        raise NotImplementedError

    def _stored(self) -> Stored:
        """The subclass's own fields, as what JSON holds and as arrays."""
        raise NotImplementedError

    @classmethod
    def _restored(cls, content: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, Any]:
        """Those fields again, by name."""
        raise NotImplementedError

    def _answer(self, question: tuple[str | int, ...], compute: Callable[[UseReader], Answer]) -> Answer:
        """A table that needs the corpus. It is kept, and saved under `question`, so its rows must suit JSON.

        A question is a method's name and a word. It may end in the most rows to give for each side, best first.
        """
        key = json.dumps(question)
        if key not in self._answers:
            if self._reader is None:
                return cast(Answer, self._from_saved(question))
            with one_blas_thread():
                self._answers[key] = compute(self._reader)
        return cast(Answer, self._answers[key])

    def _from_saved(self, question: tuple[str | int, ...]) -> Table:
        """The answer, cut from one that was saved with another number of rows."""
        method, word, n = question[0], question[1], question[-1]
        saved = {tuple(json.loads(key)): answer for key, answer in self._answers.items()}
        sizes = [each[-1] for each in saved if each[:-1] == question[:-1]]
        if isinstance(n, int) and sizes:
            most = max(sizes)
            answer, seen, rows = saved[(*question[:-1], most)], Counter[str](), []
            for row in answer.rows:
                seen[side := row["side" if "side" in row else "corpus"]] += 1
                if seen[side] <= n:
                    rows.append(row)
            if n <= most or max(seen.values(), default=0) < most:  # Or there were no more to save.
                return replace(answer, rows=rows)
            raise self._no_corpus(
                f"holds the {method} of {word!r:.80} only up to {most} on each side",
                f"Ask for {most} or fewer.",
            )
        held = list(dict.fromkeys(each[1] for each in saved if each[0] == method))
        names = ", ".join(held[:_NAMED]) + f" and {len(held) - _NAMED:,} more" * (len(held) > _NAMED)
        raise self._no_corpus(
            f"does not hold the {method} of {word!r:.80}" + f", but only of {names}" * bool(held),
            f"A file keeps only the leading words in detail, and those given as in save(path, words=[{word!r:.80}]).",
        )

    def _uses(self, wanted: str) -> UseReader:
        """The reader, for what a message calls `wanted`."""
        if self._reader is None:
            raise self._no_corpus(f"does not hold {wanted}")
        return self._reader

    def _no_corpus(self, lack: str, *advice: str) -> ValueError:
        cause = f"This {self._FORMAT.name} was loaded without its corpus, and the file {lack}."
        remedy = f"To get the rest, open it with {type(self).__name__}.load(path, corpus=...)."
        return ValueError(" ".join([cause, *advice, remedy]))

    def _checked_page(self, words: Iterable[str], topn: int) -> Page:
        return self._page([words] if isinstance(words, str) else list(words), whole_number("topn", topn, 0))


def _reader(path: StrPath, record: Record, stored: Stored, corpus: Any, options: dict[str, Any]) -> UseReader:
    """The reader that a saved result was made with. Its units are the saved ones, whatever the fields now say."""
    content, arrays = stored
    if "reader" not in content:
        raise ValueError(f"{path} was saved from a result that had no corpus. Open the first file instead.")
    given = list(corpus.values()) if isinstance(corpus, Mapping) else corpus
    are_several = len(record.fingerprints) > 1 and isinstance(given, list | tuple)
    corpora = list(map(open_corpus, given if are_several else [corpus]))
    if (found := [each.fingerprint for each in corpora]) != record.fingerprints:
        wanted, got = (", ".join(each[:12] for each in own) for own in (record.fingerprints, found))
        raise ValueError(
            f"{path} was made from other text: its fingerprints are {wanted}, and those given are {got}. Give the "
            "same corpus, or the same corpora in the same order."
        )
    saved: dict[str, Any] = {name: arrays[f"units.{name}"] for name in _UNIT_ARRAYS}
    units = replace(Units.of(corpora), kind=record.unit, **saved)
    vectors = keyed_vectors(content["reader"]["contexts"], None, arrays["contexts"])
    if record.settings["rewrite"] and "rewrite" not in options:
        raise ValueError(
            f"{path} was made with the function {record.settings['rewrite']}, and a function is not saved. Give it "
            "again, as in load(path, corpus=..., rewrite=function)."
        )
    spelling = pair_options_of(record.settings | options).for_corpus(units.corpus)
    return UseReader(units, spelling, vectors, content["reader"]["scale"])


def plain(value: Any) -> Any:
    """`value` as it would come back from JSON. What JSON cannot hold is described."""
    return json.loads(
        json.dumps(value, default=lambda each: each.tolist() if hasattr(each, "tolist") else str(each))
    )

"""In which direction a word's use differs: its place between two lists of words, in each group or period."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...arguments import one_of, whole_number
from ...corpus import Corpus, CorpusLike, open_corpus
from ...corpus.blocks import grouped
from ...errors import CoverageWarning, warn
from ...evaluation.associations import Words, two_lists
from ...evaluation.tables import Row, Table
from ...models.options import chosen_seed
from ...native.arithmetic import one_blas_thread
from ...storage import Format
from ...storage.archive import Stored
from ..lookup.index import WordFinder
from ..pages.charts import Chart, row_chart, time_chart
from ..pages.page import Article, Page
from .clustered import ClusteredFit
from .examples import EXAMPLES, Examples, typical_uses
from .formulas import field_values
from .periods import Clock, period_starts
from .rankings import known, restored, stored
from .results import Record, Result
from .scores import CONFIDENCE, Floats
from .spaces import DocumentUses, Landmarks, Space, absent_words, document_uses, sampled_uses, whole_documents
from .units import Fields, Numbers
from .uses import UseReader, Vectors

AXIS = Format("axis", 1)

_OWN_PERIODS, _CHOSEN_PERIODS = (
    30,
    10,
)  # Up to so many times are a period each. More are put in so many periods.


class Groups(NamedTuple):
    """Each document's group or -1, and each group's name and first and last time. A category's times are NaN."""

    of_document: Numbers
    name: np.ndarray
    first: Floats
    last: Floats


class Places(NamedTuple):
    """A row for each word in each group that has it."""

    word: np.ndarray
    group: Numbers
    place: Floats
    margin: Floats
    n_uses: Numbers
    n_units: Numbers


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Axis(Result):
    """What `axis` found. It is a table of each word's `place` in each group.

    A place above zero is towards the first pole. `low` and `high` are the ends of its 95% interval, which a
    group with only one unit does not have.

    Attributes:
        record: How the result was made: its settings, the release, and a fingerprint of the corpus.

    Examples:
        >>> from syntactic_w2v import axis
        >>> from syntactic_w2v.datasets import make_treebank
        >>> corpus = make_treebank(1000)
        >>> corpus = corpus.with_documents(corpus.documents.assign(party=["left", "right"] * 50))
        >>> result = axis(corpus, "pilot", (["man", "king"], ["woman", "queen"]), by="party", epochs=3)
        >>> result.plot().title
        'pilot: towards “man” above zero, and “woman” below'
    """

    _FORMAT = AXIS

    _groups: Groups
    _places: Places
    _direction: Vectors
    _has_dates: bool

    def examples(self, word: str | None = None, n: int = EXAMPLES) -> Examples:
        """Show the sentences in which a word lies furthest towards each pole.

        Args:
            word: One of the words that were placed. You can leave it out if there is only one.
            n: How many sentences to give for each pole. By default it is 3.

        Returns:
            The sentences, with what is known about their documents.
        """
        word, n = self._word(word), whole_number("n", n, 1)

        def typical(reader: UseReader) -> Examples:
            uses, lengths = sampled_uses(reader, [word])
            grouped = self._groups.of_document[uses.document] >= 0
            along = uses.vectors @ self._direction
            is_first = along >= np.median(along[grouped])
            sides = {
                f"towards {self._pole(0)}": is_first & grouped,
                f"towards {self._pole(1)}": ~is_first & grouped,
            }
            return typical_uses(word, reader.units, uses._replace(vectors=along[:, None]), sides, n, lengths)

        return self._answer(("examples", word, n), typical)

    def plot(self, word: str | None = None) -> Chart:
        """Draw a word's place in each group or period, with its interval.

        Args:
            word: One of the words that were placed. You can leave it out if there is only one.

        Returns:
            A chart that a notebook shows, and that can be saved as SVG.
        """
        word, groups = self._word(word), self._groups
        _, group, place, margin, *_ = (column[self._places.word == word] for column in self._places)
        label, interval = f"place, with its {CONFIDENCE:.0%} interval", (place - margin, place + margin)
        title = f"{word}: towards {self._pole(0)} above zero, and {self._pole(1)} below"
        if np.isnan(groups.first).any():
            return row_chart(title, groups.name[group].tolist(), place, label=label, interval=interval)
        spans = groups.first[group], groups.last[group]
        return time_chart(title, spans, place.tolist(), label=label, dates=self._has_dates, interval=interval)

    def _word(self, word: str | None) -> str:
        words = list(dict.fromkeys(self._places.word))
        return one_of("word", words[0] if word is None and len(words) == 1 else word, words)

    def _pole(self, side: int) -> str:
        return f"“{self.settings['poles'][side][0]}”"

    def _rows(self) -> list[Row]:
        return [
            {
                "word": word,
                "group": self._groups.name[group],
                "place": float(place),
                "low": known(place - margin),
                "high": known(place + margin),
                "uses": int(n_uses),
                "units": int(n_units),
            }
            for word, group, place, margin, n_uses, n_units in zip(*self._places, strict=True)
        ]

    def _title(self) -> str:
        by = f", by {self.settings['by']}" * bool(self.settings["by"])
        return f"Places between {self._pole(0)} (above zero) and {self._pole(1)}{by}"

    def _method(self) -> str:
        first, second = map(", ".join, self.settings["poles"])
        return (
            f"A word's place is the mean cosine of its mean use with one list of words ({first}), less that with "
            f"another ({second}). The length of its mean use was taken from all groups together, so that the noise of "
            f"a small group does not draw it towards zero. The {CONFIDENCE:.0%} intervals have units as clusters (Bell "
            "and McCaffrey 2002), and take the two lists as given."
        )

    def _verdict(self, word: str) -> str:
        """Its two furthest groups, among those that have an interval."""
        own = [row for row in self._rows() if row["word"] == word and row["low"] is not None]
        if len(own) < 2:
            return f"“{word}” has no two groups with units enough to be compared."
        first, *_, last = sorted(own, key=lambda row: -row["place"])
        return (
            f"“{word}” lies furthest towards {self._pole(0)} in {first['group']}, and furthest towards "
            f"{self._pole(1)} in {last['group']}{', but those intervals overlap' * (first['low'] <= last['high'])}."
        )

    def _page(self, words: list[str], topn: int) -> Page:
        articles = []
        for word in dict.fromkeys([*map(self._word, words), *list(dict.fromkeys(self._places.word))[:topn]]):
            articles.append(Article(word, self._verdict(word), self.plot(word), {}, self.examples(word)))
        return Page(
            self._title(),
            " ".join(article.verdict for article in articles[:3]),
            "A place is the mean cosine with the first list of words, less that with the second. Groups whose "
            "intervals overlap much may differ only by chance.",
            Table(self._title(), self._rows()),
            articles,
        )

    def _stored(self) -> Stored:
        content, arrays = stored(groups=self._groups, places=self._places)
        return content | {"has_dates": self._has_dates}, arrays | {"direction": self._direction}

    @classmethod
    def _restored(cls, content: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, Any]:
        own = {"_direction": arrays["direction"], "_has_dates": content["has_dates"]}
        return restored(content, arrays, groups=Groups, places=Places) | own


def axis(
    corpus: CorpusLike,
    words: Words,
    poles: tuple[Words, Words],
    *,
    by: str | None = None,
    periods: Iterable[Any] | None = None,
    unit: Fields = None,
    vectors: Any = None,
    transform: ArrayLike | None = None,
    seed: int | None = 1,
    **options: Any,
) -> Axis:
    """Place words between two *poles*, such as words for a threat and words for an ally, in each group or period.

    The poles are fixed from the whole corpus, so that only the word moves from group to group. If you have
    vectors but no corpus, see `association`.

    Args:
        corpus: A `Corpus` whose `documents` has the columns that you name, or the path of a saved one.
        words: A word or a phrase, or a list of them. Each is placed on its own.
        poles: Two lists of words, of any lengths. A place above zero is towards the first.
        by: A column of `corpus.documents`. Each of its values is a group, except that more than 30 different
            numbers or dates are put in ten periods. By default the whole corpus is one group.
        periods: The times at which periods start. Any earlier text is a period too.
        unit: A column, such as "speaker", or a list of columns. Documents that share a value in it count as
            one piece of evidence.
        vectors: gensim's `KeyedVectors` or a model, to use in place of training one.
        transform: As in `embedding_regression`.
        seed: The seed for the training. With None, one is drawn at random and recorded in the result.
        **options: Options for the model, as in `embedding_regression`. The two functions reuse each other's
            model.

    Returns:
        Each word's place in each group, with its interval.

    Examples:
        >>> from syntactic_w2v import axis
        >>> from syntactic_w2v.datasets import make_treebank
        >>> corpus = make_treebank(1000)
        >>> corpus = corpus.with_documents(corpus.documents.assign(party=["left", "right"] * 50))
        >>> result = axis(corpus, "pilot", (["man", "king"], ["woman", "queen"]), by="party", epochs=3)
        >>> result.to_pandas()["group"].tolist()
        ['left', 'right']
    """
    words, lists = (
        list(dict.fromkeys([words] if isinstance(words, str) else words)),
        two_lists("poles", poles),
    )
    if not words:
        raise ValueError("words is empty. Name at least one word or phrase.")
    seed = chosen_seed(seed)
    space = Space.of(vectors, transform, seed, options)
    corpus = open_corpus(corpus, workers=options.get("workers"), progress=options.get("progress"))
    units = whole_documents(corpus, unit, seed)
    groups, has_dates = _groups(corpus, by, periods)
    groups = groups._replace(of_document=groups.of_document[units.row])
    finder = WordFinder(units.corpus, space.spelling)
    for word in words:
        absent_words(finder, [word])
    keys = [{word: " ".join(map(str, finder.keys_of(word))) for word in each} for each in (words, *lists)]
    if shared := set(keys[0].values()) & {*keys[1].values(), *keys[2].values()}:
        raise ValueError(
            f"{min(shared)!r} is in a pole as well as in words, so it would lean that way by itself. Take "
            "it out of the pole."
        )
    reader, landmarks = space.opened(units)
    direction, lists, notes = _direction(landmarks, keys[1:])

    rows = []
    for word in words:
        uses = document_uses(reader, [word])[0]
        uses = uses.where(groups.of_document[uses.document] >= 0)
        if not len(uses.document):
            raise ValueError(f"No use of {word!r} has both a known context and a group. Leave it out.")
        with one_blas_thread():
            rows += [
                (word, *row) for row in places_by_group(uses, groups.of_document, landmarks.centre, direction)
            ]
    if ungrouped := np.count_nonzero(groups.of_document < 0):
        notes.append(f"{ungrouped:,} documents have no {by}, and are left out.")
    names, *columns = zip(*rows, strict=True)
    settings: dict[str, Any] = {"words": words, "poles": lists, "by": by, "unit": unit, "seed": seed}
    settings |= {"groups": groups.name, "transform": transform is not None}
    return Axis(
        record=Record.of([corpus], reader, settings, space.training, notes),
        _reader=reader,
        _groups=groups,
        _places=Places(np.array(names, object), *map(np.array, columns)),
        _direction=direction,
        _has_dates=has_dates,
    )


def places_by_group(
    uses: DocumentUses, group: Numbers, centre: Vectors, direction: Vectors
) -> Iterable[tuple[int, float, float, int, int]]:
    """One word's rows of `Places`. They are linear in its uses, since a cosine would fall with a group's noise."""
    length = np.linalg.norm(np.average(uses.vectors, axis=0, weights=uses.weights) - centre)
    for number, rows in grouped(group[uses.document]):
        own = uses.where(rows)
        along = (own.vectors - centre) @ direction[:, None] / length
        fit = ClusteredFit(np.ones((len(rows), 1)), along, own.weights, own.unit)
        yield number, fit.coefficients[0, 0], fit.margins(0)[0], own.n_uses.sum(), len(np.unique(own.unit))


def _direction(
    landmarks: Landmarks, poles: list[dict[str, str]]
) -> tuple[Vectors, tuple[list[str], list[str]], list[str]]:
    """From the second pole to the first, the words of each that have a direction, and a note on the others."""
    rows = {key: row for row, key in enumerate(landmarks.word)}
    first, second = ([word for word, key in keys.items() if key in rows] for keys in poles)
    means = []
    for found, keys in zip((first, second), poles, strict=True):
        if not found:
            raise KeyError(
                f"None of the words {list(keys)!r:.80} has a vector. A pole needs single words that occur at least "
                "min_count times."
            )
        means.append(landmarks.direction[sorted({rows[keys[word]] for word in found})].mean(axis=0))
    missing = [word for keys in poles for word, key in keys.items() if key not in rows]
    notes = [f"These words of the poles have no vector, and are left out: {', '.join(missing)}."] * bool(
        missing
    )
    for note in notes:
        warn(note, CoverageWarning)
    return means[0] - means[1], (first, second), notes


def _groups(corpus: Corpus, by: str | None, periods: Iterable[Any] | None) -> tuple[Groups, bool]:
    """The groups of the corpus's own documents, and whether their times are dates."""
    if by is None:
        if periods is not None:
            raise ValueError('periods needs a field that tells the time, as in by="year".')
        never = np.full(1, np.nan)
        return Groups(
            np.zeros(corpus.n_documents + 1, np.int64), np.array(["all"], object), never, never
        ), False
    if periods is None and (values := field_values(corpus, [by])[0][by]).dtype == "category":
        levels = values.cat.reorder_categories(sorted(values.cat.categories)).cat
        never = np.full(len(levels.categories), np.nan)
        return Groups(
            levels.codes.to_numpy(np.int64), np.array(levels.categories, object), never, never
        ), False
    clock, times = Clock.read(corpus, by)
    dated = times[~np.isnan(times)]
    if periods is not None:
        starts = np.unique(clock.times(period_starts(periods), "periods"))
    elif len(starts := np.unique(dated)) > _OWN_PERIODS:
        starts = np.unique(np.quantile(dated, np.arange(_CHOSEN_PERIODS) / _CHOSEN_PERIODS, method="higher"))
    group = np.full(len(times), -1)
    group[~np.isnan(times)] = np.unique(starts.searchsorted(dated, "right"), return_inverse=True)[1]
    spans = [(times[own].min(), times[own].max()) for number, own in grouped(group) if number >= 0]
    names = np.array([clock.name(*span) for span in spans], object)
    return Groups(group, names, *np.transpose(spans)), clock.has_dates

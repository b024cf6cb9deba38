"""What grammar a linear classifier can read from word vectors. It needs only a treebank, in any language."""

import hashlib
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..corpus import Corpus, CorpusLike, open_corpus
from ..evaluation.items import ItemScores
from ..evaluation.results import Coverage
from ..evaluation.space import Space, dense, find_words, warn_of_no_coverage
from ..evaluation.tables import Row, Tabular
from ..extras import import_extra
from ..keys import lower_key
from ..native.arithmetic import one_blas_thread
from ..vectors.interface import WordVectors

TASKS = ("upos", "feats", "deprel")

_COLUMNS = {"upos": "upos", "feats": "feats", "relation": "deprel"}
_FOLDS = 5
_FEWEST_TYPES = 25  # Of a task that is scored.
_MOST_TYPES, _COMMONEST = 5000, 30_000  # So many are taken, evenly, from so many.
_BATCH_WORDS, _MOST_BATCHES = 100_000, 50
_MOST_DIMENSIONS = 300  # That sparse rows are reduced to.


@dataclass(frozen=True)
class Probes:
    """Word types, and each one's commonest label in each task, or "" where it has none.

    Attributes:
        labels: For "upos", "deprel", and each feature, such as "Number".
    """

    name: str
    words: list[str]
    labels: dict[str, list[str]]

    @classmethod
    def of(cls, corpus: Corpus) -> "Probes":
        counts = _label_counts(corpus)
        uses = sum(counts.values(), Counter[tuple[str, str]]())
        frequency = Counter[str]()
        for (word, _), count in uses.items():
            frequency[word] += count
        common = [word for word, _ in frequency.most_common(_COMMONEST)]
        n_words = min(len(common), _MOST_TYPES)
        words = [common[rank * len(common) // n_words] for rank in range(n_words)]
        labels: dict[str, dict[str, str]] = defaultdict(dict)
        for column, found in counts.items():
            usual = {word: label for (word, label), _ in reversed(found.most_common())}
            for word in words:
                parts = usual[word].split("|") if column == "feats" else [f"{_COLUMNS[column]}={usual[word]}"]
                for task, _, label in (part.partition("=") for part in parts):
                    if label not in ("", "_") and (column != "feats" or task not in TASKS):
                        labels[task][word] = label
        varied = {task: each for task, each in labels.items() if len(set(each.values())) > 1}
        return cls(
            "probes", words, {task: [each.get(word, "") for word in words] for task, each in varied.items()}
        )

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.words, self.labels]).encode()).hexdigest()

    @property
    def tasks(self) -> list[str]:
        """Those of `TASKS` that the treebank has labels for."""
        return [task for task in TASKS if task in self.labels or (task == "feats" and self.features)]

    @property
    def features(self) -> list[str]:
        return sorted(self.labels.keys() - set(TASKS))

    def without(self, tasks: Collection[str]) -> "Probes":
        """These probes less some of `TASKS`."""
        labels = {
            task: each
            for task, each in self.labels.items()
            if (task if task in TASKS else "feats") not in tasks
        }
        return Probes(self.name, self.words, labels)

    def split(self, test_size: float) -> tuple["Probes", "Probes"]:
        """Two parts that share no word."""
        held_out = np.random.default_rng(0).permutation(len(self.words)) < test_size * len(self.words)
        return self._only(np.flatnonzero(~held_out)), self._only(np.flatnonzero(held_out))

    def _only(self, rows: np.ndarray) -> "Probes":
        labels = {task: [each[row] for row in rows] for task, each in self.labels.items()}
        return Probes(self.name, [self.words[row] for row in rows], labels)


def _label_counts(corpus: Corpus) -> dict[str, Counter[tuple[str, str]]]:
    """For each column, how often each lower-cased word has each value, in batches from all over the corpus."""
    counts = {column: Counter[tuple[str, str]]() for column in _COLUMNS if column in corpus.columns}
    bounds = corpus.bounds(_BATCH_WORDS).tolist()
    codes: dict[str, list[np.ndarray]] = {column: [] for column in counts}
    for number in range(0, len(bounds) - 1, (len(bounds) - 2) // _MOST_BATCHES + 1):
        batch = corpus.span(bounds[number], bounds[number + 1]).read_as(keep_punct=False, multiword=False)
        for column, found in codes.items():
            found.append((batch.ids("form").astype(np.int64) << 32 | batch.ids(column))[batch.present])
    for column, found in codes.items():
        forms, values = batch.strings("form"), batch.strings(column)
        for code, count in zip(
            *(each.tolist() for each in np.unique_counts(np.concatenate(found))), strict=True
        ):
            value = values[code & 0xFFFFFFFF]
            label = value.partition(":")[0].lower() if column == "relation" else value
            counts[column][lower_key(forms[code >> 32], corpus.lang), label] += count
    return counts


def load_probes(treebank: CorpusLike | Probes) -> Probes:
    """The probes of a treebank, which must have tags, features or relations."""
    probes = treebank if isinstance(treebank, Probes) else Probes.of(open_corpus(treebank))
    if not probes.labels:
        raise ValueError(
            "Probes need parts of speech, features or relations, and this corpus has none that vary. "
            "Give a treebank in CoNLL-U, or a parsed corpus."
        )
    return probes


@dataclass(frozen=True)
class ProbeScore(Coverage):
    """How well one kind of label could be predicted from the vectors. It is one row of a `ProbeResult`.

    Attributes:
        answerable: The number of distinct words that have both the label and a vector.
        total: The number of distinct words that have the label.
        accuracy: The share of the answerable words that were labelled correctly, or None if there are too
            few.
        interval: A 95% confidence interval for the accuracy.
        baseline: The accuracy of always giving the commonest label.

    Examples:
        >>> from syntactic_w2v import PPMI, evaluate_probes
        >>> from syntactic_w2v.datasets import make_treebank
        >>> model = PPMI(make_treebank(500), context="window")
        >>> score = evaluate_probes(model, make_treebank(200, seed=1)).tasks["upos"]
        >>> score.accuracy > score.baseline
        True
    """

    accuracy: float | None
    interval: tuple[float, float] | None
    baseline: float | None

    def to_dict(self) -> dict[str, Any]:
        """Give the figures in a form that can be stored.

        Returns:
            The figures, as a dictionary that `json.dumps` accepts.
        """
        low, high = self.interval or (None, None)
        return {
            "accuracy": self.accuracy,
            "low": low,
            "high": high,
            "baseline": self.baseline,
        } | super().to_dict()


@dataclass(frozen=True, repr=False, eq=False)
class ProbeResult(Tabular):
    """What `evaluate_probes` found.

    Attributes:
        tasks: A `ProbeScore` for "upos" (parts of speech), "feats" (all features) and "deprel" (relations),
            and then for each feature, such as "Number".
        words: The words that were probed.
        correct: For each task, an array with an item for each of `words`: 1 if it was labelled correctly, 0
            if not, and NaN if it was not scored. For "feats" it is the mean over the word's features.

    Examples:
        >>> from syntactic_w2v import SVD, evaluate_probes
        >>> from syntactic_w2v.datasets import make_treebank
        >>> model = SVD(make_treebank(500), context="window", vector_size=10)
        >>> list(evaluate_probes(model, make_treebank(200, seed=1)).tasks)[:3]
        ['upos', 'feats', 'deprel']
    """

    tasks: dict[str, ProbeScore]
    words: list[str]
    correct: dict[str, np.ndarray]

    def items(self, *tasks: str) -> ItemScores:
        """Give each word's outcome, in the form that `ScoreComparison` takes to compare models.

        Args:
            *tasks: One task, such as "upos", or several to average over.

        Returns:
            The outcomes, word by word.
        """
        return ItemScores(_mean_where_scored(np.array([self.correct[task] for task in tasks])))

    def to_dict(self) -> dict[str, Any]:
        """Give the figures in a form that can be stored.

        Returns:
            The figures, as a dictionary that `json.dumps` accepts.
        """
        return {task: score.to_dict() for task, score in self.tasks.items()}

    def _rows(self) -> list[Row]:
        return [{"task": task, **figures} for task, figures in self.to_dict().items()]

    def _title(self) -> str:
        return "Probes: accuracy on word types that the classifier never saw"


class _Outcomes(NamedTuple):
    """For each word: whether it has a label, and whether the classifier and the baseline give it, or NaN."""

    labelled: np.ndarray
    correct: np.ndarray
    baseline: np.ndarray

    def score(self) -> ProbeScore:
        items, total = ItemScores(self.correct), int(self.labelled.sum())
        return ProbeScore(
            items.answerable, total, items.score, items.interval, ItemScores(self.baseline).score
        )


def evaluate_probes(
    vectors: WordVectors,
    treebank: CorpusLike | Probes,
    *,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
) -> ProbeResult:
    """Test how much grammar the vectors hold, in any language that has a treebank.

    A *probe* is a simple classifier that predicts a word's commonest part of speech, features or relation
    from its vector. The distinct words are divided into five parts, and each part is labelled by a ridge
    classifier that was fitted on the other four. This function needs the `sklearn` extra.

    Args:
        vectors: gensim's `KeyedVectors`, a model that has them as `wv`, or a `PPMI`.
        treebank: The source of the labels: the path of CoNLL-U, or any parsed `Corpus`. If the vectors were
            trained on labels, as "deps" is trained on relations, give another corpus than their own.
            Otherwise they are only asked what they were told.
        restrict_vocab: Use only this many of the first words, which are usually the most frequent. By default
            all words are used.
        case_insensitive: Whether a word without a vector may take that of a word that differs only in letter
            case.

    Returns:
        The accuracy for each kind of label, beside that of always guessing the commonest.

    Examples:
        >>> from syntactic_w2v import SVD, evaluate_probes
        >>> from syntactic_w2v.datasets import make_treebank
        >>> model = SVD(make_treebank(500), context="window", vector_size=10)
        >>> result = evaluate_probes(model, make_treebank(200, seed=1))
        >>> result.tasks["upos"].accuracy > 0.5
        True
    """
    import_extra("sklearn", "sklearn")
    space, probes = Space.of(vectors, restrict_vocab), load_probes(treebank)
    rows = find_words(space.keys, probes.words, case_insensitive)[0]
    if (rows < 0).all():
        warn_of_no_coverage("the treebank", space.keys, probes.words, rows)
    folds = np.array([zlib.crc32(word.encode(errors="replace")) % _FOLDS for word in probes.words])
    with one_blas_thread():
        inputs = _inputs(space, rows)
        outcomes = {
            task: _cross_validated(inputs, np.array(labels), np.where(rows < 0, -1, folds))
            for task, labels in probes.labels.items()
        }
    if features := [outcomes[task] for task in probes.features]:
        labelled, correct, baseline = map(np.array, zip(*features, strict=True))
        outcomes["feats"] = _Outcomes(
            labelled.max(axis=0), _mean_where_scored(correct), _mean_where_scored(baseline)
        )
    scored = [task for task in probes.features if outcomes[task].score().answerable]
    ordered = {task: outcomes[task] for task in [*probes.tasks, *scored]}
    return ProbeResult(
        {task: each.score() for task, each in ordered.items()},
        probes.words,
        {task: each.correct for task, each in ordered.items()},
    )


def _mean_where_scored(values: np.ndarray) -> np.ndarray:
    """Each column's mean without its NaNs, or NaN if it has nothing else."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)


def _inputs(space: Space, rows: np.ndarray) -> np.ndarray:
    """Each word's unit vector, centred and scaled as a whole so that the penalty means the same for every model."""
    known = rows >= 0
    if known.sum() < _FEWEST_TYPES:
        return np.zeros((len(rows), 1))
    found = space.unit(rows[known])
    if sparse.issparse(found) and min(found.shape) > _MOST_DIMENSIONS:
        from sklearn.decomposition import TruncatedSVD

        found = TruncatedSVD(_MOST_DIMENSIONS, n_iter=2, random_state=0).fit_transform(found)
    found = dense(found) - dense(found).mean(axis=0)
    inputs = np.zeros((len(rows), found.shape[1]))
    inputs[known] = found / (np.sqrt(np.square(found).sum() / len(found)) or 1)
    return inputs


def _cross_validated(inputs: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> _Outcomes:
    """A word whose fold is -1 has no vector."""
    from sklearn.linear_model import Ridge

    usable, (correct, baseline) = (labels != "") & (folds >= 0), np.full((2, len(labels)), np.nan)
    classes = np.unique_inverse(labels).inverse_indices
    targets = np.eye(classes.max() + 1)[classes]
    for fold in range(_FOLDS) if usable.sum() >= _FEWEST_TYPES else ():
        fitted, tested = usable & (folds != fold), usable & (folds == fold)
        if fitted.any() and tested.any():
            predicted = Ridge().fit(inputs[fitted], targets[fitted]).predict(inputs[tested])
            correct[tested] = predicted.reshape(tested.sum(), -1).argmax(axis=1) == classes[tested]
            baseline[tested] = np.bincount(classes[fitted]).argmax() == classes[tested]
    return _Outcomes(labels != "", correct, baseline)

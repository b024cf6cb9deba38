"""Scores after each epoch of training."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec

from .analogies import evaluate_analogies
from .analogy_files import AnalogySource
from .judgements import Judgements
from .results import AnalogyResult
from .similarity import SimilarityResult, evaluate_similarity
from .similarity_files import SimilaritySource, load_similarity
from .tables import Row, Tabular


class EpochScores(Tabular, CallbackAny2Vec):
    """A callback for this library's models and gensim's that scores the vectors after each epoch.

    `results` gets an `AnalogyResult` for each epoch, and `similarity_results` a list with a
    `SimilarityResult` for each of the `similarity` sets. `options` are those of `evaluate_analogies`.
    Training is not affected.
    """

    def __init__(
        self, analogies: AnalogySource = None, *, similarity: Iterable[SimilaritySource] = (), **options: Any
    ) -> None:
        # Scoring no words reads the files and checks the options now, not after the first epoch.
        checked = evaluate_analogies(KeyedVectors(1), analogies, **options)
        self._analogies, self._settings = checked.analogies, checked.settings
        sources = [similarity] if isinstance(similarity, str | PathLike | Judgements) else similarity
        self._similarity = [load_similarity(source) for source in sources]
        names = ["epoch", "accuracy", *self._analogies.groups, *(each.name for each in self._similarity)]
        if len(set(names)) < len(names):
            raise ValueError(
                f"Each group and similarity set needs a name of its own; got {', '.join(names)}."
            )
        self.results: list[AnalogyResult] = []
        self.similarity_results: list[list[SimilarityResult]] = []

    def on_epoch_end(self, model: Any) -> None:
        """Score `model.wv`."""
        if hasattr(model.wv, "adjust_vectors"):
            model.wv.adjust_vectors()  # gensim's FastText adds in the n-grams only when training ends.
        matching = {name: self._settings[name] for name in ("restrict_vocab", "case_insensitive")}
        self.results.append(evaluate_analogies(model.wv, self._analogies, **self._settings))
        self.similarity_results.append(
            [evaluate_similarity(model.wv, each, **matching) for each in self._similarity]
        )

    def to_dict(self) -> dict[str, Any]:
        """Each epoch's figures, for JSON."""
        return {
            "epochs": [
                {
                    "epoch": epoch,
                    "analogies": result.to_dict(),
                    "similarity": [each.to_dict() for each in similar],
                }
                for epoch, (result, similar) in self._epochs()
            ]
        }

    def _epochs(self) -> Iterable[tuple[int, tuple[AnalogyResult, list[SimilarityResult]]]]:
        return enumerate(zip(self.results, self.similarity_results, strict=True), 1)

    def _rows(self) -> list[Row]:
        return [
            {"epoch": epoch, "accuracy": result.accuracy}
            | {group: score.accuracy for group, score in result.groups.items()}
            | {each.name: each.spearman for each in similar}
            for epoch, (result, similar) in self._epochs()
        ]

    def _title(self) -> str:
        return f"Scores by epoch on {self._analogies.name}"

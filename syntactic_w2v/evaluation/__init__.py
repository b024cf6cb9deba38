"""Scores for any word vectors: analogies, word similarity, and analyses of both."""

from .analogies import analogy_coverage, evaluate_analogies
from .analogy_files import load_analogies
from .comparison import AnalogyComparison, Difference, PairedTest, compare_analogies
from .distances import DistanceAnalysis, accuracy_by_distance
from .epochs import EpochScores
from .judgements import Judgements
from .offsets import OffsetAnalysis, analyze_offsets
from .questions import Analogies
from .results import AnalogyCoverage, AnalogyResult, Coverage, Score
from .similarity import SimilarityResult, evaluate_similarity, similarity_coverage
from .similarity_files import load_similarity

__all__ = [
    "Analogies",
    "AnalogyComparison",
    "AnalogyCoverage",
    "AnalogyResult",
    "Coverage",
    "Difference",
    "DistanceAnalysis",
    "EpochScores",
    "Judgements",
    "OffsetAnalysis",
    "PairedTest",
    "Score",
    "SimilarityResult",
    "accuracy_by_distance",
    "analogy_coverage",
    "analyze_offsets",
    "compare_analogies",
    "evaluate_analogies",
    "evaluate_similarity",
    "load_analogies",
    "load_similarity",
    "similarity_coverage",
]

"""Answers that need a corpus as well as vectors or contexts."""

from .a_la_carte import ALaCarte
from .change import CorpusComparison, compare_corpora
from .concordances import Concordance, ConcordanceLine, concordance
from .plots import NeighbourPlot, plot_neighbours
from .probes import ProbeResult, ProbeScore, evaluate_probes
from .resampling import Interval, Stability, stability
from .sketch import Collocate, SketchDifference, WordSketch, word_sketch

__all__ = [
    "ALaCarte",
    "Collocate",
    "Concordance",
    "ConcordanceLine",
    "CorpusComparison",
    "Interval",
    "NeighbourPlot",
    "ProbeResult",
    "ProbeScore",
    "SketchDifference",
    "Stability",
    "WordSketch",
    "compare_corpora",
    "concordance",
    "evaluate_probes",
    "plot_neighbours",
    "stability",
    "word_sketch",
]

"""Answers that need a corpus as well as vectors or contexts."""

from .a_la_carte import ALaCarte
from .concordances import Concordance, ConcordanceLine, concordance
from .plots import NeighbourPlot, plot_neighbours
from .sketch import Collocate, SketchDifference, WordSketch, word_sketch

__all__ = [
    "ALaCarte",
    "Collocate",
    "Concordance",
    "ConcordanceLine",
    "NeighbourPlot",
    "SketchDifference",
    "WordSketch",
    "concordance",
    "plot_neighbours",
    "word_sketch",
]

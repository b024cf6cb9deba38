"""Selection, routing and fusion of models, and a recipe that needs no choices."""

from .comparing import compare_ensembles, oracle
from .ensemble import Ensemble
from .fusion import fuse
from .recipe import train_recipe
from .selection import ScoreTable, Selection

__all__ = ["Ensemble", "ScoreTable", "Selection", "compare_ensembles", "fuse", "oracle", "train_recipe"]

"""Selection, routing and fusion of models, and a recipe that needs no choices."""

from .by_category import oracle
from .ensemble import Ensemble
from .fusion import fuse
from .held_out import compare_ensembles
from .recipe import train_recipe
from .selection import ScoreTable, Selection

__all__ = ["Ensemble", "ScoreTable", "Selection", "compare_ensembles", "fuse", "oracle", "train_recipe"]

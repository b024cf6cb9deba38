"""Selection, routing and fusion of models."""

from .by_category import oracle
from .ensemble import Ensemble
from .fusion import fuse
from .held_out import compare_ensembles
from .selection import ScoreTable, Selection

__all__ = ["Ensemble", "ScoreTable", "Selection", "compare_ensembles", "fuse", "oracle"]

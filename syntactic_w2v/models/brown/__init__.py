"""Brown's hierarchical word clusters."""

from .clusters import BrownClusters

__all__ = ["BrownClusters"]

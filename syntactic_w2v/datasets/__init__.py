"""Sample data: a generated treebank, and real ones to download."""

from .fetch import fetch_treebank
from .synthetic import make_treebank

__all__ = ["fetch_treebank", "make_treebank"]

"""Sample data: a generated treebank, and real ones to download."""

from .synthetic import make_treebank

__all__ = ["make_treebank"]

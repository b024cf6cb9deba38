"""Predicates and their arguments: read from PropBank columns, or derived from the tree by rules."""

from .sources import Roles, semantic_roles

__all__ = ["Roles", "semantic_roles"]

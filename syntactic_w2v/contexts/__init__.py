"""Notions of context: functions from sentences to arcs, and their names."""

from ..corpus.batch import Batch
from ..corpus.column import Column
from .arcs import Arcs
from .context import Context
from .registry import get_context, list_contexts, register_context
from .show import ShownPairs, show_pairs

__all__ = [
    "Arcs",
    "Batch",
    "Column",
    "Context",
    "ShownPairs",
    "get_context",
    "list_contexts",
    "register_context",
    "show_pairs",
]

"""Looking for the mix of contexts that suits a development set."""

from .climb import search_contexts
from .result import ContextSearch

__all__ = ["ContextSearch", "search_contexts"]

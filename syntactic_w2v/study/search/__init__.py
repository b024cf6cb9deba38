"""Looking for the mix of contexts that suits a development set."""

from .climb import ContextSearch, search_contexts

__all__ = ["ContextSearch", "search_contexts"]

"""Many contexts in one run: analysis, search and the report."""

from .profile import ContextProfile, profile_context
from .results import Study
from .running import THESIS_CONTEXTS, run_study
from .search import ContextSearch, search_contexts

__all__ = [
    "THESIS_CONTEXTS",
    "ContextProfile",
    "ContextSearch",
    "Study",
    "profile_context",
    "run_study",
    "search_contexts",
]

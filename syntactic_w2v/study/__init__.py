"""Many contexts in one run: analysis, search and the report."""

from .conduct import THESIS_CONTEXTS, run_study
from .profile import ContextProfile, profile_context
from .results import Study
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

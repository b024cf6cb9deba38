"""Many contexts in one run: analysis, search and the report."""

from .conduct import THESIS_CONTEXTS, run_study
from .profile import ContextProfile, profile_context
from .results import Study

__all__ = ["THESIS_CONTEXTS", "ContextProfile", "Study", "profile_context", "run_study"]

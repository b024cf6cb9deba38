"""A study as one HTML page, without scripts or outside files. Needs the `report` extra."""

from .diagrams import draw_contexts
from .page import write_report

__all__ = ["draw_contexts", "write_report"]

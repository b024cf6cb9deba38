"""A study as one HTML page, without scripts or outside files. Needs the `report` extra."""

from .page import write_report

__all__ = ["write_report"]

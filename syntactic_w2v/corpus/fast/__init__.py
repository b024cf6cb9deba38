"""A small parser that learns from any corpus with trees."""

from .agreement import Agreement
from .parser import FastParser, Parse

__all__ = ["Agreement", "FastParser", "Parse"]

"""Pairs from a corpus and a context, made again in each epoch. Not part of the public API."""

from .counting import working_folder
from .reader import BatchReader
from .source import CorpusSource

__all__ = ["BatchReader", "CorpusSource", "working_folder"]

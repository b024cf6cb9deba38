"""Pairs from a corpus and a context, made again in each epoch. Not part of the public API."""

from .source import CorpusSource

__all__ = ["CorpusSource"]

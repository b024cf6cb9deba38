"""Sentences as integer columns: CoNLL-U in and out, and the mapped store."""

from .batch import Edges as Edges
from .corpus import Corpus
from .opening import open_corpus as open_corpus
from .opening import open_plain_text as open_plain_text
from .sentence import Sentence, Word

__all__ = ["Corpus", "Sentence", "Word"]

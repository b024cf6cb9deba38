"""Sentences as integer columns: treebanks in and out, the mapped store, and selections from it."""

from .batch import Edges as Edges
from .corpus import Corpus
from .corpus import open_corpus as open_corpus
from .corpus import open_plain_text as open_plain_text
from .opening import CorpusLike as CorpusLike
from .phrases.matching import Phrase
from .sentence import Sentence, Word

__all__ = ["Corpus", "Phrase", "Sentence", "Word"]

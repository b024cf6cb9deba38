"""Skip-gram and CBOW on any context."""

from .model import SyntacticWord2Vec

__all__ = ["SyntacticWord2Vec"]

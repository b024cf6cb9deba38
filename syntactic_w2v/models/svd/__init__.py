"""Dense vectors from the truncated singular value decomposition of the PPMI matrix."""

from .model import SVD

__all__ = ["SVD"]

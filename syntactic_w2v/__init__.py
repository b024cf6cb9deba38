"""Word embeddings from any notion of context."""

import lazy_loader

from .release import version as _version

__version__ = _version()

# The public names are listed in __init__.pyi. Each is imported on first use, so that a parsing worker or
# `--help` does not wait for gensim.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

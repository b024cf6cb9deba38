"""From raw text or a table to a corpus. Use it through `Corpus.from_text` and its relatives."""

from .checkpoint import Summary, read_summary
from .docs import from_docs as from_docs
from .run import from_table as from_table
from .run import from_text as from_text
from .run import from_text_files as from_text_files

__all__ = ["Summary", "read_summary"]

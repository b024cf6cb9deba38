"""What the Stanza and spaCy adapters have in common."""

import sys
from collections.abc import Sequence
from typing import Any, Protocol

# A sentence as CoNLL-U: one block, or one for each piece if it was too long.
Pieces = list[str]


class Parser(Protocol):
    pretokenized: bool  # Whether a line is a sentence of tab-separated tokens.
    on_gpu: bool
    identity: dict[str, Any]  # All that decides its output, as JSON: release, model checksums, options.

    def parse(self, texts: Sequence[str], longest: int) -> list[list[Pieces]]:
        """The sentences of each text, in pieces of at most `longest` words."""


def is_instance(value: Any, module: str, *classes: str) -> bool:
    """`isinstance` for classes of an extra, which cannot have instances unless it has been imported."""
    return module in sys.modules and any(isinstance(value, getattr(sys.modules[module], c)) for c in classes)

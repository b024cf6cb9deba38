"""What every source of arcs has in common, and the labels that any arc in a tree can be given."""

from enum import Flag, auto

import numpy as np

from . import _trees
from .arcs import ArcTable
from .column import Column, decode
from .passage import Mask, Passage

_STEP = 1 << _trees.PATH_STEP_BITS
_MAX_RELATIONS = _STEP // 2 - 1


class Kin(Flag):
    """Where a context can be in the word's tree. Terms with no kin in common need no search for duplicates."""

    ABOVE = auto()
    BELOW = auto()
    BESIDE = auto()
    ANY = ABOVE | BELOW | BESIDE

    def inverted(self) -> "Kin":
        return {Kin.ABOVE: Kin.BELOW, Kin.BELOW: Kin.ABOVE}.get(self, self)


class Rule:
    """A way to find arcs. Subclasses are immutable, and safe in any thread."""

    kin = Kin.ANY
    needs_trees = True
    has_labels = False
    # Whether the arcs ignore the mask and cost more to find than to read back from a file.
    worth_keeping = False

    @property
    def density(self) -> float:
        """Roughly how many arcs a word has, which sets the size of a batch."""
        return 2

    def arcs(self, passage: Passage, mask: Mask) -> ArcTable:
        """The arcs, each once."""
        raise NotImplementedError

    def labels(self, passage: Passage, mask: Mask, arcs: ArcTable) -> Column:
        """Labels for arcs that came without: the relations on the way from the word to its context."""
        relations = decode(passage.span.ids("relation"), passage.span.strings("relation").__getitem__)
        if len(relations.names) > _MAX_RELATIONS:
            raise ValueError(f"Paths can be labelled with up to {_MAX_RELATIONS} different relations.")
        steps = [step for name in ["", *relations.names] for step in (name, name + "I")]

        def spell(code: int) -> str:
            path = []
            while code > 0:
                code, step = divmod(code, _STEP)
                path.append(steps[step])
            return "far" if code < 0 else ">".join(path) or "self"

        return decode(_trees.paths(passage.head, relations.ids, arcs.words, arcs.contexts), spell)

    def fingerprint(self) -> str:
        """Whatever decides the arcs and is not in the context's spelling."""
        return ""


def as_bytes(flags: np.ndarray) -> np.ndarray:
    """Booleans as the kernels take them."""
    return flags.view(np.uint8)

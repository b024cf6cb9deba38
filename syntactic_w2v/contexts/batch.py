"""What a context function is given."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .column import Column
from .passage import Mask, Passage
from .tokens import any_token


class Batch:
    """Many whole sentences end to end, as read-only columns with one item for each word.

    `len(batch)` is the number of words. Punctuation and masked words are all here, in their places; arcs that
    end on them are discarded afterwards. A column that the corpus lacks reads as `_`, and a lemma as its form.
    """

    def __init__(self, passage: Passage, mask: Mask) -> None:
        self._passage = passage
        self._mask = mask

    def __len__(self) -> int:
        return self._passage.n_words

    def __iter__(self) -> NoReturn:
        raise TypeError(
            "A Batch is columns, such as batch.head, and not a list of words. "
            "For a function of one sentence, use register_context(name, per_sentence=True)."
        )

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} words in {len(self.offsets) - 1:,} sentences>"

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Sentence `s` is the words from `offsets[s]` up to `offsets[s + 1]`."""
        return _read_only(self._passage.span.offsets)

    @property
    def sentence(self) -> NDArray[np.int32]:
        """The number within the batch of each word's sentence."""
        return _read_only(self._passage.sentence)

    @property
    def head(self) -> NDArray[np.int32]:
        """The position in the batch of each word's head, or -1 for a root. An error without trees."""
        return _read_only(self._passage.head)

    @property
    def kept(self) -> NDArray[np.bool_]:
        """False for dropped punctuation, rare words, and words that this epoch's subsampling left out."""
        return _read_only(self._mask.kept)

    @property
    def form(self) -> Column:
        """The words as written."""
        return self._passage.column("form")

    @property
    def lemma(self) -> Column:
        return self._passage.column("lemma")

    @property
    def upos(self) -> Column:
        """Universal part-of-speech tags."""
        return self._passage.column("upos")

    @property
    def xpos(self) -> Column:
        """The treebank's own tags."""
        return self._passage.column("xpos")

    @property
    def feats(self) -> Column:
        """Each word's features together, as in `Case=Nom|Number=Sing`."""
        return self._passage.column("feats")

    @property
    def relation(self) -> Column:
        """Each word's relation to its head."""
        return self._passage.column("relation")

    def feature(self, name: str) -> Column:
        """Each word's value for one feature, such as `Sing` for "Number", or `_`."""
        token = any_token(f"feats:{name}")
        return self.feats.map(lambda feats: (token.spell(feats) or "=_").partition("=")[2])


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view

"""One tag for each word, which stands for its UPOS, XPOS and features together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .features import Examples, Template
from .keymap import joint_keys
from .learning import Design, Learner, LearningRun
from .network import Network
from .parsed import TAG_COLUMNS, ParsedText, Tokenized
from .strings import Keys, StringColumn, Strings, numbered

DESIGN = Design(
    [
        Template("form", (0,), 1),
        Template("lower", (0,), 1),
        Template("lower", (-1, 1), 4),
        Template("lower", (-2, 2), 15),
        Template("shape", (-1, 0, 1, 2)),
        Template("suffix1", (0,)),
        Template("suffix2", (-1, 0, 1, 2)),
        Template("suffix3", (0, 1)),
        Template("suffix4", (0,), 3),
        Template("suffix5", (0,), 5),
        Template("prefix1", (0,)),
        Template("prefix3", (0,)),
        Template("length", (0,)),
        Template("choices", (0, 1, 2, 3)),
        Template("label", (-3, -2, -1)),
    ],
    epochs=5,
    rate=0.6,
    output_rate=0.005,
    dropout=0.07,
    choice_count=100,
    first_square=20,
)


class Tagged(NamedTuple):
    """Words as types, each a form with a tag."""

    forms: Strings
    tags: np.ndarray
    types: np.ndarray

    @classmethod
    def of(cls, forms: StringColumn, tags: np.ndarray) -> "Tagged":
        """`tags` has one for each word, or several rows of those."""
        ids = np.broadcast_to(forms.ids, tags.shape).ravel()
        types, firsts = numbered(ids * np.int64(2**31) + tags.ravel())
        return cls(forms.table[ids[firsts]], tags.ravel()[firsts], types.reshape(tags.shape))


@dataclass(frozen=True)
class TagSet:
    """By column, each tag's string."""

    columns: dict[str, Strings]

    @classmethod
    def of(cls, treebank: ParsedText) -> tuple["TagSet", np.ndarray]:
        """The treebank's tags, and each word's."""
        upos, xpos, feats = (treebank.columns[name].ids for name in TAG_COLUMNS)
        tags, firsts = numbered(joint_keys(joint_keys(upos, xpos), feats))
        columns = {name: treebank.columns[name] for name in TAG_COLUMNS}
        return cls({name: table[ids[firsts]].packed() for name, (table, ids) in columns.items()}), tags

    def __len__(self) -> int:
        return len(self.columns["upos"])

    def check(self) -> None:
        for name in TAG_COLUMNS:
            self.columns[name].check()
            if len(self.columns[name]) != len(self):
                raise ValueError("a tag lacks a column")

    def keys(self, words: Tagged) -> Keys:
        """What a network may know of each type."""
        columns = {name: strings.keys["form"][words.tags] for name, strings in self.columns.items()}
        return words.forms.keys | columns | {"tag": words.tags}


def tag_learner(text: Tokenized, tags: np.ndarray, n_tags: int, learning: LearningRun) -> Learner:
    return Learner(DESIGN, Examples(_keys(text), text.forms.ids[None], text.offsets, tags, n_tags), learning)


def tag(network: Network, text: Tokenized) -> np.ndarray:
    return network.label(_keys(text), text.forms.ids, text.offsets)


def _keys(text: Tokenized) -> Keys:
    return text.forms.table.keys | {"choices": text.forms.table.keys["form"]}

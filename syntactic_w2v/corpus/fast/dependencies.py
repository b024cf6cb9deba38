"""Heads and relations. transitions.h has the moves, and oracle.h how they are taught."""

from dataclasses import dataclass

import numpy as np

from .features import Examples, Template
from .learning import Design, Learner, LearningRun
from .network import N_MOVES, Network
from .parsed import ParsedText
from .strings import Keys, StringColumn, Strings


def _at(attribute: str, places: str, min_count: int = 2) -> Template:
    return Template(attribute, places.split(), min_count)


DESIGN = Design(
    [
        _at("lower", "s0 s1 b0 b1", 3),
        _at("lower", "s2 b2 s0.l s0.r s1.r b0.l s0+1 b0.l-1 s0.l-1", 30),
        _at("tag", "s0 s1 s2 s3 b0 b1 b2 b3 b4 s0.l s0.r s0.r.r s1.r b0.l s0-1 s0+1 s1+1 b0.l-1 s0.l-1"),
        _at("upos", "s0 s1 b0 b1"),
        _at("shape", "s0 b0"),
        _at("suffix3", "s0 b0", 5),
        _at("label", "s0.l s0.l2 s0.r s0.r2 s1.l s1.l2 s1.r s1.r2 b0.l b0.l2"),
        _at("left dependents", "s0 b0"),
        _at("right dependents", "s0 s1"),
        _at("s0 to b0", "state"),
        _at("s1 to s0", "state"),
        _at("b0 to end", "state"),
    ],
    epochs=7,
    rate=0.85,
    output_rate=0.01,
    first_square=500,
    dropout=0.18,
    choice_count=200,
)


@dataclass(frozen=True)
class DependencyParser:
    network: Network
    relations: Strings  # Of the classes after the moves, and lastly of a root.

    @classmethod
    def learn(
        cls, treebank: ParsedText, keys: Keys, types: np.ndarray, learning: LearningRun
    ) -> "DependencyParser":
        """From the `keys` of tagged types, and rows of each word's type."""
        offsets, (table, ids) = treebank.text.offsets, treebank.columns["relation"]
        is_root, lengths = treebank.heads == 0, np.diff(offsets)
        heads = np.where(is_root, np.repeat(lengths, lengths), treebank.heads - 1).astype(np.int32)
        used = StringColumn(table, ids[~is_root]).compact()
        labels = np.full(len(ids), -1)
        labels[~is_root] = N_MOVES + used.ids
        relations = used.table if len(used.table) else Strings.of(["dep"])
        examples = Examples(_with_choices(keys), types, offsets, labels, N_MOVES + len(relations), heads)
        root = table[np.bincount(ids[is_root]).argmax(axis=0, keepdims=True)]
        return cls(Learner(DESIGN, examples, learning).finish(), relations + root)

    def check(self) -> None:
        self.relations.check()
        self.network.check(N_MOVES + len(self.relations) - 1)
        if self.network.choices.min() < N_MOVES:
            raise ValueError("a move is taken for a relation")

    def parse(self, keys: Keys, types: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, StringColumn]:
        """Heads as CoNLL-U counts them, and relations."""
        heads, classes = self.network.parse(_with_choices(keys), types, offsets)
        is_root = classes < 0
        heads += 1
        heads[is_root], classes[is_root] = 0, N_MOVES + len(self.relations) - 1
        return heads, StringColumn(self.relations, classes - N_MOVES)


def _with_choices(keys: Keys) -> Keys:
    return keys | {"left choices": keys["upos"], "right choices": keys["upos"]}

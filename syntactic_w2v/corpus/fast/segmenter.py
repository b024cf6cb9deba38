"""From segments to words and sentences: which end a sentence, join the next, or stand for other words."""

from dataclasses import dataclass

import numpy as np

from ..blocks import offsets_of, ranges
from .features import Examples, Template
from .keymap import KeyMap, joint_keys
from .learning import Design, Learner, LearningRun
from .network import Network
from .parsed import Tokenized
from .strings import Keys, StringColumn, Strings, numbered
from .tokenizer import SPACE, TOKEN_GAP, WORD_GAP, Segments

# The bits of a segment's label.
ENDS, JOINS, EXPANDS, N_LABELS = 1, 2, 4, 8

DESIGN = Design(
    [
        Template("lower", (0, 1), 4),
        Template("lower", (-1,), 6),
        Template("lower", (-2, 2), 20),
        Template("shape", (-3, -2, -1, 0, 1, 2, 3)),
        Template("suffix2", (-1, 0, 1)),
        Template("gap", (-2, -1, 0, 1, 2)),
        Template("label", (-3, -2, -1)),
    ],
    epochs=3,
    choice_count=50,
)


@dataclass(frozen=True)
class Expansions:
    """Multiword tokens that are not their words end to end, such as French "du" for "de le"."""

    of_form: KeyMap
    words: Strings
    offsets: np.ndarray  # Where each expansion's words start.

    @classmethod
    def learn(cls, text: Tokenized, tokens: np.ndarray) -> "Expansions":
        """The commonest words of each form among these `tokens`. A capitalised form is added for each."""
        forms = text.forms.table.tolist()
        seen = [
            (
                forms[form],
                tuple(forms[word] for word in text.forms.ids[slice(*text.token_offsets[token : token + 2])]),
            )
            for token, form in zip(tokens, text.token_forms[tokens], strict=True)
        ]
        guessed = [
            (form.capitalize(), (words[0].capitalize(), *words[1:])) for form, words in dict.fromkeys(seen)
        ]
        numbers: dict[tuple[str, ...], int] = {}
        ids = np.array([numbers.setdefault(words, len(numbers)) for _, words in seen + guessed])
        keys = Strings.of([form for form, _ in seen + guessed]).keys["form"]
        of_form = KeyMap.by_vote(keys, ids, np.repeat([1.0, 0.0], [len(seen), len(guessed)]))
        sizes = np.array([len(words) for words in numbers], np.int64)
        return cls(of_form, Strings.of([word for words in numbers for word in words]), offsets_of(sizes))

    def check(self) -> None:
        self.of_form.check(len(self.offsets) - 1)
        self.words.check()
        if (self.offsets[0], self.offsets[-1]) != (0, len(self.words)) or (np.diff(self.offsets) < 2).any():
            raise ValueError("an expansion lacks words")


@dataclass(frozen=True)
class Segmenter:
    network: Network
    expansions: Expansions
    joined: KeyMap  # Pairs of segments that were in one word, and how often.

    @classmethod
    def learn(
        cls, segments: Segments, labels: np.ndarray, expansions: Expansions, learning: LearningRun
    ) -> "Segmenter":
        joins = labels & JOINS > 0
        pairs = _pairs(segments)
        joined = KeyMap.of(*np.unique(pairs[joins], return_counts=True))
        # A pair's own occurrence does not count, or the network would trust the table blindly.
        keys, types = _items(segments, expansions, joined.get(pairs, 0) > joins)
        labels = labels.copy()
        labels[segments.offsets[segments.offsets > 0] - 1] = -1  # Whatever ends a paragraph ends a sentence.
        examples = Examples(keys, types[None], segments.offsets, labels, N_LABELS)
        return cls(Learner(DESIGN, examples, learning).finish(), expansions, joined)

    def check(self) -> None:
        self.network.check(N_LABELS)
        self.expansions.check()
        self.joined.check(2**31)

    def tokenize(self, segments: Segments) -> Tokenized:
        was_joined = self.joined.get(_pairs(segments), 0) > 0 if len(self.joined.keys) else False
        labels = self.network.label(*_items(segments, self.expansions, was_joined), segments.offsets)
        labels[segments.offsets[segments.offsets > 0] - 1] |= ENDS
        table, ids = segments.forms

        # A segment is in a word with spaces, or in a multiword token, or it expands: never two of these.
        is_shared = (segments.gaps == WORD_GAP) | np.roll(segments.gaps == WORD_GAP, 1)
        joins = (
            (labels & (JOINS | ENDS) == JOINS)
            & (segments.gaps == SPACE)
            & ~is_shared
            & ~np.roll(is_shared, -1)
        )
        lasts = np.flatnonzero(~joins & (segments.gaps != WORD_GAP))  # Of each token.
        firsts = np.append(0, lasts + 1)[:-1]
        expansion = self.expansions.of_form.get(table.keys["form"], -1)[ids[lasts]]
        expands = (labels[lasts] & EXPANDS > 0) & (expansion >= 0) & (firsts == lasts)

        # Each token's words are a run of `sources`: of the segments, the expansions' words or the longer tokens.
        is_long = firsts < lasts
        long = Strings(
            segments.text.codes, segments.text.starts[firsts[is_long]], segments.text.stops[lasts[is_long]]
        )
        n_known = len(table) + len(self.expansions.words)
        sources = np.append(ids, np.arange(len(table), n_known + len(long), dtype=np.int32))
        token_forms, starts, sizes = ids[firsts], firsts.copy(), lasts - firsts + 1
        token_forms[is_long] = n_known + np.arange(len(long))
        has_space = joins[firsts]
        starts[has_space], sizes[has_space] = len(ids) - len(table) + token_forms[has_space], 1
        starts[expands] = len(ids) + self.expansions.offsets[expansion[expands]]
        sizes[expands] = np.diff(self.expansions.offsets)[expansion[expands]]

        token_offsets, ends = offsets_of(sizes), np.flatnonzero(labels[lasts] & ENDS)
        return Tokenized(
            StringColumn(table + self.expansions.words + long, sources[ranges(starts, starts + sizes)]),
            token_forms[sizes > 1],
            token_offsets,
            segments.gaps[lasts] != TOKEN_GAP,
            np.append(0, token_offsets[ends + 1]),
            np.searchsorted(segments.offsets, lasts[ends], "right") - 1,
        )


def _pairs(segments: Segments) -> np.ndarray:
    """A key for each segment with the next of its paragraph."""
    lower = segments.forms.table.keys["lower"][segments.forms.ids]
    following = np.roll(lower, -1)
    following[segments.offsets[segments.offsets > 0] - 1] = 0
    return joint_keys(lower, following)


def _items(
    segments: Segments, expansions: Expansions, was_joined: np.ndarray | bool
) -> tuple[Keys, np.ndarray]:
    table, ids = segments.forms
    gaps = segments.gaps + 4 * was_joined
    types, firsts = numbered(ids * np.int64(8) + gaps)
    keys = {name: table.keys[name][ids[firsts]] for name in ("form", "lower", "shape", "suffix2")}
    keys["gap"] = gaps[firsts] + 8 * (expansions.of_form.get(keys["form"], -1) >= 0)
    keys["choices"] = joint_keys(keys["form"], keys["gap"])
    return keys, types

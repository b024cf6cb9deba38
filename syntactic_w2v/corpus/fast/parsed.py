"""Parsed sentences in memory: what a parser learns from, and what it makes."""

from dataclasses import dataclass, replace

import numpy as np

from ..batch import Batch
from ..blocks import TABLE_OF, Block, Flag, offsets_of, with_all_groups
from ..long_sentences import split_sentence
from .strings import StringColumn, Strings

TAG_COLUMNS = ("upos", "xpos", "feats")


@dataclass(frozen=True)
class Tokenized:
    """Words in tokens, in sentences, in paragraphs.

    Attributes:
        multiword_forms: The text of each token of several words, as an id in the table of `forms`.
        token_offsets: Where each token's words start.
        space_after: For each token.
        offsets: Where each sentence's words start.
        paragraph: Each sentence's.
    """

    forms: StringColumn
    multiword_forms: np.ndarray
    token_offsets: np.ndarray
    space_after: np.ndarray
    offsets: np.ndarray
    paragraph: np.ndarray

    @property
    def token_forms(self) -> np.ndarray:
        forms = self.forms.ids[self.token_offsets[:-1]]
        forms[np.diff(self.token_offsets) > 1] = self.multiword_forms
        return forms

    def paragraphs(self) -> Strings:
        """The text that these came from."""
        spaces = Strings.of(["", " "])[self.space_after.astype(np.intp)]
        tokens = self.forms.table[self.token_forms].followed_by(spaces)
        first_words = self.offsets[np.flatnonzero(np.diff(self.paragraph, prepend=-1))]
        starts = tokens.starts[np.searchsorted(self.token_offsets, first_words)]
        return Strings(tokens.codes, starts, np.append(starts[1:], len(tokens.codes)))

    def token_stops(self) -> np.ndarray:
        """How many characters, blanks aside, the text has up to the end of each token."""
        return np.cumsum(self.forms.table.n_visible()[self.token_forms])

    def cut_to(self, longest: int) -> tuple["Tokenized", np.ndarray]:
        """With longer sentences split, and whether each sentence is a later piece of one."""
        cuts: list[int] = []
        for sentence in np.flatnonzero(np.diff(self.offsets) > longest).tolist():
            first, last = np.searchsorted(self.token_offsets, self.offsets[sentence : sentence + 2])
            offsets = self.token_offsets[first : last + 1]
            tokens = self.forms.table[self.forms.ids[offsets[1:] - 1]].packed().tolist()
            cuts += [
                offsets[run.start] for run in split_sentence(tokens, longest, np.diff(offsets).tolist())[1:]
            ]
        at = np.searchsorted(self.offsets, cuts)
        offsets, paragraph = (
            np.insert(self.offsets, at, cuts),
            np.insert(self.paragraph, at, self.paragraph[at - 1]),
        )
        return replace(self, offsets=offsets, paragraph=paragraph), np.insert(
            np.zeros(len(self.paragraph), bool), at, True
        )


@dataclass(frozen=True)
class ParsedText:
    """`columns` has the tags, the relation and any lemma. `heads` count from 1 in their sentence; a root's is 0."""

    text: Tokenized
    columns: dict[str, StringColumn]
    heads: np.ndarray

    @classmethod
    def of(cls, batch: Batch) -> "ParsedText":
        """A paragraph starts where the corpus says so, and with each document."""
        first, last, form = batch.multiword
        inside = np.zeros(batch.n_words + 1, np.int32)
        inside[first + 1] += 1
        inside[last + 1] -= 1
        token_offsets = np.flatnonzero(np.cumsum(inside) == 0)
        names = ["form", *TAG_COLUMNS, "relation", *({"lemma"} & batch.columns)]
        columns = {name: StringColumn(Strings.of(batch.strings(name)), batch.ids(name)) for name in names}
        firsts = batch.offsets[:-1]
        is_marked = batch.array("flags")[firsts] & Flag.NEW_PARAGRAPH.value > 0
        paragraph = np.cumsum(is_marked | np.isin(firsts, batch.rows("document")["word"]))
        spaces = batch.space_after[token_offsets[1:] - 1]
        text = Tokenized(
            columns.pop("form"), form[last > first], token_offsets, spaces, batch.offsets, paragraph
        )
        return cls(text, columns, batch.array("head"))

    def block(self) -> Block:
        text = self.text
        sizes = np.diff(text.token_offsets)
        firsts = text.token_offsets[:-1][sizes > 1]
        # As in a file, a multiword token comes before its first word.
        forms = StringColumn(
            text.forms.table, np.insert(text.forms.ids, firsts, text.multiword_forms)
        ).compact()
        inserted = firsts + np.arange(len(firsts))
        columns = {name: column.compact() for name, column in ({"lemma": text.forms} | self.columns).items()}
        flags = np.full(
            len(self.heads), Flag.HAS_TREE | (0 if "lemma" in self.columns else Flag.NO_LEMMA), np.int32
        )
        flags[text.token_offsets[1:][~text.space_after] - 1] |= Flag.NO_SPACE.value
        arrays = {
            **{name: column.ids for name, column in columns.items()},
            "length": np.diff(text.offsets).astype(np.int32),
            "form": np.delete(forms.ids, inserted),
            "head": self.heads,
            "flags": flags,
            "multiword.word": firsts.astype(np.int32),
            "multiword.size": sizes[sizes > 1].astype(np.int32),
            "multiword.form": forms.ids[inserted],
        }
        tables = dict.fromkeys(TABLE_OF.values(), Strings.of([]).utf8())
        tables |= {name: column.table.utf8() for name, column in (columns | {"form": forms}).items()}
        return Block(with_all_groups(arrays), tables)


def split_lines(texts: Strings) -> Tokenized:
    """Texts with a sentence on each line, and tabs between its words."""
    lines = texts.followed_by(Strings.of(["\n"])[np.zeros(len(texts), np.intp)])
    stops = np.flatnonzero((lines.codes == ord("\t")) | (lines.codes == ord("\n")))
    line = offsets_of(lines.codes[stops] == ord("\n"))[:-1]
    words = Strings(lines.codes, np.append(0, stops + 1)[:-1], stops)
    words, line = words[words.sizes > 0], line[words.sizes > 0]
    firsts = np.flatnonzero(np.diff(line, prepend=-1))
    paragraph = np.searchsorted(lines.stops, words.stops[firsts], "right")
    return Tokenized(
        words.numbered(), np.zeros(0, np.int32), np.arange(len(words) + 1), np.ones(len(words), bool),
        np.append(firsts, len(words)), paragraph,
    )  # fmt: skip

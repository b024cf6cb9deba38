"""Consecutive sentences as flat columns: how the rest of the library reads a corpus."""

from typing import NamedTuple

import numpy as np

from ..arguments import one_of
from ._tables import decode_strings
from ._trees import head_positions
from .blocks import GROUPS, TABLE_OF, TOKEN_COLUMNS, Arrays, Flag, offsets_of
from .sealed import CORPUS
from .store import Store


class Edges(NamedTuple):
    """Labelled edges between positions in a span."""

    dependent: np.ndarray
    head: np.ndarray
    label: np.ndarray


class Frames(NamedTuple):
    word: np.ndarray
    frame: np.ndarray


class Multiwords(NamedTuple):
    """Each multiword token's first and last word, and its id among the forms."""

    first: np.ndarray
    last: np.ndarray
    form: np.ndarray


def column_strings(store: Store, column: str) -> list[str]:
    """The table of `column`. Absent lemmas read as forms, and any other absent column as `_`."""
    one_of("column", column, set(TABLE_OF.values()))
    if column == "lemma" and column not in store.columns:
        column = "form"
    if column == "form" or store.manifest.parsed:
        return store.strings(column)
    return ["_"] if column in TOKEN_COLUMNS else []


class Span:
    """The sentences from `start` to `stop`. Each column is read when first used, and is read-only."""

    def __init__(self, store: Store, start: int, stop: int) -> None:
        self.start, self.stop = start, stop
        self.n_words = 0
        self.columns = store.columns
        self.parsed = store.manifest.parsed
        self._store = store
        self._arrays: Arrays = {}
        self._pieces: list[tuple[int, int, int]] = []  # A shard, and the words wanted from it.
        lengths = [np.zeros(0, np.int64)]
        starts = store.sentence_starts
        for number in range(int(starts.searchsorted(start, "right")) - 1, int(starts.searchsorted(stop))):
            offsets = store.shard(number).offsets[max(start - starts[number], 0) : stop - starts[number] + 1]
            self._pieces.append((number, int(offsets[0]), int(offsets[-1])))
            lengths.append(offsets[1:] - offsets[:-1])
            self.n_words += int(offsets[-1] - offsets[0])
            if self.n_words >= 2**31:
                raise ValueError("A span holds fewer than 2**31 words. Cut the corpus with Corpus.bounds.")
        self.offsets = offsets_of(np.concatenate(lengths))

    def strings(self, column: str) -> list[str]:
        """The whole corpus's table for `column`."""
        return column_strings(self._store, column)

    def ids(self, column: str) -> np.ndarray:
        """Each word's index into `strings(column)`."""
        one_of("column", column, TOKEN_COLUMNS)
        return self.array("form" if column == "lemma" and column not in self.columns else column)

    @property
    def head(self) -> np.ndarray:
        """The position of each word's head, or -1 for a root."""
        if "head" not in self.columns:
            raise ValueError(
                "This corpus has no dependency trees. Parse its text with Corpus.from_text, "
                "or use a context that needs none, such as 'window'."
            )
        if "head position" not in self._arrays:
            heads = self.array("head")
            try:
                self._remember("head position", head_positions(heads, self.offsets))
            except ValueError as error:
                raise CORPUS.damaged(self._store.folder, error) from error
        return self._arrays["head position"]

    @property
    def enhanced(self) -> Edges:
        """Enhanced dependencies between words, with labels in `strings("enhanced")`."""
        rows = self.rows("enhanced")
        return self._edges(rows, (rows["head"] > 0) & (rows["node"] == 0))

    @property
    def roles(self) -> Edges:
        """PropBank roles from argument to predicate, less `V`, with labels in `strings("roles")`."""
        rows = self.rows("roles")
        is_role = np.array([label != "V" for label in self.strings("roles")], bool)
        edges = self._edges(rows, is_role[rows["label"]])
        return Edges(*(values[edges.dependent != edges.head] for values in edges))

    @property
    def frames(self) -> Frames:
        """PropBank's predicates, with ids in `strings("frame")`."""
        rows = self.rows("frame")
        return Frames(rows["word"], rows["label"])

    @property
    def has_roles(self) -> np.ndarray:
        """Whether each word's sentence had PropBank columns."""
        return self.array("flags") & Flag.HAS_ROLES.value > 0

    @property
    def multiword(self) -> Multiwords:
        rows = self.rows("multiword")
        return Multiwords(rows["word"], rows["word"] + rows["size"] - 1, rows["form"])

    def array(self, name: str) -> np.ndarray:
        """A stored array with a value for each word, as int32."""
        if name not in self._arrays:
            pieces = [self._store.shard(number).words(name, *words) for number, *words in self._pieces]
            self._remember(name, _joined(pieces))
        return self._arrays[name]

    def rows(self, group: str) -> Arrays:
        """A stored group's fields as int32, with `word` as a position in the span."""
        pieces, position = [], 0
        for number, start, stop in self._pieces:
            rows = self._store.shard(number).rows(group, start, stop)
            pieces.append(rows | {"word": rows["word"] + np.int64(position - start)})
            position += stop - start
        return {field: _joined([rows[field] for rows in pieces]) for field in GROUPS[group]}

    def texts(self, group: str) -> list[tuple[int, str]]:
        """The documents' ids or the empty nodes' lines, each with the position of its sentence."""
        rows = self.rows(group)
        try:
            texts = decode_strings(rows["text"].astype(np.uint8), offsets_of(rows["size"]))
        except ValueError as error:
            raise CORPUS.damaged(self._store.folder, error) from error
        return list(zip(rows["word"].tolist(), texts, strict=True))

    def _remember(self, name: str, values: np.ndarray) -> None:
        values.flags.writeable = False
        self._arrays[name] = values

    def _edges(self, rows: Arrays, wanted: np.ndarray) -> Edges:
        word = rows["word"][wanted]
        sentence_start = np.repeat(self.offsets[:-1].astype(np.int32), np.diff(self.offsets))
        return Edges(word, sentence_start[word] + rows["head"][wanted] - 1, rows["label"][wanted])


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    """A copy, so that a span keeps no file open."""
    return np.concatenate(pieces, dtype=np.int32, casting="unsafe") if pieces else np.zeros(0, np.int32)

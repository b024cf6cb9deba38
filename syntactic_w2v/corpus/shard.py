"""One shard's arrays, checked so that no index read from disk is trusted."""

from pathlib import Path

import numpy as np

from ._trees import check_trees
from .blocks import GROUPS, TABLE_OF, WORD_ARRAYS, Arrays, offsets_of
from .manifest import Manifest, ShardEntry
from .sealed import Known, SealedFile


class Shard:
    def __init__(self, folder: Path, manifest: Manifest, entry: ShardEntry, known: Known) -> None:
        self._file = SealedFile(folder / entry.name, known)
        self._manifest = manifest
        self.n_words = entry.n_words
        lengths = self._file["length"]
        if len(lengths) != entry.n_sentences or lengths.min() < 1 or lengths.max() > self.n_words:
            raise self._file.damaged("its sentences do not match the manifest")
        self.offsets = offsets_of(lengths)
        if self.offsets[-1] != self.n_words:
            raise self._file.damaged("its words do not match the manifest")

    def words(self, name: str, start: int, stop: int) -> np.ndarray:
        """Part of an array that has a value for each word. Token lists have zeros for all but the form."""
        if name != "form" and not self._manifest.parsed:
            return np.zeros(stop - start, np.uint8)
        values = self._file[name]
        if len(values) != self.n_words:
            raise self._file.damaged(f"its {name} has the wrong length")
        if name == "head" and "trees" not in self._file.checked:
            try:
                check_trees(values.astype(np.int32), self.offsets)
            except ValueError as error:
                raise self._file.damaged(error) from error
            self._file.checked.add("trees")
        return self._checked_ids(name, values[start:stop])

    def rows(self, group: str, start: int, stop: int) -> Arrays:
        """By field, the rows of `group` for the words from `start` to `stop`."""
        if not self._manifest.parsed:
            return {field: np.zeros(0, np.uint8) for field in GROUPS[group]}
        whole = {field: self._file[f"{group}.{field}"] for field in GROUPS[group]}
        if f"{group} rows" not in self._file.checked:
            if not self._rows_fit(group, whole):
                raise self._file.damaged(f"its {group} rows do not fit its sentences")
            self._file.checked.add(f"{group} rows")
        first, last = _count_below(whole["word"], start), _count_below(whole["word"], stop)
        rows = {
            field: self._checked_ids(f"{group}.{field}", values[first:last])
            for field, values in whole.items()
        }
        if "text" in whole:
            rows["text"] = whole["text"][int(whole["size"][:first].sum()) : int(whole["size"][:last].sum())]
        return rows

    def arrays(self) -> Arrays:
        """Everything, in the layout of a block."""
        arrays = {"length": np.diff(self.offsets)}
        for name in WORD_ARRAYS if self._manifest.parsed else ["form"]:
            arrays[name] = self.words(name, 0, self.n_words)
        for group in GROUPS if self._manifest.parsed else []:
            arrays |= {f"{group}.{field}": rows for field, rows in self.rows(group, 0, self.n_words).items()}
        return arrays

    def _checked_ids(self, name: str, values: np.ndarray) -> np.ndarray:
        if (
            name in TABLE_OF
            and len(values)
            and values.max() >= self._manifest.n_strings.get(TABLE_OF[name], 0)
        ):
            raise self._file.damaged(f"its {name} has an id outside the table")
        return values

    def _rows_fit(self, group: str, rows: Arrays) -> bool:
        word = rows["word"]
        if any(len(values) != len(word) for field, values in rows.items() if field != "text"):
            return False
        if (word >= self.n_words).any() or (word[1:] < word[:-1]).any():
            return False
        if "text" in rows:
            return rows["text"].itemsize == 1 and int(rows["size"].sum()) == len(rows["text"])
        sentence = np.searchsorted(self.offsets, word.astype(np.int64), "right")
        start, stop = self.offsets[sentence - 1], self.offsets[sentence]
        if "size" in rows:
            return bool(((rows["size"] > 0) & (rows["size"] <= stop - word)).all())
        return "head" not in rows or bool(
            ((rows["head"] >= (group == "roles")) & (rows["head"] <= stop - start)).all()
        )


def _count_below(values: np.ndarray, bound: int) -> int:
    """A bound of the array's own type spares NumPy a widened copy of it."""
    if bound > np.iinfo(values.dtype).max:
        return len(values)
    return int(np.searchsorted(values, values.dtype.type(bound)))

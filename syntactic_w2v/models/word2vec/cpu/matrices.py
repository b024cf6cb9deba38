"""A model's matrices while the kernel has them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....native.rows import Rows
from ..backend import check_shape, checked_locks
from ..embeddings import Embeddings
from ..settings import Settings
from ..subwords import LOCKS, SubwordRows


class Matrices:
    """Padded in training, and ordinary arrays otherwise."""

    def __init__(self, settings: Settings, embeddings: Embeddings) -> None:
        self.wv, self.cv = wv, cv = embeddings.wv, embeddings.cv
        self.rows: dict[str, Rows] = {}
        self._workers = settings.workers
        self._subwords = SubwordRows(wv) if settings.max_n else None
        self.pieces = self._subwords.pieces if self._subwords else None
        self._homes: dict[str, tuple[Any, str]] = {} if settings.max_n else {"word vectors": (wv, "vectors")}
        if settings.negative:
            self._homes["context vectors"] = cv, "vectors"
        if settings.hs:
            self._homes["nodes"] = embeddings, "nodes"
        self._shapes = {
            name: (len(wv if name == "word vectors" else cv), settings.vector_size) for name in self._homes
        }

    @property
    def words(self) -> NDArray[np.float32]:
        """The padded input side: a row for each word or, with subwords, for each of `pieces`."""
        return (self._subwords or self.rows["word vectors"]).padded

    def padded(self, name: str) -> NDArray[np.float32] | None:
        return self.rows[name].padded if name in self.rows else None

    def _adopted(self, name: str) -> Rows:
        """Copy the matrix if it is not ours yet: at the start, or because a callback replaced it."""
        matrix: Any = getattr(*self._homes[name])
        if name not in self.rows or matrix is not self.rows[name].packed:
            check_shape(name, matrix, self._shapes[name])
            self.rows[name] = Rows(np.asarray(matrix), self._workers)
        return self.rows[name]

    @contextmanager
    def in_training(self) -> Iterator[None]:
        if self._subwords:
            self._subwords.fetch()
        with ExitStack() as undo:  # It runs every step even if Ctrl-C lands in one of them.
            undo.callback(setattr, self.wv, "norms", None)
            undo.callback(setattr, self.cv, "norms", None)
            undo.callback(self.publish)
            for name, home in self._homes.items():
                rows = self._adopted(name)
                undo.callback(rows.pack)
                undo.callback(setattr, *home, rows.packed)
                rows.pad()
                setattr(*home, rows.view)
            yield

    def publish(self) -> None:
        """Bring `wv` up to date in the middle of an epoch. The other matrices are always views of ours."""
        if self._subwords:
            self._subwords.publish()

    def locks(self) -> NDArray[np.float32] | None:
        """A factor for each row of `words`, or None if nothing is locked."""
        wv = self.wv
        locks = checked_locks(wv, "vectors_lockf", len(wv), "words")
        if self._subwords:
            if (locks != 1).any():
                raise ValueError(f"With subwords, set wv.{LOCKS[0]} and wv.{LOCKS[1]}, not wv.vectors_lockf.")
            ngrams = checked_locks(wv, LOCKS[1], wv.bucket, "buckets")[self._subwords.used]
            locks = np.concatenate([checked_locks(wv, LOCKS[0], len(wv), "words"), ngrams])
        return None if (locks == 1).all() else locks.copy()

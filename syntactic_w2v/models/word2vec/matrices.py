"""A model's matrices while the kernel has them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..native.rows import Rows
from .state import State, locks_of

_CHECKED_FLOATS = 1 << 20


class Matrices:
    """Padded during an epoch, and ordinary arrays between epochs. Each is named as it is in a saved model."""

    def __init__(self, model: State) -> None:
        self.model = model
        self.rows: dict[str, Rows] = {}
        self._homes: dict[str, tuple[Any, str]] = {"word_vectors": (model.wv, "vectors")}
        if model.negative:
            self._homes["context_vectors"] = model.cv, "vectors"
        if model.hs:
            self._homes["nodes"] = model, "syn1"
        self._shapes = {
            name: (len(model.wv if name == "word_vectors" else model._cv), model.vector_size)
            for name in self._homes
        }

    def padded(self, name: str) -> NDArray[np.float32] | None:
        return self.rows[name].padded if name in self.rows else None

    def adopt(self) -> None:
        """Copy each matrix that is not ours yet: at the start, or because a callback replaced it."""
        for name, (owner, attribute) in self._homes.items():
            matrix: Any = getattr(owner, attribute, None)
            if name in self.rows and matrix is self.rows[name].packed:
                continue
            if np.shape(matrix) != self._shapes[name]:
                raise ValueError(
                    f"The {name.replace('_', ' ')} have shape {np.shape(matrix)}, and the vocabulary and settings "
                    f"need {self._shapes[name]}. After changing vector_size, hs or negative, call build_vocab again."
                )
            self.rows[name] = Rows(matrix)
            setattr(owner, attribute, self.rows[name].packed)

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        for name, (owner, attribute) in self._homes.items():
            setattr(owner, attribute, arrays[name])

    @contextmanager
    def in_training(self) -> Iterator[None]:
        self.adopt()
        with ExitStack() as undo:  # It runs every step even if Ctrl-C lands in one of them.
            undo.callback(setattr, self.model.wv, "norms", None)
            undo.callback(setattr, self.model._cv, "norms", None)
            for name, rows in self.rows.items():
                undo.callback(setattr, *self._homes[name], rows.packed)
                undo.callback(rows.pack)
                rows.pad()
                setattr(*self._homes[name], rows.view)
            yield

    def are_finite(self) -> bool:
        return all(
            np.isfinite(rows.packed.reshape(-1)[start : start + _CHECKED_FLOATS]).all()
            for rows in self.rows.values()
            for start in range(0, rows.packed.size, _CHECKED_FLOATS)
        )

    def locks(self) -> NDArray[np.float32] | None:
        """`vectors_lockf` with one factor for each word, or None if it locks nothing."""
        locks, n_words = locks_of(self.model.wv), len(self.model.wv)
        if len(locks) not in (1, n_words) or not np.isfinite(locks).all():
            raise ValueError(
                f"wv.vectors_lockf needs one finite number, or one for each of {n_words:,} words; "
                f"it has {len(locks):,}."
            )
        return None if (locks == 1).all() else np.broadcast_to(locks, n_words).copy()

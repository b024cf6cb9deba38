"""Checks of the options that several models take, so that they mean the same in each."""

import secrets
from collections.abc import Iterable
from typing import Any

from ..arguments import whole_number

MAX_VECTOR_SIZE = 1 << 16

_EVENTS = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")


def chosen_seed(seed: int | None) -> int:
    """`seed`, or for None a random one, which the model records so that the run can be repeated."""
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0)


def checked_callbacks(callbacks: Iterable[Any] | None) -> list[Any]:
    """Checked now, so that a missing `on_train_end` is not found when the training is over."""
    if not isinstance(callbacks, Iterable | None):
        raise TypeError(f"callbacks must be a list; got {callbacks!r:.80}.")
    callbacks = list(callbacks or ())
    for callback in callbacks:
        if isinstance(callback, type) or not all(hasattr(callback, event) for event in _EVENTS):
            raise TypeError(
                f"A callback is an object with the methods {', '.join(_EVENTS)}, such as an instance of a "
                f"subclass of gensim's CallbackAny2Vec; got {callback!r:.80}."
            )
    return callbacks

"""What Dask carries: a call as bytes, which is opened only on a worker that has this release."""

import pickle
import socket
from collections.abc import Callable
from typing import Any, TypeVar

import cloudpickle

from ..release import release

R = TypeVar("R")


def sealed(call: Callable[[], R]) -> Callable[[], R]:
    """`call` as a closure, which is pickled by value and so runs where this package is missing or differs."""
    expected, pickled = release(), cloudpickle.dumps(call)

    def syntactic_w2v_task() -> Any:
        try:
            from syntactic_w2v.release import check_release
        except ImportError:
            raise ModuleNotFoundError(
                f"The worker on {socket.gethostname()} lacks syntactic-w2v {expected}, which the client has. "
                "Install one version everywhere, then restart the workers."
            ) from None
        check_release(expected)
        return pickle.loads(pickled)()

    return syntactic_w2v_task

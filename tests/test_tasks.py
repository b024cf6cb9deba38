"""Waiting for tasks, as every system must do it."""

import _thread
import threading
from concurrent.futures import Future

import pytest

from syntactic_w2v.native.threads import results
from syntactic_w2v.tasks import check_wanted, result_of, run_tasks


def endless(_):
    while not threading.Event().wait(0.01):
        check_wanted()


@pytest.mark.parametrize(
    "waiting",
    [
        lambda: result_of(Future()),
        lambda: results([Future()]),
        lambda: list(run_tasks(endless, [1], workers=2)),
        lambda: list(run_tasks(endless, [1], workers=2, ordered=False)),
    ],
)
def test_ctrl_c_ends_a_wait_that_it_does_not_wake(waiting, ctrl_c):
    """That is how Ctrl-C arrives on Windows, and how a notebook's stop button does there."""
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        waiting()


def test_a_tasks_own_timeout_is_raised():
    threading.Timer(0.01, (future := Future()).set_exception, [TimeoutError("its own")]).start()
    with pytest.raises(TimeoutError, match="its own"):
        result_of(future)

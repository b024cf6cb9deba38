"""Local worker processes."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

_MOST_BY_DEFAULT = 4  # Each holds a copy of the models, which can take gigabytes.


def default_workers(threads: int) -> int:
    import loky  # Both extras bring it.

    return min(max(loky.cpu_count() // threads, 1), _MOST_BY_DEFAULT)


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    """Fresh processes that end when this one does. With loky, a script needs no `__main__` guard."""
    import loky

    # A long sentence raises a parser's memory for good, which loky would take for a leak and restart it for.
    env = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    pool = loky.ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(),), env=env)
    try:
        yield pool
    except loky.process_executor.TerminatedWorkerError as error:
        raise ChildProcessError(
            "A parsing worker died, perhaps for want of memory. Run it again with fewer workers; "
            "the shards that are finished in out are kept."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """A killed parent cannot stop its workers, so each watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops them.
    threading.Thread(target=watch, daemon=True).start()

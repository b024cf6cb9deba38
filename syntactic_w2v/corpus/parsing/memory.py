"""How much memory new processes may take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_OWN_GROUP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def free_memory() -> int:
    """The bytes that the machine has available, or fewer under the limit of a container or a cluster's job."""
    import psutil

    return min([psutil.virtual_memory().available, *_left_under_limits()])


def _left_under_limits() -> Iterator[int]:
    """For each of Linux's control groups (version 2) that holds this process and has a limit. psutil knows none."""
    lines = _OWN_GROUP.read_text("utf-8").splitlines() if _OWN_GROUP.exists() else []
    for own in (Path(line.removeprefix("0::/")) for line in lines if line.startswith("0::/")):
        for group in own, *own.parents:
            with suppress(OSError, ValueError):  # A group without a limit has no such file, or "max" in it.
                limit = int((_GROUPS / group / "memory.max").read_text("utf-8"))
                used = dict(map(str.split, (_GROUPS / group / "memory.stat").read_text("utf-8").splitlines()))
                yield limit - int(used.get("anon", 0))  # Cached files do not count, since they give way.

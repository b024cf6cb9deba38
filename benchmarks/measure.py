"""Timing, peak memory and reporting for the benchmarks."""

import ctypes
import json
import platform
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result of `work`, and its wall-clock seconds."""
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def compiled(name: str, *flags: str) -> ctypes.CDLL:
    """The library that `cc` makes of a C file in this folder."""
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name(name), Path(folder, "library.so")
        subprocess.run(["cc", "-O3", "-shared", "-fPIC", *flags, source, "-o", built], check=True)
        return ctypes.CDLL(str(built))


@dataclass
class Peak:
    """The most memory that this process held, less mapped files, in MB: in all, and when watching began."""

    megabytes: float
    at_start: float


@contextmanager
def peak_memory() -> Iterator[Peak]:
    """Sample this process's memory every 5 ms (Linux). Use a fresh process for each figure."""
    process, done = psutil.Process(), threading.Event()

    def held() -> float:
        memory = process.memory_info()
        return (memory.rss - memory.shared) / 1e6

    def watch() -> None:
        while not done.wait(0.005):
            peak.megabytes = max(peak.megabytes, held())

    peak = Peak(held(), held())
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def report(figures: dict[str, Any]) -> None:
    """Print `figures` as JSON, with the machine that gave them."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    machine = {"processor": names[0] if names else platform.processor(), "cores": psutil.cpu_count()}
    print(json.dumps({"machine": machine, **figures}, indent=1), flush=True)

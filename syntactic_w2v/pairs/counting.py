"""The matrix of summed weights, by an external sort.

Each *run* of consecutive slices is sorted, summed and written to a file. Then each *band* of rows is gathered from
all the runs and summed again. Runs and bands are cut by the data alone, so every sum has one order, whoever takes it.
"""

import math
import secrets
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..progress import progress_bar
from ..storage import TemporaryFolder, system
from ..tasks import in_threads, run_tasks
from . import _cells
from .extraction import CorpusSource, working_folder
from .source import Source
from .supplied import NOT_ON_AN_EXECUTOR

_RUN_PAIRS = 1 << 22
_MOST_BANDS = 512  # Each band opens every run.
# An executor's task carries the vocabularies, so large ones get more runs a task.
_KEYS_PER_RUN_SENT = 100_000


@dataclass(frozen=True)
class _SortPlan:
    """Run i holds the slices from `runs[i]` to `runs[i + 1]`, and band i the rows from `bands[i]` likewise."""

    runs: list[int]
    bands: list[int]
    n_columns: int
    folder: Path


def count_matrix(source: Source, workers: int, executor: Executor | None, progress: bool | None) -> csr_array:
    """The summed weight of each word with each context, in float64, with sorted indices."""
    shape = len(source.words), len(source.contexts)
    n_runs = min(math.ceil(source.n_pairs / _RUN_PAIRS), source.n_slices)
    if n_runs <= 1 and executor is None:
        cells = _sum_of_slices(source, 0, source.n_slices, min(workers, source.n_slices))
        return _matrix(*_cells.unpacked(cells, 0, *shape), shape)

    if isinstance(source, CorpusSource):
        folder = working_folder(source.corpus, executor)
    elif executor is None:
        folder = TemporaryFolder()
    else:
        raise ValueError(NOT_ON_AN_EXECUTOR)
    with folder:
        runs = [run * source.n_slices // n_runs for run in range(n_runs + 1)]
        plan = _SortPlan(runs, _bands(source.words.weights, min(n_runs, _MOST_BANDS)), shape[1], folder.path)
        step = 1 if executor is None else math.ceil(sum(shape) / _KEYS_PER_RUN_SENT)
        shares = [range(run, min(run + step, n_runs)) for run in range(0, n_runs, step)]

        def perform(description: str, task: Callable[[Any], Any], items: Any) -> list[Any]:
            with progress_bar(description, len(items), "blocks", progress) as bar:
                results = []
                for _, result in run_tasks(
                    task, items, workers=workers, executor=executor, folder=plan.folder
                ):
                    results.append(result)
                    bar.update()
                return results

        written = perform("Counting pairs", partial(_write_runs, source, plan), shares)
        bands = perform("Merging counts", partial(_write_band, plan), range(len(plan.bands) - 1))
        for paths in written:
            for path in paths:
                system.discard(path)
        return _assembled(plan, bands, shape)


def _bands(weights: NDArray[np.float64], n_bands: int) -> list[int]:
    """Cuts between rows that give about equal weight to each band."""
    totals = np.cumsum(weights)
    cuts = np.searchsorted(totals, np.arange(1, n_bands) * (totals[-1] / n_bands))
    return sorted({0, *cuts.tolist(), len(weights)})


def _write_runs(source: Source, plan: _SortPlan, share: range) -> list[Path]:
    """A run's file holds where each band starts among its cells, and then the cells."""
    first_keys = np.array(plan.bands, np.uint64) << np.uint64(_cells.column_bits(plan.n_columns))
    paths = []
    for run in share:
        cells = _sum_of_slices(source, plan.runs[run], plan.runs[run + 1])
        starts = np.searchsorted(cells["key"], first_keys).astype(np.int64)
        paths.append(_write(plan.folder / f"run-{run}", starts, cells))
    return paths


def _write_band(plan: _SortPlan, band: int) -> Path:
    """A band's file holds the lengths of its rows, then their columns, then their values."""
    cells = _sum(_read_slice(plan, run, band) for run in range(len(plan.runs) - 1))
    first, end = plan.bands[band : band + 2]
    return _write(plan.folder / f"band-{band}", *_cells.unpacked(cells, first, end - first, plan.n_columns))


def _sum_of_slices(source: Source, first: int, end: int, workers: int = 1) -> np.ndarray:
    def piece(number: int) -> np.ndarray:
        words, contexts, weights = source.weighted(number)
        values = None if weights is None else np.ascontiguousarray(weights, np.float64)
        return _cells.packed(words, contexts, values, len(source.words), len(source.contexts))

    return _sum(in_threads(piece, range(first, end), workers))


def _sum(pieces: Iterable[np.ndarray]) -> np.ndarray:
    """The pieces' cells, summed along the way whenever that would otherwise take much more memory."""
    held, n_held, most = [np.empty(0, _cells.CELL)], 0, 2 * _RUN_PAIRS
    for piece in pieces:
        if n_held + len(piece) > most:
            held.append(_cells.summed(_drained(held)))
            n_held = len(held[0])
            most = max(most, 2 * n_held)
        held.append(piece)
        n_held += len(piece)
    return _cells.summed(_drained(held))


def _drained(pieces: list[np.ndarray]) -> np.ndarray:
    # NumPy joins plain numbers several times as fast as records.
    joined = np.concatenate([piece.view(np.uint64) for piece in pieces]).view(_cells.CELL)
    pieces.clear()
    return joined


def _read_slice(plan: _SortPlan, run: int, band: int) -> np.ndarray:
    with (plan.folder / f"run-{run}").open("rb") as file:
        file.seek(8 * band)
        start, end = _fill(np.empty(2, np.int64), file).tolist()
        file.seek(8 * len(plan.bands) + _cells.CELL.itemsize * start)
        return _fill(np.empty(end - start, _cells.CELL), file)


def _assembled(plan: _SortPlan, bands: list[Path], shape: tuple[int, int]) -> csr_array:
    """Read the bands straight into the matrix, so that there is never a second copy of it."""
    n_cells = (sum(path.stat().st_size for path in bands) - 8 * shape[0]) // 12
    lengths, values = np.empty(shape[0], np.int64), np.empty(n_cells)
    columns, start = np.empty(n_cells, _index_type(n_cells)), 0
    for band, path in enumerate(bands):
        with path.open("rb") as file:
            end = start + int(_fill(lengths[plan.bands[band] : plan.bands[band + 1]], file).sum())
            columns[start:end] = _fill(np.empty(end - start, np.int32), file)
            _fill(values[start:end], file)
        system.discard(path)
        start = end
    return _matrix(lengths, columns, values, shape)


def _matrix(
    lengths: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(_index_type(len(values)))
    matrix = csr_array((values, columns, starts), shape=shape)
    matrix.has_canonical_format = True
    return matrix


def _index_type(n_cells: int) -> type[np.signedinteger]:
    return np.int32 if n_cells < 2**31 else np.int64


def _write(path: Path, *arrays: np.ndarray) -> Path:
    # Atomic, for a task that runs twice. Unlike `atomic_path` it does not sync, since nothing outlives the call.
    draft = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            for array in arrays:
                file.write(array.view(np.uint8).data)
    except OSError as error:
        advice = "Make room there or, without an executor, set TMPDIR to another folder."
        raise OSError(
            error.errno, f"Cannot write temporary counts to {path.parent} ({error.strerror}). {advice}"
        ) from error
    system.replace(draft, path)
    return path


def _fill(array: np.ndarray, file: Any) -> np.ndarray:
    if file.readinto(array.view(np.uint8).data) != array.nbytes:
        raise OSError(f"{file.name} was cut short while the pairs were being counted. Count them again.")
    return array

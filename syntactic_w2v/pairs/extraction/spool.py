"""Arcs that are slow to find, kept in temporary files from the counting pass on.

A file is a run of records, one for each batch: a line of JSON that describes some arrays, then their bytes.
"""

import json
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ...contexts._arcs import stable_order
from ...contexts.arcs import ArcTable
from ...corpus.batch import Batch
from ...corpus.column import Column


class Record(NamedTuple):
    """Where the arcs of the sentences from `start` to `stop` are."""

    start: int
    stop: int
    file: str
    offset: int
    size: int


def write_record(file: IO[bytes], name: str, batch: Batch, terms: Iterable[int]) -> Record:
    """Append the arcs of these terms to `file`, which will be called `name`."""
    arrays: dict[str, Any] = {"offsets": batch.offsets}
    labels = {}
    for term in terms:
        arcs = batch.arcs[term]
        arcs = arcs.take(stable_order(arcs.contexts, batch.n_words))
        arrays |= {f"words {term}": arcs.words, f"contexts {term}": arcs.contexts}
        if arcs.weights is not None:
            arrays[f"weights {term}"] = arcs.weights
        if arcs.labels is not None:
            arrays[f"labels {term}"] = arcs.labels.ids
        labels[term] = None if arcs.labels is None else list(arcs.labels.names)
    # Wide items first, after a header of whole words, so that every array is aligned.
    arrays = dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize))
    header = json.dumps([labels, [(key, array.dtype.str, len(array)) for key, array in arrays.items()]])
    offset = file.tell()
    file.write((header + " " * (-(len(header) + 1) % 8) + "\n").encode())
    file.writelines(arrays.values())
    return Record(batch.start, batch.stop, name, offset, file.tell() - offset)


class Spool:
    """Gives a batch the arcs that were kept for it."""

    def __init__(self, folder: Path, records: list[Record]) -> None:
        self._folder, self._records = folder, records
        self._starts = [record.start for record in records]

    def fill(self, batch: Batch) -> None:
        """Does nothing if no one record covers the batch, or the files are gone: its arcs are then found anew."""
        start, stop = batch.start, batch.stop
        record = self._records[bisect_right(self._starts, start) - 1]
        if stop > record.stop or not (data := self._read(record)):
            return
        at = data.index(b"\n") + 1
        labels, layout = json.loads(data[:at])
        arrays = {}
        for key, dtype, length in layout:
            arrays[key] = np.frombuffer(data, dtype, length, at)
            at += arrays[key].nbytes
        ends = arrays["offsets"][[start - record.start, stop - record.start]].astype(np.int32)
        for term, names in labels.items():
            wanted = slice(*arrays[f"contexts {term}"].searchsorted(ends))
            batch.arcs[int(term)] = ArcTable(
                arrays[f"words {term}"][wanted] - ends[0],
                arrays[f"contexts {term}"][wanted] - ends[0],
                None if names is None else Column(arrays[f"labels {term}"][wanted], names),
                arrays[f"weights {term}"][wanted] if f"weights {term}" in arrays else None,
            )

    def _read(self, record: Record) -> bytes | None:
        try:
            with (self._folder / record.file).open("rb") as file:
                file.seek(record.offset)
                data = file.read(record.size)
        except FileNotFoundError:
            return None
        return data if len(data) == record.size else None

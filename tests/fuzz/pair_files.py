"""Fuzzes the reader of pair files against plain Python: `python dev.py fuzz pair_files`."""

import math
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["syntactic_w2v"]):
    from syntactic_w2v.errors import InputError
    from syntactic_w2v.pairs import Pairs, reading
    from syntactic_w2v.pairs._lines import LineReader, PairLayout
    from syntactic_w2v.pairs.layouts import columns, count_in

SEEDS = [
    "pilot nsubjI_wants\ncafé amod_small\r\n" * 5,
    "\ufeffNew York\tcase_in\t0.5\n\n" + "1984\tnummodI_a_key_of_23_byte\t1200\n" * 5,
    "word context count\na b 1.5e-3\ra c 0\n",
    "      3 a b\n1234567 a\tc d\n",
    'word\tcontext\n"a"\t"b"\n"a"\t"c"\n"b"\t"c"\n',
]


def expected_rows(data, layout):
    """The rows before the first faulty line, and that line's index if there is one."""
    rows = []
    for number, raw in enumerate(data.splitlines()):
        line = raw.decode("utf-8", "surrogateescape").lstrip("\ufeff").strip(" \t")
        if not line:
            continue
        if layout == PairLayout.COUNT_FIRST:
            count = line.replace("\t", " ").split(" ")[0]
            cells = [*columns(line[len(count) :]), count]
        else:
            cells = columns(line) + ["1"] * (layout == PairLayout.PLAIN)
        if "\0" in line or len(cells) != 3 or count_in(cells[2]) is None or count_in(cells[2]) > 2**53:
            return rows, number
        rows.append((cells[0], cells[1], count_in(cells[2])))
    return rows, None


def check_lines(data, layout):
    reader = LineReader(layout, cache_bits=1)  # So that keys evict each other.
    # Unlike bytes, an array has no spare byte after its end to hide a stray read.
    ids, counts, n_lines, n_bytes = reader.read(np.frombuffer(data, np.uint8).copy())
    rows, fault = expected_rows(data, layout)
    assert (n_lines if n_bytes < len(data) else None) == fault
    assert len(ids) == len(rows)
    for count, row in zip([] if counts is None else counts, rows, strict=False):
        assert math.isclose(count, row[2], rel_tol=1e-15, abs_tol=1e-300)
    try:
        words, contexts = reader.keys(False, 0), reader.keys(True, 0)
    except UnicodeDecodeError:
        assert data.decode("utf-8", "ignore").encode() != data
    else:
        assert [(words[word], contexts[context]) for word, context in ids] == [row[:2] for row in rows]


def check_file(path, data):
    path.write_bytes(data)
    reading._TEXT_BYTES = 1 + sum(data) % 300
    try:
        pairs = Pairs.from_file(path, workers=1, progress=False)
    except InputError as error:
        line = error.line
    except ValueError as error:
        if "every count is 0" not in str(error) and "Scale them down" not in str(error):
            raise
        return
    else:
        assert 0 < len(pairs) <= len(data.splitlines())
        assert all(word and context for word, context in pairs)
        return
    assert 1 <= line <= max(len(data.splitlines()), 1)


def check(path, data):
    check_lines(data, PairLayout(sum(data) % 3))
    if sum(data) % 16 == 0:  # It is much the slower, so it gets a share of the inputs.
        check_file(path, data)


def main():
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as seeds:
        for number, seed in enumerate(SEEDS):
            Path(seeds, str(number)).write_bytes(seed.encode())
        atheris.Setup([*sys.argv, "-max_len=400", seeds], lambda data: check(Path(scratch, "pairs"), data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()

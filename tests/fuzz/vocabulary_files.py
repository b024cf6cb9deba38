"""Fuzzes the reader of vocabulary files: `python dev.py fuzz vocabulary_files`.

It must raise `InputError` with a line of the file, or give counts that read the same when written out cleanly.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["syntactic_w2v"]):
    from syntactic_w2v.errors import InputError
    from syntactic_w2v.pairs.reading import read_vocabulary

SEEDS = ["the 1200\ncafé 7\n", "\ufeffword\tcount\r\nNew York\t0.5\r\n\r\n1984 \t1e3"]


def outcome(path, data):
    path.write_bytes(data)
    try:
        return read_vocabulary(path)
    except InputError as error:
        return error


def check(path, data):
    counts = outcome(path, data)
    if isinstance(counts, InputError):
        assert 1 <= counts.line <= max(len(data.splitlines()), 1)
        return
    assert counts
    assert all(key and key == key.strip(" \t") and 0 <= count <= 2**53 for key, count in counts.items())
    clean = "key count\n" + "".join(f"{key}\t{count!r}\n" for key, count in counts.items())
    assert outcome(path, clean.encode()) == counts


def main():
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as seeds:
        for number, seed in enumerate(SEEDS):
            Path(seeds, str(number)).write_bytes(seed.encode())
        atheris.Setup([*sys.argv, "-max_len=200", seeds], lambda data: check(Path(scratch, "words"), data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()

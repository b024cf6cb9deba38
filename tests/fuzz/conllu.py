"""Fuzzes the CoNLL-U reader and the plain-text reader: `make fuzz FUZZERS=conllu`."""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import atheris
import numpy as np

from syntactic_w2v.corpus._conllu import ConlluReader
from syntactic_w2v.corpus._tables import decode_strings
from syntactic_w2v.corpus._tokens import TokenReader
from syntactic_w2v.corpus.corpus import from_conllu_bytes
from syntactic_w2v.corpus.export import conllu_text
from syntactic_w2v.corpus.faults import MESSAGES
from syntactic_w2v.corpus.parts import read_part
from tests.corpus.samples import RICH, tree


def exact_copy(data):
    """Unlike bytes, an array has no spare byte after its end to hide a stray read."""
    return np.frombuffer(data, np.uint8).copy()


def check_conllu(data):
    strict, skipping = ConlluReader(), ConlluReader(skip=True)
    strict.feed(exact_copy(data))
    skipping.feed(exact_copy(data))
    assert strict.fault == skipping.fault
    assert bool(strict.fault) == bool(skipping.n_skipped)
    block = skipping.block()
    assert block.arrays["length"].sum() == len(block.arrays["form"]) == skipping.n_words
    for table in block.tables.values():
        strings = decode_strings(*table)
        assert len(set(strings)) == len(strings)
    if strict.fault:
        assert strict.fault[0] in MESSAGES
        assert 1 <= strict.fault[1] <= data.count(b"\n") + 1
    elif strict.n_words and not (strict.tree_line and strict.treeless_line) and sum(data) % 8 == 0:
        check_round_trip(data, block)  # It writes files, so it gets a share of the inputs.


def check_round_trip(data, block):
    corpus = from_conllu_bytes([data])
    again = read_part(conllu_text(corpus.span(0, len(corpus))).encode(), "the written text").block
    for name, values in block.arrays.items():
        # A document that no sentence follows is dropped.
        wanted = values[: len(again.arrays[name])] if name.startswith("document.") else values
        assert np.array_equal(again.arrays[name], wanted), name
    for name, table in block.tables.items():
        assert decode_strings(*again.tables[name]) == decode_strings(*table), name


def check_plain_text(data):
    reader = TokenReader()
    reader.feed(exact_copy(data))
    try:
        text = data.decode()
    except UnicodeDecodeError:
        assert reader.fault
        return
    block = reader.block()
    forms = decode_strings(*block.tables["form"])
    tokens = [forms[i] for i in block.arrays["form"]]
    found = [tokens[start:stop] for start, stop in pairwise([0, *block.arrays["length"].cumsum()])]
    if "\ufeff" not in text:
        assert found == [line.split() for line in text.replace("\r", "\n").split("\n") if line.split()]


def check(data):
    check_conllu(data)
    check_plain_text(data)


def main():
    with tempfile.TemporaryDirectory() as folder:
        seeds = [RICH, *RICH.split("\n\n"), tree(2, 0), tree("_"), "\ufeff" + RICH.replace("\n", "\r\n")]
        for number, seed in enumerate(seeds):
            Path(folder, str(number)).write_bytes(seed.encode())
        atheris.Setup([*sys.argv, folder], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()

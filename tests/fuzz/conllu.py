"""Fuzzes the CoNLL-U reader and the plain-text reader: `python dev.py fuzz conllu`."""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import atheris
import numpy as np

from syntactic_w2v.corpus._conllu import ConlluReader
from syntactic_w2v.corpus._tables import decode_strings
from syntactic_w2v.corpus._tokens import TokenReader
from syntactic_w2v.corpus.export import conllu_text
from syntactic_w2v.corpus.faults import MESSAGES
from syntactic_w2v.corpus.layouts import CONLLU, LAYOUTS
from tests.corpus.samples import RICH, from_conllu_bytes, tree

OTHER_LAYOUTS = [
    '<doc id="a" n="1">\n<s>\nw&amp;\tw&#9;\tX\t1\t0\troot\n<g/>\n</s>\n',
    "1\tw\tw\tX\tpb=w.01\t0\troot\t1:A0;1:A1\tO\n",
]


def exact_copy(data):
    """Unlike bytes, an array has no spare byte after its end to hide a stray read."""
    return np.frombuffer(data, np.uint8).copy()


def check_conllu(data, layout):
    reader = ConlluReader()
    reader.feed(exact_copy(data), layout)
    assert bool(reader.fault) == bool(reader.n_skipped)
    block = reader.block()
    assert block.arrays["length"].sum() == len(block.arrays["form"]) == reader.n_words
    for table in block.tables.values():
        strings = decode_strings(*table)
        assert len(set(strings)) == len(strings)
    if reader.fault:
        assert reader.fault[0] in MESSAGES
        assert 1 <= reader.fault[1] <= data.count(b"\n") + 1
    elif (
        layout == CONLLU
        and reader.n_words
        and not (reader.tree_line and reader.treeless_line)
        and sum(data) % 8 == 0
    ):
        check_round_trip(data)  # It writes files, so it gets a share of the inputs.


def check_round_trip(data):
    corpus = from_conllu_bytes([data])
    text = conllu_text(corpus.span(0, len(corpus)))
    again = from_conllu_bytes([text.encode()])
    assert list(again) == list(corpus)
    assert conllu_text(again.span(0, len(again))) == text


def check_plain_text(data):
    reader = TokenReader()
    if reader.feed(exact_copy(data)):
        assert b"\0" in data or data.decode(errors="ignore").encode() != data
        return
    text = data.decode()
    block = reader.block()
    forms = decode_strings(*block.tables["form"])
    tokens = [forms[i] for i in block.arrays["form"]]
    found = [tokens[start:stop] for start, stop in pairwise([0, *block.arrays["length"].cumsum()])]
    if "\ufeff" not in text:
        assert found == [line.split() for line in text.replace("\r", "\n").split("\n") if line.split()]


def check(data):
    for layout in LAYOUTS.values():
        check_conllu(data, layout)
    check_plain_text(data)


def main():
    with tempfile.TemporaryDirectory() as folder:
        seeds = [
            RICH,
            *RICH.split("\n\n"),
            tree(2, 0),
            tree("_"),
            tree(2, 0, form=" "),
            *OTHER_LAYOUTS,
            "\ufeff" + RICH.replace("\n", "\r\n"),
        ]
        for number, seed in enumerate(seeds):
            Path(folder, str(number)).write_bytes(seed.encode())
        atheris.Setup([*sys.argv, folder], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()

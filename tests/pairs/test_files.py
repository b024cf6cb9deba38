"""Reading pair files and vocabulary files."""

import bz2
import gzip
import lzma
import os
import threading
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v import InputError, Pairs
from syntactic_w2v.pairs import reading
from tests.pairs.views import rows_of
from tests.systems import needs_fifo

PLAIN = "pilot nsubjI_wants\nwants nsubj_pilot\ncafé amod_small\npilot det_the\n" * 3
COUNTED = "pilot\tdet_the\t3\nNew York\tcase_in\t0.5\n1984\t7\t1200\n"
COUNTED_ROWS = [("pilot", "det_the", 3), ("New York", "case_in", 0.5), ("1984", "7", 1200)]

SAVED_AS = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\t\n\n"),
    "padded": lambda text: " " + text.replace("\n", " \t\n "),
    "padded cells": lambda text: text.replace("\t", " \t "),
}


@pytest.fixture
def file(tmp_path):
    def write(content, name="in.pairs"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize("change", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(file, change):
    for text in (PLAIN, PLAIN.replace(" ", "\t"), PLAIN.replace(" ", "   ")):
        assert list(Pairs.from_file(file(change(text)))) == [tuple(x.split()) for x in PLAIN.splitlines()]
    assert rows_of(Pairs.from_file(file(change(COUNTED)))) == COUNTED_ROWS
    vocabulary = file(change("Word\tCount\nNew York\t2\n1984\t70\n"), "words")
    pairs = Pairs.from_file(file(COUNTED), word_vocabulary=vocabulary)
    assert (pairs.words.keys, pairs.words.counts.tolist()) == (["1984", "New York"], [70, 2])


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)])
def test_compressed_files(file, suffix, module):
    packed = module.compress(COUNTED.encode())
    assert rows_of(Pairs.from_file(file(packed, f"in{suffix}"))) == COUNTED_ROWS
    with pytest.raises(InputError, match="Cannot decompress"):
        Pairs.from_file(file(packed[:-9], f"in{suffix}"))
    with pytest.raises(InputError, match="give a compressed file its suffix"):
        Pairs.from_file(file(packed))


@needs_fifo
def test_a_pipe_is_read_once_and_kept(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=(COUNTED,)).start()
    pairs = Pairs.from_file(tmp_path / "pipe")
    assert rows_of(pairs) == rows_of(pairs) == COUNTED_ROWS


def test_headers_and_the_output_of_uniq(file):
    assert rows_of(Pairs.from_file(file("Word\tContext\tWeight\n" + COUNTED))) == COUNTED_ROWS
    assert rows_of(Pairs.from_file(file("      3 1 2\n1234567 a b\n"))) == [
        ("1", "2", 3),
        ("a", "b", 1234567),
    ]
    assert rows_of(Pairs.from_file(file("count word context\n3 1 2\n"))) == [("1", "2", 3)]
    with pytest.warns(UserWarning, match="in.pairs:1: 'word context' is taken for a header"):
        assert list(Pairs.from_file(file("word context\nword context\n"))) == [("word", "context")]


@pytest.mark.parametrize(
    "header",
    ["source target", "Source\tTarget", "# FromNodeId\tToNodeId", "word1 word2", "user_id item_id", "0\t1"],
)
def test_a_header_is_no_pair_even_where_joined_files_repeat_it(file, header):
    with pytest.warns(UserWarning, match="is taken for a header"):
        pairs = Pairs.from_file(file(f"{header}\n{PLAIN}\ufeff{header}\r\n{PLAIN}{header}\n"))
    assert list(pairs) == [tuple(line.split()) for line in PLAIN.splitlines()] * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        "head tail\nhand foot\nhead tail\n",
        "source target\nsource of\nof target\nsource target\n",
        "word context \t \nof a\nword context\n",
    ],
)
def test_a_first_pair_that_looks_like_a_header_is_kept(file, text):
    assert list(Pairs.from_file(file(text))) == [tuple(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("width", [7, 4])
@pytest.mark.parametrize("first", [5, 120, 120_000, 12_000_000])
def test_uniqs_counts_come_first_however_long_they_are(file, width, first):
    rows = [("101", "7", first), ("102", "9", 250), ("103", "7", 12)]
    text = "".join(f"{count:{width}} {word} {context}\n" for word, context, count in rows)
    assert rows_of(Pairs.from_file(file(text))) == rows
    assert (
        rows_of(Pairs.from_file(file("".join(" {} {} {}\n".format(*row) for row in [*rows[:2], (1, 2, 3)]))))[
            :2
        ]
        == rows[:2]
    )


def test_any_names_above_ids_or_with_a_count_are_a_header(file):
    with pytest.warns(UserWarning, match="is taken for a header"):
        assert list(Pairs.from_file(file("paper cites\n1 2\n1 3\n2 3\n"))) == [
            ("1", "2"),
            ("1", "3"),
            ("2", "3"),
        ]
    assert rows_of(Pairs.from_file(file(f"noun\tmodifier\tCounts\n{COUNTED}" * 2))) == COUNTED_ROWS * 2


def test_pairs_that_only_look_like_a_fault_are_kept(file):
    for text in (
        "from to\nfrom a\nfrom to\n",
        ", a\n, b\n, c\n",
        "a|X b:c\nd|X e:f\ng|X h:i\n",
        "a, b\nc d\n",
    ):
        assert list(Pairs.from_file(file(text))) == [tuple(line.split()) for line in text.splitlines()]
    assert len(Pairs.from_file(file("Li, J.\ta\nNg, A.\tb\nWu, Y.\tc\n"))) == 3


def test_files_with_byte_order_marks_can_be_joined(file):
    assert Counter(Pairs.from_file(file("\ufeffa b\n\ufeff" * 50))) == {("a", "b"): 50}
    pairs = Pairs.from_file(
        file("a x\nb x\n"), word_vocabulary=file("\ufeffword n\na 5\n\ufeffword n\nb 9\n", "words")
    )
    assert pairs.words.keys == ["b", "a"]


def test_keys_of_any_length_stay_apart(file):
    keys = [
        "x" * length + end for length in (*range(30), 98, 5000) for end in ("a", "b", "é", "\x01", "\xa0")
    ]
    expected = list(zip(keys, reversed(keys), strict=True)) * 2
    assert list(Pairs.from_file(file("".join(f"{a} {b}\n" for a, b in expected)))) == expected


def test_more_keys_than_the_readers_cache_holds(file):
    expected = [(f"w{number * 7919 % 150_001}", f"c{number % 3}") for number in range(200_000)]
    assert list(Pairs.from_file(file("".join(f"{a} {b}\n" for a, b in expected)))) == expected


@given(st.lists(st.floats(1e-30, 1e14) | st.integers(1, 10**14), min_size=1, max_size=20))
def test_counts_are_read_as_python_reads_them(tmp_path_factory, counts):
    path = tmp_path_factory.getbasetemp() / "counts.pairs"
    path.write_text("".join(f"a b {count!r}\n" for count in counts))
    assert [row[2] for row in rows_of(Pairs.from_file(path))] == counts


FAULTS = {
    "empty": ("", 1, "no pairs"),
    "blank": ("\n \n", 1, "no pairs"),
    "only a header": ("word context count\n", 1, "no pairs"),
    "one column": ("a b\n\nriver\nc d\n", 3, "'river' has one column"),
    "commas": ("a,b\n", 1, "Commas"),
    "a comma and a space": ("cat, dog\n", 1, "Every word has ','.*Commas"),
    "commas and counts": ("cat; dog; 2\ncow; hen; 1\n", 1, "Every word has ';'"),
    "a spaced comma": ("cat , dog\n", 1, "Commas"),
    "a final semicolon": ("cat\tdog;\ncow\then;\n", 1, "Every context has ';'"),
    "a count after a comma": ("a b,1\nc d,2\ne f,3\n", 1, "Every context has ','"),
    "a title above a header": ("Our pairs\nsource target\na b\n", 1, "If it is a title"),
    "a vocabulary": ("word count\ncat 3\n", 1, "header of a vocabulary"),
    "swapped nodes": ("target source\nb a\n", 1, "Swap"),
    "swapped columns with counts": ("context word count\nb a 1\n", 1, "Swap"),
    "a key with a space": ("a b\nNew York c\n", 2, "3 columns, and line 1 has 2.*put tabs"),
    "a missing count": ("a b 1\nc d\n", 2, "2 columns, and line 1 has 3"),
    "four columns": ("a b 1 2\n", 1, "4 columns"),
    "a negative count": ("a b 1\na b -1\n", 2, "'-1' in .* is not a count"),
    "NaN": ("a b nan\n", 1, "not a count"),
    "a decimal comma": ("a b 0,5\n", 1, "not a count"),
    "a huge count": ("a b 1e400\n", 1, "not a count"),
    "Latin-1": (b"a b\ncaf\xe9 b\n", 2, "not UTF-8"),
    "UTF-16": (PLAIN.encode("utf-16"), 1, "not UTF-8"),
    "a title": ("Our pairs\n\na\tb\n", 1, "If it is a title"),
    "swapped columns": ("context\tword\nb\ta\n", 1, "Swap"),
    "quotes": ('"a"\t"b"\n' * 3, 1, "quotes"),
    "row numbers": ("0\ta\tb\n1\ta\tc\n2\tb\tc\n3\tb\ta\n", 1, "numbers the rows"),
    "row numbers under a header": ("\tword\tcontext\tcount\n0\ta\tb\t5\n", 2, "4 columns"),
    "two separators": ("a b\t3\nc d\t4\ne f\t1\n", 1, "pairs with counts"),
}


@pytest.mark.parametrize(("content", "line", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_an_error_with_its_line(file, content, line, message):
    with pytest.raises(InputError, match=rf"in\.pairs:{line}: .*{message}"):
        Pairs.from_file(file(content))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_threads_and_cuts_change_neither_the_pairs_nor_the_line_of_a_fault(file, monkeypatch, ending):
    lines = [f"w{number * number % 37} c{number % 11}{ending}".encode() for number in range(300)]
    whole = Pairs.from_file(file(b"".join(lines)), workers=1)
    monkeypatch.setattr(reading, "_TEXT_BYTES", 131)
    assert Pairs.from_file(file(b"".join(lines)), workers=3).source.fingerprint == whole.source.fingerprint
    for fault in (b"alone", b"\xff c"):
        lines[200] = lines[230] = fault + ending.encode()
        with pytest.raises(InputError, match=":201: "):
            Pairs.from_file(file(b"".join(lines)), workers=3)


def test_a_file_without_line_breaks_is_refused_early(file):
    with pytest.raises(InputError, match=":1: This line is over 1,048,576 bytes"):
        Pairs.from_file(file("a b " * 300_000))


def test_vocabulary_files_choose_the_keys_and_give_their_counts(file):
    pairs = Pairs.from_file(
        file("a x\na y\nb x\nc x\nd y\ne x\n"),
        word_vocabulary=file("a 5\nb 9\nd 7\ne 2\nabsent 8\n", "words"),
        context_vocabulary=file("x 4\n", "contexts"),
        min_count=3,
    )
    assert list(pairs) == [("a", "x"), ("b", "x")]
    assert (pairs.words.keys, pairs.words.counts.tolist()) == (["b", "a"], [9, 5])
    assert pairs.dropped_words == ["absent", "d"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "words:1: This vocabulary is empty"),
        ("a 1\nb\n", "words:2: 'b' is not a key and then a count"),
        ("   12 a\n", "words:1: .* is not a key and then a count"),
        ("a 1\n\na 2\n", "words:3: .* listed twice"),
        ("a 1\n".encode("utf-16-le"), "words:1: .*NUL.*UTF-8"),
        ("other 1\n", "vocabulary files belong to these pairs"),
    ],
)
def test_faulty_vocabularies(file, content, message):
    with pytest.raises(ValueError, match=message):
        Pairs.from_file(file("a b\n"), word_vocabulary=file(content, "words"))

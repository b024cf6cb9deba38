import bz2
import gzip
import json
import lzma
import os
import threading
from pathlib import Path

import pytest

from syntactic_w2v import Corpus, InputError
from tests.corpus.parsing.grammar import make_texts
from tests.corpus.parsing.views import document_ids, finished_shards, forms_of
from tests.systems import needs_fifo, needs_links

TEXTS = make_texts(3)
PLAIN = ("\n\n".join(TEXTS) + "\n").encode()
RECORDS = "".join(json.dumps({"text": text, "url": "x"}) + "\n" for text in TEXTS).encode()

SAME_TEXT = {
    "plain.txt": PLAIN,
    "no-suffix": PLAIN.rstrip(),
    "windows.txt": b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n"),
    "old-mac.txt": PLAIN.replace(b"\n", b"\r"),
    "loose.txt": b"\n \n" + PLAIN.replace(b"\n\n", b" \n\t\n\n").replace(b" ", b"  "),
    "wrapped.txt": PLAIN.replace(b" the ", b"\nthe "),
    "a.txt.gz": gzip.compress(PLAIN),
    "a.txt.bz2": bz2.compress(PLAIN),
    "A.TXT.XZ": lzma.compress(PLAIN),
    "joined.txt": b"\xef\xbb\xbf" + PLAIN.replace(b"\n\n", b"\n\xef\xbb\xbf\n\xef\xbb\xbf"),
    "joined.jsonl": RECORDS.replace(b"\n", b"\n\xef\xbb\xbf"),
    "indented.txt": b"\t" + PLAIN.replace(b"\n\n", b"\n\n\t"),
    "a.jsonl": RECORDS,
    "wiki_00": RECORDS,
    "records.gz": gzip.compress(RECORDS),
    "array.json": json.dumps([{"text": text} for text in TEXTS]).encode(),
    "windows.jsonl": b"\xef\xbb\xbf" + RECORDS.replace(b"\n", b"\r\n\r\n"),
    "A.NDJSON.GZ": gzip.compress(RECORDS),
}


@pytest.fixture(scope="module")
def expected(nlp):
    return Corpus.from_text(TEXTS, pipeline=nlp).fingerprint


@pytest.mark.parametrize("name", SAME_TEXT)
def test_a_file_however_saved_gives_the_corpus_of_its_texts(name, nlp, expected, tmp_path):
    (tmp_path / name).write_bytes(SAME_TEXT[name])
    assert Corpus.from_text_files(tmp_path / name, pipeline=nlp).fingerprint == expected


def test_a_folder_and_a_glob_are_read_in_order_of_name(nlp, expected, tmp_path):
    (tmp_path / "b.jsonl").write_text(json.dumps({"text": TEXTS[1]}))
    (tmp_path / "c.txt.gz").write_bytes(gzip.compress(TEXTS[2].encode()))
    (tmp_path / "a.txt").write_text(TEXTS[0])
    assert Corpus.from_text_files(f"{tmp_path}/*", pipeline=nlp).fingerprint == expected
    (tmp_path / "README.md").write_text("Not this.")
    assert Corpus.from_text_files(tmp_path, pipeline=nlp).fingerprint == expected


@needs_links
def test_a_folders_links_and_compressed_copies_are_not_read_twice(nlp, expected, tmp_path):
    (tmp_path / "a.txt").write_bytes(PLAIN)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(PLAIN))
    (tmp_path / "latest.txt").symlink_to("a.txt")
    (tmp_path / "again").symlink_to(".")
    assert Corpus.from_text_files(tmp_path, pipeline=nlp).fingerprint == expected


def test_a_corpus_inside_the_input_folder_is_not_taken_for_input(nlp, expected, tmp_path):
    (tmp_path / "a.txt").write_bytes(PLAIN)
    for _ in range(2):
        assert Corpus.from_text_files(tmp_path, pipeline=nlp, out=tmp_path / "out").fingerprint == expected


@needs_fifo
def test_a_pipe_is_read_once(nlp, expected, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(PLAIN,), daemon=True).start()
    assert Corpus.from_text_files(pipe, pipeline=nlp).fingerprint == expected


@pytest.mark.parametrize(
    ("document", "ids"), [("file", ["1"]), ("paragraph", ["1", "2"]), ("line", ["1", "2", "3"])]
)
def test_what_a_document_is(document, ids, nlp, tmp_path):
    (tmp_path / "a.txt").write_text("{}\n{}\n\n{}\n".format(*TEXTS))
    assert (
        document_ids(Corpus.from_text_files(tmp_path / "a.txt", pipeline=nlp, document=document), tmp_path)
        == ids
    )


def test_a_named_field_may_hold_tokens_and_a_record_its_id(nlp, tmp_path):
    records = [{"id": "a\nb", "tokens": ["x", "y z"]}, {"tokens": "u v"}, {"id": 0, "tokens": [["w"]]}]
    (tmp_path / "wiki_00").write_text("\n".join(map(json.dumps, records)))
    corpus = Corpus.from_text_files(tmp_path / "wiki_00", pipeline=nlp, field="tokens", pretokenized=True)
    assert forms_of(corpus) == [["x", "y z"], ["u", "v"], ["w"]]
    assert document_ids(corpus, tmp_path) == ["a b", "2", "0"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", RECORDS + b'{"text": "cut', r"a.jsonl:4: This is not JSON"),
        ("a.jsonl", RECORDS + b'{"body": "x"}', r"a.jsonl:4: There is no field 'text'.*\['body'\]"),
        ("a.jsonl", RECORDS + b'{"text": null}', r"a.jsonl:4: The field 'text' must be a string; got None"),
        ("a.jsonl", RECORDS + b'{"text": ["x"]}', r"a.jsonl:4: .*pretokenized"),
        ("a.jsonl", RECORDS + rb'{"text": "\ud83d"}', r"a.jsonl:4: .*surrogate"),
        ("a.json", b'[["x"]]', r"a.json:1: This is not a JSON object"),
        ("a.txt", PLAIN + "café".encode("latin-1"), r"a.txt:6: .*UTF-8"),
        ("a.txt", "pilot".encode("utf-16-le"), r"a.txt:1: .*NUL.*UTF-8"),
        ("a.txt.gz", gzip.compress(PLAIN)[:-9], r"a.txt.gz: Cannot decompress"),
        ("a.conllu.gz", gzip.compress(b""), r"parsed already"),
        ("a.conll", b"", r"parsed already.*columns="),
        ("a.txt", b"# text = Go on\n1\tGo\tgo\tVB\t0\n2\ton\ton\tRP\t1\n", r"a.txt:1: .*parsed already"),
        ("a.vrt", b"", "vertical"),
        ("a.txt", b"<s>\nGo\tVB\tgo\n</s>\n", r"a.txt:1: .*vertical"),
        ("a.txt", b"\nGo\tVB\non\tRP\n\nStop\tVB\n", r"a.txt:2: .*vertical"),
        ("a.txt", b'<doc id="1">\nGo\non\n</doc>\n', "vertical"),
        ("wiki_00", b'<doc id="1" title="Go">\nGo is a game.\n</doc>\n', "markup"),
        ("a.CSV.gz", gzip.compress(b"text\nGo on."), r"table.*from_table"),
        ("a.txt", b'year,text\n1900,"Go on, then.\n\nStop."\n1901,Go.\n', r"table.*from_table"),
        ("a.txt", b";Year;Full text\n0;1900;Go on, then.\n", r"table.*from_table"),
        ("a.txt", b"year\ttext\n1900\tGo on.\n", r"table.*from_table"),
        ("a.txt", b"\n\n" + RECORDS.replace(b"text", b"body"), r"a.txt:3: There is no field 'text'"),
        ("a.txt", PLAIN + b"Go\0 on", r"a.txt:6: .*NUL"),
    ],
    ids=range(23),
)
def test_bad_input_is_named_before_anything_is_parsed(name, content, message, nlp, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        Corpus.from_text_files(tmp_path / name, pipeline=nlp, out=tmp_path / "out", shard_size=1, workers=1)
    assert not finished_shards(tmp_path / "out")


@pytest.mark.parametrize(
    "text",
    [
        "Yes, sir\nNo, sir\nWell, then\n",
        "It cost 1,000 dollars.\nIt cost 2,000 more.\n",
        "Chapter 1\n\n1\tIn the beginning.\nAnd then some.\n",
        "<unk> is a word\nand so is <unk>\n",
        "{Sighs} Go on.\n[Laughs]\n",
        "# A title\n\nGo\non\n",
    ],
)
def test_prose_is_not_taken_for_another_kind_of_file(text, nlp, tmp_path):
    (tmp_path / "a.txt").write_text(text)
    corpus = Corpus.from_text_files(tmp_path / "a.txt", pipeline=nlp)
    assert "".join(word.form for sentence in corpus for word in sentence) == "".join(text.split())


def test_a_table_is_not_parsed_for_its_column_names_but_its_column_is_text(nlp, expected, tmp_path):
    import pandas as pd
    import pyarrow as pa

    frame = pd.DataFrame({"text": TEXTS})
    for table in frame, pa.table(frame):
        with pytest.raises(TypeError, match="from_table"):
            Corpus.from_text(table, pipeline=nlp)
    frame.to_csv(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open() as file, pytest.raises(InputError, match="from_table"):
        Corpus.from_text(file, pipeline=nlp)
    assert Corpus.from_text(frame["text"], pipeline=nlp).fingerprint == expected


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        (["a", float("nan")], {}, TypeError, r"texts\[1\] must be a string; got nan"),
        ([["a", " "]], {"pretokenized": True}, ValueError, r"texts\[0\] holds the blank token"),
        ([["a", 1]], {"pretokenized": True}, TypeError, "as strings; got 1"),
        ({"a", "b"}, {}, TypeError, "in a fixed order; got set"),
        (Path("a.txt"), {}, TypeError, "from_text_files"),
        (__file__, {}, ValueError, "name of a file.*from_text_files"),
        ([__file__] * 2, {}, ValueError, "name of a file.*from_text_files"),
        (os.path.dirname(__file__), {}, ValueError, "name of a file.*from_text_files"),
        (["", " "], {}, ValueError, "no text"),
        (iter([]), {}, ValueError, "no text"),
        ("a", {"limit": 0}, ValueError, "limit must be at least 1"),
        ("a", {"workers": 0}, ValueError, "workers must be at least 1"),
        ("a", {"max_sentence_length": 5000}, ValueError, "from 2 to 1,000"),
        ("a", {"parser": "stanze"}, ValueError, "Did you mean 'stanza'"),
        ("a", {"package": "craft"}, ValueError, "Leave out package"),
        ("a", {"pipeline": "en_core_web_sm"}, TypeError, "use package or model_dir"),
    ],
)
def test_bad_arguments(texts, options, error, message, nlp):
    with pytest.raises(error, match=message):
        Corpus.from_text(texts, **{"pipeline": nlp, **options})


def test_a_misspelled_option_is_refused_with_the_known_ones(tmp_path):
    (tmp_path / "a.txt").write_bytes(PLAIN)
    with pytest.raises(TypeError, match="Did you mean 'pretokenized'"):
        Corpus.from_text_files(tmp_path / "a.txt", pretokenised=True)

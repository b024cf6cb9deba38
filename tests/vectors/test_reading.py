import gzip
import io
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model

from syntactic_w2v import PPMI, InputError, SyntacticWord2Vec, evaluate_similarity, export_vectors
from syntactic_w2v.storage import open_output
from syntactic_w2v.vectors.reading import read_vectors
from tests.vectors.samples import keyed

SENTENCES = [["a", "cat", "naïve"], ["a", "dog", "naïve"]]
SMALL = {"vector_size": 4, "min_count": 1, "workers": 1, "sample": 0}


@pytest.fixture(scope="module")
def vectors():
    return keyed([f"é{number}" for number in range(3000)], np.random.default_rng(0).normal(size=(3000, 100)))


@pytest.fixture
def read(tmp_path):
    def read(content, name="vectors", **options):
        with open_output(tmp_path / name) as stream:
            stream.write(content)
        return read_vectors(tmp_path / name, **options)

    return read


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def saved(save, *arrays, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "2 2\nnew york 1 2\ncat -3 4e-1\n",
        "\ufeff2 2\r\n\r\nnew york 1 2 \r\ncat -3 0.4 \r\n\r\n",
        "cat -3 .4\nnew york 1 2",
        "new york  1  2\r\ufeffcat  -3  .4",
        "cat\t-3\t.4\nnew york\t1\t2\ncat\t9\t9\n",
    ],
)
def test_text_with_or_without_a_header(tmp_path, text):
    (tmp_path / "vectors").write_bytes(text.encode())
    vectors = read_vectors(tmp_path / "vectors")
    assert len(vectors) == 2
    assert np.array_equal(vectors[["new york", "cat"]], np.float32([[1, 2], [-3, 0.4]]))


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin.zst"])
@pytest.mark.parametrize("binary", [False, True])
def test_word2vecs_two_forms_are_told_apart_whatever_the_name(tmp_path, vectors, name, binary):
    export_vectors(vectors, tmp_path / name, binary=binary)
    assert np.array_equal(read_vectors(tmp_path / name)[vectors.index_to_key], vectors.vectors)


@pytest.mark.parametrize("kind", [SyntacticWord2Vec, Word2Vec, FastText])
def test_whole_models(tmp_path, kind):
    if kind is FastText:
        save_facebook_model(model := FastText(SENTENCES, bucket=50, **SMALL), str(tmp_path / "model"))
    else:
        (model := kind(SENTENCES, **SMALL)).save(str(tmp_path / "model"))
    assert np.allclose(
        read_vectors(tmp_path / "model", allow_pickle=kind is Word2Vec)["naïve"], model.wv["naïve"]
    )


def test_sparse_vectors(tmp_path):
    PPMI(SENTENCES, min_count=1).save(tmp_path / "model")
    assert read_vectors(tmp_path / "model").similarity("cat", "dog") == pytest.approx(1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"Just some prose\n", ":1: Expected a word and its numbers"),
        (b"cat 1 2\ndog 1\n", ":2: Expected a word and 2 numbers"),
        (b"2 2\ncat 1\ndog 1 2\n", ":2: Expected a word and 2 numbers"),
        (b"cat 1 2\ndog 1 2 3\n", ":2: Expected a word and 2 numbers"),
        (b"3 2\ncat 1 2\ndog 1 2\n", "promises 3 words, and it has 2"),
        (b"2 2\ncat " + np.float32([1, 2]).tobytes(), "damaged"),
        (b"1 2\ncat " + 2 * np.float32([1, 2]).tobytes(), "goes on past the 1 words"),
        (b"1 2\ncat 1 2\ndog 1 2\n", "promises 1 words, and it has 2"),
        (b"1 2\ncat 0.1 0.2 0.3\n", ":2: Expected a word and 2 numbers"),
        ("cat 1 2\ncafé 1 2\n".encode("latin-1"), ":2: This line is not UTF-8"),
        pytest.param(b"cat" + b" 1" * 600_000, ":1: This line has over", id="long"),
        pytest.param(gzip.compress(b"cat 1 2\n"), "Add .gz to its name", id="gzip"),
        pytest.param(saved(np.save, np.eye(2)), "bare array", id="npy"),
        pytest.param(saved(np.savez, np.eye(2)), "needs the arrays `words` and `vectors`", id="npz"),
        pytest.param(zipped({"a.txt": "", "b.txt": ""}), "zip of a.txt, b.txt. Unzip it", id="zip of two"),
        pytest.param(zipped({"a.txt": "cat 1\ndog\n"}), r"vectors[/\\]a.txt:2: Expected", id="in a zip"),
        pytest.param(zipped({"a.txt": "cat 1\n"})[:40], "damaged", id="cut zip"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "vectors")


def test_gloves_header_does_not_count_its_unknown_word(read):
    assert read(b"1 2\ncat 1 2\n<unk> 3 4\n").index_to_key == ["cat", "<unk>"]


@pytest.mark.parametrize("numbers", [b"1 2", np.float32([1, 2]).tobytes()])
def test_words_cut_inside_a_character(read, numbers):
    words = ["río".encode()[:2], "河川".encode()[:5], "河口".encode()[:4], b"sea"]
    vectors = read(b"4 2\n" + b"".join(word + b" " + numbers + b"\n" for word in words))
    assert vectors.index_to_key == ["r\ufffd", "河\ufffd", "sea"]
    assert vectors.vectors.tolist() == [[1, 2]] * 3


def test_a_zip_of_one_file(read):
    assert read(zipped({"README": "Hello", "__MACOSX/._v": "", "v/v.vec": "cat 1 2\n"}))["cat"].tolist() == [
        1,
        2,
    ]


@pytest.mark.parametrize("name", ["v.npz", "v.parquet", "v.safetensors", "v.kv"])
def test_what_is_exported_is_read_back(tmp_path, vectors, name):
    export_vectors(vectors, tmp_path / name)
    again = read_vectors(tmp_path / name, allow_pickle=name == "v.kv")
    assert again.index_to_key == vectors.index_to_key
    assert np.array_equal(again.vectors, vectors.vectors)


def fasttext_file(*, old=False, labels=(), quantized=False):
    """Two words in two dimensions, without subwords."""
    settings = struct.pack(
        "<12id", 2, 5, 5, 1, 5, 1, 3 if labels else 2, 3 if labels else 2, 0, 0, 0, 100, 1e-4
    )
    sizes = struct.pack("<3iq", 2 + len(labels), 2, len(labels), 20)
    entries = b"".join(word + struct.pack("<xqb", 10, word in labels) for word in (b"up", b"down", *labels))
    matrix = struct.pack("<2q4f", 2, 2, 1, 2, 3, 4)
    if old:
        return settings + sizes + entries + matrix
    return (
        struct.pack("<2i", 793712314, 12)
        + settings
        + sizes
        + struct.pack("<q", -1)
        + entries
        + bytes([quantized])
        + matrix
    )


@pytest.mark.parametrize("options", [{"old": True}, {"labels": [b"__label__good"]}])
def test_old_and_supervised_fasttext(read, options):
    vectors = read(fasttext_file(**options))
    assert (vectors.index_to_key, vectors.vectors.tolist()) == (["up", "down"], [[1, 2], [3, 4]])
    for length in range(60, len(fasttext_file(**options)), 7):
        with pytest.raises(InputError):
            read(fasttext_file(**options)[:length])
    with pytest.raises(InputError, match="quantized"):
        read(fasttext_file(quantized=True))


def test_compressed_fasttext_keeps_its_subwords(read):
    save_facebook_model(model := FastText(SENTENCES, bucket=50, **SMALL), stream := io.BytesIO())
    assert np.allclose(read(stream.getvalue(), "model.bin.xz")[["cat", "naïf"]], model.wv[["cat", "naïf"]])


class Touches:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("name", ["v.kv", "v.txt", "v.bin.gz", "v.zst", "v.npy"])
def test_no_pickle_is_run_unless_allowed(read, tmp_path, name):
    marker = Touches(tmp_path / "ran")
    contents = [pickle.dumps(each, protocol) for each in (marker, {"cat": marker}) for protocol in range(6)]
    contents += [saved(np.save, np.array(marker))]
    if name == "v.npy":
        contents.append(zipped({"v.txt": pickle.dumps(marker)}))
        contents.append(saved(np.savez, words=np.array([marker]), vectors=np.eye(1)))
    for content in contents:
        with pytest.raises(InputError, match="--allow-pickle or allow_pickle=True"):
            read(content, name)
    assert not marker.path.exists()
    with pytest.raises(InputError, match="no word vectors"):
        read(contents[0], name, allow_pickle=True)
    assert marker.path.exists()


def test_allowed_pickles(read):
    for content in (
        pickle.dumps(keyed(["cat"], [[1, 2]]), 0),
        pickle.dumps({"cat": [1, 2]}),
        saved(np.save, {"cat": [1, 2]}),
    ):
        assert read(content, allow_pickle=True)["cat"].tolist() == [1, 2]
    with pytest.raises(InputError, match="damaged"):
        read(pickle.dumps(list(range(99)))[:50], allow_pickle=True)


def test_words_that_spell_a_pickles_instructions_are_words(read):
    assert read(b"cat 1 2\ndog 1 2\n. 1 2\n").index_to_key == ["cat", "dog", "."]


def test_the_shared_faults(shared_data):
    faults = shared_data / "faults"
    sizes = {"glove-header.txt": 4, "cut-text.txt": 3, "cut-twins.bin": 3, "zipped.zip": 2}
    sizes |= {"fasttext-old.bin": 3, "fasttext-supervised.bin": 3}
    assert {name: len(read_vectors(faults / name)) for name in sizes} == sizes
    old = load_facebook_vectors(str(faults / "fasttext-old.bin"))
    assert np.array_equal(read_vectors(faults / "fasttext-old.bin").vectors, old.vectors)
    result = evaluate_similarity(read_vectors(faults / "dotless-match.vec"), faults / "dotless-match.tsv")
    assert (result.spearman, result.pairs[-1].cosine) == pytest.approx((0.949, 0), abs=1e-3)

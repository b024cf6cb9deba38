import pickle

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import save_facebook_model

from syntactic_w2v import PPMI, InputError, SyntacticWord2Vec
from syntactic_w2v.vectors.reading import read_vectors

SENTENCES = [["a", "cat", "naïve"], ["a", "dog", "naïve"]]
SMALL = {"vector_size": 4, "min_count": 1, "workers": 1, "sample": 0}


@pytest.mark.parametrize(
    "text",
    [
        "2 2\nnew york 1 2\ncat -3 4e-1\n",
        "\ufeff2 2\r\n\r\nnew york 1 2 \r\ncat -3 0.4 \r\n\r\n",
        "cat -3 .4\nnew york 1 2",
        "cat\t-3\t.4\nnew york\t1\t2\ncat\t9\t9\n",
    ],
)
def test_text_with_or_without_a_header(tmp_path, text):
    (tmp_path / "vectors").write_bytes(text.encode())
    vectors = read_vectors(tmp_path / "vectors")
    assert len(vectors) == 2
    assert np.array_equal(vectors[["new york", "cat"]], np.float32([[1, 2], [-3, 0.4]]))


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin.gz"])
@pytest.mark.parametrize("binary", [False, True])
def test_word2vecs_two_forms_are_told_apart_whatever_the_name(tmp_path, vectors, name, binary):
    vectors.save_word2vec_format(str(tmp_path / name), binary=binary)
    assert np.array_equal(read_vectors(tmp_path / name)[vectors.index_to_key], vectors.vectors)


@pytest.mark.parametrize("kind", [SyntacticWord2Vec, Word2Vec, FastText])
def test_whole_models(tmp_path, kind):
    if kind is FastText:
        save_facebook_model(model := FastText(SENTENCES, bucket=50, **SMALL), str(tmp_path / "model"))
    else:
        (model := kind(SENTENCES, **SMALL)).save(str(tmp_path / "model"))
    assert np.allclose(read_vectors(tmp_path / "model")["naïve"], model.wv["naïve"])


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
        (pickle.dumps({"cat": [1, 2]}), "no word vectors"),
        (pickle.dumps(list(range(99)))[:50], "damaged"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "vectors")


def test_a_pickle_named_like_plain_data_is_not_run(tmp_path, vectors):
    vectors.save(str(tmp_path / "vectors.bin.gz"))
    with pytest.raises(InputError, match="it is a pickle"):
        read_vectors(tmp_path / "vectors.bin.gz")

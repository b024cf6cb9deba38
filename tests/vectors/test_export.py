import numpy as np
import pytest
from gensim.models import KeyedVectors

from syntactic_w2v import SyntacticWord2Vec, embedding_matrix, export_vectors
from syntactic_w2v.models.classes import word_classes


def keyed(keys, rows):
    vectors = KeyedVectors(np.shape(rows)[1])
    vectors.add_vectors(keys, np.array(rows, np.float32))
    return vectors


@pytest.mark.parametrize(("name", "binary"), [("v.txt", False), ("v.vec.gz", False), ("v.bin.gz", True)])
def test_gensim_reads_back_every_bit(tmp_path, name, binary):
    any_bits = np.random.default_rng(0).integers(2**32, size=20_000, dtype=np.uint32).view(np.float32)
    tens = np.float32(10.0 ** np.arange(-45, 39))
    edges = [tens, np.nextafter(tens, 0), np.nextafter(tens, np.inf), [0, -0.0, np.finfo(np.float32).max]]
    rows = np.concatenate([*edges, any_bits[np.isfinite(any_bits)]], dtype=np.float32)[:19_000].reshape(
        -1, 50
    )
    keys = [f"é{number}" for number in range(len(rows))]
    assert export_vectors(keyed(keys, rows), tmp_path / name) == {}
    again = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=binary)
    assert again.index_to_key == keys
    assert np.array_equal(again.vectors.view(np.uint32), rows.view(np.uint32))


@pytest.mark.parametrize("binary", [False, True])
def test_white_space_becomes_underscores_and_no_two_keys_merge(tmp_path, binary):
    keys = ["học sinh", "học_sinh", "học\xa0sinh", "a\nb", ""]
    names = export_vectors(keyed(keys, np.eye(5)), tmp_path / "v", binary=binary)
    assert names == {"học sinh": "học_sinh_", "học\xa0sinh": "học_sinh__", "a\nb": "a_b", "": "_"}
    again = KeyedVectors.load_word2vec_format(tmp_path / "v", binary=binary)
    assert np.array_equal(again[[names.get(key, key) for key in keys]], np.eye(5))


def test_a_vietnamese_treebanks_words_and_contexts(shared_data, tmp_path):
    model = SyntacticWord2Vec(shared_data / "treebanks/vi_vtb-ud-test.conllu", context="deps", epochs=1)
    for vectors in (model.wv, model.cv):
        names = export_vectors(vectors, tmp_path / "v.txt")
        again = KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
        assert names
        assert again.index_to_key == [key.replace(" ", "_") for key in vectors.index_to_key]
        assert np.array_equal(again.vectors, vectors.vectors)


def test_what_cannot_be_exported_leaves_the_old_file(tmp_path):
    (tmp_path / "v").write_text("old")
    with pytest.raises(ValueError, match="'b' holds NaN"):
        export_vectors(keyed(["a", "b"], [[1], [np.nan]]), tmp_path / "v")
    with pytest.raises(ValueError, match="Train the model first"):
        export_vectors(SyntacticWord2Vec(), tmp_path / "v")
    with pytest.raises(TypeError, match="dense KeyedVectors"):
        export_vectors(np.eye(2), tmp_path / "v")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


VECTORS = keyed(["cat", "new_york", "Paris", "paris"], [[1, 10], [3, 10], [5, 10], [9, 9]])
TOKENS = ["<pad>", "Cat", "gnu", "New York", "Paris"]


@pytest.mark.parametrize(("unknown", "row"), [("zeros", [0, 0]), ("mean", [3, 10])])
def test_an_embedding_matrix_is_aligned_with_the_vocabulary(unknown, row):
    result = embedding_matrix(VECTORS, TOKENS, padding="<pad>", unknown=unknown)
    assert np.asarray(result).tolist() == [[0, 0], [1, 10], row, [3, 10], [5, 10]]
    assert result.found.tolist() == [False, True, False, True, True]
    assert (result.missing, result.coverage, result.matrix.dtype) == (["gnu"], 0.75, np.float32)
    assert embedding_matrix(VECTORS, TOKENS, lowercase=False).missing == TOKENS[:4]


def test_unknown_words_are_drawn_like_the_known_ones():
    tokens = ["cat", "Paris", *map(str, range(2000))]
    drawn = embedding_matrix(VECTORS, tokens).matrix[2:]
    assert [*drawn.mean(axis=0), *drawn.std(axis=0)] == pytest.approx([3, 10, 2, 0], abs=0.15)
    assert np.array_equal(embedding_matrix(VECTORS, tokens).matrix[2:], drawn)
    assert not np.array_equal(embedding_matrix(VECTORS, tokens, seed=1).matrix[2:], drawn)


def test_a_mapping_may_leave_rows_free():
    result = embedding_matrix(VECTORS, {"paris": 3, "cat": np.int64(1)}, padding=4)
    assert (result.matrix.tolist(), result.coverage) == ([[0, 0], [1, 10], [0, 0], [9, 9], [0, 0]], 1)


@pytest.mark.parametrize(
    ("vocabulary", "options", "message"),
    [
        ({"cat", "paris"}, {}, "order of their ids"),
        (["cat", "cat"], {}, "'cat' twice"),
        ({0: "cat"}, {}, "must be strings"),
        ({"cat": -1}, {}, "id of 'cat'"),
        ([], {}, "empty"),
        (["chat"], {}, "None of the 1 tokens"),
        (["cat"], {"padding": "<pad>"}, "not in the vocabulary"),
        (["cat"], {"unknown": "zero"}, "Did you mean 'zeros'"),
    ],
)
def test_faulty_vocabularies(vocabulary, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        embedding_matrix(VECTORS, vocabulary, **options)


def test_classes_follow_direction_and_not_length():
    vectors = np.float32([[1, 0.1], [0.1, 1], [0, 0.5], [9, 1], [2, 0], [1, 7]])
    assert word_classes(vectors, 2).tolist() == [0, 1, 1, 0, 0, 1]
    assert word_classes(vectors[:2], 500).tolist() == [0, 1]

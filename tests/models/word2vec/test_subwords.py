"""Subwords in the class. Saving, checkpoints and faults are also tested with them, beside the other modes."""

import copy

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, ft_ngram_hashes

from syntactic_w2v import FormatError, SyntacticWord2Vec
from syntactic_w2v.cli import main
from syntactic_w2v.vectors.reading import read_vectors
from tests.conftest import ROOT

from .small import MODES, SUBWORDS, On, assert_same, small


def gensims(wv):
    """gensim's vectors from nothing but the same rows."""
    twin = FastTextKeyedVectors(wv.vector_size, wv.min_n, wv.max_n, wv.bucket)
    twin.index_to_key, twin.key_to_index = wv.index_to_key, wv.key_to_index
    twin.init_post_load(np.concatenate([wv.vectors_vocab, wv.vectors_ngrams]))
    return twin


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("context", ["window", "deps"])
def test_known_and_unseen_words_have_gensims_vectors_after_every_epoch(treebank, mode, context):
    def compare(model):
        twin = gensims(model.wv)
        np.testing.assert_array_equal(model.wv.vectors, twin.vectors)
        assert model.wv.most_similar("pilôtless") == twin.most_similar("pilôtless")

    model = small(treebank, context=context, callbacks=[On("epoch_end", compare)], **SUBWORDS, **MODES[mode])
    assert type(model.wv) is FastTextKeyedVectors
    assert model.losses[1] < model.losses[0]


def test_it_starts_from_the_rows_of_gensims_fasttext(texts):
    ours, theirs = small(**SUBWORDS), FastText(vector_size=10, **SUBWORDS)
    for model in ours, theirs:
        model.build_vocab(texts)
    np.testing.assert_array_equal(ours.wv["unseen"], theirs.wv["unseen"])
    np.testing.assert_allclose(ours.wv.vectors, gensims(ours.wv).vectors, atol=1e-7)
    assert ours.estimate_memory()["vectors_ngrams"] == theirs.wv.vectors_ngrams.nbytes


def test_just_the_ngrams_of_trained_words_move():
    model = small(sample=0, min_n=4, **SUBWORDS)  # "<a>" is too short to have any.
    model.build_vocab(pairs=[("naïve", "x"), ("a", "y"), ("idle", "x")] * 9)
    start = model.wv.vectors_ngrams.copy()
    model.train(pairs=[("naïve", "x"), ("a", "y")] * 9)
    moved = np.flatnonzero((model.wv.vectors_ngrams != start).any(axis=1))
    assert set(moved) == set(ft_ngram_hashes("naïve", 4, 5, SUBWORDS["bucket"]))
    np.testing.assert_array_equal(model.wv["a"], model.wv.vectors_vocab[model.wv.get_index("a")])


def test_an_unseen_word_is_placed_by_its_ending():
    stems = ["walk", "jump", "talk", "play", "cook", "lift", "pull", "kick"]
    pairs = [
        (stem + ending, ending + str(n)) for stem in stems for ending in ("ing", "ers") for n in range(5)
    ]
    wv = small(pairs=pairs * 30, sample=0, epochs=5, **SUBWORDS).wv
    for ending in "ing", "ers":
        assert all(word.endswith(ending) for word, _ in wv.most_similar("zoom" + ending, topn=8))


def test_update_keeps_the_rows_and_a_new_word_starts_from_its_ngrams(texts):
    model = small(texts, sample=0, alpha=0.1, **SUBWORDS)
    before, new = copy.deepcopy(model.wv), max(model.wv.index_to_key[:50], key=len) + "s"
    model.build_vocab([["the", new]] * 9, update=True)
    np.testing.assert_array_equal(model.wv.vectors_ngrams, before.vectors_ngrams)
    np.testing.assert_allclose(model.wv.vectors[: len(before)], before.vectors, atol=1e-6)
    assert model.wv.index_to_key[len(before) :] == [new]
    assert model.wv.get_vector(new, norm=True) @ before.get_vector(new, norm=True) > 0.99
    assert model.train()[0] == 36


def test_the_two_kinds_of_row_lock_separately(texts):
    for locked, free in ("vectors_vocab", "vectors_ngrams"), ("vectors_ngrams", "vectors_vocab"):
        model = small(**SUBWORDS)
        model.build_vocab(texts)
        start = copy.deepcopy(model.wv)
        setattr(model.wv, f"{locked}_lockf", np.arange(len(getattr(start, locked))) % 2)
        model.train()
        for name, expected in (locked, [False, True]), (free, [True, True]):
            moved = getattr(model.wv, name) != getattr(start, name)
            assert [moved[::2].any(), moved[1::2].any()] == expected
    model.wv.vectors_lockf[:] = 0
    with pytest.raises(ValueError, match="With subwords, set"):
        model.train()


def test_a_callbacks_edit_of_the_rows_is_trained_on(texts):
    def zero(model):
        for matrix in model.wv.vectors_vocab, model.wv.vectors_ngrams, model.cv.vectors:
            matrix[:] = 0

    assert not small(texts, callbacks=[On("epoch_end", zero, epoch=0)], **SUBWORDS).wv.vectors.any()


@pytest.mark.parametrize("options", [{}, SUBWORDS, SUBWORDS | {"bucket": 99}], ids=str)
def test_pretrained_words_start_where_they_were_and_so_do_matching_ngrams(texts, treebank, options):
    given = small(texts, **options).wv
    model = small(pretrained=given, **SUBWORDS)
    model.build_vocab(treebank)
    np.testing.assert_allclose(model.wv[given.index_to_key[:50]], given.vectors[:50], atol=1e-6)
    if options:
        assert np.array_equal(model.wv["unseen"], given["unseen"]) == (options == SUBWORDS)
        assert not np.shares_memory(model.wv.vectors_ngrams, given.vectors_ngrams)


def test_subwords_can_be_turned_on_only_with_a_new_vocabulary(texts):
    model = small(texts)
    model.max_n, model.bucket = SUBWORDS["max_n"], SUBWORDS["bucket"]
    for call in model.train, lambda data: model.build_vocab(data, update=True):
        with pytest.raises(ValueError, match="call build_vocab again"):
            call(texts)
    model.build_vocab(texts)
    model.train()
    assert_same(model, small(texts, **SUBWORDS))


def test_a_word_added_through_wv_is_refused(texts):
    model = small(texts, **SUBWORDS)
    model.wv.add_vectors(["zorp"], np.ones((1, 10), np.float32))
    with pytest.raises(ValueError, match=r"build_vocab\(update=True\)"):
        model.train(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_n": 2}, "Turn them on with max_n"),
        ({"bucket": 99}, "Turn them on with max_n"),
        ({"max_n": 2}, "below min_n=3"),
        ({"max_n": 6, "bucket": 0}, "bucket must be from 1"),
    ],
    ids=str,
)
def test_settings_that_cannot_apply(options, message):
    with pytest.raises(ValueError, match=message):
        small(**options)


def test_gensim_saves_and_opens_the_vectors_but_its_fasttext_model_is_not_ours(texts, tmp_path):
    wv = small(texts, **SUBWORDS).wv
    wv.save(str(tmp_path / "vectors"), sep_limit=1)
    np.testing.assert_array_equal(
        KeyedVectors.load(str(tmp_path / "vectors"))["the", "unseen"], wv["the", "unseen"]
    )
    FastText(**SUBWORDS).save(str(tmp_path / "theirs"))
    with pytest.raises(FormatError, match="holds a FastText"):
        SyntacticWord2Vec.load(tmp_path / "theirs", allow_pickle=True)


def test_version_1_opens():
    model = SyntacticWord2Vec.load(ROOT / "tests" / "saved" / "word2vec-subwords-1.model", mmap="r")
    assert (model.min_n, model.max_n, model.bucket) == (3, 3, 1)
    # The one bucket holds (2, 4). "b" has the one n-gram "<b>", and its own row is (0, 2).
    assert model.wv["b", "unseen"].tolist() == [[1, 3], [2, 4]]
    assert model.train([list("abcb")], epochs=1)[0] == 6


def test_the_command(texts, text_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = "--vector-size 10 --epochs 2 --workers 1 --min-n 2 --max-n 4 --bucket 99"
    outputs = "-o model --vectors words.kv --combined-vectors both.txt"
    result = CliRunner().invoke(main, ["train", "--text", str(text_path), *f"{options} {outputs}".split()])
    assert result.exit_code == 0, result.output
    expected = small(texts, min_n=2, max_n=4, bucket=99)
    assert_same(SyntacticWord2Vec.load("model"), expected)
    for name in "model", "words.kv":
        np.testing.assert_array_equal(read_vectors(name, allow_pickle=True)["unseen"], expected.wv["unseen"])
    np.testing.assert_array_equal(read_vectors("both.txt")["the"], expected.wv["the"] + expected.cv["the"])

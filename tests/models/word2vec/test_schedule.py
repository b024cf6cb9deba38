"""What the schedule promises: stability, and the same bits on any number of workers."""

import numpy as np
import pytest
from gensim.models import Word2Vec

from syntactic_w2v import SyntacticWord2Vec
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.models.word2vec.cpu import backend
from syntactic_w2v.models.word2vec.cpu.backend import taker_weights
from syntactic_w2v.native._tables import WIDEST_VARIANT
from syntactic_w2v.native.simd import VARIANTS
from tests.models.word2vec.small import assert_same


@pytest.fixture(scope="module")
def corpus():
    return make_treebank(3000)


@pytest.mark.parametrize("blocks", [1, 8, 64])
@pytest.mark.parametrize(("alpha", "negative"), [(0.025, 5), (0.05, 15), (0.1, 1)])
def test_frequent_words_without_subsampling_train_as_steadily_as_in_gensim(corpus, alpha, negative, blocks):
    sentences = [[word.form.lower() for word in sentence] for sentence in corpus]
    settings = {"sg": 1, "sample": 0, "alpha": alpha, "negative": negative, "epochs": 2, "workers": 1}
    ours, theirs = SyntacticWord2Vec(sentences, blocks=blocks, **settings), Word2Vec(sentences, **settings)
    # Damping keeps the most frequent rows somewhat shorter.
    assert 0.65 < np.linalg.norm(ours.wv.vectors) / np.linalg.norm(theirs.wv.vectors) < 1.25


@pytest.mark.parametrize("blocks", [1, 64])
@pytest.mark.parametrize("settings", [{"sg": 0}, {"hs": 1}, {"max_n": 4, "bucket": 100}], ids=str)
def test_rounds_on_two_words_are_steady(settings, blocks):
    sentences = np.random.default_rng(0).choice(["a", "b"], (5000, 20), p=[0.75, 0.25]).tolist()
    model = SyntacticWord2Vec(
        sentences, sample=0, alpha=0.05, negative=5, epochs=5, blocks=blocks, **settings
    )
    # Untrained vectors lose log 2 on each decision, of which there are at least six.
    assert model.losses[-1] < 6 * np.log(2)


def test_a_short_update_thins_no_word_however_frequent_it_was_before(corpus, monkeypatch):
    thinned = []

    def watched(*arguments):
        weights = taker_weights(*arguments)
        thinned.append(int((weights > 1).sum()))
        return weights

    monkeypatch.setattr(backend, "taker_weights", watched)
    sentences = [[word.form.lower() for word in sentence] for sentence in corpus]
    model = SyntacticWord2Vec(sentences, sg=1, sample=0, negative=15, epochs=1, vector_size=4)
    model.train(sentences[:20], total_examples=20, epochs=1)
    assert thinned[0] > 0 == thinned[1]


def test_the_tree_learns_from_heavy_counts():
    counts = [(f"w{word}", f"c{word % 8}", 5e4 / (word + 1)) for word in range(1000)]
    model = SyntacticWord2Vec(pairs=counts, sample=0, vector_size=20, epochs=2, hs=1, negative=0)
    assert model.losses[-1] < 0.02  # Each word has one context, so the tree can be certain.


@pytest.mark.parametrize("settings", [{"sg": 1}, {"sg": 0}, {"sg": 1, "hs": 1, "negative": 0}], ids=str)
@pytest.mark.parametrize("alpha", [0.075, 0.2])
@pytest.mark.parametrize("blocks", [1, 32])
def test_bursts_of_rare_words_blow_up_no_row(settings, alpha, blocks):
    random = np.random.default_rng(0)
    sentences = (random.zipf(1.3, (2000, 20)) % 1000).astype(str).tolist()
    for burst in range(20):
        sentences.insert(random.integers(2000), [f"x{burst}", f"y{burst}"] * 200)
    settings = {"alpha": alpha, "negative": 5, "sample": 0, "epochs": 2, "workers": 1} | settings
    ours, theirs = (
        np.linalg.norm(model.wv.vectors, axis=1).max()
        for model in (
            SyntacticWord2Vec(sentences, blocks=blocks, **settings),
            Word2Vec(sentences, **settings),
        )
    )
    assert ours < 1.5 * theirs


@pytest.mark.parametrize("simd", VARIANTS[: WIDEST_VARIANT + 1])
@pytest.mark.parametrize(("context", "blocks"), [("window", None), ("dep2h", 8), ("deps", 5), ("head", 128)])
def test_any_number_of_workers_gives_the_same_bits(corpus, monkeypatch, simd, context, blocks):
    monkeypatch.setenv("SYNTACTIC_W2V_SIMD", simd)
    first, *others = (
        SyntacticWord2Vec(corpus, context=context, blocks=blocks, vector_size=20, epochs=2, workers=workers)
        for workers in (1, 2, 4, 7)
    )
    assert first.simd == simd
    for other in others:
        assert other.wv.vectors.tobytes() == first.wv.vectors.tobytes()
        assert other.cv.vectors.tobytes() == first.cv.vectors.tobytes()
        assert other.losses == first.losses


@pytest.mark.parametrize(
    "settings",
    [
        {"sg": 0},
        {"hs": 1},
        {"sg": 0, "hs": 1, "negative": 0},
        {"max_n": 5, "bucket": 500},
        {"sg": 0, "max_n": 4, "bucket": 50},
    ],
    ids=str,
)
@pytest.mark.parametrize(("context", "blocks"), [("window", 16), ("deps", 3)])
def test_rounds_give_the_same_bits_on_any_number_of_workers(corpus, settings, context, blocks):
    common = {"context": context, "blocks": blocks, "vector_size": 20, "epochs": 2, **settings}
    first, *same, other = (
        SyntacticWord2Vec(corpus, workers=workers, seed=seed, **common)
        for workers, seed in [(1, 1), (2, 1), (7, 1), (1, 2)]
    )
    for each in same:
        assert_same(each, first)
    assert first.wv.vectors.tobytes() != other.wv.vectors.tobytes()
    assert first.losses[1] < first.losses[0]

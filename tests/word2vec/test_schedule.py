"""What the schedule promises: no bias, and the same bits on any number of workers."""

import numpy as np
import pytest
from gensim.models import Word2Vec

from syntactic_w2v import Pairs, SyntacticWord2Vec
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.models.word2vec.layout import largest_shares
from syntactic_w2v.native._tables import WIDEST_VARIANT
from syntactic_w2v.native.simd import VARIANTS


@pytest.fixture(scope="module")
def corpus():
    return make_treebank(3000)


@pytest.mark.parametrize("order", ["shuffled", "by word", "by context"])
def test_dot_products_approach_shifted_pmi(order):
    """Levy and Goldberg (2014) show that this is the optimum. Negatives that depend on the context miss it."""
    random = np.random.default_rng(0)
    chances = np.exp(random.normal(size=(200, 17))) / np.arange(2, 19)
    counts = 1 + random.multinomial(300_000, (chances / chances.sum()).ravel()).reshape(200, 17)
    words, contexts = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), 17)
    rows = {
        "shuffled": random.permutation(len(words)),
        "by word": slice(None),
        "by context": contexts.argsort(),
    }
    pairs = Pairs.from_iterable(
        zip(map(str, words[rows[order]]), map(str, contexts[rows[order]]), strict=True)
    )
    model = SyntacticWord2Vec(
        pairs=pairs, vector_size=32, blocks=8, sample=0, ns_exponent=1, epochs=10, workers=2
    )
    dots = model.wv[list(map(str, range(200)))] @ model.cv[list(map(str, range(17)))].T
    shifted_pmi = np.log(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)) / 5)
    assert np.corrcoef(dots.ravel(), shifted_pmi.ravel())[0, 1] > 0.98
    assert abs(np.mean(dots - shifted_pmi)) < 0.05


@pytest.mark.parametrize("blocks", [1, 8, 64])
@pytest.mark.parametrize(("alpha", "negative"), [(0.025, 5), (0.05, 15), (0.1, 1)])
def test_frequent_words_without_subsampling_train_as_steadily_as_in_gensim(corpus, alpha, negative, blocks):
    sentences = [[word.form.lower() for word in sentence] for sentence in corpus]
    settings = {"sg": 1, "sample": 0, "alpha": alpha, "negative": negative, "epochs": 2, "workers": 1}
    ours, theirs = SyntacticWord2Vec(sentences, blocks=blocks, **settings), Word2Vec(sentences, **settings)
    assert np.linalg.norm(ours.wv.vectors) == pytest.approx(np.linalg.norm(theirs.wv.vectors), rel=0.25)


@pytest.mark.parametrize("settings", [{"sg": 0}, {"hs": 1}, {"max_n": 4, "bucket": 100}], ids=str)
def test_lock_free_training_on_two_words_is_steady(settings):
    sentences = np.random.default_rng(0).choice(["a", "b"], (5000, 20), p=[0.75, 0.25]).tolist()
    model = SyntacticWord2Vec(sentences, sample=0, alpha=0.05, workers=1, **settings)
    # Untrained vectors lose log 2 on each decision, of which there are at least six.
    assert model.losses[-1] < 6 * np.log(2)


def test_the_largest_share_of_each_group():
    shares = largest_shares(np.array([6.0, 3, 1, 2, 0]), np.uint8([0, 1, 1, 0, 3]), 5)
    assert shares.tolist() == [6 / 8, 3 / 4, 0, 0, 0]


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


@pytest.mark.parametrize("settings", [{"sg": 0}, {"hs": 1}, {"sg": 0, "hs": 1, "negative": 0}], ids=str)
def test_lock_free_training_repeats_itself_on_one_worker_and_follows_the_seed(corpus, settings):
    first, again, other = (
        SyntacticWord2Vec(corpus, vector_size=20, epochs=2, workers=1, seed=seed, **settings)
        for seed in (1, 1, 2)
    )
    assert first.wv.vectors.tobytes() == again.wv.vectors.tobytes() != other.wv.vectors.tobytes()
    assert first.losses[1] < first.losses[0]

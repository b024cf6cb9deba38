"""An option that several models take means the same in each."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from syntactic_w2v import PPMI, SVD, BrownClusters, GloVe, Pairs, SyntacticWord2Vec
from syntactic_w2v.contexts import get_context
from syntactic_w2v.datasets import make_treebank

SMALL = {
    SyntacticWord2Vec: {"vector_size": 2, "epochs": 1},
    GloVe: {"vector_size": 2, "epochs": 1},
    SVD: {"vector_size": 2},
    PPMI: {},
    BrownClusters: {"n_clusters": 2},
}
MEALS = [("cow", "grass", 9), ("lion", "meat", 8)]


@pytest.fixture(params=SMALL, ids=lambda kind: kind.__name__)
def train(request):
    return partial(request.param, **SMALL[request.param])


@pytest.fixture(scope="module")
def corpus():
    return make_treebank(100)


def test_a_window_that_nothing_takes_is_refused(train, corpus):
    train(corpus, context="window(3)", window=3)
    train(corpus, context="window(1) + positional", window=3)
    with pytest.raises(ValueError, match=r'window=3 has no effect on the context "window\(1'):
        train(corpus, context="window(1) + dep1", window=3)


def test_a_switch_is_not_a_string(train, corpus):
    with pytest.raises(ValueError, match="keep_punct must be True or False"):
        train(corpus, keep_punct="false")


def test_a_misspelt_option_is_refused(train, corpus):
    with pytest.raises(TypeError, match="unexpected keyword argument 'min_cont'"):
        train(corpus, min_cont=2)


def test_pairs_take_any_spelling_of_their_own_context(train, corpus):
    pairs = Pairs.from_corpus(corpus, "dep2h + window(weighting=uniform)")
    for context in "dep2+head+w2v(5,uniform)", get_context("dep2h + window(weighting=uniform)"):
        train(pairs, context=context)
    with pytest.raises(ValueError, match="cannot apply"):
        train(pairs, context="dep2h")


def test_an_executor_is_refused_for_supplied_pairs(train):
    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="instead of executor="):
        train(pairs=MEALS, executor=pool)


def test_dropped_words_are_reported(train, corpus):
    with pytest.warns(UserWarning, match="have no pair") as caught:
        model = train(corpus, context="dep1.labelled()", context_min_count=1)
    assert f"such as {model.dropped_words[0]!r}, have no pair" in str(caught[0].message)


def test_pairs_given_as_sentences_bring_a_warning(train):
    with pytest.warns(UserWarning, match="give them as pairs="):
        train([("cow", "grass"), ("lion", "meat")] * 5)


def test_progress_covers_the_reading(train, worked_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    train(worked_path, min_count=1, progress=False)
    assert not capsys.readouterr().err


@pytest.mark.parametrize("kind", [SyntacticWord2Vec, GloVe, SVD])
def test_a_drawn_seed_is_recorded(kind, corpus):
    first, second = (kind(corpus, seed=None, workers=None, **SMALL[kind]) for _ in range(2))
    seeds = [model.seed if kind is SyntacticWord2Vec else model.settings["seed"] for model in (first, second)]
    assert seeds[0] != seeds[1]
    assert np.array_equal(kind(corpus, seed=seeds[0], **SMALL[kind]).wv.vectors, first.wv.vectors)


@pytest.mark.parametrize("kind", [SyntacticWord2Vec, GloVe])
def test_callbacks_are_checked_before_the_data_is_read(kind):
    with pytest.raises(TypeError, match="on_train_begin"):
        kind("missing.conllu", callbacks=[print])


def test_a_model_serves_as_its_vectors_for_a_start(corpus):
    first = SVD(corpus, vector_size=2)
    one, other = (SyntacticWord2Vec(corpus, vector_size=2, pretrained=each) for each in (first, first.wv))
    assert np.array_equal(one.wv.vectors, other.wv.vectors)

"""Models that train in milliseconds, and ways to watch and compare them."""

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec

from syntactic_w2v import SyntacticWord2Vec

SMALL = {"vector_size": 10, "epochs": 2, "workers": 1}

MODES = {
    "skip-gram": {},
    "cbow": {"sg": 0},
    "skip-gram-tree": {"hs": 1, "negative": 0},
    "cbow-both": {"sg": 0, "hs": 1},
}
SUBWORDS = {"max_n": 5, "bucket": 3000}
ALL_MODES = MODES | {"subwords": SUBWORDS}


def small(*data, **options):
    return SyntacticWord2Vec(*data, **SMALL | options)


class On(CallbackAny2Vec):
    """Calls `action(model)` at this event, in every epoch or only in this one, counted from 0."""

    def __init__(self, event, action, epoch=None):
        def call(model):
            if epoch in (None, len(model.losses) - (event == "epoch_end")):
                action(model)

        setattr(self, f"on_{event}", call)


def assert_same(first, second):
    """The same words, contexts and losses, and the same bits in every matrix."""
    assert first.wv.index_to_key == second.wv.index_to_key
    np.testing.assert_array_equal(first.wv.vectors, second.wv.vectors)
    if first.negative:
        assert first.cv.index_to_key == second.cv.index_to_key
        np.testing.assert_array_equal(first.cv.vectors, second.cv.vectors)
    if first.max_n:
        np.testing.assert_array_equal(first.wv.vectors_vocab, second.wv.vectors_vocab)
        np.testing.assert_array_equal(first.wv.vectors_ngrams, second.wv.vectors_ngrams)
    if first.hs:
        np.testing.assert_array_equal(first.syn1, second.syn1)
    assert first.losses == second.losses


def differ(first, second):
    return not np.array_equal(first.wv.vectors, second.wv.vectors)


def counts_of(keyed):
    return {key: keyed.get_vecattr(key, "count") for key in keyed.index_to_key}

"""Inputs that must work or fail clearly, and never hang."""

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec

from syntactic_w2v import Arcs, Pairs, SyntacticWord2Vec
from syntactic_w2v.contexts import _trees
from syntactic_w2v.pairs.extraction import _encoding
from tests.contexts.treebanks import treebank
from tests.pairs.extraction.drawing import epoch_of, spelled, stream_of

LONG = 100_000


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """One sentence, in which each word heads the next."""
    words = (f"w{n % 50} VERB {n} {'xcomp' if n else 'root'}" for n in range(LONG))
    return treebank(tmp_path_factory.mktemp("chain"), ", ".join(words))


def star(size):
    return "top X 0 root, " + ", ".join(f"w{n % 50} X 1 dep" for n in range(size))


@pytest.mark.parametrize(
    ("context", "n_pairs"),
    [
        ("window(5, uniform)", 10 * LONG - 30),
        ("dep2h", 3 * LONG - 4),
        ("deps", 2 * LONG - 2),
        ("tree(2).labelled()", 4 * LONG - 6),
        ("srl1", LONG - 1),
    ],
)
def test_no_word_of_a_very_long_sentence_is_lost(chain, context, n_pairs):
    pairs = Pairs.from_corpus(chain, context)
    assert len(pairs) == epoch_of(stream_of(pairs)).shape[1] == n_pairs


@pytest.mark.parametrize("context", ["window(1000)", "positional(1000)", "descendants(1000)"])
def test_a_sentence_with_too_many_arcs_is_refused(chain, context):
    with pytest.raises(
        ValueError, match=r"corpus\[0\], a sentence of 100,000 words: .* 50,000,000 arcs. Split"
    ):
        Pairs.from_corpus(chain, context)


def test_5000_dependents_are_all_siblings(tmp_path):
    pairs = Pairs.from_corpus(treebank(tmp_path, star(5000)), "allsib")
    assert len(pairs) == 5000 * 4999
    assert set(pairs.words.weights) == {100 * 4999}


@pytest.mark.parametrize(("context", "kernel"), [("allsib", _encoding), ("allsib.labelled()", _trees)])
def test_a_batch_with_too_many_arcs_is_taken_in_halves(tmp_path, monkeypatch, context, kernel):
    stars = treebank(tmp_path, *[star(20)] * 7)
    whole = Pairs.from_corpus(stars, context)
    expected = spelled(epoch_of(stream_of(whole)), whole.words, whole.contexts), sorted(whole)
    monkeypatch.setattr(kernel, "MAX_ARCS", 800)
    halved = Pairs.from_corpus(stars, context)
    assert len(halved) == 7 * 20 * 19
    assert (spelled(epoch_of(stream_of(halved)), halved.words, halved.contexts), sorted(halved)) == expected
    monkeypatch.setattr(kernel, "MAX_ARCS", 300)
    with pytest.raises(ValueError, match="a sentence of 21 words"):
        Pairs.from_corpus(stars, context)


def test_the_heaviest_weight_is_dealt_out_in_parts_of_the_usual_size():
    stream = stream_of(Pairs.from_corpus([["a", "b"] * 500], "1000000 * window(1)"))
    assert stream.n_slices == pytest.approx(1998e6 / 250_000, rel=0.01)
    assert len(stream.pairs(0, 17)[0]) == pytest.approx(250_000, rel=0.01)


class Fuse(CallbackAny2Vec):
    """A context that fails from the start of one epoch on, or of counting."""

    def __init__(self, epoch, failure):
        self.left, self.failure = epoch, failure

    def on_epoch_begin(self, model):
        self.left -= 1

    def __call__(self, batch):
        if self.left == 0:
            return self.failure(batch)
        words = np.flatnonzero(batch.head >= 0)
        return Arcs(words, batch.head[words])


@pytest.mark.parametrize("epoch", [0, 1, 3])
@pytest.mark.parametrize(
    ("failure", "error"),
    [
        (lambda batch: 1 / 0, ZeroDivisionError),
        (lambda batch: Arcs([0], [len(batch)]), ValueError),
        (lambda batch: next(iter([])), RuntimeError),
    ],
)
def test_a_context_that_fails_in_any_epoch_stops_training(corpus, small_batches, epoch, failure, error):
    fuse = Fuse(epoch, failure)
    with pytest.raises(error):
        SyntacticWord2Vec(
            corpus, context=fuse, callbacks=[fuse], vector_size=4, epochs=3, workers=2, sample=0
        )

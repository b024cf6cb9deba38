import numpy as np
import pytest
from gensim.models import Word2Vec

from syntactic_w2v import Arcs, SyntacticWord2Vec

from .small import SMALL, small


def as_gensims(model, texts):
    """A real gensim model with our vectors and our tree."""
    twin = Word2Vec(**SMALL, sg=model.sg, hs=1, cbow_mean=model.cbow_mean, window=model.window)
    twin.build_vocab(texts)
    model.create_binary_tree()
    for row, word in enumerate(twin.wv.index_to_key):
        twin.wv.vectors[row], twin.syn1neg[row] = model.wv[word], model.cv[word]
        for name in "code", "point":
            twin.wv.set_vecattr(word, name, model.cv.get_vecattr(word, name))
    twin.syn1 = model.syn1.copy()
    return twin


@pytest.mark.parametrize("options", [{"sg": 1}, {"sg": 0}, {"sg": 0, "cbow_mean": 0}], ids=str)
def test_scores_are_gensims(texts, options):
    model = small(texts, hs=1, window=3, alpha=0.05, **options)
    sentences = [words for words in texts[:60] if sum(word in model.wv for word in words) > 1]
    expected = as_gensims(model, texts).score(sentences, len(sentences))
    # gensim reads its logarithms from a table, two places too low, which costs it 2%.
    np.testing.assert_allclose(model.score(sentences, chunksize=7), expected, rtol=0.025)


def test_the_chances_of_all_contexts_add_up_to_one(texts):
    """In "the X" read in one direction, the score is the log of the chance of X."""
    model = small(texts, hs=1, negative=0)
    model.context = lambda batch: Arcs(
        np.arange(0, len(batch.sentence), 2), np.arange(1, len(batch.sentence), 2)
    )
    scores = model.score([["the", word] for word in model.wv.index_to_key])
    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-5)


def test_each_sentence_keeps_its_place(texts):
    model = small(texts, hs=1)
    [expected] = model.score([texts[0]])
    assert expected < 0
    assert model.score([[], ["zorp", "blick"], texts[0], []]).tolist() == [0, 0, expected, 0]
    assert model.score([["zorp", "blick"]]).tolist() == [0]


def test_training_raises_the_score_of_trees(treebank):
    trained, untrained = small(treebank, context="deps", hs=1, negative=0, sample=0), small(hs=1, negative=0)
    untrained.reset_from(trained)
    assert trained.score(treebank).mean() > untrained.score(treebank).mean()


def test_score_needs_the_tree(texts):
    with pytest.raises(RuntimeError, match="hs=1"):
        small(texts).score(texts)


def test_predictions_are_gensims(texts):
    model = small(texts, hs=1, sample=0, alpha=0.1)
    expected = dict(as_gensims(model, texts).predict_output_word(["the", "zorp", "a"], topn=5))
    assert dict(model.predict_output_word(["the", "zorp", "a"], topn=5)) == pytest.approx(expected, rel=1e-4)
    assert model.predict_output_word(["zorp"]) is None


def test_predictions_name_contexts():
    model = small(
        pairs=[("cat", "purrs"), ("dog", "barks"), ("cow", "moos"), ("pup", "barks")] * 500, sample=0
    )
    assert [model.predict_output_word([word])[0][0] for word in ("cat", "pup")] == ["purrs", "barks"]


def test_predictions_need_context_vectors(texts):
    for model in small(texts, hs=1, negative=0), SyntacticWord2Vec():
        with pytest.raises(RuntimeError, match=r"negative > 0|Train it first"):
            model.predict_output_word(["the"])

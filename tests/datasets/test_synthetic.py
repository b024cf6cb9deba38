import pytest

from syntactic_w2v.datasets import make_treebank


@pytest.fixture(scope="module")
def treebank():
    return make_treebank()


def test_the_seed_decides_the_sentences():
    assert make_treebank(50, seed=1).fingerprint == make_treebank(50, seed=1).fingerprint
    assert make_treebank(50, seed=1).fingerprint != make_treebank(50, seed=2).fingerprint


def test_a_longer_treebank_begins_with_the_shorter(treebank):
    assert [list(sentence) for sentence in make_treebank(23)] == [
        list(sentence) for sentence in treebank[:23]
    ]


def test_it_has_tags_and_varied_syntax(treebank):
    assert len(treebank) == 5000
    assert {"lemma", "upos", "xpos", "feats", "head", "document"} <= treebank.columns
    assert {"nsubj:pass", "xcomp", "ccomp", "acl:relcl", "conj", "cop", "iobj"} < set(
        treebank.strings("relation")
    )


def test_it_has_words_for_analogies(treebank):
    words = {"Paris", "France", "Rome", "Italy", "king", "queen", "man", "women", "flying", "flew", "cows"}
    assert words < set(treebank.strings("form"))


def test_sentences_are_well_formed(treebank):
    for sentence in treebank[:1000]:
        assert [word.relation for word in sentence if word.head == 0] == ["root"]
        assert sentence[0].form[0].isupper()
        assert sentence[-1].form == "."
        for number, word in enumerate(sentence, 1):
            if word.lemma == "a":
                assert (word.form.lower() == "an") == (sentence[number].form[0].lower() in "aeiou")
            if word.relation == "nsubj" and word.xpos == "NNS":
                assert sentence[word.head - 1].xpos != "VBZ"


@pytest.mark.parametrize("options", [{"n_sentences": 0}, {"seed": -1}])
def test_bad_arguments_are_refused(options):
    with pytest.raises(ValueError, match="must be at least"):
        make_treebank(**options)

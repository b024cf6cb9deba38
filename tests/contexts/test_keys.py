"""Which string stands for each word: casing, normalising, tags, stop words, numbers and a user's function."""

import pickle
import unicodedata
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

from syntactic_w2v import PPMI, SVD, Arcs, BrownClusters, Corpus, GloVe, Pairs, SyntacticWord2Vec, show_pairs
from syntactic_w2v.cli import main
from syntactic_w2v.corpus import batch
from syntactic_w2v.datasets import make_treebank
from tests.contexts.treebanks import random_sentences, treebank

RIVER = "\u0131rmak"
TURKISH = f"İnek NOUN 0 root, inek NOUN 1 conj, Irmak NOUN 1 obl, İÇİN ADP 3 case, {RIVER} NOUN 1 conj"
DUCKS = (
    "The DET 3 det, 12 NUM 3 nummod, Ducks NOUN 4 nsubj, duck VERB 0 root, 47 NUM 6 nummod, B52s NOUN 4 obj"
)


def counts(corpus, context="window", **options):
    words = Pairs.from_corpus(corpus, context, min_count=1, **options).words
    return dict(zip(words.keys, words.counts.tolist(), strict=True))


def test_capitals_lower_as_the_language_wants(tmp_path):
    corpus = treebank(tmp_path, TURKISH)
    turkish = Corpus.from_conllu(tmp_path / "treebank.conllu", lang="tr")
    assert counts(corpus) == {"inek": 2, "irmak": 1, RIVER: 1, "için": 1}
    assert counts(turkish) == counts(corpus, casing="turkic") == {"inek": 2, RIVER: 2, "için": 1}
    assert ("inek", f"obl:için_{RIVER}") in Pairs.from_corpus(turkish, "deps", min_count=1)
    assert ("inek", f"obl:için_{RIVER}") in show_pairs("deps", turkish[0])
    assert "i\u0307nek" in counts(turkish, casing="python")


@pytest.mark.parametrize("token", ["form", "lower", "lemma", "lower|upos", "form|upos"])
def test_composed_and_decomposed_words_are_one(tmp_path, token):
    sentence = "vit VERB 0 root, à ADP 3 case, Orléans PROPN 1 obl"
    corpus = treebank(tmp_path, sentence, unicodedata.normalize("NFD", sentence))

    def by_dependent(batch):
        words = np.flatnonzero(batch.head >= 0)
        return Arcs(batch.head[words], words, batch.form[words])

    for context in ("window", "deps", by_dependent):
        assert set(Counter(Pairs.from_corpus(corpus, context, token=token, min_count=1)).values()) == {2}
    assert corpus[1][1].form == "a\u0300"


def test_token_lists_stay_as_given():
    assert counts([["à", "a\u0300", "İ", ","]]) == {"à": 1, "a\u0300": 1, "İ": 1, ",": 1}


def test_tags_stop_words_and_numbers(tmp_path):
    corpus = treebank(tmp_path, DUCKS)
    assert counts(corpus, token="lemma|upos", stop_words=["THE"], fold_numbers=True) == {
        "00|NUM": 2,
        "duck|NOUN": 1,
        "duck|VERB": 1,
        "b52|NOUN": 1,
    }
    (tmp_path / "stops").write_text("\ufeff# Stop words\r\nthe | an article\r\n12, 47\r\n", newline="")
    assert list(counts(corpus, token="form", stop_words=tmp_path / "stops")) == ["Ducks", "duck", "B52s"]
    (tmp_path / "stops").write_text('["the","12", "47"]')
    assert list(counts(corpus, token="form", stop_words=tmp_path / "stops")) == ["Ducks", "duck", "B52s"]
    assert "the" not in counts(corpus, stop_words="english")
    pairs = Pairs.from_corpus(corpus, "rightwindow(1)", stop_words={"12"}, min_count=1)
    assert pairs.head(1) == [("the", "ducks")]


def test_tagged_pairs_are_those_of_each_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_TAGGING_WORDS", 100)
    corpus = treebank(tmp_path, *random_sentences(100, seed=2, forms=["a", "A", "b|c", "d"]))
    expected = Counter(
        (f"{word.form.lower()}|{word.upos}", f"{head.lemma}|{head.relation}")
        for sentence in corpus
        for word in sentence
        if word.head and "PUNCT" not in (word.upos, (head := sentence[word.head - 1]).upos)
    )
    for each in (corpus, pickle.loads(pickle.dumps(corpus))):
        pairs = Pairs.from_corpus(each, "head.token('lemma|relation')", token="lower|upos", min_count=1)
        assert Counter(pairs) == expected


def test_a_function_runs_once_for_each_key(tmp_path):
    calls = []

    def stem(key):
        calls.append(key)
        return key[:4] if key.isalpha() else None

    assert counts(treebank(tmp_path, DUCKS, DUCKS.replace("The", "the")), rewrite=stem) == {
        "duck": 4,
        "the": 2,
    }
    assert sorted(calls) == ["12", "47", "b52s", "duck", "ducks", "the"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("model", [SyntacticWord2Vec, PPMI, SVD, GloVe, BrownClusters])
def test_every_model_takes_the_options_and_saves_them(model, tmp_path):
    options = {"token": "lemma|upos", "stop_words": ["the"], "fold_numbers": True}
    size = {PPMI: {}, BrownClusters: {"n_clusters": 4}}.get(model, {"vector_size": 4})
    corpus = make_treebank(200)
    model(corpus, min_count=1, rewrite=lambda key: key.upper(), **options, **size).save(tmp_path / "model")
    loaded = model.load(tmp_path / "model")
    words = loaded.wv.key_to_index if hasattr(loaded, "wv") else loaded.paths
    assert "PILOT|NOUN" in words
    assert "THE|DET" not in words
    if model is not SyntacticWord2Vec:
        assert loaded.settings | options | {"rewrite": "<lambda>"} == loaded.settings
        return
    with pytest.raises(ValueError, match="a function is not saved"):
        loaded.build_vocab(corpus, update=True)
    before, loaded.rewrite = list(words), str.upper
    loaded.build_vocab(corpus, update=True)
    assert loaded.wv.index_to_key == before


def test_the_commands_take_the_options(tmp_path):
    treebank(tmp_path, DUCKS)
    options = "-c head --token lemma|upos --stop-words english --fold-numbers --min-count 1 --out -"
    result = CliRunner().invoke(main, ["pairs", str(tmp_path / "treebank.conllu"), *options.split()])
    assert "00|NUM duck|NOUN\n" in result.stdout
    assert "the|DET" not in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"token": str.upper}, "as rewrite="),
        ({"token": "lemma|pos"}, "Did you mean 'lemma|upos'"),
        ({"token": "form|xpos"}, "needs a xpos column"),
        ({"stop_words": "the"}, "a list of words"),
        ({"rewrite": len}, "must return a key"),
    ],
)
def test_mistakes(tmp_path, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        counts(treebank(tmp_path, DUCKS), **options)

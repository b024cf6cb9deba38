"""What models and studies ask of `make_pairs`, and of the `Pairs` that it gives."""

from collections import Counter

import pytest
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

from syntactic_w2v import PPMI, Pairs, register_context
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.pairs import PairOptions, make_pairs
from syntactic_w2v.pairs.extraction import counting
from tests.contexts.treebanks import treebank
from tests.pairs.extraction.drawing import epoch_of, stream_of

LETTERS = [list("aaaabbbccd")]


@pytest.fixture(scope="module")
def corpus():
    return make_treebank(200)


def test_options_are_checked_before_any_data_and_compare_by_what_decides_the_pairs(corpus):
    with pytest.raises(ValueError, match=r"Unknown token 'lema'\. Did you mean 'lemma'"):
        PairOptions(token="lema")
    with pytest.raises(TypeError, match=r"'min_cont'\. Did you mean 'min_count'"):
        Pairs.from_corpus("missing.conllu", min_cont=1)
    spelled = PairOptions(context="window(5, dynamic)", token="lower", context_min_count=5, workers=1)
    assert PairOptions(context="window").for_corpus(corpus) == spelled.for_corpus(corpus)
    assert PairOptions(context="window", window=4).for_corpus(corpus) != spelled.for_corpus(corpus)


def keep_d_drop_a(word, count, min_count):
    return {"d": RULE_KEEP, "a": RULE_DISCARD}.get(word, RULE_DEFAULT)


@pytest.mark.parametrize(
    ("options", "arguments", "words", "least"),
    [
        ({"min_count": 1, "max_final_vocab": 2}, {}, "ab", 3),
        ({"min_count": 3, "trim_rule": keep_d_drop_a}, {}, "bd", 3),
        ({"min_count": 3}, {"known_words": {"d", "z"}}, "abd", 3),
        ({"min_count": 1}, {"known_words": {"d", "b"}, "new_words": False}, "bd", 1),
    ],
)
def test_gensims_rules_choose_the_words(options, arguments, words, least):
    pairs = make_pairs(LETTERS, PairOptions(**options), **arguments)
    assert (pairs.words.keys, pairs.effective_min_count) == (list(words), least)
    assert dict(zip(*pairs.raw_counts, strict=True)) == {"a": 4, "b": 3, "c": 2, "d": 1}


def test_known_labelled_contexts_are_kept_however_rare(tmp_path):
    cats = treebank(tmp_path, "the DET 2 det, cat NOUN 3 nsubj, naps VERB 0 root")
    options = PairOptions(context="deps", min_count=1, context_min_count=9)
    assert list(make_pairs(cats, options, known_contexts={"det_the", "x_y"})) == [("cat", "det_the")]


def test_located_pairs_say_where_their_two_ends_are(tmp_path):
    cats = treebank(tmp_path, "naps VERB 0 root, . PUNCT 1 punct", "the DET 2 det, cat NOUN 0 root")
    pairs = Pairs.from_corpus(cats, "0.5 * head + dep1.labelled()", min_count=1)
    found = pairs.located(0, 2)
    rows = [
        (pairs.words.keys[word], pairs.contexts.keys[context], *rest)
        for word, context, *rest in zip(*found[:5], strict=True)
    ]
    assert rows == [("the", "cat", 0.5, 2, 3), ("cat", "det_the", 1, 3, 2)]
    assert found.offsets.tolist() == [0, 2, 4]
    assert pairs.located(1, 2).word_positions.tolist() == [0, 1]
    assert not len(pairs.located(1, 1).words)


@pytest.mark.parametrize("context", ["window", "dep2h", "deps + positional"])
def test_located_pairs_are_all_the_pairs(corpus, context, monkeypatch):
    monkeypatch.setattr("syntactic_w2v.pairs.extraction.reader._BATCH_WORDS", (300, 300))
    pairs = Pairs.from_corpus(corpus, context, min_count=2)
    found, forms = pairs.located(0, len(corpus)), [word.form.lower() for each in corpus for word in each]
    words = [forms[position] for position in found.word_positions]
    assert words == [pairs.words.keys[word] for word in found.words]
    contexts = [pairs.contexts.keys[context] for context in found.contexts]
    assert all(map(str.endswith, contexts, (forms[position] for position in found.context_positions)))
    assert Counter(zip(words, contexts, strict=True)) == Counter(pairs)


def test_sentences_serve_as_a_corpus_with_their_trees(corpus):
    some = corpus[:50]
    expected = Counter(
        (word.form.lower(), sentence[word.head - 1].form.lower())
        for sentence in some
        for word in sentence
        if word.head and word.upos != "PUNCT"
    )
    assert Counter(Pairs.from_corpus(some, "head", min_count=1)) == expected
    assert PPMI(iter(some), min_count=1).settings["context"] == "dep2h"


def test_a_cache_spares_later_calls_the_counting_and_a_slow_contexts_arcs(corpus, tmp_path, monkeypatch):
    calls = []

    @register_context("cached_head", per_sentence=True)
    def cached_head(sentence):
        calls.append(1)
        return [(i, word.head - 1, word.relation) for i, word in enumerate(sentence) if word.head]

    def made(min_count):
        pairs = make_pairs(
            corpus, PairOptions(context="window + cached_head", min_count=min_count), cache=tmp_path
        )
        return pairs.contexts.keys, pairs.dropped_words, epoch_of(stream_of(pairs, sample=0.01)).tolist()

    first, other = made(2), made(9)
    assert first != other
    calls.clear()
    monkeypatch.setattr(counting, "run_tasks", None)
    assert (made(2), made(9), calls) == (first, other, [])

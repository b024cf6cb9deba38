import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from syntactic_w2v import Corpus, Pairs
from syntactic_w2v.corpus import writer
from tests.contexts.reference import CONTEXTS, Tree
from tests.contexts.treebanks import conllu, treebank
from tests.pairs.extraction.drawing import epoch_of, stream_of


def expected_pairs(corpus, context, min_count, context_min_count):
    """The tokens' counts, and a (word, context, weight) for each arc that the minimum counts leave."""
    tokens = Counter(word.form.lower() for sentence in corpus for word in sentence if word.upos != "PUNCT")
    arcs = []
    for sentence in corpus:
        forms = [word.form.lower() for word in sentence]
        kept = [tokens[form] >= min(min_count, context_min_count) for form in forms]
        for (i, j, label), weight in Tree(sentence, kept=kept).arcs(context).items():
            if tokens[forms[i]] >= min_count and (
                kept[j] if label else tokens[forms[j]] >= context_min_count
            ):
                arcs.append((forms[i], f"{label}_{forms[j]}" if label else forms[j], weight, label))
    labelled = Counter(key for _, key, _, label in arcs if label)
    return tokens, [arc[:3] for arc in arcs if not arc[3] or labelled[arc[1]] >= context_min_count]


def weights_of(vocabulary):
    return dict(zip(vocabulary.keys, vocabulary.weights, strict=True))


def summed(items):
    totals = Counter()
    for key, weight in items:
        totals[key] += weight
    return pytest.approx(dict(totals))


SOME = ["window", "leftwindow(3)", "dep2h", "deps", "window + dep2h"]
# A key that is both a token and a labelled context is one context, which the plain version does not know.
CASES = [(name, 4, 4) for name in CONTEXTS if "2 * deps" not in name]
CASES += [(name, *least) for name in SOME for least in [(1, 1), (2, 12), (12, 2)]]


@pytest.mark.parametrize(("spelling", "min_count", "context_min_count"), CASES)
def test_pairs_and_vocabularies_equal_a_plain_count(
    corpus, small_batches, spelling, min_count, context_min_count
):
    tokens, arcs = expected_pairs(corpus, CONTEXTS[spelling], min_count, context_min_count)
    pairs = Pairs.from_corpus(
        corpus, spelling, min_count=min_count, context_min_count=context_min_count, workers=1
    )
    assert sorted(pairs) == sorted(arc[:2] for arc in arcs)
    assert len(pairs) == len(arcs)
    assert weights_of(pairs.words) == summed((word, weight) for word, _, weight in arcs)
    assert weights_of(pairs.contexts) == summed((context, weight) for _, context, weight in arcs)
    assert pairs.words.counts.tolist() == sorted(map(tokens.get, pairs.words.keys), reverse=True)
    frequent = {token for token, count in tokens.items() if count >= min_count}
    assert sorted(pairs.dropped_words) == sorted(frequent - {word for word, _, _ in arcs})


CHAIN = "a X 2 dep, rare{} X 3 dep, b X 0 root"


def test_a_window_closes_the_gap_of_a_rare_word_and_a_tree_keeps_its_place(tmp_path):
    chains = treebank(tmp_path, *map(CHAIN.format, range(5)))
    assert set(Pairs.from_corpus(chains, "positional(1)")) == {("a", "+1_b"), ("b", "-1_a")}
    assert set(Pairs.from_corpus(chains, "dep2h")) == {("b", "a")}
    with pytest.raises(ValueError, match="No pair is left after min_count"):
        Pairs.from_corpus(chains, "dep1")


def test_a_rare_sibling_keeps_its_place_and_punctuation_does_not(tmp_path):
    family = "a X 5 dep, rare{} X 5 dep, b X 5 dep, ; PUNCT 5 punct, top X 0 root, c X 5 dep"
    pairs = Pairs.from_corpus(treebank(tmp_path, *map(family.format, range(5))), "sib1")
    assert set(pairs) == {("b", "c"), ("c", "b")}
    assert pairs.dropped_words == ["a", "top"]


def test_labelled_contexts_count_pairs_and_plain_ones_tokens(tmp_path):
    noun = treebank(tmp_path, *["x ADJ 3 amod, y ADJ 3 amod, n NOUN 0 root"] * 3)
    contexts = Pairs.from_corpus(noun, "head + deps", min_count=1).contexts
    assert dict(zip(contexts.keys, contexts.counts, strict=True)) == {
        "amodI_n": 6,
        "n": 3,
        "amod_x": 3,
        "amod_y": 3,
    }
    assert Pairs.from_corpus(noun, "head + deps", min_count=1, context_min_count=4).contexts.keys == [
        "amodI_n"
    ]


def test_contexts_that_are_spelled_alike_are_one(tmp_path):
    alike = treebank(
        tmp_path, "b_c X 2 a, top X 0 root", "c X 2 a_b, top X 0 root", "a_b_c X 2 z, top X 0 root"
    )
    pairs = Pairs.from_corpus(
        alike, "dep1.labelled().without(relation=z) + dep1.only(relation=z)", min_count=1
    )
    assert list(pairs) == [("top", "a_b_c")] * 3
    assert weights_of(pairs.contexts) == {"a_b_c": 3}


def test_pairs_pickle(corpus):
    pairs = Pairs.from_corpus(corpus, "window + deps")
    assert everything(pickle.loads(pickle.dumps(pairs))) == everything(pairs)


def test_words_and_contexts_take_their_own_tokens(tmp_path):
    cats = treebank(tmp_path, "Cats NOUN 2 nsubj, Naps VERB 0 root")
    assert list(Pairs.from_corpus(cats, "head", token="form", context_token="lemma", min_count=1)) == [
        ("Cats", "nap")
    ]
    pairs = Pairs.from_corpus(cats, "window.token(upos) + head + deps.token(lemma)", min_count=1)
    assert set(pairs) == {("cats", key) for key in ("VERB", "naps", "nsubjI_nap")} | {
        ("naps", key) for key in ("NOUN", "nsubj_cat")
    }


def test_the_default_context_follows_the_corpus(corpus):
    assert Pairs.from_corpus(corpus).settings["context"] == "dep2h"
    assert Pairs.from_corpus([["a", "b"]], min_count=1).settings["context"] == "window(5, dynamic)"


def everything(pairs):
    sides = [
        (side.keys, side.counts.tolist(), side.weights.tolist()) for side in (pairs.words, pairs.contexts)
    ]
    drawn = epoch_of(stream_of(pairs, sample=0.02, slice_size=70)).tolist()
    return sides, list(pairs), pairs.dropped_words, pairs.source.fingerprint, drawn


@pytest.mark.parametrize("context", ["window", "dep2h", "window(3, harmonic) + deps + roles"])
def test_nothing_depends_on_workers_shards_or_files(
    corpus, sentences, small_batches, context, tmp_path, monkeypatch
):
    expected = everything(Pairs.from_corpus(corpus, context, min_count=2, workers=1))
    assert everything(Pairs.from_corpus(corpus, context, min_count=2, workers=3)) == expected

    for number, some in enumerate(np.split(np.array(sentences), [1, 33])):
        (tmp_path / f"{number}.conllu").write_text("".join(map(conllu, some)))
    monkeypatch.setattr(writer, "SHARD_WORDS", 130)
    scattered = Corpus.from_conllu(tmp_path)
    assert len(scattered.view.stores[0].manifest.shards) > 3
    with ThreadPoolExecutor(2) as executor:
        found = everything(Pairs.from_corpus(scattered, context, min_count=2, executor=executor))
    assert found[:3] + found[4:] == expected[:3] + expected[4:]


@pytest.mark.parametrize(
    ("context", "options", "message"),
    [
        ("dep2h", {}, "needs dependency trees, and this corpus has none"),
        ("window.labelled() + srl1", {}, "needs dependency trees"),
        ("window.only(upos=NOUN)", {}, "tests UPOS tags"),
        ("window", {"token": "lemma"}, "needs a lemma column"),
        ("window", {"token": "upos"}, "Unknown token 'upos'"),
        ("window", {"min_count": 3}, "the most frequent of 2, 'a', has a count of 2"),
        ("window", {"min_count": 2}, "gives no pairs between the words that pass min_count"),
        ("window", {"min_count": 1, "context_min_count": 9}, "Lower min_count or context_min_count"),
        ("positional", {"min_count": 1, "context_min_count": 9}, "Lower min_count or context_min_count"),
    ],
)
def test_what_cannot_give_pairs_says_why(context, options, message):
    with pytest.raises(ValueError, match=message):
        Pairs.from_corpus([["a", "b"], ["a"]], context, **options)


def test_a_term_that_finds_nothing_is_reported(corpus):
    with pytest.warns(UserWarning, match="Part of the context .* gives no pairs"):
        Pairs.from_corpus(corpus, "head + dep1.only(relation=subject)")

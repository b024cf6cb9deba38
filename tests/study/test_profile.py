from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v import Corpus, Pairs
from syntactic_w2v.study import profile_context


def test_the_worked_sentence_by_hand(worked_path):
    # The twelve edges: the-pilot 2, young-pilot 1, pilot-wants 1, land-wants 2, to-land 1, her-plane 2,
    # small-plane 1, plane-land 3, near-river 2, a-river 1, river-land 6, today-land 7.
    profile = profile_context(worked_path, "dep1")
    assert profile.offsets == {-2: 3, -1: 5, 2: 1, 3: 1, 6: 1, 7: 1}
    assert profile.pairs_per_word == pytest.approx(12 / 13)
    assert profile.distances == pytest.approx({1: 5 / 12, 2: 4 / 12, 3: 1 / 12, 6: 1 / 12, 7: 1 / 12})
    assert profile.mean_distance == pytest.approx(29 / 12)
    assert profile.share_outside() == pytest.approx(2 / 12)
    assert profile.share_outside(6) == pytest.approx(1 / 12)
    assert "16.7% outside" in repr(profile)


def test_kept_punctuation_is_a_word(worked_path):
    profile = profile_context(worked_path, "dep1", keep_punct=True)
    assert (profile.n_words, profile.offsets[10]) == (14, 1)


def test_a_window_is_never_outside_itself_though_commas_lie_in_it(corpus):
    assert profile_context(corpus, "window").share_outside() == 0
    assert profile_context(corpus, "window(6)").share_outside() > 0


@given(st.lists(st.integers(1, 12), min_size=1, max_size=4), st.integers(1, 8))
def test_a_dynamic_window_weighs_each_distance_by_its_formula(lengths, size):
    expected = Counter()
    for length in lengths:
        for distance in range(1, min(size, length - 1) + 1):
            for offset in (distance, -distance):
                expected[offset] += (length - distance) * (size - distance + 1) / size
    profile = profile_context(Corpus.from_tokens([["w"] * length for length in lengths]), f"window({size})")
    assert profile.offsets == pytest.approx(dict(expected))


@pytest.mark.parametrize("context", ["window(2) + 0.5 * dep2h", "deps", "srl1", "head.token('feats:Number')"])
def test_the_weight_is_that_of_the_counted_pairs(corpus, context):
    profile = profile_context(corpus, context)
    total = Pairs.from_corpus(corpus, context, min_count=1).counts().sum()
    assert profile.pairs_per_word * profile.n_words == pytest.approx(total, rel=1e-5)


def test_stop_words_take_no_place():
    profile = profile_context([["a", "the", "b"]], "window(1)", stop_words=["the"])
    assert (profile.n_words, profile.offsets) == (2, {-1: 1, 1: 1})


def test_labels_are_weighed(worked_path):
    assert profile_context(worked_path, "deps.only(relation=amod)").labels == {"amod": 2, "amodI": 2}


def test_no_pairs_have_no_share():
    profile = profile_context([["alone"]], "window")
    assert (profile.pairs_per_word, profile.share_outside(), profile.mean_distance) == (0, None, None)

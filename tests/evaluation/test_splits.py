import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v.evaluation import Analogies, load_analogies, load_similarity
from tests.evaluation.models import crossed


def pairs_of(analogies):
    halves = (half for _, a, b, c, answers in analogies for half in [(a, b), (c, answers[0])])
    return {frozenset(word.lower() for word in half) for half in halves}


def test_the_google_split_shares_no_pair_and_keeps_every_question_that_does_not_straddle():
    google = load_analogies()
    train, test = google.split()
    assert not pairs_of(train) & pairs_of(test)
    for part in (train, test):
        own = pairs_of(part)
        assert list(part) == [question for question in google if pairs_of([question]) <= own]
        assert {question.category for question in part} == set(google.categories)
        assert 0.2 < len(part) / len(google) < 0.3
        assert part.groups == google.groups


@given(st.integers(0, 10_000))
def test_a_pair_stays_on_one_side_in_any_order_case_or_category(seed):
    forward = [question[1:] for question in crossed(word=10)]
    backward = [(b.upper(), a, answers[0], c) for a, b, c, answers in forward]
    train, test = Analogies({"forward": forward, "backward": backward}).split(0.3, seed=seed)
    assert not pairs_of(train) & pairs_of(test)
    assert (len(train), len(test)) == (2 * 7 * 6, 2 * 3 * 2)


def test_a_split_depends_on_the_seed_and_not_on_the_order():
    rows = [question[1:] for question in crossed(word=20)]
    held_out = [
        set(Analogies({"word": order}).split(seed=seed)[1])
        for order, seed in [(rows, 0), (rows[::-1], 0), (rows, 1)]
    ]
    assert held_out[0] == held_out[1] != held_out[2]


def test_too_few_pairs_to_split():
    with pytest.raises(ValueError, match="leaves one side without a question"):
        crossed(word=3).split()


def test_a_similarity_set_splits_by_pair():
    train, test = load_similarity("wordsim353").split()
    assert len(train) + len(test) == 353
    assert abs(len(train) - len(test)) < 6
    assert not {frozenset(pair[:2]) for pair in train} & {frozenset(pair[:2]) for pair in test}

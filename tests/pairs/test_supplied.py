"""Pairs from iterables and arrays, and how a model draws from them."""

import errno
import pickle
import tempfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v import Pairs, SyntacticWord2Vec
from syntactic_w2v.pairs import PairOptions, make_pairs, rows, strata
from syntactic_w2v.pairs.source import Sampling
from tests.pairs.views import cells_of, rows_of, summed

SMALL = [("a", "x"), ("a", "y", 2), ("b", "x"), ("c", "z", 3), ("a", "x")]


def test_the_vocabularies_and_a_first_look():
    pairs = Pairs.from_iterable(SMALL)
    assert repr(pairs) == "<5 Pairs, of 3 words and 3 contexts>"
    assert (pairs.words.keys, pairs.words.counts.tolist()) == (["a", "c", "b"], [4, 3, 1])
    assert (pairs.contexts.keys, pairs.contexts.counts.tolist()) == (["x", "z", "y"], [3, 3, 2])
    assert pairs.head(2) == [("a", "x"), ("a", "y")]
    assert pairs.contexts_of("a") == [("x", 2), ("y", 2)]
    assert pairs.contexts_of("a", topn=1) == [("x", 2)]
    assert rows_of(pickle.loads(pickle.dumps(pairs))) == rows_of(pairs)
    with pytest.raises(KeyError, match="Did you mean 'a'"):
        pairs.contexts_of("A")


def test_a_word_left_with_no_pair_is_dropped_and_reported():
    pairs = Pairs.from_iterable([*SMALL, ("d", "y", 0), ("e", "w", 2)], min_count=2, context_min_count=3)
    assert (pairs.words.keys, pairs.dropped_words) == (["a", "c"], ["e"])
    with pytest.raises(KeyError, match="left with no pair"):
        pairs.contexts_of("e")
    with pytest.raises(ValueError, match=r"most frequent word is in 4.*Lower min_count"):
        Pairs.from_iterable(SMALL, min_count=5)


@given(
    st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abxy"), st.integers(0, 4)), max_size=30),
    st.integers(0, 8),
    st.integers(0, 8),
)
def test_minimum_counts_agree_with_plain_python(items, least_word, least_context):
    items = [*items, ("d", "y", 8)]
    words, contexts = (Counter(item[side] for item in items for _ in range(item[2])) for side in (0, 1))
    kept = [(w, c, n) for w, c, n in items if n and words[w] >= least_word and contexts[c] >= least_context]
    pairs = Pairs.from_iterable(items, min_count=least_word, context_min_count=least_context)
    assert (rows_of(pairs), len(pairs), cells_of(pairs)) == (kept, len(kept), summed(kept))
    assert pairs.words.keys == sorted({row[0] for row in kept}, key=lambda word: (-words[word], word))


def test_every_way_in_gives_the_same_pairs(tmp_path):
    (tmp_path / "in").write_text("a x 2\nb y 1\na y 0.5\n")
    expected = Pairs.from_file(tmp_path / "in").source.fingerprint
    keys = {"word_keys": ["unused", "b", "a"], "context_keys": np.array(["y", "x"])}
    for pairs in (
        Pairs.from_iterable([["a", "x", np.int8(2)], ("b", "y"), ("a", "y", 0.5)]),
        Pairs.from_iterable({("a", "x"): 2, ("b", "y"): 1, ("a", "y"): 0.5}),
        Pairs.from_arrays(np.array([2, 1, 2], ">u8"), [1, 0, 0], np.float16([2, 1, 0.5]), **keys),
    ):
        assert pairs.source.fingerprint == expected
    assert Pairs.from_iterable({("a", "x"): 2, ("b", "y"): 1, ("a", "y"): 0.6}).source.fingerprint != expected


def test_a_generator_is_spooled_so_that_every_epoch_sees_it():
    generator = ((f"w{number % 7}", f"c{number % 5}") for number in range(150_000))
    pairs = Pairs.from_iterable(generator)
    assert [sum(Counter(drawn(pairs, epoch)).values()) for epoch in (0, 1)] == [150_000] * 2
    with pytest.raises(ValueError, match="generator that was already used"):
        Pairs.from_iterable(generator)


@pytest.mark.parametrize("error", [TypeError, ValueError, KeyboardInterrupt])
def test_the_users_own_exception_arrives(error):
    def failing():
        yield "a", "b"
        raise error("mine")

    with pytest.raises(error, match=r"^mine$"):
        Pairs.from_iterable(failing())


@pytest.mark.parametrize(
    "item", ["ab", b"ab", {"a", "b"}, ("a",), ("a", 1), ("", "b"), ("a", "b", "3"), ("a", "b", 1, 1), None]
)
def test_what_is_not_a_pair(item):
    with pytest.raises(TypeError, match=r"Pair 1 is .*Each must be \(word, context\)"):
        Pairs.from_iterable([("a", "b"), item])


def test_a_path_is_not_an_iterable_of_pairs():
    with pytest.raises(TypeError, match=r"Pairs\.from_file"):
        Pairs.from_iterable("dep.contexts")


def test_ids_without_keys_stand_for_themselves_and_are_copied():
    words = np.array([2**40, 5, 5])
    pairs = Pairs.from_arrays(words, np.arange(6, dtype=np.uint8)[::2])
    words[:] = 0
    assert list(pairs) == [(str(2**40), "0"), ("5", "2"), ("5", "4")]


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"words": [0, 2]}, ValueError, r"words\[1\] is 2, which is out of range: there are 2 word_keys"),
        ({"words": [0, 2**32]}, ValueError, "out of range"),
        ({"contexts": [-1, 0]}, ValueError, r"contexts\[0\] is -1"),
        ({"words": [0.0, 1.0]}, TypeError, "integer ids.*float64"),
        ({"words": [True, False]}, TypeError, "integer ids"),
        ({"words": ["a", "b"]}, TypeError, "from_iterable"),
        ({"words": [[0, 1]]}, ValueError, "one-dimensional"),
        ({"words": []}, ValueError, "words is empty"),
        ({"words": [0]}, ValueError, "1 words, 2 contexts"),
        ({"counts": [1, -1]}, ValueError, "count of pair 1"),
        ({"counts": [np.nan, 1]}, ValueError, "count of pair 0"),
        ({"counts": [0, 0]}, ValueError, "every count is 0"),
        ({"counts": [2**53, 2**53]}, ValueError, "Scale them down"),
        ({"word_keys": ["a", "a"]}, ValueError, "'a' 2 times"),
        ({"word_keys": {"b": 1, "a": 0}}, TypeError, "order of their ids"),
        ({"word_keys": ["a", None]}, TypeError, r"word_keys\[1\]"),
        ({"min_count": 0.5}, TypeError, "min_count"),
    ],
)
def test_faulty_arrays(changes, error, message):
    with pytest.raises(error, match=message):
        Pairs.from_arrays(**{"words": [0, 1], "contexts": [0, 1], "word_keys": ["a", "b"]} | changes)


def test_a_full_disk_names_the_folder(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", full)
    with pytest.raises(OSError, match=r"No space left.*TMPDIR"):
        Pairs.from_iterable(SMALL)


def parts_of(pairs, epoch=0, sample=0, slice_size=1000, model=None):
    model = model or pairs
    stream = pairs.source.stream(Sampling(model.words, model.contexts, sample, 1, slice_size))
    return [
        [(model.words.keys[word], model.contexts.keys[context]) for word, context in zip(*ids, strict=True)]
        for ids in (stream.pairs(epoch, part) for part in range(stream.n_slices))
    ]


def drawn(pairs, *arguments, **options):
    return [pair for part in parts_of(pairs, *arguments, **options) for pair in part]


@pytest.mark.parametrize("slice_size", [7, 1000, 10**6])
def test_an_epoch_repeats_each_row_as_often_as_its_count(monkeypatch, slice_size):
    monkeypatch.setattr(rows, "BLOCK_ROWS", 16)
    monkeypatch.setattr(strata, "_GROUP_BLOCKS", 3)
    counts = {(f"w{number}", f"c{number % 9}"): 1 + 3000 // (1 + number) ** 2 for number in range(150)}
    assert Counter(drawn(Pairs.from_iterable(counts), slice_size=slice_size)) == counts


def test_every_part_samples_the_whole_of_a_sorted_file():
    items = [("heavy", "x", 10_000), *[("first", "x")] * 5000, *[("last", "x")] * 5000]
    parts = parts_of(Pairs.from_iterable(items))
    assert len(parts) == 20
    for part in map(Counter, parts):
        assert part["heavy", "x"] == 500
        assert 200 < part["first", "x"] < 300


def test_a_fraction_is_a_chance_that_is_drawn_anew_each_epoch():
    pairs = Pairs.from_iterable((f"w{number}", "x", 0.25) for number in range(4000))
    first, second = set(drawn(pairs, 0)), set(drawn(pairs, 1))
    assert len(first) == pytest.approx(1000, abs=100)
    assert len(first & second) == pytest.approx(250, abs=60)


def test_both_sides_are_subsampled():
    """With a threshold of 400, a key of 10,000 is kept with a chance of sqrt(.04) + .04 = .24."""
    items = [("the", "of")] * 10_000 + [("a", f"c{number % 100}") for number in range(10_000)]
    items += [(f"w{number % 100}", f"c{number % 100}") for number in range(20_000)]
    for given_as in (items, Counter(items)):
        found = Counter(word[0] for word, _ in drawn(Pairs.from_iterable(given_as), sample=0.01))
        assert found == pytest.approx({"t": 10_000 * 0.24**2, "a": 10_000 * 0.24, "w": 20_000}, abs=120)


def test_a_models_own_vocabularies_number_the_pairs():
    model = Pairs.from_iterable([("b", "y", 9), ("a", "x")])
    assert Counter(drawn(Pairs.from_iterable(SMALL), model=model)) == {
        ("a", "x"): 2,
        ("a", "y"): 2,
        ("b", "x"): 1,
    }


def test_counts_past_2_to_the_31_take_no_room():
    pairs = Pairs.from_arrays([0, 0, 1], [0, 0, 1], [2**32, 2**32 + 1, 1])
    assert pairs.words.counts.tolist() == [2**33 + 1, 1]
    assert cells_of(pairs) == {("0", "0"): 2**33 + 1, ("1", "1"): 1}
    stream = pairs.source.stream(Sampling(pairs.words, pairs.contexts, 0, 1, 2**16))
    assert stream.n_slices == 2**17
    assert len(stream.pairs(0, 2**17 - 1)[0]) == pytest.approx(2**16, abs=2)


def test_a_column_of_counts_trains_as_repeats_do():
    random = np.random.default_rng(0)
    counts = np.ceil(random.lognormal(3, 1.2, (30, 8))).astype(int).ravel()
    words, contexts = np.divmod(np.arange(240), 8)
    products = []
    for pairs in (
        Pairs.from_arrays(words, contexts, counts),
        Pairs.from_arrays(words.repeat(counts), contexts.repeat(counts)),
    ):
        model = SyntacticWord2Vec(pairs=pairs, vector_size=16, sample=0, epochs=40, workers=1)
        products.append((model.wv.vectors @ model.cv.vectors.T).ravel())
    assert np.corrcoef(*products)[0, 1] > 0.98


def test_a_models_options_narrow_supplied_pairs_or_are_refused():
    pairs = Pairs.from_iterable(SMALL)
    assert make_pairs(pairs, PairOptions(workers=2)) is pairs
    for given_as in (pairs, iter(SMALL)):
        assert list(make_pairs(None, PairOptions(min_count=3), pairs=given_as)) == [
            ("a", "x"),
            ("c", "z"),
            ("a", "x"),
        ]
    with pytest.raises(ValueError, match="context='dep1' cannot apply"):
        make_pairs(pairs, PairOptions(context="dep1"))
    with pytest.raises(ValueError, match="not both"):
        make_pairs([["a"]], PairOptions(), pairs=pairs)

import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntactic_w2v.corpus.parsing import sampling
from syntactic_w2v.corpus.parsing.sampling import choose_sample, draw_evenly

LATIN = ["".join(letters) for letters in product("abcdefgh", repeat=2)]
CHINESE = [chr(0x4E00 + 2 * number) + chr(0x4E01 + 2 * number) for number in range(64)]


def texts_with(rare, common, gap):
    """Texts of ten words. Each rare word is in three of them, and 1,000 have only common words."""
    rng = random.Random(0)
    return [gap.join([*rng.choices(common, k=9), last]) for last in rare * 3 + rng.choices(common, k=1000)]


def found(words, sample):
    return [word for word in words if any(text.endswith(word) for text in sample)]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.text("aB1 雨", min_size=1, max_size=9).map(lambda text: f"1{text}1"), max_size=30),
    st.integers(1, 20),
)
def test_a_sample_is_of_different_texts_and_ignores_their_order(texts, n_words):
    def size(texts):
        return sum(text.count(" ") + 1 for text in texts)

    for choose in choose_sample, draw_evenly:
        sample = choose(texts, n_words)
        assert sample == choose(texts[::-1], n_words)
        assert (sample is None) == (size(texts) <= n_words or len(set(texts)) < 2)
        if sample:
            assert len(sample) == len(set(sample) & set(texts)) >= 2
            assert size(sample) >= min(n_words, size(set(texts)))
            assert len(sample) == 2 or size(sample) - max(size([text]) for text in sample) < n_words


@pytest.mark.parametrize(("words", "gap"), [(LATIN, " "), (CHINESE, "")], ids=["spaces", "no spaces"])
def test_a_sample_has_the_rare_words_that_an_even_draw_misses(words, gap, monkeypatch):
    rare = words[:40]
    texts = texts_with(rare, words[60:], gap)
    sample = choose_sample(texts, 1000)
    assert len(sample) == 100
    assert found(rare, sample) == rare
    assert len(found(rare, draw_evenly(texts, 1000))) < 20
    monkeypatch.setattr(sampling, "_BATCH_WORDS", 2000)
    assert choose_sample(texts, 1000, workers=3) == sample


def test_names_give_way_to_other_words():
    names, others = [word.capitalize() for word in LATIN[:30]], LATIN[30:60]
    sample = choose_sample(texts_with(names + others, LATIN[60:], " "), 750)[:-8]
    assert sum(text[-2:] in others for text in sample) > 2 * sum(text[-2:] in names for text in sample)


def test_what_is_held_out_is_drawn_evenly():
    texts = texts_with(LATIN[:40], LATIN[60:], " ")
    assert choose_sample(texts, 1000)[-10:] == draw_evenly(texts, 100)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v import evaluate_analogies, evaluate_similarity
from syntactic_w2v.evaluation.space import find_words
from tests.evaluation.models import keyed


@pytest.mark.parametrize(
    ("keys", "words", "rows"),
    [
        ("turkey Turkey", "Turkey turkey TURKEY", [1, 0, 0]),
        ("masse maße", "maße Maße masse MASSE", [1, 1, 0, 0]),
        ("masse sinir", "maße sınır", [-1, -1]),
        ("sinir sınır inek", "sınır sinir SINIR SİNİR İnek", [1, 0, 1, 0, 2]),
        ("ıt it ırmak", "It Irmak", [1, 2]),
        ("Irmak", "ırmak irmak", [0, -1]),
        ("i\u0307nek", "İnek", [0]),
        ("caf\xe9 nai\u0308f", "CAFE\u0301 na\xeff", [0, 1]),
        ("caf\xe9 cafe\u0301", "cafe\u0301 caf\xe9", [1, 0]),
        ("duck|NOUN duck|VERB ||PUNCT", "Duck duck|VERB duck|ADJ |", [0, 1, -1, 2]),
        ("дом_NOUN new_york_PROPN", "дом New_York", [0, 1]),
        ("the of either|or", "either", [-1]),
    ],
)
def test_the_row_of_each_word(keys, words, rows):
    assert find_words(keys.split(), words.split(), True)[0].tolist() == rows


def test_accents_and_tags_match_even_where_case_must():
    assert find_words(["caf\xe9|NOUN"], ["cafe\u0301", "Caf\xe9"], False)[0].tolist() == [0, -1]


@given(*2 * [st.lists(st.text("iIıİsSßſσςΣ", min_size=1, max_size=2), unique=True, min_size=1)])
def test_an_exact_match_wins_and_lower_case_words_never_merge(keys, words):
    rows, identities = find_words(keys, words, True)
    assert all(row == keys.index(word) for word, row in zip(words, rows, strict=True) if word in keys)
    lower = [row for word, row in zip(words, rows, strict=True) if word == word.lower() and row >= 0]
    assert len(set(identities[lower])) == len(lower)


def test_another_case_or_tag_of_a_query_word_is_no_answer_unless_the_set_tells_them_apart():
    rows = {"leben": [1, 0, 0], "Leben": [1, 1, 0], "essen": [1, 0, 2], "Essen": [1, 1, 2], "mahl": [0, 1, 0]}
    for tag in ("", "|X"):
        vectors = keyed({word + tag: row for word, row in rows.items()})
        assert evaluate_analogies(vectors, {"nouns": [("leben", "Leben", "essen", "Essen")]}).correct == 1
        assert evaluate_analogies(vectors, {"nouns": [("leben", "Leben", "essen", "mahl")]}).correct == 1


def test_no_coverage_shows_both_sides():
    with pytest.warns(UserWarning, match="Nothing in simlex999 .* such as 'old'.* look like 'nsubj_old'"):
        assert evaluate_similarity(keyed({"nsubj_old": [1]})).answerable == 0

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v.keys import lower_key, normalise

DOTLESS = "\u0131"


@pytest.mark.parametrize(
    ("word", "lang", "key"),
    [
        ("İnek", None, "inek"),
        ("I\u0307nek", "tr", "inek"),
        ("Irmak", None, "irmak"),
        ("Irmak", "tr", f"{DOTLESS}rmak"),
        ("IRMAK", "az-Latn", f"{DOTLESS}rmak"),
        ("Irmak", "tra", "irmak"),
        ("I\u0302man", "tr", "îman"),
        ("Maße", "de", "maße"),
        ("ΟΔΟΣ", "el", "οδος"),
        ("J\u030c", None, "\u01f0"),
    ],
)
def test_lower_case_keys(word, lang, key):
    assert lower_key(word, lang) == key


@given(st.text(), st.sampled_from([None, "tr"]))
def test_a_key_is_its_own_key_however_it_was_composed(word, lang):
    key = lower_key(word, lang)
    assert key == lower_key(key, lang) == lower_key(unicodedata.normalize("NFD", word), lang)
    assert word != word.lower() or key == normalise(word)

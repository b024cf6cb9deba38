"""The categories and groups of the published analogy sets."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

Groups = Mapping[str, Iterable[str]]

MSR_TAG = re.compile(r"(JJ|NN|VB)[A-Z]*_(JJ|NN|VB)[A-Z]*", re.IGNORECASE)

_INFLECTIONAL = ("comparative", "superlative", "present-participle", "past-tense", "plural", "plural-verbs")
_GOOGLE = {
    "lexical": (
        "capital-common-countries",
        "capital-world",
        "currency",
        "city-in-state",
        "family",
        "opposite",
        "nationality-adjective",
    ),
    "grammatical": ("adjective-to-adverb", *_INFLECTIONAL),
    "derivational": ("adjective-to-adverb",),
    "inflectional": _INFLECTIONAL,
}
_MSR = {"adjectives": "JJ", "nouns": "NN", "verbs": "VB"}


def short_name(category: str) -> str:
    """A Google category without its number, so that `gram8-plural` is `plural`; any other with its accents composed."""
    if not isinstance(category, str):
        raise TypeError(f"A category's name must be a string; got {category!r}.")
    category = unicodedata.normalize("NFC", category)
    short = re.sub(r"^gram\d-", "", category.lower())
    return short if short in _GOOGLE["lexical"] or short in _GOOGLE["grammatical"] else category


def published_groups(categories: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The groups of the Google and MSR sets, as far as they have members among `categories`."""
    groups = {
        group: tuple(name for name in categories if name in members) for group, members in _GOOGLE.items()
    }
    for group, tag in _MSR.items():
        groups[group] = tuple(
            name for name in categories if MSR_TAG.fullmatch(name) and name[:2].upper() == tag
        )
    return {group: members for group, members in groups.items() if members}

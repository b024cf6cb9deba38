"""The one rule by which a word becomes a key: its Unicode form, and its lower case in a language."""

import re
import unicodedata

# The languages whose alphabets pair I with a dotless i: Turkish, Azerbaijani, Crimean Tatar, Gagauz, Tatar.
_DOTLESS = re.compile(r"(tr|tur|turkish|az|aze|azerbaijani|crh|gag|tt|tat|qtd|ota)([-_].*)?", re.IGNORECASE)


def has_dotless_i(lang: str | None) -> bool:
    """Whether a language, as in "tr" or "tr_TR", lowers I to a dotless i."""
    return lang is not None and _DOTLESS.fullmatch(lang) is not None


def normalise(word: str) -> str:
    """The composed spelling (NFC), which is the same however the accents were typed."""
    return unicodedata.normalize("NFC", word)


def lower(word: str, lang: str | None = None) -> str:
    """`word` in lower case. Unlike `str.casefold` it changes no lower-case word, so it never merges two.

    `str.lower` gives a dotted capital I a second dot. Here it becomes a plain i in every language.
    """
    if not word.isascii():
        word = word.replace("\u0130", "i").replace("I\u0307", "i")
    if "I" in word and has_dotless_i(lang):
        word = word.replace("I", "\u0131")
    return word.lower()


def lower_key(word: str, lang: str | None = None) -> str:
    """The key that a parsed corpus in `lang` gives `word` by default. Some accents compose only in lower case."""
    return normalise(lower(normalise(word), lang))

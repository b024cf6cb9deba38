"""Which string stands for a word: its form, its lemma, a tag or a feature, and how that is spelled as a key."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from .. import keys
from ..arguments import one_of, switch
from ..corpus.batch import find_feature
from ..storage import StrPath, read_lines

WORD_TOKENS = ("form", "lower", "lemma")
TAG_TOKENS = ("upos", "xpos", "feats", "relation")
TAGGED_TOKENS = tuple(f"{word}|{tag}" for word in WORD_TOKENS for tag in ("upos", "xpos", "relation"))
_FEATURE = "feats:"
_DIGIT = re.compile(r"\d")

# "python" is `str.lower` and no normalising, which made the keys of models that were saved without a casing.
Casing = Literal["unicode", "turkic", "python"]
CASINGS = get_args(Casing)
Rewrite = Callable[[str], str | None]
StopWords = StrPath | Iterable[str]


@dataclass(frozen=True)
class KeyRule:
    """How words are spelled as keys: cased, dropped if they are stop words, folded, and then rewritten.

    Attributes:
        parsed: Whether the words come from a parsed corpus. Token lists are not normalised.
    """

    casing: Casing = "unicode"
    parsed: bool = True
    stop_words: frozenset[str] = frozenset()
    fold_numbers: bool = False
    rewrite: Rewrite | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        one_of("casing", self.casing, CASINGS)
        switch("fold_numbers", self.fold_numbers)
        if not (self.rewrite is None or callable(self.rewrite)):
            raise TypeError(f"rewrite must be a function of a key; got {self.rewrite!r:.80}.")

    def normalised(self, words: Iterable[str]) -> list[str]:
        if self.casing == "python" or not self.parsed:
            return list(words)
        return [word if word.isascii() else keys.normalise(word) for word in words]

    def lowered(self, words: Iterable[str]) -> list[str]:
        """Each word in lower case, with no copy of a string that stays the same."""
        if self.casing == "python":
            return [word if (low := word.lower()) == word else low for word in words]
        lang, lower = "tr" if self.casing == "turkic" else None, keys.lower_key if self.parsed else keys.lower
        return [
            word
            if (low := word.lower() if word.isascii() and not lang else lower(word, lang)) == word
            else low
            for word in words
        ]

    def spell(self, words: Iterable[str], lower: bool, tags: Iterable[str] | None) -> Sequence[str | None]:
        """The key of each word, or None if it is dropped."""
        cased = found = self.lowered(words) if lower else self.normalised(words)
        if self.fold_numbers:
            found = [word if word.isalpha() else _folded(word) for word in found]
        if tags is not None:
            found = [f"{word}|{tag}" for word, tag in zip(found, tags, strict=True)]
        kept: Sequence[str | None] = found
        if self.stop_words:
            stops, lowered = set(self.lowered(self.stop_words)), cased if lower else self.lowered(cased)
            kept = [None if word in stops else key for word, key in zip(lowered, found, strict=True)]
        return kept if self.rewrite is None else _rewritten(kept, self.rewrite)


def _rewritten(old: Sequence[str | None], rewrite: Rewrite) -> list[str | None]:
    answers: dict[str | None, str | None] = dict.fromkeys(old)
    for key in filter(None, answers):
        new = rewrite(key)
        if new is not None and not isinstance(new, str):
            raise TypeError(f"rewrite must return a key, or None to drop it; got {new!r:.80} for {key!r}.")
        answers[key] = str(new) if new else None
    return list(map(answers.__getitem__, old))


def _folded(word: str) -> str:
    return word if any(map(str.isalpha, word)) else _DIGIT.sub("0", word)


@dataclass(frozen=True)
class Token:
    """A way to read a column: a word, a tag, a word with its tag, or one feature, as in "feats:Number"."""

    name: str
    rule: KeyRule = KeyRule()

    @property
    def column(self) -> str:
        return self.name.partition(":")[0].replace("lower", "form")

    def spell(self, value: str) -> str | None:
        """The key of a word with this value in the column, if it has one."""
        return self.spell_all([value])[0]

    def spell_all(self, values: Iterable[str]) -> Sequence[str | None]:
        """`spell` of each value."""
        if self.name in TAG_TOKENS:
            return [None if value == "_" else value for value in values]
        if self.name.startswith(_FEATURE):
            return [find_feature(value, self.name.removeprefix(_FEATURE)) for value in values]
        tags = None
        lower = self.name.startswith("lower")
        if self.name in TAGGED_TOKENS and (lower or self.rule.stop_words or self.rule.fold_numbers):
            cut = [value.rpartition("|") for value in values]
            values, tags = (each[0] for each in cut), (each[2] for each in cut)
        return self.rule.spell(values, lower, tags)

    def check(self, columns: Collection[str]) -> None:
        """Refuse a corpus that has nothing in this token's column."""
        for column in self.column.split("|"):
            if column not in columns:
                raise ValueError(
                    f"The token {self.name!r} needs a {column} column, and this corpus has none. "
                    "Use 'form' or 'lower', or parse the text with Corpus.from_text."
                )


def any_token(name: Any) -> str:
    """`name`, if it is a token of any kind that a context may have."""
    if isinstance(name, str) and name.startswith(_FEATURE) and name != _FEATURE:
        return name
    return one_of("context token", name, [*WORD_TOKENS, *TAGGED_TOKENS, *TAG_TOKENS, f"{_FEATURE}NAME"])


def choose_tokens(token: str | None, context_token: str | None, rule: KeyRule) -> tuple[Token, Token]:
    """The tokens of words and of contexts. Parsed words are lower-cased by default, and token lists are not."""
    if callable(token):
        raise TypeError("token names a column, such as 'lemma'. Pass a function of a key as rewrite=.")
    default = "lower" if rule.parsed else "form"
    word = one_of("token", default if token is None else token, WORD_TOKENS + TAGGED_TOKENS)
    return Token(word, rule), Token(word if context_token is None else any_token(context_token), rule)


def casing_for(lang: str | None) -> Casing:
    return "turkic" if keys.has_dotless_i(lang) else "unicode"


def _listed_words(line: str) -> list[str]:
    """Lists are saved with comments (Snowball's begin with |), with commas between words, in quotes, or as JSON."""
    line = re.sub(r"^#\s.*|(^|\s)\|.*|^\[(?=[\"'])|(?<=[\"'])\]\s*$", "", line)
    words = re.split(r"\s+|(?<=\S)[,;]", line)
    return [word[1:-1] if len(word) > 2 and word[0] == word[-1] in "\"'" else word for word in words if word]


def read_stop_words(given: StopWords) -> tuple[str, ...]:
    """The sorted words of a collection, of a file with one on each line, or of gensim's list for "english"."""
    if isinstance(given, str) and given == "english":
        from gensim.parsing.preprocessing import STOPWORDS

        given = STOPWORDS
    elif isinstance(given, str | os.PathLike):
        if not Path(given).expanduser().exists():
            raise ValueError(
                f'stop_words takes a list of words, a file with one on each line, or "english"; got {given!r}.'
            )
        given = [word for _, line in read_lines(given) for word in _listed_words(line)]
    words = list(given) if isinstance(given, Iterable) else [given]
    if wrong := [word for word in words if not isinstance(word, str)]:
        raise TypeError(f"stop_words must be strings; got {wrong[0]!r:.80}.")
    return tuple(sorted(set(map(str, words))))

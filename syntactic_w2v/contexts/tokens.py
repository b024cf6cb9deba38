"""Which string stands for a word: its form, its lemma, a tag or a feature."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..arguments import one_of
from ..corpus.batch import find_feature

WORD_TOKENS = ("form", "lower", "lemma")
TAG_TOKENS = ("upos", "xpos", "feats", "relation")
_FEATURE = "feats:"


@dataclass(frozen=True)
class Token:
    """A way to read a column: one of `WORD_TOKENS` or `TAG_TOKENS`, or one feature, as in "feats:Number"."""

    name: str

    @property
    def column(self) -> str:
        return "form" if self.name == "lower" else self.name.partition(":")[0]

    def spell(self, value: str) -> str | None:
        """The token of a word with this value in the column, if it has one."""
        if self.name in WORD_TOKENS:
            return value.lower() if self.name == "lower" else value
        if self.name in TAG_TOKENS:
            return None if value == "_" else value
        return find_feature(value, self.name.removeprefix(_FEATURE))

    def spell_all(self, values: Iterable[str]) -> Sequence[str | None]:
        """`spell` of each value, but quicker, and with no copy of a string that stays the same."""
        if self.name == "lower":
            return [value if (lower := value.lower()) == value else lower for value in values]
        return list(values if self.name in WORD_TOKENS else map(self.spell, values))

    def check(self, columns: Collection[str]) -> None:
        """Refuse a corpus that has nothing in this token's column."""
        if self.column not in columns:
            raise ValueError(
                f"The token {self.name!r} needs a {self.column} column, and this corpus has none. "
                "Use 'form' or 'lower', or parse the text with Corpus.from_text."
            )


def any_token(name: Any) -> Token:
    """The token called `name`, of any kind that a context may have."""
    if isinstance(name, str) and name.startswith(_FEATURE) and name != _FEATURE:
        return Token(name)
    return Token(one_of("context token", name, [*WORD_TOKENS, *TAG_TOKENS, f"{_FEATURE}NAME"]))


def choose_tokens(token: str | None, context_token: str | None, parsed: bool) -> tuple[Token, Token]:
    """The tokens of words and of contexts. Parsed words are lower-cased by default, and token lists are not."""
    word = Token(one_of("token", ("lower" if parsed else "form") if token is None else token, WORD_TOKENS))
    return word, word if context_token is None else any_token(context_token)

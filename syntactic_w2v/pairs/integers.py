"""Integers as tokens. A corpus holds only strings, so an integer is spelled there with a mark before its digits."""

import re
from typing import Any

import numpy as np

from ..native._strings import any_starts_with, are_strings

Key = str | int

_MARK = "\ufdd0"  # Unicode reserves this code point for a program's own use, so no text holds it.
_INTEGER = re.compile(f"{_MARK}(0|-?[1-9][0-9]*)")


def spelling_of(token: Any) -> Any:
    """The string that stands for an integer. Any other token is returned as it is."""
    is_integer = type(token) is int or isinstance(token, np.integer)
    return f"{_MARK}{token}" if is_integer else token


def key_of(spelling: str) -> Key:
    """The inverse of `spelling_of`."""
    return int(found[1]) if (found := _INTEGER.fullmatch(spelling)) else spelling


def spellings_of(tokens: list[Any]) -> list[str]:
    """Each token's spelling. A list of strings is not copied."""
    return tokens if are_strings(tokens) else list(map(spelling_of, tokens))


def keys_of(spellings: list[str]) -> list[Any]:
    """The inverse of `spellings_of`."""
    return list(map(key_of, spellings)) if any_starts_with(spellings, _MARK) else spellings

"""Checks of arguments, whose errors give what is allowed and what was received."""

import difflib
import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    """`value` as an int from `least` to `most`."""
    allowed = f"at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, {allowed}; got {value!r}.")
    if int(value) < least or (most is not None and int(value) > most):
        raise ValueError(f"{name} must be {allowed}; got {value!r}.")
    return int(value)


def finite_number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """`value` as a finite float from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number; got {value!r}.")
    if not (math.isfinite(value) and least <= float(value) <= most):
        raise ValueError(f"{name} must be a finite number from {least:g} to {most:g}; got {value!r}.")
    return float(value)


def switch(name: str, value: Any) -> bool:
    """`value` as a bool. Anything else is refused, since the string "false" is true."""
    if value not in (False, True):
        raise ValueError(f"{name} must be True or False (or 0 or 1); got {value!r}.")
    return bool(value)


def one_of(kind: str, value: Any, known: Collection[str]) -> str:
    """`value`, if it is one of the `known` names of this `kind`."""
    if isinstance(value, str) and value in known:
        return value
    guesses = difflib.get_close_matches(str(value).lower(), list(known), n=1)
    hint = f" Did you mean {guesses[0]!r}?" if guesses else ""
    raise ValueError(f"Unknown {kind} {value!r}.{hint} Known: {', '.join(sorted(known))}.")

"""The choice of instruction set."""

import os

from ..arguments import one_of
from ._tables import WIDEST_VARIANT

# A variant's position here is its number in native code.
VARIANTS = ("portable", "avx2", "avx512")
SUPPORTED = VARIANTS[: WIDEST_VARIANT + 1]


def chosen_variant() -> str:
    """The variant that the environment's SYNTACTIC_W2V_SIMD names, or else the widest that runs here."""
    name = os.environ.get("SYNTACTIC_W2V_SIMD", "").lower() or SUPPORTED[-1]
    if one_of("SYNTACTIC_W2V_SIMD", name, VARIANTS) not in SUPPORTED:
        raise ValueError(
            f"This processor cannot run SYNTACTIC_W2V_SIMD={name}. It runs: {', '.join(SUPPORTED)}."
        )
    return name

"""How much a context may ask for."""

MAX_ARCS = 50_000_000
MAX_REACH = 100_000
MAX_WEIGHT = 1_000_000


class TooManyArcs(ValueError):
    """A batch would have more than `MAX_ARCS` arcs. Whoever made the batch tries again with half of it."""

    def __str__(self) -> str:
        return f"it would give more than the limit of {MAX_ARCS:,} arcs"

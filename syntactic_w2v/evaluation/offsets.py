"""How parallel a category's offsets are, and whether evening out their lengths helps."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .analogies import analogy_settings
from .analogy_files import AnalogySource, load_analogies
from .comparison import AnalogyComparison
from .matching import Matched
from .methods import OFFSET, raw_queries
from .search import Queries, nearest
from .space import Space, row_dots
from .tables import Row, Tabular


@dataclass(frozen=True)
class OffsetSpread:
    """The offsets b - a of one category's word pairs, between unit vectors. Figures need two pairs.

    `length` and `length_sd` are the mean and standard deviation of their lengths. `cosine` is the mean cosine
    of two different offsets. `spread` is their root mean square distance from the mean offset.
    """

    pairs: int
    length: float | None = None
    length_sd: float | None = None
    cosine: float | None = None
    spread: float | None = None


@dataclass(frozen=True, repr=False)
class OffsetAnalysis(Tabular):
    """The spread in each of the `categories`, and a `comparison` of three ways to add an offset to c.

    "raw" uses the vectors at their own lengths, "unit" is 3CosAdd, and "normalized" also scales each offset
    to its category's mean length. None of them answers with a query word.
    """

    categories: dict[str, OffsetSpread]
    comparison: AnalogyComparison

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        *categories, overall = self._rows()
        return {"categories": {row.pop("name"): row for row in categories}, "overall": overall}

    def _rows(self) -> list[Row]:
        results, test = self.comparison.own, self.comparison.test("normalized", "unit")
        rows = [
            {"name": name, **asdict(spread)}
            | {way: result.categories[name].accuracy for way, result in results.items()}
            | {"p_value": test.categories[name].p_value}
            for name, spread in self.categories.items()
        ]
        overall = {way: result.accuracy for way, result in results.items()}
        return [*rows, {"name": "overall", **overall, "p_value": test.overall.p_value}]

    def _title(self) -> str:
        return f"Offsets in {self.comparison.analogies.name}; p_value is for normalized against unit"


def analyze_offsets(
    vectors: Any,
    analogies: AnalogySource = None,
    *,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
) -> OffsetAnalysis:
    """Measure the spread of each category's offsets, and the accuracy with and without normalizing them."""
    space = Space.of(vectors, restrict_vocab)
    matched = Matched(load_analogies(analogies), space.keys, case_insensitive)
    pairs, rows = matched.category_pairs(), matched.queries
    lengths = np.zeros(len(rows))
    mean_lengths = np.zeros(len(rows))
    spreads = {}
    for number, name in enumerate(matched.analogies.categories):
        first, second = pairs[pairs[:, 0] == number, 1:].T
        offsets = (space.unit(second) - space.unit(first)).astype(np.float64)
        own = np.sqrt(row_dots(offsets, offsets))
        spreads[name] = _spread(offsets, own)
        if (asked := matched.categories == number).any():
            size = len(space.keys)
            lengths[asked] = own[
                np.searchsorted(first * size + second, rows[asked, 0] * size + rows[asked, 1])
            ]
            mean_lengths[asked] = own.mean()

    scale = np.divide(mean_lengths, lengths, out=np.zeros(len(rows)), where=lengths > 0)
    ways = {
        "raw": raw_queries(space, rows),
        "unit": Queries.of_words(space, rows, OFFSET),
        "normalized": Queries.of_words(space, rows, np.column_stack([-scale, scale, np.ones(len(rows))])),
    }
    settings = analogy_settings("3CosAdd", "standard", restrict_vocab, case_insensitive)
    results = {
        way: matched.result(nearest([queries], matched.identities, rows)[:, 0], {**settings, "offsets": way})
        for way, queries in ways.items()
    }
    return OffsetAnalysis(spreads, AnalogyComparison(results))


def _spread(offsets: Any, lengths: np.ndarray) -> OffsetSpread:
    n = len(lengths)
    if n < 2:
        return OffsetSpread(n)
    # The cosines of every two directions sum to the squared length of their sum, less each with itself.
    directions = np.divide(1, lengths, out=np.zeros(n), where=lengths > 0) @ offsets
    cosine = (np.square(directions).sum() - np.count_nonzero(lengths)) / (n * (n - 1))
    variance = np.square(lengths).mean() - np.square(offsets.sum(axis=0) / n).sum()
    return OffsetSpread(
        n, float(lengths.mean()), float(lengths.std()), float(cosine), float(np.sqrt(max(variance, 0)))
    )

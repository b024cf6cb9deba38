"""What a search found."""

from dataclasses import dataclass
from typing import Any

from ...contexts import Context
from ...evaluation.tables import Row, Table, Tabular


@dataclass(frozen=True, repr=False)
class ContextSearch(Tabular):
    """The best context on the development part. It prints beside the usual contexts, with held-out scores.

    Attributes:
        context: The winner, for any model's `context=`.
        development_score: Its mean score on the parts that chose it, which flatters it.
        held_out_score: Its mean score on the parts that played no role in the choice.
        converged: Whether the search ended because no move helped, and not at a limit.
        trials: Every context that was tried, in order, with its development scores.
        held_out: For the winner and each starting context, the score on each held-out part, with a 95% interval.
    """

    context: Context
    development_score: float
    held_out_score: float
    converged: bool
    trials: Table
    held_out: Table

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        tables = {"trials": self.trials.rows, "held_out": self.held_out.rows}
        return vars(self) | {"context": str(self.context)} | tables

    def _rows(self) -> list[Row]:
        return self.held_out.rows

    def _title(self) -> str:
        ending = "" if self.converged else ", stopped at its limit"
        return f"The best of {len(self.trials.rows):,} tried{ending}: {self.context}"

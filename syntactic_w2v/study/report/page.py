"""What goes on the page."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...ensemble import ScoreTable
from ...evaluation.tables import Row
from ...storage import write_text
from ..findings import OVERALL
from ..folder import FIGURES
from ..results import Study
from .charts import COLOURS, Panels, chart

_MOST_SERIES, _MOST_PANELS, _FARTHEST = len(COLOURS), 12, 15


def write_report(study: Study, diagrams: dict[str, Any], path: Path) -> None:
    """Write the page. Every string is escaped, but for the pictures, which escape their own."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = _cell
    page = _Page(study)
    text = environment.get_template("report.html.jinja").render(page=page, diagrams=diagrams, **page.content)
    write_text(path, text)


def _cell(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


class _Page:
    def __init__(self, study: Study) -> None:
        self.study, self.content = study, study.to_dict()
        self.spread = {(row["name"], row["level"], row["measure"]): row for row in study.spread.rows}
        self._best: dict[tuple[tuple[str, str], str], float | None] = {}
        first = study.names[0]
        self.columns = [key[1:] for key in self.spread if key[0] == first]
        self.figures = study.path / FIGURES
        pooled = [column for column in self.columns if column[0] != "category"]
        self.headline = [column for column in pooled if self.best(column, "mean") is not None]
        self.analogy_columns = [column for column in self.columns if column[0] not in ("similarity", "probe")]
        self.answerable = any(self.spread[name, "overall", OVERALL]["answerable"] for name in study.names)
        tops = (
            self.best(each, figure) or 0
            for each in self.analogy_columns
            for figure in ("mean", "common_mean")
        )
        self.brightest = max(0.1, *tops)
        self.table: ScoreTable | None = None
        if self.spread[first, "overall", OVERALL]["common_answerable"]:
            self.table = study.score_table()
        leading = (self.headline or pooled)[0]
        by_score = sorted(study.names, key=lambda name: -(self.spread[name, *leading]["mean"] or 0))
        best = set(by_score[:_MOST_SERIES])
        self.series = [name for name in study.names if name in best]

    def best(self, column: tuple[str, str], figure: str) -> float | None:
        if (column, figure) not in self._best:
            scores = (self.spread[name, *column][figure] for name in self.study.names)
            self._best[column, figure] = max((score for score in scores if score is not None), default=None)
        return self._best[column, figure]

    def baselines(self) -> dict[str, float]:
        """Each probe's score for always giving the commonest label, on the words of the first run that has one."""
        baselines: dict[str, float] = {}
        for row in self.content["scores"]:
            if row["baseline"] is not None:
                baselines.setdefault(row["measure"], row["baseline"])
        return baselines

    def ranks(self) -> list[Row]:
        assert self.table is not None
        points = {group or OVERALL: self.table.rank_scores(group) for group in [None, *self.table.groups]}
        ordered = sorted(self.study.names, key=lambda name: -points[OVERALL][name])
        return [{"name": name} | {group: each[name] for group, each in points.items()} for name in ordered]

    def selection_chart(self) -> Markup:
        assert self.table is not None
        selections = {
            "rank": self.table.select("rank", _MOST_SERIES),
            "sum": self.table.select("sum", _MOST_SERIES),
            "maximum information": self.table.select("mis", _MOST_SERIES),
        }
        points = {name: list(enumerate(each.scores, 1)) for name, each in selections.items()}
        return chart(
            self.figures / "ensemble-size",
            "Score by ensemble size",
            {"oracle score": points},
            list(points),
            "models in the set",
        )

    def outside_chart(self) -> Markup | None:
        outside = {row["name"]: row["outside window"] for row in self.content["variants"]}
        panels = {
            measure: {
                name: [(outside[name], self.spread[name, level, measure]["mean"])] for name in self.series
            }
            for level, measure in self._charted()
        }
        description = "Score against the share outside the window"
        return (
            chart(self.figures / "reach", description, panels, self.series, "share outside ±5", lines=False)
            if panels
            else None
        )

    def curves_chart(self) -> Markup | None:
        panels = {
            measure: _lines(self.content["curves"], "epoch", measure)
            for level, measure in self._charted()
            if level != "probe"
        }
        return self._lines_chart("learning-curves", "Learning curves", panels, "epoch")

    def distances_chart(self) -> Markup | None:
        panels = {"accuracy": _lines(self.content["distances"], "mean", "accuracy")}
        return self._lines_chart(
            "distances", "Accuracy by distance", panels, "cosine distance between the two pairs"
        )

    def histogram(self, variant: Row) -> list[tuple[str, float]]:
        shares = dict(variant["distances"])
        far = sum(share for distance, share in shares.items() if distance > _FARTHEST)
        near = [(str(distance), shares.get(distance, 0.0)) for distance in range(1, _FARTHEST + 1)]
        return [*near, (f"over {_FARTHEST}", far)]

    def neighbours(self) -> dict[str, list[Row]]:
        by_name = defaultdict(list)
        for row in self.content["neighbours"]:
            by_name[row["name"]].append(row)
        return by_name

    def offsets(self) -> list[Row]:
        """For each variant, the categories' mean figures beside the accuracies on all questions."""
        rows: list[Row] = []
        measured: dict[str, list[Row]] = defaultdict(list)
        for row in self.content["offsets"]:
            if row["category"] is not None:
                measured[row["name"]] += [row] if row["spread"] is not None else []
            elif categories := measured[row["name"]]:
                means = {
                    figure: sum(each[figure] for each in categories) / len(categories)
                    for figure in ("length", "spread", "cosine")
                }
                accuracies = {way: row[way] for way in ("raw", "unit", "normalized")}
                rows.append({"name": row["name"]} | means | accuracies | {"p": row["p_value"]})
        return rows

    def _charted(self) -> list[tuple[str, str]]:
        return self.headline[:_MOST_PANELS]

    def _lines_chart(self, name: str, description: str, panels: Panels, x_label: str) -> Markup | None:
        drawn = any(each in panel for panel in panels.values() for each in self.series)
        return chart(self.figures / name, description, panels, self.series, x_label) if drawn else None


def _lines(rows: Iterable[Row], x: str, y: str) -> dict[str, list[tuple[float, float | None]]]:
    lines = defaultdict(list)
    for row in rows:
        lines[row["name"]].append((row[x], row[y]))
    return lines

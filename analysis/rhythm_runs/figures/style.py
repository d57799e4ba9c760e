"""What the rhythm charts share."""

from dataclasses import dataclass
from typing import Any

from analysis.plotting import plain
from analysis.rhythm.contexts import TARGETS
from analysis.rhythm.names import name_cell
from analysis.rhythm.results import Row

CELLS = [(context, target) for context, targets in TARGETS.items() for target in targets]


@dataclass(frozen=True)
class Series:
    """One group of one run. `address` leads to its cells' pages, once a cell's number is added."""

    name: str
    rows: list[Row]
    index: int
    address: str = ""

    @property
    def label(self) -> str:
        return plain(self.name)

    @property
    def colour(self) -> str:
        return colour(self.index)


def colour(index: int) -> str:
    return f"var(--series-{index % 8 + 1})"


def pluck(rows: list[Row], key: str) -> list[Any]:
    return [row[key] for row in rows]


def error_bars(rows: list[Row], key: str, stroke: str) -> Row:
    """From each row's `key`, `key_low` and `key_high`."""
    known = [row if row[f"{key}_low"] is not None else None for row in rows]
    return {
        "array": [row and row[f"{key}_high"] - row[key] for row in known],
        "arrayminus": [row and row[key] - row[f"{key}_low"] for row in known],
        "color": stroke,
        "thickness": 1,
        "width": 0,
    }


def cell_axis(cells: list[tuple[str, str]], row_height: int) -> Row:
    """A layout with the cells down the side, the first on top, and a rule between contexts."""
    rules = [number - 0.5 for number in range(1, len(cells)) if cells[number][0] != cells[number - 1][0]]
    line = {"color": "var(--line-strong)", "width": 0.6}
    return {
        "height": 130 + row_height * len(cells),
        "legend": {"y": 1},
        "yaxis": {
            "tickvals": list(range(len(cells))),
            "ticktext": [f"{name_cell(*cell)} " for cell in cells],
            "range": [len(cells) - 0.4, -0.6],
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
            "tickfont": {"size": 12},
        },
        "shapes": [
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y, "line": line} for y in rules
        ],
    }


def offset(position: int, count: int) -> float:
    """Where in its row the series at this position sits."""
    return (position - (count - 1) / 2) * 0.8 / count

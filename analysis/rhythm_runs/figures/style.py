"""What the rhythm charts share."""

from dataclasses import dataclass
from typing import Any

from analysis.plotting import plain
from analysis.rhythm.contexts import TARGETS
from analysis.rhythm.names import CONTEXT_NAMES, PROPERTY_NAMES
from analysis.rhythm.results import Row

Cell = tuple[str, str]  # A context and a target.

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


def place_cells(cells: list[Cell]) -> dict[Cell | str, int]:
    """The row of each cell, and of the heading that each context has above its cells."""
    rows = dict.fromkeys(row for cell in cells for row in (cell[0], cell))
    return {row: number for number, row in enumerate(rows)}


def cell_axis(places: dict[Cell | str, int], row_height: int) -> Row:
    """A layout with the cells down the side, the first on top. Short labels leave a phone room for the data."""
    rules = [number - 0.5 for row, number in places.items() if number and isinstance(row, str)]
    line = {"color": "var(--line-strong)", "width": 0.6}
    return {
        "height": 130 + row_height * len(places),
        "legend": {"y": 1},
        "margin": {"r": 10},
        "yaxis": {
            "tickvals": list(places.values()),
            "ticktext": [
                f"<b>{CONTEXT_NAMES[row]}</b> " if isinstance(row, str) else f"{PROPERTY_NAMES[row[1]]} "
                for row in places
            ],
            "range": [len(places) - 0.4, -0.6],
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

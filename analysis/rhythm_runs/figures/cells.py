"""Charts with a row for each context and property: Figure 2, and differences."""

from analysis.plotting import Figure
from analysis.rhythm.names import name_cell
from analysis.rhythm.results import Row
from analysis.rhythm.settings import MAX_ORDER, PAPER_MARKER_P
from analysis.rhythm_runs.figures.style import (
    CELLS,
    Cell,
    Series,
    cell_axis,
    error_bars,
    offset,
    place_cells,
    pluck,
)


def draw_figure_2(all_series: list[Series]) -> Figure | None:
    """A line from order 1 to order 7 in each cell that any series fills. None if they fill none."""
    by_cell = [
        {(row["context"], row["target"], row["order"]): row for row in each.rows} for each in all_series
    ]
    shown = [cell for cell in CELLS if any(rows[(*cell, MAX_ORDER)]["r2"] is not None for rows in by_cell)]
    places, traces = place_cells(shown), []
    for position, (series, rows) in enumerate(zip(all_series, by_cell, strict=True)):
        y = {row: number + offset(position, len(all_series)) for row, number in places.items()}
        lasts = [rows[(*cell, MAX_ORDER)] | {"cell": CELLS.index(cell), "y": y[cell]} for cell in shown]
        ends = [(rows[last["context"], last["target"], 1], last) for last in lasts if last["r2"] is not None]
        traces += [*_draw_series(series, ends), _note_rows(series, lasts, y)]
    layout = cell_axis(places, 10 + 11 * len(all_series)) | {
        "xaxis": {"title": {"text": "r²"}, "rangemode": "tozero"},
        "xaxis2": {"overlaying": "x", "range": [0, 1], "visible": False, "fixedrange": True},
        "showlegend": True,
    }
    methods = {
        row["r2_noise"] is not None for each in all_series for row in each.rows if row["r2"] is not None
    }
    return (
        {"data": traces + _draw_key(held_out=False in methods, paper=True in methods), "layout": layout}
        if shown
        else None
    )


def _draw_key(*, held_out: bool, paper: bool) -> list[Row]:
    """Legend entries for the symbols, so that a downloaded figure explains itself."""
    marked = " or ".join(["real gain"] * held_out + [f"ends differ at p &lt; {PAPER_MARKER_P}"] * paper)
    symbols = {"order 1": "line-ns-open", "order 7": "circle-open", marked: "circle"}
    symbols |= {"noise at order 7": "x-thin-open"} if paper else {}
    return [
        {
            "name": name,
            "mode": "markers",
            "x": [None],
            "y": [None],
            "marker": {"symbol": symbol, "color": "var(--text)", "size": 8},
        }
        for name, symbol in symbols.items()
    ]


def _is_marked(row: Row) -> bool:
    return bool(row["gain_p"] < PAPER_MARKER_P if row["r2_noise"] is not None else row["long_range"])


def _draw_series(series: Series, ends: list[tuple[Row, Row]]) -> list[Row]:
    firsts, lasts = [first for first, _ in ends], [last for _, last in ends]
    y, common = (
        pluck(lasts, "y"),
        {"legendgroup": str(series.index), "showlegend": False, "hoverinfo": "skip"},
    )

    def join(starts: list[float], stops: list[float], line: Row) -> Row:
        x = [value for pair in zip(starts, stops, strict=True) for value in (*pair, None)]
        levels = [value for level in y for value in (level, level, None)]
        return common | {
            "mode": "lines",
            "x": x or [None],
            "y": levels or [None],
            "line": line | {"color": series.colour},
        }

    def mark(x: list[float], marker: Row) -> Row:
        return common | {"mode": "markers", "x": x, "y": y, "marker": marker}

    stroke = {"color": series.colour, "width": 1.6}
    fills = [series.colour if _is_marked(last) else "var(--surface)" for last in lasts]
    dots = mark(pluck(lasts, "r2"), {"size": 8, "color": fills, "line": stroke})
    dots |= {"hoverinfo": "text", "hovertext": [_describe(series, *pair) for pair in ends]}
    if series.address:
        dots["customdata"] = [f"{series.address}{last['cell']}" for last in lasts]
    return [
        join(pluck(lasts, "r2_low"), pluck(lasts, "r2_high"), {"width": 8}) | {"opacity": 0.16},
        join(pluck(firsts, "r2"), pluck(lasts, "r2"), {"width": 2})
        | {"name": series.label, "showlegend": True},
        mark(pluck(firsts, "r2"), {"symbol": "line-ns", "size": 7, "line": stroke}),
        mark(
            pluck(lasts, "r2_noise"),
            {"symbol": "x-thin", "size": 6, "line": {"color": "var(--text)", "width": 1.2}},
        ),
        dots,
    ]


def _describe(series: Series, first: Row, last: Row) -> str:
    lines = [f"<b>{name_cell(last['context'], last['target'])}</b> ({last['context']})", series.label]
    for row in (first, last):
        noise = "" if row["r2_noise"] is None else f", noise {row['r2_noise']:.3f}"
        limits = f"{row['r2_low']:.3f} to {row['r2_high']:.3f}"
        lines.append(f"order {row['order']}: {row['r2']:.3f} ({limits}), n = {row['n']:,}{noise}")
    return "<br>".join(lines)


def _note_rows(series: Series, lasts: list[Row], y: dict[Cell | str, float]) -> Row:
    """Beside each context's heading, the number of rows that all its cells have."""
    rows = {row["context"]: row for row in lasts}.values()
    return {
        "mode": "text",
        "xaxis": "x2",
        "x": [1] * len(rows),
        "y": [y[row["context"]] for row in rows],
        "text": ["too few" if row["more_speech_s"] else f"n = {row['n']:,}" for row in rows],
        "textposition": "middle left",
        "textfont": {"size": 10, "color": series.colour},
        "cliponaxis": False,
        "legendgroup": str(series.index),
        "showlegend": False,
        "hoverinfo": "skip",
    }


def draw_differences(cells: list[Row], title: str) -> Figure | None:
    """Each cell's difference at orders 1 and 7, with its interval. None where nothing could be compared."""
    compared = [row for row in cells if row["difference"] is not None]
    shown = list(dict.fromkeys((row["context"], row["target"]) for row in compared))
    places, traces = place_cells(shown), []
    for position, (order, stroke) in enumerate(((1, "var(--series-2)"), (MAX_ORDER, "var(--series-1)"))):
        rows = [row for row in compared if row["order"] == order]
        traces.append(
            {
                "name": f"order {order}",
                "mode": "markers",
                "x": pluck(rows, "difference"),
                "y": [places[row["context"], row["target"]] + offset(position, 2) for row in rows],
                "error_x": error_bars(rows, "difference", stroke),
                "marker": {"color": stroke, "size": 7},
                "hoverinfo": "text",
                "hovertext": [
                    f"{r['r2_first']:.3f} against {r['r2_second']:.3f}, n = {r['n']:,} each" for r in rows
                ],
            }
        )
    layout = cell_axis(places, 24) | {"xaxis": {"title": {"text": title}}}
    return {"data": traces, "layout": layout} if shown else None

"""Charts with a row for each context and property: Figure 2, and differences."""

from analysis.rhythm.names import name_cell
from analysis.rhythm.results import format_speech_time
from analysis.rhythm.settings import MAX_ORDER, PAPER_MARKER_P
from analysis.rhythm_runs.figures.style import (
    CELLS,
    MUTED,
    Figure,
    Row,
    Series,
    cell_axis,
    error_bars,
    offset,
    pluck,
)


def draw_figure_2(all_series: list[Series]) -> Figure:
    """A line from order 1 to order 7 in each cell, ending in a filled dot where the gain is marked."""
    traces, notes = [], []
    for position, series in enumerate(all_series):
        by_cell = {(row["context"], row["target"], row["order"]): row for row in series.rows}
        ends = [
            (
                by_cell[(*cell, 1)],
                by_cell[(*cell, MAX_ORDER)]
                | {"cell": number, "y": number + offset(position, len(all_series))},
            )
            for number, cell in enumerate(CELLS)
        ]
        traces += _draw_series(series, [(first, last) for first, last in ends if last["r2"] is not None])
        notes += [_note_rows(series, last) for _, last in ends]
    layout = cell_axis(CELLS, 10 + 12 * len(all_series))
    layout |= {
        "xaxis": {"title": {"text": "r²"}, "rangemode": "tozero"},
        "annotations": [note for pair in notes for note in pair],
        "margin": {"r": 70},
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}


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


def _note_rows(series: Series, row: Row) -> list[Row]:
    """The number of rows in the margin and, where that is too few, how much more speech it takes."""
    note = {"xref": "paper", "y": row["y"], "showarrow": False, "font": {"size": 10, "color": series.colour}}
    notes = [note | {"x": 1, "xanchor": "left", "text": f"n = {row['n']:,}"}]
    if row["r2"] is None:
        shortage = (
            f"needs {format_speech_time(row['more_speech_s'])} more" if row["more_speech_s"] else "no result"
        )
        notes.append(
            note | {"x": 1, "xanchor": "right", "text": shortage, "font": {"size": 10, "color": MUTED}}
        )
    return notes


def draw_differences(cells: list[Row], title: str) -> Figure | None:
    """Each cell's difference at orders 1 and 7, with its interval. None where nothing could be compared."""
    compared = [row for row in cells if row["difference"] is not None]
    shown = list(dict.fromkeys((row["context"], row["target"]) for row in compared))
    traces = []
    for position, (order, stroke) in enumerate(((1, MUTED), (MAX_ORDER, "var(--series-1)"))):
        rows = [row for row in compared if row["order"] == order]
        traces.append(
            {
                "name": f"order {order}",
                "mode": "markers",
                "x": pluck(rows, "difference"),
                "y": [number + offset(position, 2) for number in range(len(rows))],
                "error_x": error_bars(rows, "difference", stroke),
                "marker": {"color": stroke, "size": 7},
                "hoverinfo": "text",
                "hovertext": [
                    f"{r['r2_first']:.3f} against {r['r2_second']:.3f}, n = {r['n']:,} each" for r in rows
                ],
            }
        )
    layout = cell_axis(shown, 24) | {"xaxis": {"title": {"text": title}}}
    return {"data": traces, "layout": layout} if shown else None

"""A result's tables as CSV, one row for each figure and ready for R."""

import json
from collections.abc import Callable, Iterable, Iterator

from analysis.rhythm.names import METRIC_COLUMNS
from analysis.rhythm.results import Row
from analysis.rhythm.settings import GROUP_FIELDS, name_group
from analysis.tables import join_cells, write_rows
from segmentation.segments import PROPERTIES


def _spread_group(row: Row) -> Row:
    labels = {field: row["group"].get(field) for field in GROUP_FIELDS}
    return labels | {
        key: value for key, value in row.items() if key != "group" and (key not in labels or value)
    }


def _list_coefficients(result: Row) -> Iterator[Row]:
    for detail in result["details"]:
        cell = _spread_group({key: detail[key] for key in ("group", "context", "target", "order")})
        for lag in range(detail["order"]):
            for index, predictor in enumerate(PROPERTIES):
                yield cell | {
                    "lag": lag + 1,
                    "predictor": predictor,
                    **{
                        f"coefficient{part}": values and values[lag][index]
                        for part in ("", "_low", "_high", "_t")
                        for values in [detail[f"coefficients{part}"]]
                    },
                }


def _list_comparisons(result: Row) -> Iterator[Row]:
    for comparison in result["comparisons"]:
        names = {side: name_group(comparison[side]) for side in ("first", "second")}
        for row in comparison["means"] + comparison["cells"]:
            yield names | row | {"confounded_with_speaker": comparison["confounded_with_speaker"]}


def _list_asymmetry(result: Row) -> Iterator[Row]:
    renamed = {"r2_first": "r2_forwards", "r2_second": "r2_backwards"}
    for asymmetry in result["asymmetry"]:
        for row in asymmetry["means"] + asymmetry["cells"]:
            yield _spread_group(
                {"group": asymmetry["group"]} | {renamed.get(key, key): row[key] for key in row}
            )


TABLES: dict[str, Callable[[Row], Iterator[Row]]] = {
    "regressions": lambda result: (
        _spread_group({"method": result["method"]} | row) for row in result["regressions"]
    ),
    "means": lambda result: map(_spread_group, result["means"]),
    "coefficients": _list_coefficients,
    "comparisons": _list_comparisons,
    "asymmetry": _list_asymmetry,
    "metrics": lambda result: map(_spread_group, result["metrics"]),
}


def write_table(result: Row, name: str) -> bytes:
    return write_rows(list(TABLES[name](result)))


def write_metric_lines(rows_json: Iterable[str]) -> bytes:
    """Further lines of the table "metrics", from its rows as JSON.

    The figures are copied as text: reading and printing those of a large corpus would take seconds.
    """
    decode, lines = json.JSONDecoder(parse_float=str).decode, []
    for row in map(decode, rows_json):
        figures = [row.pop(column) or "" for column in METRIC_COLUMNS]
        lines.append(f"{join_cells(*_spread_group(row).values())},{','.join(figures)}\r\n")
    return "".join(lines).encode()

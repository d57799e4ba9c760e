"""A rhythm result as `juncture rhythm` prints it for people."""

import textwrap
from itertools import groupby
from typing import Any

import click

from analysis.rhythm.names import METRICS, SONORANT_NOTES
from analysis.rhythm.results import format_speech_time
from analysis.rhythm.settings import MAX_ORDER
from analysis.rhythm.summary import describe_asymmetry

_WIDTH = 100


def print_result(result: dict[str, Any]) -> None:
    paper = result["method"] == "paper"
    metrics = [row for row in result["metrics"] if row["level"] == "group"]
    for group, asymmetry, of_group in zip(result["groups"], result["asymmetry"], metrics, strict=True):
        size = f"{group['recordings']} recordings, {group['duration_s'] / 60:,.1f} min"
        click.secho(f"{group['name']} ({size})", bold=True)
        marker = "differs from order 1 at p < 0.001" if paper else "a real gain over order 1"
        click.echo(f"{'The paper’s' if paper else 'Held-out'} r² by order; * {marker}")
        click.echo(f"Regressions: {SONORANT_NOTES[result['sonorants']['regressions']]}\n")
        orders = "".join(f"{order:>7} " for order in range(1, MAX_ORDER + 1))
        click.echo(f"context target    n at 7{orders} {'noise at 7' if paper else '95% at 7'}")
        rows = (row for row in result["regressions"] if row["group"] == group["group"])
        for _, cell in groupby(rows, key=lambda row: (row["context"], row["target"])):
            click.echo(_format_cell(list(cell)))
        _print_paragraph(describe_asymmetry(asymmetry))
        click.echo(f"\nMetrics: {SONORANT_NOTES[of_group['sonorants']]}")
        for key, name in METRICS.items():
            value, low, high = (of_group[key + part] for part in ("", "_low", "_high"))
            if value is not None:
                click.echo(
                    f"  {name:<28}{value:8.1f}" + ("" if low is None else f"  ({low:.1f} to {high:.1f})")
                )
        click.echo()
    click.secho(f"{len(result['regressions'])} regressions", bold=True)
    for finding in result["findings"]:
        _print_paragraph(finding)


def _format_cell(orders: list[dict[str, Any]]) -> str:
    last = orders[-1]
    figures = "".join(
        f"{'-':>7} " if row["r2"] is None else f"{row['r2']:z7.3f}{'*' if row['long_range'] else ' '}"
        for row in orders
    )
    if last["r2_noise"] is not None:
        note = f"{last['r2_noise']:z.3f}"
    elif last["r2"] is not None:
        note = f"{last['r2_low']:z.3f} to {last['r2_high']:z.3f}"
    else:
        note = (
            f"needs {format_speech_time(last['more_speech_s'])} more"
            if last["more_speech_s"]
            else last["reason"]
        )
    return f"{last['context']:<8}{last['target']:<8}{last['n']:>8}{figures} {note}"


def _print_paragraph(text: str) -> None:
    click.echo("\n" + textwrap.fill(text, _WIDTH))

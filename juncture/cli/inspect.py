from collections.abc import Iterator
from typing import Any

import click

from juncture.cli.output import json_option, print_json

_SHOWN = 8


@click.command("inspect")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@json_option
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Show how each file, folder or zip is read.

    Exits with 1 if any of them is refused.
    """
    from corpus.formats.inspection import inspect_path

    refused = False
    for path in paths:
        described = inspect_path(path)
        refused |= described["error"] is not None
        if as_json:
            print_json(described)
        elif described["error"]:
            click.echo(f"Error: {described['error']}", err=True)
        else:
            lines = [*_summary(described), *(f"Warning: {warning}" for warning in described["warnings"])]
            click.echo(f"{click.format_filename(path)}: " + "\n  ".join(lines))
    if refused:
        raise SystemExit(1)


def _first(lines: list[str]) -> list[str]:
    return lines[:_SHOWN] + [f"... and {len(lines) - _SHOWN:,} more"] * (len(lines) > _SHOWN)


def _summary(read: dict[str, Any]) -> Iterator[str]:
    match read["kind"]:
        case "audio":
            yield f"audio, {read['duration']:.3f} s, {read['rate']} Hz, channels: {read['channels']}"
        case "transcript":
            yield f"transcript, words: {len(read['words'])}"
            yield " | ".join(read["words"])
        case "table":
            yield f"table, rows: {len(read['rows']) - 1}"
            yield from _first([" | ".join(row) for row in read["rows"]])
        case "annotation":
            yield f"annotation, tiers: {len(read['tiers'])}"
            for tier in read["tiers"]:
                labels = " | ".join(_first([item[-1] for item in tier["items"]]))
                yield f'"{tier["name"]}", {tier["type"]}s: {len(tier["items"])}  {labels}'
        case "corpus":
            yield f"corpus, pairs: {len(read['pairs'])}, unpaired: {len(read['unpaired'])}"
            yield from _first([f"{pair['audio']} + {', '.join(pair['texts'])}" for pair in read["pairs"]])
            yield from (f"Unpaired: {name}" for name in read["unpaired"])

"""`juncture consensus`: the dashboard's figures for a table of votes."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from juncture.cli.output import json_option, print_json, warn
from workspace.errors import InputError

if TYPE_CHECKING:
    from analysis.votes import Panel, Results, Settings
    from analysis.votes.paper_tables import TextTable


@click.command()
@click.argument("votes", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--layer", type=click.Choice(["boundary", "prominence"]), help="What was marked. [default: boundary]"
)
@click.option(
    "--threshold", type=float, help="The share of marks that a majority must exceed. [default: 0.5]"
)
@click.option(
    "--maybe",
    type=click.Choice(["mark", "drop", "level"]),
    help="Count “maybe” as a mark, as no mark, or as its own level in the EM. [default: mark]",
)
@click.option(
    "--weighting", type=click.Choice(["equal", "em"]), help="Of listeners in the majority. [default: equal]"
)
@click.option(
    "--weight",
    "weights",
    multiple=True,
    type=(str, float),
    metavar="LISTENER N",
    help="A weight of your own; others count 1.",
)
@click.option(
    "--shortest-pause", "shortest_pause_s", type=float, metavar="SECONDS", help="For B2. [default: 0.11]"
)
@click.option("--seed", type=int, help="For EM starts, resamples and permutations. [default: 0]")
@click.option("--exclude", multiple=True, metavar="LISTENER", help="Leave this listener out.")
@click.option("--exclude-flagged", is_flag=True, help="Leave out everyone whom screening flags.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write words.csv, listeners.csv and pairs.csv here.",
)
@json_option
def command(
    votes: tuple[Path, ...],
    layer: str | None,
    exclude: tuple[str, ...],
    exclude_flagged: bool,
    out: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Consensus, agreement and screening for a table of votes.

    VOTES is a long table (item, word_index, listener, vote), a wide one with a column per listener, LMEDS
    raw or aggregate files, or an archive from the dashboard, which brings its own settings.
    """
    from analysis.votes import Layer, analyse_panel, describe_results, read_votes
    from listening.screening import screen_votes

    read = read_votes(*votes, layer=layer or Layer.BOUNDARY)
    if layer and layer not in read.panels:
        raise InputError(f"{votes[0]} holds no {layer} votes.")
    panel, warnings = read.panels[Layer(layer)] if layer else read.panel, list(read.warnings)
    if len(read.panels) > 1 and not layer:
        warnings.append("These are the boundaries. For the prominence votes, add --layer prominence.")
    settings = _apply_choices(read.settings, choices)
    if unknown := {*exclude, *dict(choices["weights"])} - {*panel.matrix.listeners}:
        raise InputError(f"{votes[0]} has no listener {', '.join(sorted(unknown))}.")
    for warning in warnings:
        warn(warning)

    screening = screen_votes(panel.matrix)
    excluded = sorted({*exclude, *(screening.flags if exclude_flagged else ())})
    results = analyse_panel(_leave_out(panel, excluded), settings)
    figures = describe_results(results) | {
        "flags": {name: [asdict(flag) for flag in flags] for name, flags in screening.flags.items()},
        "unjudged": screening.unjudged,
        "excluded": excluded,
        "warnings": warnings,
    }
    if out:
        _write_tables(out, results, figures, votes)
    if as_json:
        print_json(figures)
    else:
        _print_summary(figures)


def _apply_choices(settings: Settings, choices: dict[str, Any]) -> Settings:
    given = {name: value for name, value in choices.items() if value not in (None, ())}
    if "weights" in given:
        if "weighting" in given:
            raise InputError("Give --weighting or --weight, not both.")
        given |= {"weights": dict(given["weights"]), "weighting": "own"}
    return replace(settings, **given)


def _leave_out(panel: Panel, excluded: list[str]) -> Panel:
    if not excluded:
        return panel
    kept = [name not in excluded for name in panel.matrix.listeners]
    if not any(kept):
        raise InputError("Every listener was left out, so there is nothing to analyse.")
    return replace(panel, matrix=panel.matrix.select_listeners(kept).without_unanswered())


def _write_tables(folder: Path, results: Results, figures: dict[str, Any], inputs: tuple[Path, ...]) -> None:
    from analysis.votes.tables import write_listeners, write_pairs, write_rows

    tables = {
        folder / "words.csv": write_rows(figures["words"]),
        folder / "listeners.csv": write_listeners(figures["by_listener"], results.panel.questionnaire),
        folder / "pairs.csv": write_pairs(results.panel.matrix.listeners, results.pairs),
    }
    if any(given.resolve() in (path.resolve(), folder.resolve()) for path in tables for given in inputs):
        raise InputError(
            f"{folder} holds the votes, which could be overwritten. Choose another folder for --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in tables.items():
        path.write_bytes(content)


def _print_summary(figures: dict[str, Any]) -> None:
    from analysis.votes import paper_tables as paper

    counts = {noun: figures[f"{noun}s"] for noun in ("listener", "item", "slot")}
    click.echo(", ".join(f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items()) + ".")
    by_majority, by_em, differing = (paper.format_number(count, 0) for count in figures["marked"].values())
    click.echo(
        f"Marked by the majority: {by_majority}. By EM: {by_em}. Slots where they differ: {differing}."
    )
    if reliability := figures["reliability"]:
        click.echo(f"Reliability of the words' shares: {paper.format_number(reliability['panel'])}.")
    for note in figures["limitations"]:
        click.echo(note)
    tables = [
        paper.tabulate_coefficients(figures),
        paper.tabulate_pair_agreement(figures),
        paper.tabulate_boundary_types(figures),
        paper.tabulate_phrase_lengths(figures),
        *(paper.tabulate_groups(question, found) for question, found in figures["groups"].items() if found),
        paper.tabulate_listeners(figures),
    ]
    for table in filter(None, tables):
        _print_table(table)

    click.secho("\nScreening", bold=True)
    for listener, flags in figures["flags"].items():
        for flag in flags:
            click.echo(f"{listener} ({flag['check']}): {flag['reason']}")
    if not figures["flags"]:
        click.echo("Nobody is flagged.")
    if figures["excluded"]:
        click.echo(f"Left out of the figures above: {', '.join(figures['excluded'])}.")
    elif figures["flags"]:
        click.echo("Flagged listeners count in the figures above. To leave them out, add --exclude-flagged.")
    for reason in dict.fromkeys(figures["unjudged"].values()):
        click.echo(
            f"{', '.join(name for name, said in figures['unjudged'].items() if said == reason)}: {reason}"
        )


def _print_table(table: TextTable) -> None:
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    click.secho(f"\n{table.title}", bold=True)
    for label, *cells in [table.header, *table.rows]:
        click.echo(
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=False)]).rstrip()
        )
    if table.note:
        click.echo(click.wrap_text(table.note, 100))

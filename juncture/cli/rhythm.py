"""`juncture rhythm`: the regressions and the rhythm metrics of a corpus or a table of segments."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from analysis.rhythm.settings import HELD_OUT_RESAMPLES, METHODS, Settings
from juncture.cli.output import json_option, print_json, progress_bar, warn
from workspace.errors import InputError

if TYPE_CHECKING:
    from segmentation.table import SegmentedRecording

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


@click.command()
@click.argument(
    "sources",
    metavar="CORPUS|segments.csv...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    show_default=True,
    help="Paper is the published procedure, which finds rhythm in noise.",
)
@click.option(
    "--group-by",
    default="language,style",
    show_default=True,
    help="Any of language, style and speaker, or none.",
)
@click.option(
    "--compare",
    nargs=2,
    multiple=True,
    metavar="GROUP GROUP",
    help="Compare two groups, as in: verse prose, or eng,verse fra,verse.",
)
@click.option(
    "--paper-filter",
    is_flag=True,
    help="Keep recordings between the 10th and 90th percentile in duration and syllables.",
)
@click.option("--backwards", is_flag=True, help="Run the regressions on the speech played backwards.")
@click.option(
    "--class-indicator", is_flag=True, help="Also predict from whether the segment before a pause is C or V."
)
@click.option(
    "--resamples", default=HELD_OUT_RESAMPLES, show_default=True, help="For the held-out intervals."
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For the resamples and permutations."
)
@click.option(
    "--model",
    default="default",
    show_default=True,
    help="The segmenter for a corpus: default, paper or a file.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the tables to this folder as CSV.",
)
@json_option
def command(
    sources: tuple[Path, ...],
    group_by: str,
    compare: tuple[tuple[str, str], ...],
    model: str,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure how well each segment is predicted from those before it, and the classical rhythm metrics."""
    from dataclasses import replace

    from analysis.rhythm.pipeline import analyse_rhythm
    from analysis.rhythm.selection import parse_group
    from analysis.rhythm.tables import TABLES, write_table
    from juncture.cli.rhythm_text import print_result

    fields = dict.fromkeys(field.strip().lower() for field in group_by.split(","))
    settings = Settings(group_by=tuple(field for field in fields if field not in ("", "none")), **options)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    recordings = [recording for source in dict.fromkeys(sources) for recording in _read(source, model)]
    pairs = tuple(
        (parse_group(first, recordings), parse_group(second, recordings)) for first, second in compare
    )
    with progress_bar("Regressions") as on_progress:
        result = analyse_rhythm(recordings, replace(settings, compare=pairs), on_progress=on_progress)
    for warning in result["warnings"]:
        warn(warning)
    if out:
        for name in TABLES:
            (out / f"{name}.csv").write_bytes(write_table(result, name))
    if as_json:
        print_json(result)
    else:
        print_result(result)


def _read(source: Path, model: str) -> list[SegmentedRecording]:
    if source.is_file() and source.suffix.lower() in _TABLE_ENDINGS:
        from segmentation.table_reader import read_segments_csv

        return read_segments_csv(source.read_bytes(), str(source))
    from corpus.formats.collection import open_corpus
    from segmentation.hmm import load_model
    from segmentation.pipeline import segment_corpus

    segmenter = load_model(model)
    with open_corpus(source) as entries, progress_bar("Segmenting") as on_progress:
        outcomes = list(segment_corpus(entries, segmenter, on_progress=on_progress))
        warnings = [*entries.warnings, *(warning for outcome in outcomes for warning in outcome.warnings)]
    errors = [outcome.error for outcome in outcomes if not outcome.recording]
    if len(errors) == len(outcomes):
        raise InputError("\n".join(errors) or f"{source} holds no recordings.")
    for warning in warnings + [f"{error} It is left out." for error in errors]:
        warn(warning)
    return [outcome.recording for outcome in outcomes if outcome.recording]

"""`juncture align`: a TextGrid of word times for each recording."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from juncture.cli.output import json_option, print_json, progress_bar, warn
from juncture.cli.textgrids import refuse_to_overwrite, save_textgrid
from workspace.errors import InputError

if TYPE_CHECKING:
    from corpus.formats.collection import Entry
    from segmentation.alignment.entries import Outcome

language_option = click.option(
    "--language", default="", help="The language of recordings for which no manifest names one, such as fr."
)
realign_option = click.option("--realign", is_flag=True, help="Ignore the word times that the corpus has.")


def _save_each(outcomes: Iterable[tuple[Entry, Outcome]], out: Path) -> dict[str, Any]:
    report: dict[str, Any] = {"recordings": 0, "own_times": 0, "misfits": {}, "errors": [], "out": str(out)}
    for entry, outcome in outcomes:
        for warning in filter(None, (*outcome.warnings, outcome.misfit)):
            warn(f"{entry.audio_file.name}: {warning}")
        if outcome.textgrid:
            save_textgrid(out, entry.name, outcome.textgrid)
            report["recordings"] += 1
            report["own_times"] += outcome.is_own
        if outcome.misfit:
            report["misfits"][entry.name] = outcome.misfit
        if outcome.error:
            report["errors"].append(outcome.error)
    return report


@click.command("align")
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder for the TextGrids."
)
@language_option
@realign_option
@click.option("--cores", type=click.IntRange(min=1), help="Use at most this many cores.  [default: all]")
@json_option
def command(corpus: Path, out: Path, language: str, realign: bool, cores: int | None, as_json: bool) -> None:
    """Find when each word is spoken, in any language and with no dictionary.

    CORPUS is a folder, a zip or one audio file, with transcripts. Each recording gets a TextGrid with the
    tiers `words` and `confidence`. Word times that the corpus has are kept. Recordings that cannot be
    read are named, the rest are still done, and the exit status is then 1.
    """
    from corpus.formats.collection import open_corpus
    from segmentation.alignment.entries import TIER_NAMES, align_entry
    from segmentation.pipeline import map_entries

    with open_corpus(corpus) as entries, progress_bar("Aligning") as on_progress:
        for warning in entries.warnings:
            warn(warning)
        refuse_to_overwrite(out, (entry.name for entry in entries), TIER_NAMES)
        work = partial(align_entry, language=language, realign=realign)
        outcomes = map_entries(work, entries, cores=cores, on_progress=on_progress)
        report = _save_each(zip(entries, outcomes, strict=True), out)
    if not report["recordings"] and not report["errors"]:
        raise InputError(
            f"{corpus} has no transcripts. Put a .txt file of the same name beside each recording."
        )
    if as_json:
        print_json(report)
    elif report["recordings"]:
        click.echo(f"Wrote word times for {report['recordings']:,} of {len(entries):,} recordings into {out}")
    if report["own_times"]:
        warn(
            f"{report['own_times']:,} recordings kept the word times that they came with; --realign ignores those."
        )
    if report["errors"]:
        raise InputError("\n".join(report["errors"]))

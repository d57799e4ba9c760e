"""`juncture segment`: a TextGrid for each recording, and one table of all segments."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from juncture.cli.output import json_option, print_json, progress_bar, warn
from juncture.cli.textgrids import refuse_to_overwrite, save_textgrid
from workspace.errors import InputError

if TYPE_CHECKING:
    from segmentation.pipeline import Outcome
    from segmentation.segments import Sonorants
    from segmentation.table import SegmentedRecording

_TIER = "segments"


def _write_textgrid(out: Path, recording: SegmentedRecording) -> None:
    from corpus.formats.textgrid import write_textgrid
    from corpus.formats.tiers import Tier

    found = recording.segments
    items = list(zip(found.start_s.tolist(), found.end_s.tolist(), found.classes.tolist(), strict=True))
    save_textgrid(out, recording.name, write_textgrid([Tier(_TIER, "interval", items)], items[-1][1]))


def _write_each(outcomes: Iterator[Outcome], out: Path, errors: list[str]) -> Iterator[SegmentedRecording]:
    """Write each TextGrid as its recording is done, and note the failures in `errors`."""
    for outcome in outcomes:
        for warning in outcome.warnings:
            warn(warning)
        if outcome.recording:
            _write_textgrid(out, outcome.recording)
            yield outcome.recording
        else:
            errors.append(outcome.error)


@click.command("segment")
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder for the results."
)
@click.option(
    "--model", default="default", metavar="default|paper|FILE", help="A shipped or a trained segmenter."
)
@click.option(
    "--sonorants",
    type=click.Choice(["V", "C"], case_sensitive=False),
    metavar="V|C",
    default="V",
    help="Count sonorant consonants as V (Kochanski et al., the default) or as C (the rhythm metrics).",
)
@click.option("--cores", type=click.IntRange(min=1), help="Use at most this many cores.  [default: all]")
@json_option
def command(
    corpus: Path, out: Path, model: str, sonorants: Sonorants, cores: int | None, as_json: bool
) -> None:
    """Cut recordings into consonants (C), vowels (V) and pauses (S).

    CORPUS is a folder, a zip or one audio file. Writes a TextGrid for each recording, and segments.csv
    with the five properties of every segment. Recordings that cannot be read are named, the rest are
    still done, and the exit status is then 1.
    """
    from corpus.formats.collection import open_corpus
    from segmentation.hmm import load_model
    from segmentation.pipeline import segment_corpus
    from segmentation.table import write_segments_csv

    segmenter = load_model(model)
    errors: list[str] = []
    with open_corpus(corpus) as entries, progress_bar("Segmenting") as on_progress:
        for warning in entries.warnings:
            warn(warning)
        refuse_to_overwrite(out, (entry.name for entry in entries), [_TIER])
        out.mkdir(parents=True, exist_ok=True)
        outcomes = segment_corpus(
            entries, segmenter, sonorants=sonorants, cores=cores, on_progress=on_progress
        )
        table = write_segments_csv(_write_each(outcomes, out, errors))
    done = len(entries) - len(errors)
    if done:
        (out / "segments.csv").write_bytes(table)
    if as_json:
        print_json({"recordings": done, "out": str(out), "model": segmenter.digest, "errors": errors})
    elif done:
        click.echo(f"Segmented {done:,} of {len(entries):,} recordings into {out}")
    if errors:
        raise InputError("\n".join(errors))

"""`juncture boundaries`: evaluate, train and apply the phrase boundary classifier."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from juncture.cli.align import language_option, realign_option
from juncture.cli.output import json_option, print_json, progress_bar, warn
from juncture.cli.textgrids import refuse_to_overwrite, save_textgrid
from workspace.errors import InputError

if TYPE_CHECKING:
    from analysis.boundaries.transcripts import Transcript

_USUAL_MODEL = Path("boundary-classifier.json")


def _corpus_options(function: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("corpus", type=click.Path(path_type=Path)),
        click.option("--tier", help="The tier, or a table's column, with 1 on each word that ends a phrase."),
        click.option(
            "--boundary", "boundary_labels", multiple=True, metavar="LABEL",
            help="A label that means a boundary, in place of 1. May be repeated.",
        ),
        language_option,
        realign_option,
        json_option,
    ]  # fmt: skip
    for option in reversed(options):
        function = option(function)
    return function


def _read(corpus: Path, tier: str | None, *, labelled_only: bool, **choices: Any) -> list[Transcript]:
    from analysis.boundaries import files

    if labelled_only and not tier:
        tier = files.USUAL_COLUMN if files.is_table(corpus) else files.USUAL_TIER
    with progress_bar("Measuring cues") as on_progress:
        reading = files.Reading(tier, labelled_only=labelled_only, **choices)
        found = files.read_transcripts(corpus, reading, on_progress)
    for warning in found.warnings:
        warn(warning)
    return found.transcripts


def _print_figures(figures: dict[str, Any]) -> None:
    def show(value: float | None) -> str:
        return "    –" if value is None else f"{value:.3f}"

    click.echo(
        f"{figures['slots']:,} gaps, {figures['boundaries']:,} of them boundaries. "
        f"Cross-validated over {figures['held_out']} in {figures['folds']} folds.\n"
    )
    click.echo(f"{'':12}Precision  Recall      F1")
    for title, row in (("Classifier", figures), ("Pause rule", figures["pause_rule"])):
        click.echo(f"{title:16}{show(row['precision'])}   {show(row['recall'])}   {show(row['f1'])}")
    click.echo("\n95% interval of F1: {:.3f} to {:.3f}".format(*figures["f1_interval"]))
    click.echo(f"Recall on boundaries without a pause: {show(figures['recall_without_pause']).strip()}")
    click.echo("\nF1 with a family of cues scrambled")
    for family in figures["families"]:
        click.echo(f"  {family['family']:28}{show(family['f1_without'])}")


@click.group("boundaries")
def command() -> None:
    """Learn where phrases end from labelled speech, and label the rest.

    CORPUS is a folder, a zip or one audio file. It may also be a table with the columns item, word, start,
    end and label, which gives timing cues alone. Words without times are aligned first.
    """


@command.command()
@_corpus_options
def evaluate(corpus: Path, tier: str | None, as_json: bool, **choices: Any) -> None:
    """Cross-validate the classifier on the labels of --tier (default: breaks)."""
    from analysis.boundaries.evaluation import evaluate_classifier
    from analysis.boundaries.transcripts import gather_training

    table, targets = gather_training(_read(corpus, tier, labelled_only=True, **choices))
    with progress_bar("Cross-validating") as on_progress:
        figures = evaluate_classifier(table, targets, on_progress)
    for caution in figures["cautions"]:
        warn(caution)
    (print_json if as_json else _print_figures)(figures)


@command.command()
@_corpus_options
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), default=_USUAL_MODEL, show_default=True,
    help="The file for the classifier.",
)  # fmt: skip
def train(corpus: Path, tier: str | None, out: Path, as_json: bool, **choices: Any) -> None:
    """Train a classifier on the labels of --tier (default: breaks), and save it as JSON."""
    import numpy as np

    from analysis.boundaries.classifier import read_classifier, train_classifier
    from analysis.boundaries.transcripts import gather_training

    if out.exists() and out.stat().st_size:
        try:
            read_classifier(out.read_bytes())
        except InputError as error:
            raise InputError(
                f"{out} is no classifier and would be overwritten. Choose another --out."
            ) from error
    table, targets = gather_training(_read(corpus, tier, labelled_only=True, **choices))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(train_classifier(table, targets).to_bytes())
    slots = int(np.isfinite(targets).sum())
    if as_json:
        print_json({"slots": slots, "out": str(out)})
    else:
        click.echo(f"Trained on {slots:,} gaps, and saved the classifier as {out}")


@command.command()
@_corpus_options
@click.option(
    "--model", type=click.Path(dir_okay=False, path_type=Path),
    help=f"A trained classifier.  [default: {_USUAL_MODEL}]",
)  # fmt: skip
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default=Path("boundary-labels"),
    show_default=True, help="Folder for the labels.",
)  # fmt: skip
def apply(
    corpus: Path, tier: str | None, model: Path | None, out: Path, as_json: bool, **choices: Any
) -> None:
    """Label a corpus: a TextGrid for each recording, and model-boundaries as .csv, .txt and .ssml.

    With --tier and no --model, it first trains on the recordings that have that tier.
    """
    from analysis.boundaries import outputs
    from analysis.boundaries.classifier import read_classifier, train_classifier
    from analysis.boundaries.transcripts import gather_training, label_transcripts

    if not (model or tier or _USUAL_MODEL.exists()):
        raise InputError("Name a classifier with --model, or labels to train one on with --tier.")
    model = model or (None if tier else _USUAL_MODEL)
    classifier = read_classifier(model.read_bytes(), str(model)) if model else None
    transcripts = _read(corpus, None if classifier else tier, labelled_only=False, **choices)
    if not transcripts:
        raise InputError(f"{corpus} has no recording with a transcript that fits it.")
    labelled = label_transcripts(classifier or train_classifier(*gather_training(transcripts)), transcripts)
    refuse_to_overwrite(out, (speech.name for speech in labelled), outputs.TIER_NAMES)
    for speech in labelled:
        save_textgrid(out, speech.name, outputs.write_labelled_textgrid(speech))
    for ending, write in outputs.WRITERS.items():
        (out / f"model-boundaries.{ending}").write_bytes(write(labelled))
    boundaries = sum(len(speech.phrases) - 1 for speech in labelled)
    if as_json:
        slots = sum(len(speech.probabilities) for speech in labelled)
        print_json({"recordings": len(labelled), "slots": slots, "boundaries": boundaries, "out": str(out)})
    else:
        click.echo(
            f"The model put {boundaries:,} boundaries in {len(labelled):,} recordings. They are in {out}"
        )

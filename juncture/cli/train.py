"""`juncture train`: a segmenter fitted to recordings with phone labels."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from juncture.cli.output import json_option, print_json, progress_bar, warn
from workspace.errors import InputError

if TYPE_CHECKING:
    from segmentation.phones import Alphabet


@click.command("train")
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file to write."
)
@click.option(
    "--model",
    default="default",
    metavar="default|paper|FILE",
    help="The network to adapt, or paper to train the paper's recogniser from nothing.",
)
@click.option(
    "--from-scratch", is_flag=True, help="Train a new network. It needs an hour or so of varied speech."
)
@click.option("--tier", help="The tier of phones.  [default: found by its name]")
@click.option(
    "--alphabet", type=click.Choice(["ipa", "sampa", "arpabet", "classes"]), help="[default: guessed]"
)
@click.option(
    "--phone-table",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table with the columns phone and class (V, N, C, S or X), which overrules the alphabet.",
)
@click.option(
    "--steps", type=click.IntRange(min=1), help="Steps of training.  [default: by the amount of speech]"
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@json_option
def command(
    corpus: Path,
    out: Path,
    model: str,
    from_scratch: bool,
    tier: str | None,
    alphabet: Alphabet | None,
    phone_table: Path | None,
    steps: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Train a segmenter on recordings with phone labels.

    CORPUS is a folder or a zip of recordings, each with a TextGrid or another label file. Use the result
    with `juncture segment --model FILE`.
    """
    from corpus.formats.collection import open_corpus
    from segmentation.hmm import load_model
    from segmentation.round_trip import read_phone_table
    from segmentation.training import train_model
    from segmentation.training.labelled_corpus import read_labels

    base = load_model(model)
    if out.exists():
        try:
            load_model(out)
        except InputError as error:
            raise InputError(
                f"{out} is not a model and would be overwritten. Choose another --out."
            ) from error
    out.parent.mkdir(parents=True, exist_ok=True)
    table = read_phone_table(phone_table.read_bytes(), str(phone_table)) if phone_table else None
    with open_corpus(corpus) as entries, progress_bar("Training") as on_progress:
        labelled = read_labels(entries, str(corpus), tier_name=tier, alphabet=alphabet, table=table)
        for warning in (*entries.warnings, *labelled.warnings):
            warn(warning)
        trained = train_model(
            labelled.examples(),
            kind=base.kind,
            start_from=None if from_scratch else base,
            steps=steps,
            seed=seed,
            on_progress=on_progress,
        )
    out.write_bytes(trained.to_bytes())
    if as_json:
        print_json({"recordings": len(labelled.recordings), "out": str(out), "model": trained.digest})
    else:
        click.echo(f"Trained on {len(labelled.recordings):,} recordings and wrote {out}")

"""Retrains the two shipped models: `python -m segmentation.training.shipped SPEECH`."""

import shutil
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from segmentation.acoustics.frames import Floats
from segmentation.hmm import NetworkModel
from segmentation.hmm.network import Weights
from segmentation.hmm.recogniser import MODELS_FOLDER
from segmentation.hmm.stored import read_arrays
from segmentation.training.descent import draw_weights, fit_network
from segmentation.training.examples import Example
from segmentation.training.fitting import FRESH_RATE, estimate_log_priors
from segmentation.training.paper import fit_paper_model
from segmentation.training.realign import realign
from segmentation.training.sources import (
    FIRST_TRANSCRIBED_ROUND,
    Source,
    label_transcribed,
    read_sources,
    read_transcribed,
)
from workspace.errors import InputError

# Each round goes on from the last, after that has realigned the edges that no person placed.
_ROUND_STEPS = (800, 2500, 11_000, 6000, 20_000)
_PAPER_RUSSIAN_STEP = 30

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _mix(sources: list[Source]) -> tuple[list[Example], Floats]:
    """All the examples, and the chance of drawing each."""
    durations_s = [np.array([each.duration_s for each in source.examples]) for source in sources]
    chances = np.concatenate([s.share * d / d.sum() for s, d in zip(sources, durations_s, strict=True)])
    return [each for source in sources for each in source.examples], chances / chances.sum()


def _realign_sources(sources: list[Source], model: NetworkModel) -> list[Source]:
    return [
        source
        if source.has_manual_edges
        else replace(source, examples=[realign(e, model) for e in source.examples])
        for source in sources
    ]


def _train_round(number: int, start: Weights, sources: list[Source]) -> NetworkModel:
    examples, chances = _mix([source for source in sources if source.first_round <= number])
    steps = _ROUND_STEPS[number - 1]

    def report(fraction: float) -> None:
        if round(fraction * steps) % 200 == 0:
            click.echo(f"Round {number}: {fraction:.0%}")

    start = {name: values for name, values in start.items() if name != "log_priors"}
    rng = np.random.default_rng(number)
    weights = fit_network(start, examples, chances, steps=steps, rate=FRESH_RATE, rng=rng, on_progress=report)
    return NetworkModel(weights | {"log_priors": estimate_log_priors(examples, chances)})


@click.command()
@click.argument("speech", type=_FOLDER)
@click.option("--share", type=_FOLDER, default="/usr/share", help="Where the Debian packages put their data.")
@click.option(
    "--rounds",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep each round's network in this folder, and go on from those already there.",
)
def main(speech: Path, share: Path, rounds: Path | None) -> None:
    """Train default.npz and paper.npz in place. SPEECH holds de_emodb, en_ljspeech and es_css10."""
    for program in ("flite", "espeak-ng"):
        if not shutil.which(program):
            raise click.ClickException(f"{program} is missing. Install Debian's package of that name.")
    try:
        original, transcribed = read_sources(speech, share), read_transcribed(share)
    except InputError as error:
        raise click.ClickException(str(error)) from error
    model = NetworkModel(draw_weights(np.random.default_rng(0)))
    for number in range(1, len(_ROUND_STEPS) + 1):
        kept = rounds / f"round{number}.npz" if rounds else None
        if kept and kept.exists():
            model = NetworkModel(read_arrays(kept.read_bytes()))
            continue
        sources = _realign_sources(original, model) if number > 1 else original
        if number >= FIRST_TRANSCRIBED_ROUND:
            sources = sources + label_transcribed(transcribed, model)
        model = _train_round(number, model.arrays, sources)
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(model.to_bytes())
    (MODELS_FOLDER / "default.npz").write_bytes(model.to_bytes())

    # One Russian speaker has five times the speech of all the others together.
    real = [
        replace(source, examples=source.examples[:: _PAPER_RUSSIAN_STEP if source.name == "Russian" else 1])
        for source in original
        if not source.is_synthetic
    ]
    paper = fit_paper_model(_mix(_realign_sources(real, model))[0], seed=0, on_progress=lambda fraction: None)
    (MODELS_FOLDER / "paper.npz").write_bytes(paper.to_bytes())


if __name__ == "__main__":
    main()

"""Loading a model, and running either kind on audio."""

import os
from functools import cache
from pathlib import Path

from segmentation.acoustics.frames import Audio, Floats, FrameMeasure, measure_frames
from segmentation.acoustics.signals import Signals, assemble_signals, signal_measures
from segmentation.hmm.default import NetworkModel
from segmentation.hmm.mel import mel_power
from segmentation.hmm.paper import PaperModel
from segmentation.hmm.paper_features import assemble_features, measure_hearing
from segmentation.hmm.recognition import Recognition
from segmentation.hmm.stored import read_arrays
from workspace.errors import InputError

Model = NetworkModel | PaperModel

MODELS_FOLDER = Path(__file__).parent / "models"
_KINDS: dict[str, type[NetworkModel] | type[PaperModel]] = {"default": NetworkModel, "paper": PaperModel}


@cache
def _load_shipped(kind: str) -> Model:
    return _KINDS[kind](read_arrays((MODELS_FOLDER / f"{kind}.npz").read_bytes()))


def _shapes(arrays: dict[str, Floats]) -> dict[str, tuple[int, ...]]:
    return {name: values.shape for name, values in arrays.items()}


def load_model(source: str | os.PathLike[str] | bytes = "default") -> Model:
    """The shipped model "default" or "paper", or one that was trained here, from its path or its bytes."""
    if isinstance(source, str) and source in _KINDS:
        return _load_shipped(source)
    name = "The model file" if isinstance(source, bytes) else os.fspath(source)
    try:
        arrays = read_arrays(source if isinstance(source, bytes) else Path(source).read_bytes())
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. A model is default, paper or a trained file.") from error
    for kind, build in _KINDS.items():
        if _shapes(arrays) == _shapes(_load_shipped(kind).arrays):
            return build(arrays)
    raise InputError(f"{name} is damaged, or is not a segmenter trained by this version of Juncture.")


def _measure_with_signals(audio: Audio, measure: FrameMeasure, threads: int) -> tuple[Floats, Signals]:
    (frames, *measured), duration_s = measure_frames(audio, [measure, *signal_measures()], threads)
    return frames, assemble_signals(measured, duration_s)


def compute_paper_features(audio: Audio, threads: int = 1) -> tuple[Floats, Signals]:
    """The paper's features (frames, 41), and the signals that some of them come from."""
    hearing, signals = _measure_with_signals(audio, measure_hearing, threads)
    return assemble_features(hearing, signals), signals


def recognise_with_signals(audio: Audio, model: Model, threads: int = 1) -> tuple[Signals, Recognition]:
    """`compute_signals` and `recognise` in one pass over the audio."""
    if isinstance(model, PaperModel):
        features, signals = compute_paper_features(audio, threads)
        return signals, model.recognise(features, signals)
    power, signals = _measure_with_signals(audio, mel_power, threads)
    return signals, model.recognise(power, signals.duration_s)


def recognise(audio: Audio, model: Model) -> Recognition:
    """Cut 16 kHz mono audio, given whole or in blocks, into C, N, V and S.

    >>> import numpy as np
    >>> recognise(np.zeros(16_000), load_model()).classes.tolist()
    ['S']
    """
    if isinstance(model, PaperModel):
        return recognise_with_signals(audio, model)[1]
    (power,), duration_s = measure_frames(audio, [mel_power])
    return model.recognise(power, duration_s)

"""The three signals from which the properties of segments are taken."""

from dataclasses import dataclass
from functools import partial

from segmentation.acoustics.aperiodicity import HALF_WIDTH_S, measure_aperiodicity
from segmentation.acoustics.frames import Audio, Floats, FrameMeasure, measure_frames, typical_level
from segmentation.acoustics.loudness import measure_loudness
from segmentation.acoustics.running_duration import measure_running_duration
from segmentation.acoustics.spectrum import measure_bands


@dataclass(frozen=True)
class Signals:
    """One float32 for each 10 ms frame; frame j is centred on j * 10 ms.

    `loudness` is divided by its self-weighted mean over the recording, so that gain does not matter.
    """

    loudness: Floats
    aperiodicity: Floats
    period_s: Floats
    running_duration_s: Floats
    duration_s: float


def signal_measures(aperiodicity_half_width_s: float = HALF_WIDTH_S) -> list[FrameMeasure]:
    """What `assemble_signals` needs, for callers who measure other things in the same pass."""
    return [
        measure_loudness,
        partial(measure_aperiodicity, half_width_s=aperiodicity_half_width_s),
        measure_bands,
    ]


def assemble_signals(measured: list[Floats], duration_s: float) -> Signals:
    """The signals from the frames of `signal_measures`."""
    loudness, periodicity, bands = measured
    aperiodicity, period_s = periodicity.T.copy()
    running_duration_s = measure_running_duration(bands)
    return Signals(loudness / typical_level(loudness), aperiodicity, period_s, running_duration_s, duration_s)


def compute_signals(audio: Audio, *, aperiodicity_half_width_s: float = HALF_WIDTH_S) -> Signals:
    """Loudness, aperiodicity and running duration of 16 kHz mono audio, given whole or in blocks.

    Digital silence has a loudness of 0 and an aperiodicity of 1. The default half-width is that of
    Kochanski's 2009 program; its documentation describes a smoothing that equals 0.056.
    """
    return assemble_signals(*measure_frames(audio, signal_measures(aperiodicity_half_width_s)))

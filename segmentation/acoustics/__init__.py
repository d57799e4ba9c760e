"""Loudness, aperiodicity and running duration, and the properties of segments that rest on them."""

from segmentation.acoustics.frames import FRAME_S, RATE_HZ, Audio
from segmentation.acoustics.properties import measure_segments
from segmentation.acoustics.signals import Signals, compute_signals

__all__ = ["FRAME_S", "RATE_HZ", "Audio", "Signals", "compute_signals", "measure_segments"]

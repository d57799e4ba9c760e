"""Word times in any language, from spelling and the segmenter's phone classes."""

from segmentation.alignment.words import Alignment, align_recording

__all__ = ["Alignment", "align_recording"]

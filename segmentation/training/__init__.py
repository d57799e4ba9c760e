"""Training a segmenter from recordings with phone labels."""

from segmentation.training.examples import Example, make_example
from segmentation.training.fitting import train_model

__all__ = ["Example", "make_example", "train_model"]

"""The two recognisers that cut speech into consonants, vowels and pauses."""

from segmentation.hmm.default import NetworkModel
from segmentation.hmm.paper import PaperModel
from segmentation.hmm.recogniser import Model, load_model, recognise
from segmentation.hmm.recognition import Recognition

__all__ = ["Model", "NetworkModel", "PaperModel", "Recognition", "load_model", "recognise"]

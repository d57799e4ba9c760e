"""Phrase boundaries from acoustic cues: measuring them, training a classifier, and labelling with it."""

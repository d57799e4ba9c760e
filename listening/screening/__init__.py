"""Checks for cheating, carelessness and misunderstanding. They flag; only a researcher decides."""

from listening.screening.flags import Check, Flag, Screening
from listening.screening.votes import screen_votes

__all__ = ["Check", "Flag", "Screening", "screen_votes"]

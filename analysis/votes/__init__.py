"""Consensus and agreement from listeners' votes. Everything here works without a server.

>>> from analysis.votes import fit_em, measure_agreement, read_votes
>>> matrix = read_votes("votes.csv").panel.matrix
>>> fit_em(matrix).posterior, measure_agreement(matrix).fleiss_kappa
"""

from analysis.votes.coefficients import measure_agreement
from analysis.votes.document import describe_results
from analysis.votes.em import fit_em
from analysis.votes.groups import compare_groups
from analysis.votes.majority import Maybe, vote_by_majority
from analysis.votes.pairs import compare_pairs, summarise_pairs
from analysis.votes.panel import Layer, Panel
from analysis.votes.phrases import count_boundary_types, measure_phrases
from analysis.votes.reading.building import from_long_table
from analysis.votes.reading.files import parse_votes, read_votes
from analysis.votes.reliability import count_listeners_needed, measure_reliability
from analysis.votes.results import Results, analyse_panel
from analysis.votes.settings import Settings, Weighting

__all__ = [
    "Layer",
    "Maybe",
    "Panel",
    "Results",
    "Settings",
    "Weighting",
    "analyse_panel",
    "compare_groups",
    "compare_pairs",
    "count_boundary_types",
    "count_listeners_needed",
    "describe_results",
    "fit_em",
    "from_long_table",
    "measure_agreement",
    "measure_phrases",
    "measure_reliability",
    "parse_votes",
    "read_votes",
    "summarise_pairs",
    "vote_by_majority",
]

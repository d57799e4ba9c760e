"""How often the held-out method is right about simulated segments, in corpora of several shapes.

Each shape is simulated with no dependence, and with each property depending on itself four segments back
(r² = 0.25). The headline is the lowest coverage of any shape's 95% intervals.
"""

from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from analysis.rhythm.clusters import assign_clusters
from analysis.rhythm.contexts import POSITIONS, list_designs
from analysis.rhythm.held_out import fit_held_out
from analysis.rhythm.long_range import claim_long_range
from analysis.rhythm.results import Regression
from analysis.rhythm.sample import Speech
from analysis.rhythm.settings import HELD_OUT_RESAMPLES, MAX_ORDER
from analysis.rhythm.simulation import Simulation

SEEDS = range(100, 108)
PLANTED_R2, PLANTED_LAG = 0.25, 4
SHAPES = {
    "8 speakers, 20 shared texts": Simulation(speakers=8, texts=20, speaker_share=0.2, text_share=0.3),
    "10 speakers, 3 shared texts": Simulation(
        speakers=10, texts=3, phrases=30, speaker_share=0.2, text_share=0.3
    ),
    "1 speaker, 900 sentences": Simulation(speakers=1, texts=900, phrases=2),
    "1 long recording": Simulation(speakers=1, texts=1, phrases=600),
    "4 short recordings": Simulation(speakers=1, texts=4),
}


def run() -> dict[str, Any]:
    shapes = {name: _measure(simulation) for name, simulation in SHAPES.items()}
    return {
        "headline": min(min(each["null_coverage"], each["planted_coverage"]) for each in shapes.values()),
        **shapes,
    }


def _analyse(simulation: Simulation) -> list[Regression]:
    regressions = []
    for seed in SEEDS:
        recordings = simulation.run(seed)
        speech = Speech.prepare(recordings, assign_clusters(recordings))
        fits = fit_held_out(
            speech, list_designs(), HELD_OUT_RESAMPLES, np.random.default_rng(0), lambda done: None
        )
        claim_long_range([fits.regressions])
        regressions += [each for each in fits.regressions if each.r2 is not None]
    return regressions


def _measure(simulation: Simulation) -> dict[str, Any]:
    null = [each for each in _analyse(simulation) if each.order == MAX_ORDER]
    planted = _analyse(replace(simulation, r2=PLANTED_R2, lag=PLANTED_LAG))
    before = [each for each in planted if 1 < each.order < PLANTED_LAG]
    after = [each for each in planted if each.order >= PLANTED_LAG]
    return {
        "rows": [min(each.n for each in null), max(each.n for each in null)],
        "null_r2": _mean_r2(null),
        "null_claims": _count_claims(null),
        "null_coverage": _coverage(null, 0),
        "r2_before": _mean_r2(before),
        "claims_before": _count_claims(before),
        "planted_r2": _mean_r2(after),
        "planted_r2_medial": _mean_r2([each for each in after if POSITIONS[each.context] == "medial"]),
        "planted_claims": _count_claims(after),
        "planted_coverage": _coverage(after, PLANTED_R2),
    }


def _mean_r2(regressions: list[Regression]) -> float:
    return round(fmean(each.r2 or 0 for each in regressions), 3)


def _count_claims(regressions: list[Regression]) -> str:
    return f"{sum(each.long_range for each in regressions)} of {len(regressions)}"


def _coverage(regressions: list[Regression], truth: float) -> float:
    return round(fmean((each.r2_low or 0) <= truth <= (each.r2_high or 0) for each in regressions), 3)

"""One EM fit from a long table, against crowd-kit's DawidSkene.

Both get the same pandas table of simulated votes, a row per vote, with items and listeners named by text.
Ours is timed from that table to the fit: checking and encoding the cells, building the vote matrix, and
running one start to convergence. crowd-kit runs with its defaults, which also make one start but may stop
early; both iteration counts are reported. Juncture's own default makes five fits and keeps the best, which
is timed as well. All take turns of two calls each, and a figure is the least process time of any call. The headline is
the ratio at the paper's size, 103 listeners by 1,063 words; the other size is a million votes.
"""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from analysis.votes import fit_em, from_long_table
from listening.matrix import VoteMatrix
from listening.screening.simulation import simulate_panel


def _simulate(listeners: int, words: int) -> VoteMatrix:
    matrix = simulate_panel(listeners, items=words // 5).matrix
    return VoteMatrix(
        matrix.listeners, matrix.slots[:words], matrix.votes[:, :words], matrix.order[:, :words]
    )


def _seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    times_s = []
    for _ in range(2):
        start = time.process_time()
        result = work()
        times_s.append(time.process_time() - start)
    return min(times_s), result


def _compare(matrix: VoteMatrix, rounds: int) -> dict[str, float]:
    listeners, words = matrix.votes.shape
    tasks = [f"{slot.item}:{slot.word_index}" for slot in matrix.slots]
    ours = pd.DataFrame(
        {
            "item": [slot.item for slot in matrix.slots] * listeners,
            "word_index": [slot.word_index for slot in matrix.slots] * listeners,
            "listener": [name for name in matrix.listeners for _ in range(words)],
            "vote": matrix.marked.ravel().astype(int),
        }
    )
    theirs = pd.DataFrame({"task": tasks * listeners, "worker": ours["listener"], "label": ours["vote"]})
    our_times, five_start_times, their_times = [], [], []
    for _ in range(rounds):
        seconds, fit = _seconds(lambda: fit_em(from_long_table(ours).matrix, starts=1))
        our_times.append(seconds)
        five_start_times.append(_seconds(lambda: fit_em(from_long_table(ours).matrix))[0])
        with warnings.catch_warnings(action="ignore"):  # crowd-kit uses options that pandas has deprecated.
            seconds, model = _seconds(lambda: DawidSkene().fit(theirs))
        their_times.append(seconds)
    return {
        "votes": len(ours),
        "juncture_s": round(min(our_times), 5),
        "crowd_kit_s": round(min(their_times), 5),
        "ratio": round(min(their_times) / min(our_times), 1),
        "five_starts_ratio": round(min(their_times) / min(five_start_times), 1),
        "juncture_iterations": fit.iterations,
        "crowd_kit_iterations": len(model.loss_history_),
        "same_labels": float(np.mean(model.labels_[tasks].to_numpy() == fit.marks)),
    }


def run() -> dict[str, Any]:
    paper, million = _compare(_simulate(103, 1063), rounds=7), _compare(_simulate(200, 5000), rounds=2)
    return {
        "headline": paper["ratio"],
        "paper_size": paper,
        "million_votes": million,
    }

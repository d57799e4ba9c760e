"""The paper's 1,085 regressions x 25 resamples, against a loop over statsmodels.

The corpus is simulated at the paper's size: five languages, and about 11,500 rows a regression. Ours is timed
on all of it, from segments to r², F-tests and coefficients. The baseline is given its matrices ready made, and
is timed on one resample of each of one language's 217 regressions: 1/125 of the work, so its time is multiplied
by 125. Both run on one core, in turn, by process time. The default method's time and memory are those of the
whole `juncture rhythm` command on the same corpus as a segments.csv.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS

from analysis.rhythm.contexts import ORDERS, count_history, find_rows, list_designs, list_lags
from analysis.rhythm.paper import fit_paper
from analysis.rhythm.results import Regression
from analysis.rhythm.settings import PAPER_RESAMPLES
from analysis.rhythm.simulation import Simulation
from analysis.rhythm.stream import join_segments, standardise
from segmentation.table import SegmentedRecording, write_segments_csv

LANGUAGES = ("ell", "eng", "fra", "rus", "cmn")


def run() -> dict[str, Any]:
    corpus = [
        Simulation(
            13, 42, phrases=8, mean_phrase_segments=19, r2=0.1, speaker_share=0.2, language=language
        ).run(seed)
        for seed, language in enumerate(LANGUAGES)
    ]
    started = time.process_time()
    regressions = [regression for recordings in corpus for regression in _run_ours(recordings)]
    ours_s = time.process_time() - started
    part_s = _time_baseline(corpus[0])
    baseline_s = part_s * len(LANGUAGES) * PAPER_RESAMPLES
    return {
        "headline": round(baseline_s / ours_s, 1),
        "regressions": len(regressions),
        "resamples": PAPER_RESAMPLES,
        "mean_rows": round(np.mean([regression.n for regression in regressions])),
        "ours_s": round(ours_s, 3),
        "baseline_part": "1 of 25 resamples, in 1 of 5 languages",
        "baseline_part_s": round(part_s, 2),
        "baseline_s": round(baseline_s, 1),
        **_time_default_method([recording for recordings in corpus for recording in recordings]),
    }


def _run_ours(recordings: list[SegmentedRecording]) -> list[Regression]:
    stream = standardise(join_segments([recording.segments for recording in recordings]))
    return fit_paper(stream, list_designs(), np.random.default_rng(0)).regressions


def _time_baseline(recordings: list[SegmentedRecording]) -> float:
    stream, rng = join_segments([recording.segments for recording in recordings]), np.random.default_rng(0)
    history, spent_s = count_history(stream), 0.0
    for design in list_designs():
        for order in ORDERS:
            rows = find_rows(stream, design.context)
            rows = rows[history[rows] >= order]
            matrix = design.build_matrix(stream, rows, list_lags(rows, order))
            predictors, targets = np.hsplit(matrix, [-len(design.targets)])
            started = time.process_time()
            for target in targets.T:
                drawn = rng.integers(len(rows), size=len(rows))
                _ = OLS(target[drawn], predictors[drawn]).fit().rsquared
            spent_s += time.process_time() - started
    return spent_s


def _time_default_method(recordings: list[SegmentedRecording]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "segments.csv")
        table.write_bytes(write_segments_csv(recordings))
        started = time.perf_counter()
        arguments = [sys.executable, "-m", "juncture", "rhythm", str(table), "--json"]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("juncture rhythm failed on the simulated corpus.")
    return {
        "held_out_s": round(time.perf_counter() - started, 1),
        "held_out_cpu_s": round(usage.ru_utime + usage.ru_stime, 1),
        # macOS counts bytes, and Linux kilobytes.
        "held_out_peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)),
    }

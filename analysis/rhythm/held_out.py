"""The default method: r² on texts that the regression has not seen, with intervals and a test of the gain."""

from collections.abc import Callable

import numpy as np

from analysis.rhythm import results
from analysis.rhythm.clusters import draw_clusters
from analysis.rhythm.contexts import ORDERS, Design
from analysis.rhythm.gram import Factored, standardising_scale
from analysis.rhythm.intervals import find_interval, resample
from analysis.rhythm.long_range import compute_gain_p
from analysis.rhythm.results import Detail, Fits, Regression
from analysis.rhythm.ridge import held_out_r2
from analysis.rhythm.sample import Sample, Speech
from analysis.rhythm.settings import MAX_ORDER
from analysis.rhythm.stream import Floats


def fit_held_out(
    speech: Speech,
    designs: list[Design],
    resamples: int,
    rng: np.random.Generator,
    on_progress: Callable[[float], None],
) -> Fits:
    """All orders of these contexts. `long_range` is left for `claim_long_range`, which needs every group."""
    samples = [speech.sample(design) for design in designs]
    enough = [sample for sample in samples if not sample.explain_shortage()]
    gain_p = iter(compute_gain_p(speech, enough, rng, on_progress) if enough else [])
    draws = draw_clusters(speech.cluster, resamples, rng)
    fits = Fits()
    for sample in samples:
        design = sample.design
        if shortage := sample.explain_shortage():
            fits.regressions += [
                Regression(design.context, target, order, len(sample.rows), **shortage)
                for target in design.targets
                for order in ORDERS
            ]
            continue
        resampled = resample(sample, draws)
        fits.regressions += _describe(sample, resampled.r2, next(gain_p))
        fits.details += _detail(sample, resampled.refitted, resampled.r2)
    return fits


def _describe(sample: Sample, r2_draws: Floats, gain_p: Floats) -> list[Regression]:
    design, clusters = sample.design, sample.effective_clusters
    r2, r2_fit = held_out_r2(sample), sample.fit.r2(design.parameters[1:])
    r2_low, r2_high = find_interval(r2, r2_draws, clusters)
    gain = r2 - r2[0]
    gain_low, gain_high = find_interval(gain, r2_draws - r2_draws[:, :1], clusters)
    regressions = []
    for index, order in enumerate(ORDERS):
        figures = {
            "r2": r2[index],
            "r2_low": np.minimum(r2_low[index].clip(0), r2[index]),
            "r2_high": r2_high[index].clip(0, 1),
            "r2_fit": r2_fit[index],
            "clusters": np.full(len(design.targets), len(sample.clusters)),
        }
        if order > 1:
            figures |= {
                "gain": gain[index],
                "gain_low": np.minimum(gain_low[index].clip(0), gain[index]),
                "gain_high": gain_high[index].clip(0, 1),
                "gain_p": gain_p[index - 1],
            }
        regressions += results.list_regressions(
            design, order, len(sample.rows), sample.fit.targets_vary(), figures
        )
    return sorted(regressions, key=lambda regression: design.targets.index(regression.target))


def _detail(sample: Sample, refitted: Factored, r2_draws: Floats) -> list[Detail]:
    design = sample.design
    scale = standardising_scale(sample.grams.sum(axis=0), len(design.targets))
    estimate = (sample.fit.coefficients() * scale)[design.property_columns]
    draws = (refitted.coefficients() * scale)[:, design.property_columns]
    low, high = find_interval(estimate, draws, sample.effective_clusters)
    return [
        Detail(
            design.context,
            target,
            MAX_ORDER,
            coefficients=results.list_rounded(estimate[..., index]),
            coefficients_low=results.list_rounded(low[..., index]),
            coefficients_high=results.list_rounded(high[..., index]),
            histograms=[
                results.count_draws(order, r2_draws[:, order - 1, index]) for order in (1, MAX_ORDER)
            ],
        )
        for index, target in enumerate(design.targets)
        if sample.fit.targets_vary()[index]
    ]

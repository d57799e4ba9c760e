"""95% intervals from resamples of whole clusters, each a weighted sum of the clusters' Gram matrices."""

import numpy as np
from scipy import special

from analysis.rhythm.gram import Factored, factor
from analysis.rhythm.sample import Sample
from analysis.rhythm.stream import Floats, Integers

FEWEST_FOR_PERCENTILES = 20
_NORMAL_975 = float(special.ndtri(0.975))


def refit(sample: Sample, draws: Integers) -> Factored:
    """Least squares on each resample. `draws` is (resamples, the group's clusters)."""
    weights = draws[:, sample.clusters].astype(float)
    # A resample of the group can miss nearly all the clusters that a rare context occurs in.
    enough = (weights > 0) @ sample.grams[:, 0, 0] > sample.design.parameters[-1] + len(sample.design.targets)
    weights[~enough] = np.resize(weights[enough], weights[~enough].shape)
    return factor(np.tensordot(weights, sample.grams, axes=1), len(sample.design.targets))


def resample_r2(sample: Sample, refitted: Factored) -> Floats:
    """(resamples, 7, targets): r² without the optimism of scoring a fit on its own rows.

    A resample flatters the sample by as much as the sample flatters the truth, so that amount comes off twice.
    It is measured on log(1 - r²), where it does not depend on the size of r².
    """
    parameters = sample.design.parameters[1:]
    fitted, resampled = np.log1p(-sample.fit.r2(parameters)), np.log1p(-refitted.r2(parameters))
    optimism = resampled.mean(axis=0) - fitted
    return -np.expm1(resampled - 2 * optimism)


def find_interval(estimate: Floats, draws: Floats, clusters: float) -> tuple[Floats, Floats]:
    """The limits of `draws` (resamples, ...), allowing for few clusters, and widened to hold `estimate`."""
    stretch = special.stdtrit(clusters - 1, 0.975) * np.sqrt(clusters / (clusters - 1))
    centre = draws.mean(axis=0)
    if clusters < FEWEST_FOR_PERCENTILES:
        above = stretch * draws.std(axis=0, ddof=1)
        below = -above
    else:
        below, above = (np.percentile(draws, [2.5, 97.5], axis=0) - centre) * stretch / _NORMAL_975
    return np.minimum(centre + below, estimate), np.maximum(centre + above, estimate)

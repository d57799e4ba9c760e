"""95% intervals from resamples of whole clusters, each a weighted sum of the clusters' Gram matrices."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.rhythm.gram import Factored, factor
from analysis.rhythm.sample import Sample
from analysis.rhythm.stream import Floats, Integers

FEWEST_FOR_PERCENTILES = 20
_NORMAL_975 = float(special.ndtri(0.975))


@dataclass(frozen=True)
class Resamples:
    """`r2` is (resamples, 7, targets), and `refitted` least squares on each resample."""

    r2: Floats
    refitted: Factored


def resample(sample: Sample, draws: Integers) -> Resamples:
    """`draws` is (resamples, the group's clusters). r² is freed of the optimism of a fit on its own rows.

    A resample's fit flatters the sample by as much as the sample's flatters the truth, which gives the optimism;
    it is measured on log(1 - r²), where it does not depend on the size of r². The spread is that of the
    sample's own fit over the resamples, since a refit's also varies with how few distinct rows it drew.
    """
    parameters, targets = sample.design.parameters, len(sample.design.targets)
    weights = draws[:, sample.clusters].astype(float)
    # A resample of the group can miss nearly all the clusters that a rare context occurs in.
    enough = (weights > 0) @ sample.grams[:, 0, 0] > parameters[-1] + targets
    weights[~enough] = np.resize(weights[enough], weights[~enough].shape)
    refitted = factor(np.tensordot(weights, sample.grams, axes=1), targets)

    fitted = np.log1p(-sample.fit.r2(parameters[1:]))
    optimism = np.log1p(-refitted.r2(parameters[1:])).mean(axis=0) - fitted
    errors = np.maximum(np.tensordot(weights, sample.fit.score(sample.grams, parameters), axes=1), 1e-12)
    deviations = np.log(errors[:, 1:] / errors[:, :1]) - fitted
    # A fit's errors on its own rows are too small by its mean leverage, and so is their spread.
    deviations /= 1 - parameters[1:, None] / len(sample.rows)
    return Resamples(-np.expm1(fitted - optimism + deviations), refitted)


def find_interval(estimate: Floats, draws: Floats, clusters: float) -> tuple[Floats, Floats]:
    """The spread of `draws` (resamples, ...), allowing for few clusters, around their mean and `estimate`."""
    stretch = special.stdtrit(clusters - 1, 0.975) * np.sqrt(clusters / (clusters - 1))
    centre = draws.mean(axis=0)
    if clusters < FEWEST_FOR_PERCENTILES:
        above = stretch * draws.std(axis=0, ddof=1)
        below = -above
    else:
        below, above = (np.percentile(draws, [2.5, 97.5], axis=0) - centre) * stretch / _NORMAL_975
    return np.minimum(centre, estimate) + below, np.maximum(centre, estimate) + above

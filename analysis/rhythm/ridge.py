"""Ridge regression scored on held-out clusters, with a penalty for each lag.

One penalty for all 35 predictors must either blunt a real effect or let the rest add noise. So each lag,
once made orthogonal to the nearer ones, is shrunk by the share of its sum of squares that noise would explain.
That is the empirical-Bayes ridge penalty, and it is chosen from the training rows.
"""

from dataclasses import replace

import numpy as np

from analysis.rhythm.gram import Factored, factor
from analysis.rhythm.sample import Sample
from analysis.rhythm.stream import Floats, Integers

FOLDS = 10


def held_out_r2(sample: Sample) -> Floats:
    """(7, targets): the share of the training mean's error on held-out rows that each order removes."""
    parameters = sample.design.parameters
    fold = assign_folds(sample.grams[:, 0, 0])
    held_out = np.stack([sample.grams[fold == number].sum(axis=0) for number in range(fold.max() + 1)])
    training = factor(held_out.sum(axis=0) - held_out, len(sample.design.targets))
    shrunk = training.components * _shrinkage(training, parameters, measure_design_effect(sample))
    error = replace(training, components=shrunk).score(held_out, parameters).sum(axis=0)
    return 1 - error[1:] / np.maximum(error[0], 1e-12)


def assign_folds(sizes: Floats) -> Integers:
    """Deal the clusters out, largest first, each to the fold with the fewest rows."""
    fold, filled = np.zeros(len(sizes), dtype=np.intp), np.zeros(FOLDS)
    for cluster in np.argsort(-sizes, kind="stable"):
        fold[cluster] = filled.argmin()
        filled[fold[cluster]] += sizes[cluster]
    return fold


def measure_design_effect(sample: Sample) -> Floats:
    """For each target, how many times noisier its coefficients are than independent rows would make them."""
    farther = sample.cluster_scores[..., sample.design.parameters[1] :]
    return np.maximum((farther**2).sum(axis=1).mean(axis=1), 1)


def _shrinkage(training: Factored, parameters: Integers, design_effect: Floats) -> Floats:
    """(folds, predictors, targets): 1 / (1 + penalty), and 1 for the constant."""
    remaining = training.residual_squares(parameters)
    explained = remaining[:, :-1] - remaining[:, 1:]
    variance = remaining[:, 1:2] / np.maximum(training.rows - parameters[1], 1)[:, None, None]
    noise = np.diff(parameters)[:, None] * variance * design_effect
    kept = 1 - noise / np.maximum(explained, noise)
    return np.concatenate([np.ones_like(kept[:, :1]), np.repeat(kept, np.diff(parameters), axis=1)], axis=1)

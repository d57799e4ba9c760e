"""How well the classifier does on speech that it was not trained on, and what it goes by."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.boundaries.catalogue import CUES, FAMILIES, FAMILY_OF, TITLES
from analysis.boundaries.classifier import require_enough, train_classifier
from analysis.boundaries.cues import PAUSE_S, Floats
from analysis.boundaries.logistic import expit, measure_log_loss
from analysis.boundaries.outputs import THRESHOLD
from analysis.boundaries.scores import score_marks, share_of
from analysis.boundaries.table import CueTable
from analysis.votes.arrays import Mask

SEED = 0

_FOLDS, _FEWEST_GROUPS = 10, 5
_STRETCHES = 20
_RESAMPLES = 1000
_CALIBRATION_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9)
_AMPLE_BOUNDARIES, _AMPLE_WITHOUT_PAUSE = 100, 20


def _choose_groups(table: CueTable, labelled: Mask) -> tuple[NDArray[np.intp], str]:
    """What is held out together, numbered for each labelled gap, and what those units are."""
    texts, recordings = (
        np.unique(column[labelled], return_inverse=True)[1] for column in (table.texts, table.recordings)
    )
    if _FEWEST_GROUPS <= texts.max() + 1 < recordings.max() + 1:
        return texts, "texts"
    if recordings.max() + 1 >= _FEWEST_GROUPS:
        return recordings, "recordings"
    return np.arange(len(recordings)) * _STRETCHES // len(recordings), "stretches"


def _deal_folds(groups: NDArray[np.intp], random: np.random.Generator) -> NDArray[np.intp]:
    return (random.permutation(groups.max() + 1) % _FOLDS)[groups]


def _bound_f1(marks: Mask, truth: Mask, groups: NDArray[np.intp], random: np.random.Generator) -> list[float]:
    """The middle 95% of F1 over resamples of whole groups."""
    counts = np.array([np.bincount(groups, 2.0 * (marks & truth)), np.bincount(groups, 1.0 * marks + truth)])
    size = counts.shape[1]
    hits, both = np.transpose(
        [counts[:, random.integers(size, size=size)].sum(axis=1) for _ in range(_RESAMPLES)]
    )
    return np.quantile(hits / np.maximum(both, 1), [0.025, 0.975]).tolist()


def _describe_calibration(chances: Floats, targets: Floats) -> list[dict[str, float]]:
    bins = np.searchsorted(_CALIBRATION_EDGES, chances)
    return [
        {
            "predicted": float(chances[rows].mean()),
            "observed": float(targets[rows].mean()),
            "slots": int(rows.sum()),
        }
        for rows in (bins == number for number in np.unique(bins))
    ]


def _contrast_cues(values: Floats, truth: Mask) -> list[dict[str, Any]]:
    """How far each cue's mean at boundaries lies from its mean elsewhere, in standard deviations."""
    known = np.ma.masked_invalid(values)
    differences = (known[truth].mean(axis=0) - known[~truth].mean(axis=0)).filled(0)
    return [
        {
            "cue": CUES[i],
            "title": TITLES[CUES[i]],
            "family": FAMILY_OF[CUES[i]],
            "difference": float(differences[i]),
        }
        for i in np.argsort(-np.abs(differences))
        if differences[i]
    ]


def _list_cautions(figures: dict[str, Any]) -> list[str]:
    cautions = []
    if figures["boundaries"] < _AMPLE_BOUNDARIES:
        cautions.append(
            f"There is little data: only {figures['boundaries']} boundaries. These figures are rough, and "
            "more labelled sentences should make the classifier better."
        )
    if figures["boundaries_without_pause"] < _AMPLE_WITHOUT_PAUSE:
        cautions.append(
            f"Boundaries without a pause are too few ({figures['boundaries_without_pause']}) to learn or judge well."
        )
    if figures["held_out"] == "stretches":
        cautions.append(
            "There are few recordings, so stretches of them were held out. A new recording may fare worse."
        )
    if figures["f1"] <= figures["pause_rule_f1"]:
        cautions.append("On this speech the classifier does no better than the pause rule.")
    return cautions


def evaluate_classifier(
    table: CueTable, targets: Floats, on_progress: Callable[[float], None] = lambda fraction: None
) -> dict[str, Any]:
    """Cross-validate, and give the figures as plain data. `targets` are those of `train_classifier`."""
    require_enough(targets)
    random = np.random.default_rng(SEED)
    labelled = ~np.isnan(targets)
    groups, held_out = _choose_groups(table, labelled)
    folds = np.full(len(targets), -1)
    folds[labelled] = _deal_folds(groups, random)
    measured = {name for name, column in zip(CUES, table.values.T, strict=True) if not np.isnan(column).all()}
    families = [family for family, cues in FAMILIES.items() if measured & cues.keys()]

    # Row 0 has every cue. In each other row one family's cues are those of gaps drawn at random.
    log_odds = np.zeros((1 + len(families), len(targets)))
    for fold in range(folds.max() + 1):
        classifier = train_classifier(table, np.where(folds == fold, np.nan, targets))
        rows = np.flatnonzero(np.isin(table.recordings, table.recordings[folds == fold]))
        for row, family in enumerate(["", *families]):
            shuffled = np.isin(CUES, list(FAMILIES.get(family, ())))
            values = np.where(
                shuffled, table.values[random.integers(len(targets), size=len(rows))], table.values[rows]
            )
            log_odds[row, folds == fold] = classifier.find_log_odds(values, table.recordings[rows])[
                folds[rows] == fold
            ]
        on_progress((fold + 1) / (folds.max() + 1))

    log_odds, targets, paused = log_odds[:, labelled], targets[labelled], table.pause_s[labelled] >= PAUSE_S
    chances, truth = expit(log_odds), targets > THRESHOLD
    marks, pause_rule = chances[0] > THRESHOLD, score_marks(paused, truth)
    losses = [measure_log_loss(row, targets) / len(targets) for row in log_odds]
    figures: dict[str, Any] = {
        "slots": len(targets),
        **score_marks(marks, truth),
        "recall_without_pause": share_of(marks[truth & ~paused]),
        "pause_rule_f1": pause_rule["f1"],
        "pause_rule": pause_rule,
        "f1_interval": _bound_f1(marks, truth, groups, random),
        "boundaries": int(truth.sum()),
        "boundaries_without_pause": int((truth & ~paused).sum()),
        "recordings": len(np.unique(table.recordings[labelled])),
        "held_out": held_out,
        "folds": int(folds.max() + 1),
        "log_loss": losses[0],
        "calibration": _describe_calibration(chances[0], targets),
        "families": sorted(
            (
                {
                    "family": family,
                    "log_loss_rise": loss - losses[0],
                    "f1_without": score_marks(row > THRESHOLD, truth)["f1"],
                }
                for family, loss, row in zip(families, losses[1:], chances[1:], strict=True)
            ),
            key=lambda family: -family["log_loss_rise"],
        ),
        "cues": _contrast_cues(table.values[labelled], truth),
    }
    return figures | {"cautions": _list_cautions(figures)}

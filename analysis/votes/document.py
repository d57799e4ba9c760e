"""Results as plain data: what `juncture consensus --json` prints and the server stores. Undefined is None."""

import math
from dataclasses import asdict, is_dataclass
from typing import Any

import numpy as np

from analysis.votes.arrays import Floats, Mask, known_mean, ratio
from analysis.votes.majority import find_marks
from analysis.votes.pairs import cluster_listeners, summarise_pairs
from analysis.votes.results import Results
from listening.matrix import Vote

HEAT_MAP_SIDE = 150


def _blank_unknown(values: Floats | Mask, evidence: Floats) -> list:
    cells = values.astype(object)
    cells[np.isnan(evidence)] = None
    return cells.tolist()


def to_plain(value: Any) -> Any:
    """Dataclasses, arrays and NaN as dicts, lists and None."""
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return _blank_unknown(value, value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: to_plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(part) for part in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def describe_results(results: Results) -> dict[str, Any]:
    matrix, em, pairs = results.panel.matrix, results.em, results.pairs
    kappa, alpha = results.coefficients.fleiss_kappa, results.coefficients.krippendorff_alpha
    rates = zip(matrix.listeners, em.sensitivity, em.specificity, strict=True)
    figures = {
        "layer": results.panel.layer.value,
        "listeners": len(matrix.listeners),
        "items": len(matrix.item_starts),
        "slots": len(matrix.slots),
        "votes": np.count_nonzero(matrix.answered),
        "maybe_votes": np.count_nonzero(matrix.votes == Vote.MAYBE.value),
        "settings": results.settings.to_json(),
        "limitations": results.limitations,
        "marked": {
            "majority": results.majority.marks.sum(),
            "em": None if np.isnan(em.boundary_prior) else em.marks.sum(),
            "differing": np.sum((results.majority.marks != em.marks) & ~np.isnan(em.posterior)),
        },
        "em": {
            "boundary_prior": em.boundary_prior,
            "iterations": em.iterations,
            "converged": em.converged,
            "log_likelihood": em.log_likelihoods[-1] if em.iterations else None,
            "listeners": {name: {"sensitivity": r, "specificity": f} for name, r, f in rates},
        },
        "agreement": {
            name: {"A1": summarise_pairs(measures.a1), "A2": summarise_pairs(measures.a2)}
            for name, measures in {"M1": pairs.m1, "M2": pairs.m2, "M3": pairs.m3}.items()
        },
        "fleiss_kappa": kappa.value,
        "krippendorff_alpha": alpha.value,
        "intervals": {
            "fleiss_kappa": {"low": kappa.low, "high": kappa.high},
            "krippendorff_alpha": {"low": alpha.low, "high": alpha.high},
        },
        "cohen_kappa": summarise_pairs(results.pair_measures.cohen_kappa),
        "boundary_types": results.boundary_types,
        "phrase_lengths": results.phrase_lengths,
        "reliability": results.reliability,
        "groups": results.groups,
    }
    return to_plain(figures) | {"by_listener": describe_listeners(results), "words": describe_words(results)}


def _to_rows(columns: dict[str, list]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def describe_words(results: Results) -> list[dict[str, Any]]:
    """A row per slot. `share` is the majority's own: weighted, with "maybe" read as the settings say."""
    matrix, share, posterior = results.panel.matrix, results.majority.share, results.em.posterior
    votes = matrix.answered.sum(axis=0)
    sure, maybe = ((matrix.votes == level.value).sum(axis=0) for level in (Vote.SURE, Vote.MAYBE))
    return _to_rows(
        {
            "item": [slot.item for slot in matrix.slots],
            "word_index": [slot.word_index for slot in matrix.slots],
            "word": [slot.word for slot in matrix.slots],
            "votes": votes.tolist(),
            "sure": to_plain(ratio(sure, votes)),
            "maybe": to_plain(ratio(maybe, votes)),
            "share": to_plain(share),
            "majority": _blank_unknown(results.majority.marks, share),
            "posterior": to_plain(posterior),
            "em": _blank_unknown(results.em.marks, posterior),
            "pause_s": [results.panel.pauses_s.get((slot.item, slot.word_index)) for slot in matrix.slots],
        }
    )


def describe_listeners(results: Results) -> list[dict[str, Any]]:
    """A row per listener. Kappa, A1 and A2 are means over the pairs that the listener is in."""
    matrix, measures = results.panel.matrix, results.pair_measures
    votes = matrix.answered.sum(axis=1)
    columns = {
        "listener": matrix.listeners,
        "votes": votes,
        "marking_rate": ratio(find_marks(matrix, results.settings.maybe).sum(axis=1), votes),
        "maybe_rate": ratio((matrix.votes == Vote.MAYBE.value).sum(axis=1), votes),
        "sensitivity": results.em.sensitivity,
        "specificity": results.em.specificity,
        "cohen_kappa": known_mean(measures.cohen_kappa, axis=1),
        "a1": known_mean(measures.a1, axis=1),
        "a2": known_mean(measures.a2, axis=1),
        "weight": results.weights,
    }
    return _to_rows(to_plain(columns))


def describe_heat_map(results: Results) -> dict[str, Any]:
    """The pairwise measures in cluster order.

    A large panel would have more cells than a screen has dots, so there a cell is the mean over blocks of
    `block` neighbouring listeners.
    """
    measures = results.pair_measures
    order = cluster_listeners(measures.cohen_kappa)
    block = max(1, math.ceil(len(order) / HEAT_MAP_SIDE))
    side = math.ceil(len(order) / block)
    names = [results.panel.matrix.listeners[row] for row in order]
    labels = [", ".join(names[start : start + block]) for start in range(0, len(names), block)]
    cells = {}
    for name, values in vars(measures).items():
        padded = np.pad(values[np.ix_(order, order)], (0, side * block - len(order)), constant_values=np.nan)
        blocks = padded.reshape(side, block, side, block).swapaxes(1, 2).reshape(side, side, block * block)
        cells[name] = to_plain(known_mean(blocks, axis=2).round(3))
    return {"labels": labels, "block": block, **cells}

"""Do groups of listeners differ? A questionnaire answer splits the panel, and permutations test the split."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from analysis.votes.arrays import Floats, known_mean, ratio
from analysis.votes.coefficients import measure_agreement
from analysis.votes.majority import Maybe, find_marks
from analysis.votes.pairs import PairAgreement, compare_pairs
from listening.matrix import VoteMatrix

PERMUTATIONS = 1999
MIN_GROUP = 2
_MOST_GROUPS = 8
_NUMBER = re.compile(r"-?\d{1,9}([.,]\d+)?")


@dataclass(frozen=True)
class Group:
    answer: str
    listeners: int
    fleiss_kappa: float
    means: dict[str, float]  # marking_rate over listeners; cohen_kappa, a1, a2 and a2_m3 over pairs.


@dataclass(frozen=True)
class GroupComparison:
    groups: list[Group]
    left_out: int  # Listeners with no answer, or with one that is too rare to make a group.
    p_values: dict[str, float]  # For a difference between the groups' means, by the same names.
    # Mean Cohen's kappa of pairs inside a group and across groups. Groups that mark other words differ here.
    kappa_within: float
    kappa_between: float
    p_within_above_between: float
    permutations: int


def unify_spellings(answers: Mapping[str, str]) -> dict[str, str]:
    """Answers that differ only in case or spacing take their commonest spelling, and so are one level in R."""
    tidied = {listener: " ".join(answer.split()) for listener, answer in answers.items()}
    alike = defaultdict(list)
    for text in tidied.values():
        alike[text.casefold()].append(text)
    commonest = {key: mode(texts) for key, texts in alike.items()}
    return {listener: commonest[text.casefold()] for listener, text in tidied.items()}


def split_listeners(listeners: Sequence[str], answers: Mapping[str, str]) -> dict[str, list[int]]:
    """Row numbers by answer, largest group first.

    Case and spacing do not matter. Numbers with many values, such as ages, are split at their median.
    Answers too rare for a group of their own are pooled.
    """
    unified = unify_spellings({name: answers.get(name, "") for name in listeners})
    given = {row: unified[name] for row, name in enumerate(listeners) if unified[name]}
    alike = defaultdict(list)
    for row, text in given.items():
        alike[text].append(row)
    numbers = {row: float(text.replace(",", ".")) for row, text in given.items() if _NUMBER.fullmatch(text)}
    if len(alike) > _MOST_GROUPS and len(numbers) >= 0.9 * len(given):
        median = np.median(list(numbers.values()))
        groups = {
            f"up to {median:g}": [row for row, number in numbers.items() if number <= median],
            f"over {median:g}": [row for row, number in numbers.items() if number > median],
        }
    else:
        ranked = sorted(alike.values(), key=len, reverse=True)
        common = [rows for rows in ranked[:_MOST_GROUPS] if len(rows) >= MIN_GROUP]
        groups = {given[rows[0]]: rows for rows in common}
        groups["(other answers)"] = sorted(row for rows in ranked[len(common) :] for row in rows)
    return {answer: rows for answer, rows in groups.items() if len(rows) >= MIN_GROUP}


def compare_groups(
    matrix: VoteMatrix,
    answers: Mapping[str, str],
    *,
    maybe: Maybe | str = Maybe.MARK,
    pairs: PairAgreement | None = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> GroupComparison | None:
    """Compare the groups that `answers` (listener -> answer) make; None if there are not two of them.

    Listeners, not pairs or votes, are reassigned at random. The statistic is the variance of the groups'
    means, weighted by size, which for two groups is a two-sided test of their difference. Pass `pairs` if
    `compare_pairs` has been run already.
    """
    split = split_listeners(matrix.listeners, answers)
    if len(split) < 2:
        return None
    rows, sizes = np.concatenate(list(split.values())), np.array([len(members) for members in split.values()])
    # Row 0 is the real assignment, which the p values count as one of the possible ones.
    labels = np.tile(np.repeat(np.arange(len(split)), sizes), (permutations + 1, 1))
    labels[1:] = np.random.default_rng(seed).permuted(labels[1:], axis=1)

    pairs = pairs or compare_pairs(matrix)
    kappa = pairs.under(maybe).cohen_kappa
    measures = {"cohen_kappa": kappa, "a1": pairs.m1.a1, "a2": pairs.m1.a2, "a2_m3": pairs.m3.a2}
    sums = {name: _sum_within(values[np.ix_(rows, rows)], labels) for name, values in measures.items()}
    rates = ratio(find_marks(matrix, maybe).sum(axis=1), matrix.answered.sum(axis=1))[rows]
    means = {
        "marking_rate": np.stack(
            [known_mean(np.where(labels == g, rates, np.nan), 1) for g in range(len(split))]
        )
    }
    means |= {name: ratio(*pair_sums) for name, pair_sums in sums.items()}

    grouped = kappa[np.ix_(rows, rows)]
    inside, pairs_inside = sums["cohen_kappa"].sum(axis=1)
    within = ratio(inside, pairs_inside)
    between = ratio(np.nansum(grouped) - inside, np.sum(~np.isnan(grouped)) - pairs_inside)
    groups = [
        Group(
            answer,
            len(members),
            measure_agreement(matrix.select_listeners(members), maybe=maybe, resamples=0).fleiss_kappa.value,
            {name: float(values[number, 0]) for name, values in means.items()},
        )
        for number, (answer, members) in enumerate(split.items())
    ]
    return GroupComparison(
        groups,
        left_out=len(matrix.listeners) - len(rows),
        p_values={name: _p_value(_spread(values, sizes)) for name, values in means.items()},
        kappa_within=float(within[0]),
        kappa_between=float(between[0]),
        p_within_above_between=_p_value(within - between),
        permutations=permutations,
    )


def _sum_within(values: Floats, labels: NDArray[np.int_]) -> Floats:
    """(2, groups, assignments): the sum and the number of the known values of pairs inside each group."""
    known, filled = ~np.isnan(values), np.nan_to_num(values)
    complete = known.sum() == len(known) * (len(known) - 1)
    by_group = []
    for group in range(labels.max() + 1):
        member = (labels == group).astype(float)
        size = member.sum(axis=1)
        pairs = size * (size - 1) if complete else np.einsum("al,al->a", member @ known, member)
        by_group.append([np.einsum("al,al->a", member @ filled, member), pairs])
    return np.array(by_group).swapaxes(0, 1)


def _spread(means: Floats, sizes: NDArray[np.int_]) -> Floats:
    """The weighted SD of the groups' means, for each assignment. A group without a mean takes no part."""
    weights = np.where(np.isnan(means), 0, sizes[:, None])
    centre = ratio(np.nansum(weights * means, axis=0), weights.sum(axis=0))
    variance = ratio(np.nansum(weights * (means - centre) ** 2, axis=0), weights.sum(axis=0))
    return np.where(np.count_nonzero(weights, axis=0) >= 2, np.sqrt(variance), np.nan)


def _p_value(statistics: Floats) -> float:
    """The share of assignments at least as extreme as the first, the real one."""
    if np.isnan(statistics[0]):
        return np.nan
    return float(np.mean(statistics[~np.isnan(statistics)] >= statistics[0] - 1e-12))

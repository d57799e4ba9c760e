"""Checks on how one person took the test, from the server's own clock and logs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from listening.screening.flags import Check, Flag

# Players end a little early and servers' clocks differ a little.
TIME_SHARE = 0.9
TIME_SLACK_S = 0.5
# A listener should agree with themselves at least as well as two listeners do with each other.
SOUND_KAPPA = 0.5
INCONSISTENT_KAPPA = 0.2
INCONSISTENT_EVIDENCE = 3.5
FEW_REPEATED_SLOTS = 30
TOO_FEW_REPEATS = "Too little evidence: too few words were repeated to judge consistency."


class TrialLog(NamedTuple):
    """One answered trial. Times are seconds on the server's clock."""

    required_s: float  # The audio's length times the plays that the study requires.
    fetched_s: float | None  # The first request for its audio.
    received_s: float


@dataclass
class Behaviour:
    """What was logged about one person. Marks are strings with a digit a slot: 0 none, 1 maybe, 2 sure."""

    started_s: float | None = None
    trials: list[TrialLog] = field(default_factory=list)  # In the order taken.
    attention: list[tuple[str, str]] = field(default_factory=list)  # Marks asked for, and marks given.
    repeats: list[tuple[str, str]] = field(default_factory=list)  # Marks the first and the second time.
    headphones_passed: bool | None = None


def screen_behaviour(behaviour: Behaviour) -> tuple[list[Flag], str | None]:
    """The person's flags, and a sentence if there was too little evidence for one of the checks."""
    inconsistent, doubt = _check_repeats(behaviour.repeats)
    flags = [
        _check_fetches(behaviour.trials),
        _check_time(behaviour.trials, behaviour.started_s),
        _check_attention(behaviour.attention),
        inconsistent,
    ]
    if behaviour.headphones_passed is False:
        reason = "Failed the headphone check, as some people do even with headphones on."
        flags.append(Flag(Check.HEADPHONES, reason))
    return [flag for flag in flags if flag], doubt


def _check_fetches(trials: Sequence[TrialLog]) -> Flag | None:
    unheard = sum(trial.fetched_s is None or trial.fetched_s > trial.received_s for trial in trials)
    if not unheard:
        return None
    return Flag(
        Check.AUDIO_NOT_FETCHED,
        f"Answered {unheard} of {len(trials)} recordings before their browser had asked for the audio, "
        "so cannot have heard them.",
    )


def _check_time(trials: Sequence[TrialLog], started_s: float | None) -> Flag | None:
    """Find the run of trials whose audio fits worst between its first fetch and its last answer.

    Preloading only makes a fetch earlier and a queue only makes an answer later, so neither can count
    against anyone. Since every run is tried, a long break buys no credit for a rush after it.
    """
    if not trials:
        return None
    required_s, fetched_s, received_s = np.array(trials, float).T
    earliest_s = np.fmax(fetched_s, np.nan if started_s is None else started_s)
    earliest_s[~(fetched_s <= received_s)] = -np.inf if started_s is None else started_s
    heard_s = TIME_SHARE * np.concatenate([[0], required_s.cumsum()])
    offsets_s = earliest_s - heard_s[:-1]
    shortfalls_s = np.maximum.accumulate(offsets_s) + heard_s[1:] - received_s
    last = int(shortfalls_s.argmax())
    if shortfalls_s[last] <= TIME_SLACK_S:
        return None
    first = int(offsets_s[: last + 1].argmax())
    run = "a recording" if first == last else f"{last - first + 1} recordings in a row"
    return Flag(
        Check.TOO_FAST,
        f"Answered {run} within {max(received_s[last] - earliest_s[first], 0):,.1f} s by the server's clock, "
        f"though the listening alone takes {required_s[first : last + 1].sum():,.1f} s.",
    )


def _check_attention(attention: Sequence[tuple[str, str]]) -> Flag | None:
    failed = [(asked, given) for asked, given in attention if asked != given]
    if not failed:
        return None
    reason = f"Failed {len(failed)} of {len(attention)} attention checks, which say what to mark"
    if all(asked.replace("1", "2") == given.replace("1", "2") for asked, given in failed):
        reason += " (the place was right, but sure and maybe were mixed up)"
    return Flag(Check.ATTENTION, f"{reason}.")


def _check_repeats(repeats: Sequence[tuple[str, str]]) -> tuple[Flag | None, str | None]:
    if not repeats:
        return None, None
    first, second = (np.array(list("".join(marks))) != "0" for marks in zip(*repeats, strict=True))
    counts = np.bincount(first.astype(int) + second, minlength=3)  # Marked never, once and both times.
    rate = (first.mean() + second.mean()) / 2
    if 0 < rate < 1:
        spread = rate * (1 - rate)
        chance = np.array([(1 - rate) ** 2, 2 * spread, rate**2])
        sound = chance + SOUND_KAPPA * spread * np.array([1, -2, 1])
        kappa = 1 - counts[1] / len(first) / chance[1]
        if kappa < INCONSISTENT_KAPPA and counts @ np.log(chance / sound) > INCONSISTENT_EVIDENCE:
            reason = (
                f"Marks repeated recordings differently the second time: of {counts[1:].sum()} words marked "
                f"either time, {counts[2]} were marked both times, which chance would explain (kappa {kappa:.2f})."
            )
            return Flag(Check.INCONSISTENT, reason), None
    if len(first) < FEW_REPEATED_SLOTS:
        return None, TOO_FEW_REPEATS
    return None, None

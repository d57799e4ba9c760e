import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from listening.screening import Check
from listening.screening.behaviour import TIME_SHARE, TIME_SLACK_S, Behaviour, TrialLog, screen_behaviour
from listening.screening.entries import flag_shared_browsers, note_shared_networks
from listening.screening.simulation import simulate_panel


def checks(**logged):
    return [flag.check for flag in screen_behaviour(Behaviour(**logged))[0]]


def take_trials(lengths_s, spent_s, preloaded=1, delays_s=None):
    ends_s = np.cumsum(spent_s)
    starts_s = ends_s - spent_s
    received_s = np.maximum.accumulate(ends_s + (delays_s or 0))
    return [
        TrialLog(length_s, starts_s[max(trial - preloaded, 0)], received_s[trial])
        for trial, length_s in enumerate(lengths_s)
    ]


@given(
    st.lists(st.tuples(st.floats(0.3, 60), st.floats(0, 5), st.sampled_from([0, 0, 0, 900])), min_size=1),
    st.integers(0, 5),
)
def test_preloading_and_a_queue_that_empties_in_a_burst_are_never_flagged(trials, preloaded):
    lengths_s, thinking_s, offline_s = map(list, zip(*trials, strict=True))
    logs = take_trials(lengths_s, np.add(lengths_s, thinking_s), preloaded, offline_s)
    assert checks(started_s=0, trials=logs) == []


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 12)), min_size=1, max_size=12), st.integers(0, 3))
def test_time_check_equals_trying_every_run_of_trials(trials, preloaded):
    lengths_s, spent_s = np.array(trials).T
    logs = take_trials(lengths_s + 0.013, spent_s, preloaded)
    rushed = any(
        TIME_SHARE * sum(log.required_s for log in logs[first : last + 1]) - TIME_SLACK_S
        > logs[last].received_s - logs[first].fetched_s
        for first, last in itertools.combinations_with_replacement(range(len(logs)), 2)
    )
    assert checks(trials=logs) == [Check.TOO_FAST] * rushed


def test_a_long_break_buys_no_credit_for_a_rush():
    logs = take_trials([4] * 30, [6] * 9 + [86_400] + [1] * 20, preloaded=4)
    (flag,), _ = screen_behaviour(Behaviour(0, logs))
    assert flag.reason == (
        "Answered 16 recordings in a row within 20.0 s by the server's clock, "
        "though the listening alone takes 64.0 s."
    )


def test_audio_fetched_late_or_never_is_flagged_without_a_charge_of_rushing():
    logs = [TrialLog(3, 0, 5), TrialLog(3, None, 10), TrialLog(3, 500, 15), TrialLog(3, 15, 20)]
    (flag,), _ = screen_behaviour(Behaviour(0, logs))
    assert flag.check == Check.AUDIO_NOT_FETCHED
    assert "2 of 4" in flag.reason


def test_a_script_that_fetches_nothing_is_also_timed_from_its_start():
    logs = [TrialLog(3, None, 100 + trial / 10) for trial in range(5)]
    assert checks(started_s=100, trials=logs) == [Check.AUDIO_NOT_FETCHED, Check.TOO_FAST]


def test_attention_checks_must_be_marked_exactly_as_asked():
    assert checks(attention=[("0020", "0020")]) == []
    (extra,), _ = screen_behaviour(Behaviour(attention=[("0020", "2020"), ("100", "100")]))
    (level,), _ = screen_behaviour(Behaviour(attention=[("0020", "0010")]))
    assert extra.reason == "Failed 1 of 2 attention checks, which say what to mark."
    assert "mixed up" in level.reason


def test_repeats_tell_random_clickers_from_listeners():
    random = np.random.default_rng(0)

    def flagged(first, second):
        return bool(checks(repeats=[("".join(map(str, first)), "".join(map(str, second)))]))

    # Two simulated listeners stand in for one heard twice, which understates a person's consistency.
    sound = [flagged(*simulate_panel(2, 5, seed).matrix.votes) for seed in range(300)]
    clickers = [flagged(*(2 * (random.random((2, 53)) < 0.3))) for _ in range(300)]
    assert np.mean(sound) <= 0.03
    assert np.mean(clickers) >= 0.65


def test_one_short_repeat_is_too_little_evidence():
    flags, doubt = screen_behaviour(Behaviour(repeats=[("00200000", "00002000")]))
    assert flags == []
    assert doubt.startswith("Too little evidence")


def test_only_a_failed_headphone_check_is_flagged():
    assert [checks(headphones_passed=passed) for passed in (True, None, False)] == [
        [],
        [],
        [Check.HEADPHONES],
    ]


def test_both_entries_from_one_browser_are_flagged_and_unknown_browsers_are_not():
    flags = flag_shared_browsers({"L1": "a", "L2": "b", "L3": "a", "L4": "", "L5": ""})
    assert {listener: flag.partner for listener, flag in flags.items()} == {"L1": "L3", "L3": "L1"}


def test_a_whole_class_on_one_network_gets_a_short_remark():
    notes = note_shared_networks({f"L{number}": "campus" for number in range(30)})
    assert "L0, L2, L3 and 26 more" in notes["L1"]

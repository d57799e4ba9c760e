"""Participants take a real study over HTTP, on a clock that the test moves."""

from datetime import timedelta

import pytest
from django.utils import timezone

from analysis.review.decisions import decide
from analysis.review.flags import count_unreviewed, screen_study
from analysis.review.models import Assessment, Comparison, Subject
from analysis.review.tasks import request_comparison, request_screening
from listening.erasure import erase_participant
from listening.models import TrialKind
from tests.listening.factories import make_study, row_of, visitor

LENGTH_S = 4


@pytest.fixture
def wait(monkeypatch):
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[-1])
    return lambda seconds: now.append(now[-1] + timedelta(seconds=seconds))


def open_test(project, **settings):
    text = "When the rain stopped, we all walked home, and made some tea, before it got dark."
    study = make_study(project, [text] * 8, attention_trials=2, repeated_trials=2, **settings)
    study.items.update(duration_s=LENGTH_S)
    return study


def take(
    study, wait, *, spent_s=LENGTH_S, hear=True, attentive=True, consistent=True, offline=False, query=""
):
    listener = visitor(study, query).start()
    stored = {trial.position: trial for trial in row_of(listener).trials.all()}
    trials, queue = list(listener.trials()), []
    for index, trial in enumerate(trials):
        for ahead in trials[index + 2 if index else 0 : index + 3] if hear else ():
            listener.hear(ahead)
        wait(spent_s)
        row = stored[trial["position"]]
        beat = "0200" if row.kind == TrialKind.REPEAT and not consistent else "0002"
        marks = {one["layer"]: (beat * 4)[: one["slots"]] for one in trial["passes"]}
        if row.kind == TrialKind.ATTENTION and attentive:
            marks = dict.fromkeys(marks, row.expected_marks)
        queue.append(listener.make_answer(trial, marks=marks))
        while queue and (not offline or trial is trials[-1]):
            assert listener.send(queue.pop(0)).status_code == 201
    return listener


def checks_of(listener):
    person = row_of(listener)
    screen_study(person.study)
    return [flag["check"] for flag in Assessment.objects.get(participant=person).flags]


@pytest.mark.parametrize(
    ("conduct", "checks"),
    [
        ({}, []),
        ({"offline": True}, []),
        ({"hear": False}, ["audio_not_fetched"]),
        ({"spent_s": 1}, ["too_fast"]),
        ({"attentive": False}, ["attention"]),
        ({"consistent": False}, ["inconsistent"]),
    ],
)
def test_suspect_answers_are_stored_and_flagged_whatever_the_browser_claims(project, wait, conduct, checks):
    listener = take(open_test(project), wait, **conduct)
    assert checks_of(listener) == checks
    assert row_of(listener).answers.count() == 12
    visitor(row_of(listener).study).visit().submit(consent="yes")
    assert checks_of(listener) == checks


@pytest.mark.parametrize(("plays", "checks"), [(4, []), (2, ["too_fast"])])
def test_every_required_play_of_both_passes_takes_time(project, wait, plays, checks):
    study = open_test(project, task="both", min_plays=2)
    assert checks_of(take(study, wait, spent_s=plays * LENGTH_S)) == checks


@pytest.mark.parametrize(("shared_computers", "checks"), [(False, ["entered_twice"]), (True, [])])
def test_a_second_id_in_one_browser_is_flagged_but_one_network_is_not(
    project, wait, shared_computers, checks
):
    study = open_test(project, recruitment="other", shared_computers=shared_computers)
    first, classmate = visitor(study, "?id=first").start(), visitor(study, "?id=classmate").start()
    second = visitor(study, "?id=second")
    second.session = first.session
    second.start()
    assert [checks_of(one) for one in (first, second, classmate)] == [checks, checks, []]


def test_a_persons_page_shows_attention_checks_and_repeats(project, wait, owner_client):
    study = open_test(project)
    person = row_of(take(study, wait, attentive=False, consistent=False))
    page = owner_client.get(f"/projects/{project.pk}/studies/{study.pk}/review/{person.pk}/")
    trials = page.context["trials"]
    assert sorted(trial.beside_label for trial in trials if not trial.number) == 2 * ["Asked for"] + 2 * [
        "First time"
    ]
    assert [trial.number for trial in trials if trial.number] == list(range(1, 9))
    assert page.text.count(">Failed<") == 2


def test_a_new_answer_makes_the_screening_out_of_date_and_a_decision_does_not(project, owner):
    study = make_study(project)
    listener = visitor(study).start()
    screen_study(study)
    decide(study, [row_of(listener).pk], Subject.USE, False, owner)
    assert request_screening(study).job is None
    listener.answer(1)
    assert request_screening(study).job is not None


def test_withdrawing_drops_at_once_all_that_was_worked_out_from_a_person(study, owner, run_jobs):
    copier = study.participants.get(code="C003")
    decide(study, [copier.pk], Subject.PAY, True, owner, note="Wrote to us from home")
    request_comparison(study)
    run_jobs()
    assert Comparison.objects.exists()
    erase_participant(copier, owner)
    assert not Comparison.objects.exists()
    assert "C003" not in repr(list(Assessment.objects.values_list("participant__code", "flags")))
    assert count_unreviewed(study) == 2
    assert list(copier.decisions.values_list("value", "note")) == [(None, "They withdrew."), (True, "")]

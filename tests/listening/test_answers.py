import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from listening import answers
from listening.answers import AnswerRefusedError, Submission
from listening.erasure import erase_participant
from listening.models import Answer
from listening.studies import close_study
from tests.listening.factories import make_study, row_of, visitor
from workspace.models import Job


@pytest.fixture
def study(project):
    return make_study(project, ["One two three four."] * 3, max_plays=2)


@pytest.fixture
def listener(study):
    return visitor(study).start()


def first_answer(listener, **changes):
    return listener.make_answer(listener.page["trials"][0], **{"marks": {"boundary": "021"}} | changes)


def test_an_answer_is_stored_with_its_plays_and_times(listener):
    listener.hear(listener.page["trials"][0])
    response = listener.send(first_answer(listener, plays={"boundary": 2}, time_ms=4321))
    assert (response.status_code, response.json()["answered"]) == (201, 1)
    stored = Answer.objects.get()
    assert (stored.boundary_marks, stored.plays, stored.time_ms, stored.audio_fetched) == (
        "021",
        2,
        4321,
        True,
    )
    assert row_of(listener).trials_started_at <= stored.trial.audio_fetched_at <= stored.received_at


def test_an_answer_costs_one_read_and_one_insert(listener, django_assert_num_queries):
    jobs = Job.objects.count()
    with django_assert_num_queries(2):
        response = listener.send(first_answer(listener))
    assert (response.status_code, Job.objects.count()) == (201, jobs)
    assert "sessionid" not in listener.session.cookies


def test_sending_again_stores_nothing_and_the_first_answer_stays(listener):
    listener.send(first_answer(listener))
    assert listener.send(first_answer(listener)).json() == {
        "answered": 1,
        "created": False,
        "conflict": False,
    }
    assert listener.send(first_answer(listener, marks={"boundary": "222"})).json()["conflict"]
    assert Answer.objects.get().boundary_marks == "021"


def test_the_last_answer_finishes_the_test_and_can_be_sent_again(listener):
    *_, last = listener.finish()
    assert row_of(listener).status == "finished"
    assert row_of(listener).finished_at == Answer.objects.latest("id").received_at
    assert listener.send(last).status_code == 200
    assert listener.send({**last, "position": 3}).status_code == 400


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"marks": {"boundary": "02"}}, 400),
        ({"marks": {"boundary": "0210"}}, 400),
        ({"marks": {"boundary": "023"}}, 400),
        ({"marks": {"boundary": "02\n"}}, 400),
        ({"marks": {"boundary": [0, 2, 1]}}, 400),
        ({"marks": {"boundary": "021", "prominence": "0000"}}, 400),
        ({"marks": {}}, 400),
        ({"plays": {"boundary": 0}}, 400),
        ({"plays": {"boundary": 3}}, 400),
        ({"plays": {"boundary": True}}, 400),
        ({"time_ms": -1}, 400),
        ({"position": 10**30}, 400),
        ({"position": 1}, 409),
        ({"participant": "L999"}, 403),
    ],
)
def test_the_server_checks_every_rule_that_the_page_does(listener, changes, status):
    assert listener.send(first_answer(listener, **changes)).status_code == status
    assert not Answer.objects.exists()


def test_an_answer_needs_the_csrf_token_the_cookie_and_json(listener, study):
    body = json.dumps(first_answer(listener))
    assert (
        listener.session.post(listener.page["urls"]["answers"], body, "application/json").status_code == 403
    )
    assert visitor(study).visit().post("answers/", body).status_code == 403
    assert listener.post("answers/", b"\xff{").status_code == 400
    assert not Answer.objects.exists()


def test_a_key_is_good_for_its_own_study_only(listener, project):
    other = visitor(make_study(project)).visit()
    other.session.cookies["juncture_key"] = listener.page["key"]
    assert other.send(first_answer(listener)).status_code == 403


def test_trials_wait_for_the_steps_before_them(study):
    early = visitor(study).start(until="tutorial")
    answer = {"position": 0, "marks": {"boundary": "000"}, "plays": {"boundary": 1}, "time_ms": 1}
    assert early.send(answer).status_code == 403
    assert early.get("trials/").status_code == 403
    assert early.get(f"audio/{row_of(early).trials.first().pk}/").status_code == 403


def test_a_prominence_pass_has_a_mark_for_the_last_word_too(project):
    listener = visitor(make_study(project, ["One two three."], task="both", min_plays=2)).start()
    (trial,) = listener.page["trials"]
    assert [(one["layer"], one["slots"]) for one in trial["passes"]] == [("boundary", 2), ("prominence", 3)]
    assert (
        listener.send(listener.make_answer(trial, plays={"boundary": 3, "prominence": 1})).status_code == 400
    )
    listener.send(listener.make_answer(trial, marks={"boundary": "10", "prominence": "002"}))
    assert Answer.objects.values_list("boundary_marks", "prominence_marks", "plays").get() == ("10", "002", 4)


def test_closing_lets_those_under_way_finish(listener, study):
    close_study(study)
    assert len(listener.finish()) == 3
    assert study.texts["closed"] in visitor(study).visit().html


def test_stopping_still_takes_the_answers_that_waited_in_a_queue(listener, study):
    heard, unheard, _ = listener.page["trials"]
    listener.hear(heard)
    close_study(study, let_finish=False)
    assert listener.get(unheard["audio"]).status_code == 410
    assert listener.send(listener.make_answer(heard)).status_code == 201
    assert listener.send(listener.make_answer(unheard)).status_code == 410
    assert study.texts["closed"] in listener.visit().html


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("rival", "status", "stored"), [("copy", 200, 1), ("erasure", 410, 0)])
def test_what_slips_in_between_the_read_and_the_insert_is_noticed(
    listener, monkeypatch, rival, status, stored
):
    check = answers._check_trial

    def check_then_lose_the_race(context, submission):
        monkeypatch.setattr(answers, "_check_trial", check)
        if rival == "copy":
            listener.send(first_answer(listener))
        else:
            erase_participant(row_of(listener))

    monkeypatch.setattr(answers, "_check_trial", check_then_lose_the_race)
    assert listener.send(first_answer(listener)).status_code == status
    assert Answer.objects.count() == stored


_scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text("012x", max_size=4)
_values = _scalars | st.dictionaries(st.sampled_from(["boundary", "x"]), _scalars) | st.lists(_scalars)


@given(_values | st.fixed_dictionaries(dict.fromkeys(["position", "marks", "plays", "time_ms"], _values)))
def test_any_json_is_either_a_submission_or_a_clear_refusal(data):
    try:
        submission = Submission.parse(data)
    except AnswerRefusedError as error:
        assert error.status == 400
    else:
        assert submission.position >= 0 and set("".join(submission.marks.values())) <= set("012")

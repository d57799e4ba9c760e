import json
import logging
from datetime import timedelta

import pytest
from django.core import serializers
from django.utils import timezone

from listening import admission, headphones
from listening.models import Answer, Participant, Trial
from listening.studies import update_study
from tests.listening.factories import make_study, row_of, visitor

PROLIFIC = "?PROLIFIC_PID=5f3a&STUDY_ID=77&SESSION_ID=s1"
SONA_URL = "https://school.example.org/webstudy_credit.aspx?experiment_id=7&credit_token=abc&survey_code=XXXX"


def test_looking_at_the_link_stores_nothing(project):
    assert visitor(make_study(project)).visit().step == "consent"
    assert not Participant.objects.exists()


def test_a_draft_lets_nobody_in(project):
    study = make_study(project, is_open=False)
    listener = visitor(study).visit().submit(consent="yes")
    assert study.texts["not_open"] in listener.html
    assert not Participant.objects.exists()


def test_consent_keeps_the_text_that_was_shown(project):
    study = make_study(project, reworded_texts={"consent_text": "First wording."})
    early, slow = visitor(study).start(), visitor(study).visit()
    update_study(study, reworded_texts={"consent_text": "Second wording."})
    assert "Second wording." in slow.submit(consent="yes").html
    assert slow.step == "consent"
    slow.submit(consent="yes")
    assert [row_of(one).consent_text for one in (early, slow)] == ["First wording.", "Second wording."]
    assert timezone.now() - row_of(early).consent_at < timedelta(minutes=5)


def test_a_double_click_on_consent_makes_one_participant(project):
    listener = visitor(make_study(project)).visit()
    form = dict(listener.hidden)
    listener.submit(consent="yes")
    del listener.session.cookies["juncture_key"]  # The second request left before the first came back.
    listener.submit(listener.link, **form, consent="yes")
    assert Participant.objects.count() == 1


def test_no_step_can_be_skipped(project):
    listener = visitor(make_study(project)).start(until="questionnaire")
    assert listener.submit(step="tutorial").step == "questionnaire"
    assert listener.submit(native_language="  ", phonetic_education="no").response.status_code == 400
    assert listener.submit(native_language="Czech", phonetic_education="no").step == "volume"
    assert listener.submit().step == "volume"


def test_the_researchers_own_questions_are_asked_and_checked(project):
    questions = "Hand? | left | right\nRemarks (optional)"
    study = make_study(project, extra_questions=questions, ask_native_language=False)
    listener = visitor(study).start(until="questionnaire")
    assert listener.submit(phonetic_education="yes", question_2="both").response.status_code == 400
    listener.submit(phonetic_education="yes", question_2="left")
    assert row_of(listener).questionnaire == {"phonetic_education": "yes", "Hand?": "left"}


def choose(listener, method, *, right):
    seed, attempt = row_of(listener).seed, int(listener.hidden["attempt"])
    targets = [headphones.find_target(method, seed, attempt, trial) for trial in range(6)]
    return {f"choice_{trial}": target if right else target % 3 + 1 for trial, target in enumerate(targets)}


def test_failing_the_headphone_check_is_only_noted_by_default(project):
    listener = visitor(make_study(project, headphone_check="woods")).start(until="headphones")
    stimulus = b"".join(listener.get("sound/?name=headphones-0-3").streaming_content)
    assert stimulus == headphones.make_stimulus("woods", row_of(listener).seed, 0, 3)
    assert str(row_of(listener).seed) not in listener.html
    assert listener.submit(**choose(listener, "woods", right=False)).step == "tutorial"
    assert (row_of(listener).headphones_passed, row_of(listener).headphone_scores) == (False, [0])


@pytest.mark.parametrize(("right", "status"), [(True, "active"), (False, "screened_out")])
def test_a_required_headphone_check_gives_a_second_attempt(project, right, status):
    settings = {"headphones_required": True, "recruitment": "prolific", "screened_out_code": "OUT"}
    listener = visitor(make_study(project, headphone_check="milne", **settings), PROLIFIC).start("headphones")
    wrong = choose(listener, "milne", right=False)
    listener.submit(**wrong).submit(**wrong, attempt="0")  # A double click uses one attempt.
    listener.submit(**choose(listener, "milne", right=right))
    assert (row_of(listener).status, row_of(listener).headphone_scores) == (status, [0, 6 * right])
    assert ("complete?cc=OUT" in listener.html) == (not right)
    assert row_of(listener).study.completion_code not in listener.html


def test_prolific_ids_are_kept_and_the_end_leads_back(project):
    study = make_study(project, recruitment="prolific", completion_code="C1A2")
    listener = visitor(study, PROLIFIC).start()
    assert "C1A2" not in listener.html
    listener.finish()
    assert 'href="https://app.prolific.com/submissions/complete?cc=C1A2"' in listener.html
    assert row_of(listener).platform_id == "5f3a"
    assert row_of(listener).platform_details == {"STUDY_ID": "77", "SESSION_ID": "s1"}


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=", "?PROLIFIC_PID={{%25PROLIFIC_PID%25}}"])
def test_a_platforms_study_needs_an_id(project, query):
    study = make_study(project, recruitment="prolific")
    assert study.texts["id_missing"] in visitor(study, query).visit().submit(consent="yes").html
    assert not Participant.objects.exists()


def test_prolifics_link_resumes_on_another_device(project):
    study = make_study(project, recruitment="prolific")
    visitor(study, PROLIFIC).start().answer(2)
    assert visitor(study, PROLIFIC).visit().page["answered"] == 2
    assert study.texts["already_started"] in visitor(study, "?PROLIFIC_PID=5f3a").visit().html
    assert Participant.objects.count() == 1


def test_sona_gets_its_survey_code_back_but_the_code_opens_nobodys_test(project):
    study = make_study(project, recruitment="sona", return_url=SONA_URL)
    listener = visitor(study, "?id=30039").start()
    listener.finish()
    assert SONA_URL.replace("XXXX", "30039").replace("&", "&amp;") in listener.html
    assert "key" not in visitor(study, "?id=30039").visit().page
    assert listener.visit().page["code"] == "L001"


def test_another_platforms_address_is_filled_in(project):
    settings = {
        "id_parameter": "worker",
        "completion_code": "OK",
        "return_url": "https://example.org/{code}?w={id}",
    }
    listener = visitor(make_study(project, recruitment="other", **settings), "?worker=a%26b").start()
    listener.finish()
    assert "https://example.org/OK?w=a%26b" in listener.html


def test_an_invitation_admits_one_participant(project):
    study = make_study(project, recruitment="invitation")
    (invited,) = admission.invite(study, ["someone@example.org"])
    assert study.texts["invitation_needed"] in visitor(study).visit().submit(consent="yes").html
    first = visitor(study).resume(invited.key)
    assert first.step == "consent"
    first.start().answer(1)
    assert visitor(study).resume(invited.key).page["answered"] == 1
    assert (Participant.objects.count(), Trial.objects.count()) == (1, 3)


def test_the_cap_holds_for_someone_who_was_already_reading_the_consent(project):
    study = make_study(project, max_participants=1)
    slow = visitor(study).visit()
    first = visitor(study).start()
    assert study.texts["full"] in slow.submit(consent="yes").html
    assert first.visit().step == "trials"
    assert Participant.objects.count() == 1


def test_one_browser_entering_under_two_ids_leaves_a_trace(project):
    study = make_study(project, recruitment="other")
    twice, classmate = visitor(study, "?id=a").start(), visitor(study, "?id=c").start()
    twice.link = twice.link.replace("?id=a", "?id=b")
    twice.start()
    a, c, b = Participant.objects.all()
    assert (b, c) == (row_of(twice), row_of(classmate))
    assert a.browser_hash == b.browser_hash != c.browser_hash
    assert a.device_hash == c.device_hash


@pytest.mark.parametrize("shared", [True, False])
def test_only_a_shared_computer_can_be_handed_to_the_next_person(project, shared):
    listener = visitor(make_study(project, shared_computers=shared)).start()
    listener.finish()
    listener.submit("hand-over/")
    assert listener.visit().step == ("consent" if shared else None)


def test_a_flood_is_stopped_but_a_class_at_work_is_not(project, monkeypatch):
    monkeypatch.setattr(admission, "ENTRY_LIMIT", 2)
    study = make_study(project)
    for _ in range(3):
        visitor(study).start().answer(1)
    idle = [visitor(study).start("questionnaire").response.status_code for _ in range(3)]
    assert idle == [200, 200, 429]
    assert visitor(study, REMOTE_ADDR="192.0.2.9").start().step == "trials"
    Participant.objects.update(consent_at=timezone.now() - admission.ENTRY_WINDOW)
    assert visitor(study).start().step == "trials"


def test_no_address_is_stored_and_no_key_or_id_is_logged(project, caplog):
    caplog.set_level(logging.INFO, "django")
    listener = visitor(make_study(project), PROLIFIC, REMOTE_ADDR="192.0.2.77").start()
    listener.answer(1)
    listener.send({})
    listener.post("resume/", json.dumps({"key": "0" * 32}))
    rows = [*Participant.objects.all(), *Trial.objects.all(), *Answer.objects.all()]
    assert "192.0.2.77" not in serializers.serialize("json", rows)
    assert caplog.text and listener.page["key"] not in caplog.text and "5f3a" not in caplog.text
    assert row_of(listener).private_path.endswith(f"/test/#{listener.page['key']}")
    assert listener.response.headers["Referrer-Policy"] == "same-origin"
    assert "no-store" in listener.response.headers["Cache-Control"]


def test_codes_pass_over_those_that_are_taken(project):
    study = make_study(project)
    study.participants.create(code="L002", source="simulated")
    assert visitor(study).start().page["code"] == "L003"
    study.participants.create(code="L005", source="simulated")
    assert [one.code for one in admission.invite(study, ["a", "b"])] == ["L004", "L006"]

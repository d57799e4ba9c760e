import pytest
from django.core import serializers
from django.urls import reverse

from listening import panels
from listening.erasure import erase_participant
from listening.models import Answer, Participant
from listening.signals import answers_erased
from tests.listening.factories import make_study, row_of, visitor


@pytest.mark.parametrize("by_mail", [False, True])
def test_withdrawing_erases_one_persons_answers_and_identity(project, owner_client, by_mail):
    study = make_study(project)
    leaving, staying = visitor(study, "?PROLIFIC_PID=leaver").start(), visitor(study).start()
    first, *_ = leaving.finish()
    staying.finish()
    before, told = panels.fingerprint(study), []

    def listen(participant, **_):
        told.append(participant.code)

    answers_erased.connect(listen)
    if by_mail:
        url = reverse("listening:erase", args=[project.pk, study.pk, row_of(leaving).pk])
        assert "3 answers" in owner_client.get(url).text
        assert Answer.objects.count() == 6
        owner_client.post(url)
    else:
        assert "erased: 3" in leaving.visit("withdraw/").html
        leaving.submit("withdraw/")

    assert study.texts["withdrawn_text"] in leaving.visit().html
    assert (panels.load_panel(study).listeners, Answer.objects.count(), told) == (("L002",), 3, ["L001"])
    assert panels.fingerprint(study) != before
    kept = serializers.serialize("json", [row_of(leaving)])
    assert "leaver" not in kept and "Czech" not in kept and not row_of(leaving).device_hash
    assert "L001" in project.log.first().text and "3 answers" in project.log.first().text
    assert leaving.send(first).status_code == 410
    visitor(study, "?PROLIFIC_PID=leaver").start()
    assert Participant.objects.count() == 2


@pytest.mark.parametrize("by_researcher", [False, True])
def test_an_id_can_be_kept_for_payment_and_erased_later(project, owner_client, by_researcher):
    study = make_study(project, recruitment="prolific", completion_code="DONE42")
    leaving = visitor(study, "?PROLIFIC_PID=leaver&SESSION_ID=7").start()
    leaving.finish()
    study.participants.update(pay=True)
    assert 'name="keep_id" checked' in leaving.visit("withdraw/").html
    for _ in range(2):
        leaving.submit("withdraw/", keep_id="on")

    kept = row_of(leaving)
    assert (kept.status, kept.platform_id, kept.pay, kept.questionnaire) == ("withdrawn", "leaver", True, {})
    assert not Answer.objects.exists()
    assert "cc=DONE42" in leaving.html and study.texts["withdrawn_erase_id"] in leaving.html
    assert project.log.filter(text__contains="kept for payment").count() == 1

    if by_researcher:
        url = reverse("listening:erase", args=[project.pk, study.pk, kept.pk])
        assert url in owner_client.get(url.removesuffix("erase/")).text
        owner_client.post(url)
    else:
        leaving.submit("withdraw/")
    kept.refresh_from_db()
    assert (kept.platform_id, kept.platform_details, kept.pay, kept.finished_at) == ("", {}, None, None)
    assert "DONE42" not in leaving.visit().html


def test_a_guessed_id_does_not_reach_one_that_is_kept_for_payment(project):
    study = make_study(project, recruitment="other", completion_code="DONE42")
    leaving = visitor(study, "?id=17").start()
    leaving.finish()
    erase_participant(row_of(leaving), keep_id=True)
    assert visitor(study, "?id=17").visit().response.status_code == 403


def test_nothing_is_kept_where_there_is_no_id_to_pay_by(project):
    leaving = visitor(make_study(project)).start()
    leaving.finish()
    assert 'name="keep_id"' not in leaving.visit("withdraw/").html
    assert row_of(leaving.submit("withdraw/", keep_id="on")).finished_at is None

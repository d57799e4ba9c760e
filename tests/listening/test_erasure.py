import pytest
from django.core import serializers
from django.urls import reverse

from listening import panels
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

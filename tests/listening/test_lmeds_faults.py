"""What goes wrong in LMEDS, the field's usual tool. The faults of layout are in test_browser.py."""

import pytest
from django.test import Client
from django.urls import reverse

from analysis.votes import fit_em
from listening import admission, panels
from listening.models import Answer, Participant
from tests.listening.factories import make_study, row_of, visitor


def test_a_dropout_and_someone_who_resumed_do_not_stop_the_analysis(project):
    study = make_study(project)
    visitor(study).start().finish()
    visitor(study).start().answer(1)
    interrupted = visitor(study).start()
    (sent,) = interrupted.answer(1)
    resumed = visitor(study).resume(interrupted.page["key"])
    resumed.send(sent)
    resumed.finish()

    finished = panels.load_panel(study)
    assert finished.listeners == ("L001", "L003") and finished.answered.all()
    everyone = panels.load_panel(
        study, participants=panels.select_participants(study, include_unfinished=True)
    )
    assert everyone.answered[1].sum() == len(Answer.objects.get(participant__code="L002").boundary_marks)
    assert len(fit_em(everyone).posterior) == 16


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=5f3a&SESSION_ID=s1"])
def test_someone_who_refused_consent_stays_refused(project, query):
    study = make_study(project)
    listener = visitor(study, query).visit().submit(consent="no")
    refusal = study.texts["refused_text"]
    assert refusal in listener.html
    assert refusal in listener.visit().html
    assert refusal in listener.submit(listener.link, consent="yes").html
    assert refusal in listener.submit("test/", step="consent", consent="yes").html
    assert refusal in listener.visit("?PROLIFIC_PID=another").html
    answer = {"position": 0, "marks": {"boundary": "0000"}, "plays": {"boundary": 1}, "time_ms": 1}
    assert listener.send(answer).status_code == listener.get("trials/").status_code == 410
    if query:
        assert refusal in visitor(study, "?PROLIFIC_PID=5F3A&SESSION_ID=s2").start().html
    refused = Participant.objects.get()
    assert (refused.status, refused.platform_id, refused.trials.count()) == ("refused", "", 0)


def test_a_refused_invitation_stays_refused(project):
    study = make_study(project, recruitment="invitation")
    (invited,) = admission.invite(study, [""])
    visitor(study).resume(invited.key).submit(consent="no")
    again = visitor(study).resume(invited.key).submit(step="consent", consent="yes")
    assert row_of(again).status == "refused"


def test_results_need_a_login(project):
    study = make_study(project)
    listener = visitor(study).start()
    listener.finish()
    api = f"/api/projects/{project.pk}/studies/{study.pk}/"
    for client in (Client(), listener.session):
        for name in ("listening:study", "listening:invitations"):
            assert client.get(reverse(name, args=[project.pk, study.pk])).url.startswith(
                reverse("workspace:sign_in")
            )
        assert {client.get(f"{api}{name}/").status_code for name in ("votes", "answers", "participants")} == {
            401
        }
        assert client.get(f"/{study.items.first().clip.name}").status_code == 404


def test_an_answer_without_a_play_never_goes_unremarked(project, owner_client):
    study = make_study(project)
    listener = visitor(study).start()
    trial = listener.page["trials"][0]
    assert listener.send(listener.make_answer(trial, plays={"boundary": 0})).status_code == 400
    assert listener.send(listener.make_answer(trial)).status_code == 201  # It claims a play.
    assert Answer.objects.get().audio_fetched is False
    page = owner_client.get(
        reverse("listening:participant", args=[project.pk, study.pk, row_of(listener).pk])
    )
    assert "Audio not fetched" in page.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It cost 1,000 crowns.", ["it", "cost", "1,000", "crowns"]),
        ("Well <laugh> no.", ["well", "<laugh>", "no"]),
        ("今天下雨，好。", ["今", "天", "下", "雨", "好"]),
    ],
)
def test_the_screen_and_the_analysis_have_the_same_words(project, text, words):
    study = make_study(project, [text])
    listener = visitor(study).start()
    (trial,) = listener.page["trials"]
    assert trial["words"] == words
    listener.send(listener.make_answer(trial, marks={"boundary": "2".rjust(len(words) - 1, "0")}))
    matrix = panels.load_panel(study)
    assert [slot.word.lower() for slot in matrix.slots] == words[:-1]
    assert matrix.slots[matrix.votes[0].argmax()].word == words[-2]

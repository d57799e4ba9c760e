from rest_framework.test import APIClient

from listening.models import Study
from tests.listening.factories import TEXTS, make_recording, make_study, visitor
from tests.listening.listeners import SimulatedListener


def test_a_study_is_made_run_and_read_through_the_api(project, api):
    recordings = [make_recording(project, f"s{number}", text) for number, text in enumerate(TEXTS)]
    made = api.post(f"/api/projects/{project.pk}/studies/", {"title": "By script"})
    assert (made.status_code, made.data["state"]) == (201, "draft")
    study = f"/api/projects/{project.pk}/studies/{made.data['id']}/"
    assert api.patch(study, {"recordings": [recordings[1].pk], "practice_trials": 0}).status_code == 200
    link = api.post(f"{study}open/").data["link"].removeprefix("http://testserver")
    listener = SimulatedListener(link + "?PROLIFIC_PID=5f3axyz").start()
    listener.send(listener.make_answer(listener.page["trials"][0], marks={"boundary": "2010"}))

    votes = api.get(f"{study}votes/", {"page_size": 3})
    assert votes.data["count"] == 4
    assert votes.data["results"][0] == {
        **{"item": "s1", "word_index": 0, "word": "Anna"},
        **{"listener": "L001", "vote": "sure", "order": 0},
    }
    assert [row["vote"] for row in votes.data["results"]] == ["sure", "none", "maybe"]
    answers = api.get(f"{study}answers/")
    assert (answers.data["results"][0]["boundary_marks"], answers.data["results"][0]["item"]) == (
        "2010",
        "s1",
    )
    assert "5f3axyz" not in votes.text + answers.text
    assert api.get(f"{study}items/").data["results"][0]["words"][0] == "Anna"

    (participant,) = api.get(f"{study}participants/").data["results"]
    assert (participant["status"], participant["answered"], participant["platform_id"]) == (
        "finished",
        1,
        "5f3axyz",
    )
    assert api.post(f"{study}close/", {"let_finish": False}).data["state"] == "closed"
    assert api.delete(study).status_code == 400
    assert api.delete(f"{study}participants/{participant['id']}/").status_code == 204
    assert api.get(f"{study}votes/").data["count"] == 0
    assert api.delete(study).status_code == 204


def test_the_api_keeps_the_forms_rules(project, api, neighbour):
    study = make_study(project)
    foreign = make_recording(neighbour.memberships.get().project, "theirs", "Not ours at all.")
    studies = f"/api/projects/{project.pk}/studies/"
    for data in ({"recordings": [foreign.pk]}, {"recordings": []}, {"min_plays": 3, "max_plays": 2}):
        assert api.post(studies, {"title": "Bad", **data}).status_code == 400
    assert "cannot change" in api.patch(f"{studies}{study.pk}/", {"min_plays": 2}).data["detail"]
    assert api.get(f"{studies}{study.pk}/votes/", {"layer": "x"}).status_code == 400
    assert Study.objects.get().min_plays == 1


def test_invitations_and_platform_ids_are_for_editors(project, api, viewer):
    study = make_study(project, recruitment="invitation")
    address = f"/api/projects/{project.pk}/studies/{study.pk}/"
    (invitation,) = api.post(f"{address}invitations/", {"names": ["someone@example.org"]}).data
    assert visitor(study).resume(invitation["link"].split("#")[1]).step == "consent"
    viewers = APIClient()
    viewers.force_authenticate(viewer)
    assert viewers.get(f"{address}participants/").data["results"][0]["platform_id"] is None
    assert viewers.post(f"{address}invitations/", {"names": ["x"]}).status_code == 403

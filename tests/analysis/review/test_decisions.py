import csv
import io

import pytest

from analysis.review.decisions import decide
from analysis.review.flags import count_unreviewed, screen_study
from analysis.review.models import Assessment, Decision, Subject
from listening.models import Participant
from listening.panels import create_imported_study, load_panel
from workspace.errors import InputError


def standing(study, code):
    return study.participants.values_list("use_in_analysis", "pay").get(code=code)


def test_screening_flags_but_decides_nothing(study):
    assert count_unreviewed(study) == 4
    assert set(study.participants.values_list("use_in_analysis", "pay")) == {(None, None)}
    assert len(load_panel(study).listeners) == 15


def test_use_and_pay_are_separate_reversible_and_logged(study, ids, owner):
    cheat = [ids["C001"]]
    decide(study, cheat, Subject.PAY, True, owner)
    assert (standing(study, "C001"), count_unreviewed(study)) == ((None, True), 4)
    decide(study, cheat, Subject.USE, False, owner, note="Clicked at random")
    assert (standing(study, "C001"), count_unreviewed(study)) == ((False, True), 3)
    assert "C001" not in load_panel(study).listeners
    decide(study, cheat, Subject.USE, None, owner)
    assert (standing(study, "C001"), count_unreviewed(study)) == ((None, True), 4)
    assert "C001" in load_panel(study).listeners
    assert list(Decision.objects.values_list("subject", "value", "note", "user")) == [
        ("use_in_analysis", None, "", owner.pk),
        ("use_in_analysis", False, "Clicked at random", owner.pk),
        ("pay", True, "", owner.pk),
    ]
    assert study.project.log.all()[1].text == "Decided “Exclude from analysis” in “Simulated panel” for C001."


def test_a_double_click_is_logged_once(study, ids, owner):
    for _ in range(2):
        decide(study, [ids["C001"]], Subject.USE, True, owner)
    assert Decision.objects.count() == 1


def test_a_new_kind_of_flag_brings_an_accepted_listener_back(study, ids, owner):
    decide(study, ids.values(), Subject.USE, True, owner)
    study.participants.filter(code="L001").update(headphones_passed=True)
    screen_study(study)
    assert count_unreviewed(study) == 0
    study.participants.filter(code="C001").update(browser_hash="one browser")
    study.participants.create(code="L099", status=Participant.Status.SCREENED_OUT, browser_hash="one browser")
    screen_study(study)
    assert count_unreviewed(study) == 1
    decide(study, [ids["C001"]], Subject.USE, True, owner)
    assert count_unreviewed(study) == 0


def test_excluding_one_of_a_pair_moves_no_flag(study, ids, owner):
    before = list(Assessment.objects.order_by("pk").values_list("pk", "flags"))
    decide(study, [ids["C003"]], Subject.USE, False, owner)
    study.screening_run.delete()
    screen_study(study)
    assert list(Assessment.objects.order_by("pk").values_list("pk", "flags")) == before


def test_someone_from_another_study_stops_the_whole_decision(study, ids, owner, matrix):
    other = create_imported_study(study.project, "Other", {"boundary": matrix.select_listeners([0])})
    with pytest.raises(InputError):
        decide(study, [ids["C001"], other.participants.get().pk], Subject.PAY, True, owner)
    assert not Participant.objects.filter(pay=True).exists()


def test_paying_a_whole_list_leaves_earlier_decisions_alone(study, ids, owner, owner_client, address):
    decide(study, [ids["L001"]], Subject.PAY, False, owner)
    listed = owner_client.get(address + "?show=clear").context["listed_ids"]
    posted = {"participants": listed, "decision": "pay:yes", "whole_list": "1"}
    assert "for 10 participants" in owner_client.post(address + "decide/", posted, follow=True).text
    assert [standing(study, code)[1] for code in ("L001", "L002", "C001")] == [False, True, None]


@pytest.mark.parametrize(
    "change", [{"decision": "status:yes"}, {"participants": ""}, {"participants": "9" * 30}, {"note": "\0"}]
)
def test_a_bad_request_decides_nothing(ids, owner_client, address, change):
    posted = {"participants": ids["C001"], "decision": "pay:yes"} | change
    assert owner_client.post(address + "decide/", posted).status_code == 400
    assert not Decision.objects.exists()


def test_a_decision_never_redirects_off_the_site(ids, owner_client, address):
    posted = {"participants": ids["C001"], "decision": "pay:yes", "next": "//example.org/"}
    assert owner_client.post(address + "decide/", posted).url == address


def test_payment_list_keeps_the_undecided_apart_and_ids_as_text(study, ids, owner, owner_client, address):
    for code, platform_id in {"L001": "=1+1", "L002": "abc,def\nghi", "C001": "cheat"}.items():
        study.participants.filter(code=code).update(platform_id=platform_id)
    study.participants.create(code="R001", status=Participant.Status.REFUSED)
    decide(study, [ids["L002"]], Subject.PAY, True, owner)
    decide(study, [ids["C001"]], Subject.PAY, False, owner)
    text = owner_client.get(address + "payments.csv").content.decode("utf-8-sig")
    rows = {row["participant"]: row for row in csv.DictReader(io.StringIO(text))}
    assert set(rows) == set(ids)
    assert [rows[code]["pay"] for code in ("L001", "L002", "C001")] == ["undecided", "yes", "no"]
    assert rows["L001"]["platform_id"] == "'=1+1"
    assert (rows["C001"]["flags"], rows["C001"]["trials_answered"]) == ("unrelated", "40")
    assert owner_client.get(address + "ids-to-pay.txt").content == b"abc_def_ghi\n"


def test_a_viewer_reads_the_review_but_neither_decides_nor_sees_ids(study, ids, viewer, client_of, address):
    study.participants.update(platform_id="secret-id")
    client = client_of(viewer)
    for page in (address, f"{address}{ids['C001']}/"):
        text = client.get(page).text
        assert "have little to do with" in text
        assert "secret-id" not in text
        assert 'name="decision"' not in text
    for download in (address + "payments.csv", address + "ids-to-pay.txt", f"/api{address}payments.csv"):
        assert client.get(download).status_code == 403
    assert (
        client.post(address + "decide/", {"participants": ids["C001"], "decision": "pay:no"}).status_code
        == 403
    )

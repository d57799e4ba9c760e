from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from analysis.consensus.options import change_options
from analysis.review.decisions import decide
from analysis.review.flags import screen_study
from listening.erasure import erase_participant
from listening.matrix import Slot
from listening.panels import create_imported_study
from listening.screening.cheats import add_cheats
from listening.screening.simulation import simulate_panel


def address_of(study):
    return f"/projects/{study.project_id}/studies/{study.pk}/review/"


def test_marks_stand_beside_the_share_of_the_others_and_the_partner(owner_client, matrix, ids, address):
    trials = owner_client.get(f"{address}{ids['C003']}/").context["trials"]
    first_heard = matrix.order[-1] == matrix.order[-1].min()
    names = [["none", "maybe", "sure"][vote] for vote in matrix.votes[-1, first_heard]]
    assert (trials[0].number, trials[0].beside_label, trials[0].others) == (1, "L007", 14)
    assert [word.mark for word in trials[0].words] == [word.beside for word in trials[0].words] == names
    shares = matrix.marked[:-1, first_heard].mean(axis=0)
    assert [word.share for word in trials[0].words] == pytest.approx(shares)


def test_the_others_are_those_who_count_in_the_results(owner_client, study, ids, address):
    def count_others():
        return owner_client.get(f"{address}{ids['C003']}/").context["trials"][0].others

    study.participants.filter(code="L001").update(use_in_analysis=False)
    assert count_others() == 13
    change_options(study, None, include_excluded=True)
    assert count_others() == 14


def test_an_empty_study_says_what_will_appear(owner_client, project):
    assert "Nobody to review yet" in owner_client.get(address_of(project.studies.create(title="Draft"))).text


def test_ids_to_pay_are_offered_once_someone_has_an_id_even_on_an_open_link(owner_client, study, address):
    assert "IDs to pay" not in owner_client.get(address).text
    study.participants.filter(code="L001").update(platform_id="5f3a")
    assert "IDs to pay" in owner_client.get(address).text


def test_someone_who_withdraws_but_keeps_their_id_is_still_owed(owner_client, owner, study, ids, address):
    study.participants.update(platform_id=F("code"), consent_at=timezone.now())
    decide(study, [ids["L001"]], "pay", True, owner)
    for person in study.participants.filter(code__in=["L001", "L002"]):
        erase_participant(person, keep_id=True)
    assert list(study.participants.get(code="L001").decisions.values_list("value", flat=True)) == [True]
    assert owner_client.get(f"{address}ids-to-pay.txt").text == "L001\n"
    assert "L002" in [person.code for person in owner_client.get(address, {"show": "unpaid"}).context["page"]]


def test_someone_paid_who_withdraws_does_not_await_a_decision_again(owner_client, study, ids, address):
    study.participants.update(pay=True)
    erase_participant(study.participants.get(code="L001"))
    page = owner_client.get(address, {"show": "all"})
    assert page.context["counts"]["unpaid"] == 0
    assert f'id="use_in_analysis-yes-{ids["L001"]}"' not in page.text
    assert f'id="use_in_analysis-yes-{ids["L002"]}"' in page.text


def test_each_layer_is_screened_and_a_person_opens_on_the_flagged_one(owner_client, project):
    boundaries, prominence = simulate_panel(8, 40).matrix, simulate_panel(8, 40).matrix
    prominence.votes[0] = 2
    study = create_imported_study(project, "Both", {"boundary": boundaries, "prominence": prominence})
    screen_study(study)
    page = owner_client.get(address_of(study) + "?code=L001", follow=True)
    assert page.context["layer"] == "prominence"
    assert "Prominence: Marks 425 of 425 words" in page.text


def test_names_and_words_from_a_table_stay_text(owner_client, project, matrix, run_jobs):
    tag = "a/<script>"
    slots = tuple(Slot(tag + slot.item, slot.word_index, tag) for slot in matrix.slots)
    hostile = replace(matrix, listeners=(*matrix.listeners[:-1], tag), slots=slots)
    address = address_of(create_imported_study(project, tag, {"boundary": hostile}))
    for query in ({}, {"code": tag}):
        owner_client.get(address, query, follow=True)
        run_jobs()
        text = owner_client.get(address, query, follow=True).text
        assert "a/&lt;script&gt;" in text
        assert tag not in text


def test_query_counts_do_not_grow(owner_client, project, run_jobs):
    counts = []
    for listeners, items in ((6, 15), (60, 30)):
        matrix, _ = add_cheats(simulate_panel(listeners, items).matrix, ["everything"] * (listeners // 6))
        study = create_imported_study(project, "Panel", {"boundary": matrix})
        screen_study(study)
        person = study.participants.get(code="C001").pk
        pages = [address_of(study) + ending for ending in ("?show=all", f"{person}/", "payments.csv")]
        pages.append(f"/api{address_of(study)}participants/")
        for _ in range(2):
            run_jobs()
            with CaptureQueriesContext(connection) as queries:
                assert [owner_client.get(page).status_code for page in pages] == [200] * 4
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_reviewing_a_flag_in_the_browser(owner_page, project, matrix, run_jobs):
    study = create_imported_study(project, "Simulated panel", {"boundary": matrix})
    page = owner_page

    def assert_accessible():
        faults = Axe().run(page).response["violations"]
        assert [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")] == []

    page.goto(address_of(study))
    run_jobs()
    expect(page.get_by_text("Marks one word late")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("row", name="Listeners 15 11")).to_be_visible()
    assert_accessible()
    page.get_by_role("link", name="C002").click()
    run_jobs()
    expect(page.get_by_role("row", name="Listeners 15 14")).to_be_visible()
    page.get_by_label("Note").fill("Taps the first word of a phrase")
    page.get_by_label("Note").press("Enter")
    page.get_by_role("button", name="Exclude").click()
    expect(page.get_by_text("Exclude from analysis, by owner@example.org")).to_contain_text("Taps the first")
    page.get_by_role("button", name="Pay", exact=True).click()
    expect(page.get_by_role("button", name="Pay", exact=True)).to_have_attribute("aria-pressed", "true")
    assert_accessible()
    person = study.participants.get(code="C002")
    assert (person.use_in_analysis, person.pay, person.decisions.count()) == (False, True, 2)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

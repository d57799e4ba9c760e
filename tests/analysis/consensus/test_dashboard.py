from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analysis.consensus import results
from analysis.consensus.models import Result
from listening.erasure import erase_participant
from listening.matrix import Slot
from listening.models import Answer
from listening.panels import create_imported_study
from listening.screening.cheats import add_cheats
from listening.screening.simulation import simulate_panel
from tests.analysis.consensus.studies import (
    add_listeners,
    address,
    give_word_times,
    heard_study,
    imported_study,
)
from tests.analysis.votes.panels import matrix_of
from tests.listening.factories import make_study, row_of, visitor

DEFAULTS = {"maybe": "mark", "threshold": 0.5, "weighting": "equal", "shortest_pause_s": 0.11, "seed": 0}


def study_of(project, votes):
    return create_imported_study(project, "Pilot", {"boundary": matrix_of(votes)})


def test_results_are_computed_in_the_background_and_then_shown(project, owner_client, computed):
    study = study_of(project, ["2100", "2000", "2010", "0000"])
    assert "Computing the results" in owner_client.get(address(study)).text
    assert not Result.objects.exists()
    page = computed(study).text
    assert "75% sure and 0% maybe, of 4." in page
    assert "Counting <strong>4 listeners</strong>" in page
    assert not project.jobs.exclude(state="done").exists()


def test_answers_that_keep_arriving_share_one_delayed_job(project, owner_client, computed):
    study = heard_study(project)
    computed(study)
    for first in (10, 11):
        add_listeners(study, 1, first)
        stale = owner_client.get(address(study))
    assert (stale.context["is_updating"], stale.context["figures"]["listeners"]) == (True, 6)
    assert project.jobs.get(task="consensus.update").due_at > timezone.now()
    assert computed(study).context["figures"]["listeners"] == 8


def test_dropouts_and_excluded_listeners_count_only_on_request(project, owner_client, computed):
    study = heard_study(project, listeners=4)
    study.participants.filter(code="S001").update(use_in_analysis=False)
    dropout = visitor(study).start()
    dropout.answer(1)
    page = computed(study)
    assert page.context["figures"]["listeners"] == 3
    assert "1 unfinished left out" in page.text
    owner_client.post(address(study, "settings"), DEFAULTS | {"include_unfinished": 1, "include_excluded": 1})
    figures = computed(study).context["figures"]
    assert (figures["listeners"], figures["votes"]) == (5, 4 * figures["slots"] + 6)
    assert "include_unfinished = True" in project.log.first().text


def test_settings_change_the_consensus(project, owner_client, computed):
    study = study_of(project, ["2100", "0100", "0102"])

    def majority(**changes):
        assert owner_client.post(address(study, "settings"), DEFAULTS | changes).status_code == 302
        return [int(word["majority"]) for word in computed(study).context["figures"]["words"]]

    assert majority() == [0, 1, 0, 0]
    assert majority(maybe="drop", threshold=0.3) == [1, 0, 0, 1]
    assert majority(weighting="own", weights="L1\t2,5\nL2 1") == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"threshold": 1}, "below 1"),
        ({"weighting": "own", "weights": "L9 2"}, "no listener L9"),
        ({"weighting": "own", "weights": "L1 much"}, "not a listener and a weight"),
        ({"weights": "L1 2"}, "would have no effect"),
    ],
)
def test_impossible_settings_are_refused(project, owner_client, changes, message):
    study = study_of(project, ["20"] * 3)
    assert message in owner_client.post(address(study, "settings"), DEFAULTS | changes).text
    assert not project.log.exists()


def test_table_1_follows_the_servers_records(project, computed):
    study = make_study(project, 3, attention_trials=0, repeated_trials=0)
    listener = visitor(study).start()
    listener.finish()
    evening = timezone.now() - timedelta(days=2)
    for answer, minutes in zip(row_of(listener).answers.order_by("position"), (0, 29, 60), strict=True):
        Answer.objects.filter(pk=answer.pk).update(
            received_at=evening + timedelta(minutes=minutes), plays=answer.position + 1, time_ms=40_000
        )
    test = computed(study).context["figures"]["test"]
    expected = {
        "finished": 1,
        "minutes": 2,
        "plays_per_sentence": 2,
        "sittings": 2,
        "sentences": 3,
        "words": 21,
    }
    assert test.items() >= expected.items()
    assert test["speech_s"] == pytest.approx(0.6)


def test_table_2_fills_when_word_times_arrive_unless_the_recording_has_changed(project, computed):
    study = heard_study(project)
    assert computed(study).context["types_table"] is None
    give_word_times(study)
    project.recordings.filter(name="s000").update(audio_sha256="other")
    page = computed(study)
    marked = [word for word in page.context["figures"]["words"] if word["em"]]
    untimed = sum(word["item"] == "s000" for word in marked)
    with_pause = sum(word["item"] != "s000" and word["word_index"] == 3 for word in marked)
    expected = {"b1": len(marked) - with_pause - untimed, "b2": with_pause, "untimed": untimed}
    assert page.context["figures"]["boundary_types"]["em"] == expected
    assert 'data-start="0.23"' in page.text


def test_prominence_has_a_slot_for_the_last_word_too(project, computed):
    study = heard_study(project, task="both")
    slots = [computed(study, layer=layer).context["figures"]["slots"] for layer in ("boundary", "prominence")]
    assert slots == [8 * 6, 8 * 7]


def test_sentences_sort_by_disagreement_and_filter_by_difference(project, computed):
    study = imported_study(project, listeners=8, items=25)
    words = computed(study).context["figures"]["words"]
    ranked = [s.disagreement for s in computed(study, show="disagreement", size=25).context["page"]]
    assert ranked == sorted(ranked, reverse=True)
    assert ranked[0] > ranked[-1]
    differing = {word["item"] for word in words if word["em"] != word["majority"]}
    assert (
        {s.item["name"] for s in computed(study, show="differences", size=25).context["page"]}
        == differing
        != set()
    )


def test_unreviewed_flags_head_the_page_and_each_point_leads_to_its_listener(project, owner_client, computed):
    matrix, (cheat,) = add_cheats(simulate_panel(12, 40).matrix, ["random"])
    page = computed(create_imported_study(project, "Pilot", {"boundary": matrix}))
    assert page.text.index("1 flagged listener awaits your review") < page.text.index("Counting")
    (link,) = page.context["listeners_chart"]["data"][1]["customdata"]
    assert f"<bdi>{cheat.listener}</bdi>" in owner_client.get(link, follow=True).text


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        (["2000"], "no word has two listeners"),
        (["2000", "2020"], "three listeners"),
        (["0000"] * 3, "no marks"),
    ],
)
def test_the_pages_say_what_cannot_be_estimated(project, computed, votes, message):
    study = study_of(project, votes)
    assert message in computed(study).text
    assert message in computed(study, "report.html").text


def test_a_study_without_listeners_says_when_results_will_come(project, computed):
    assert "as soon as the first listener has finished" in computed(make_study(project, is_open=False)).text


def test_users_text_stays_text(project, computed):
    text = "</script><img src=x>"
    matrix = simulate_panel(4, 6).matrix
    slots = tuple(Slot(text + slot.item, slot.word_index, text) for slot in matrix.slots)
    matrix = replace(matrix, slots=slots, listeners=tuple(text + name for name in matrix.listeners))
    study = create_imported_study(project, text, {"boundary": matrix})
    for name in ("dashboard", "report.html"):
        assert "<img src=x" not in computed(study, name).text
    assert computed(study).context["heat_map"]["data"][0]["x"][0].startswith("&lt;/script")


def test_the_number_of_queries_does_not_grow(project, owner_client, computed):
    counts = []
    for listeners, texts in [(3, 2), (12, 30)]:
        study = heard_study(project, listeners, texts)
        computed(study)
        with CaptureQueriesContext(connection) as queries:
            owner_client.get(address(study))
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 14


def test_erasing_a_listener_drops_every_stored_result_at_once(project, computed):
    study = heard_study(project, task="both")
    computed(study)
    erase_participant(study.participants.get(code="S002"))
    assert not Result.objects.exists()
    computed(study)
    for result in study.results.all():
        assert "S002" not in result.figures_json + result.heat_map_json
        assert len(result.load_panel().matrix.votes) == 5


def test_a_result_computed_during_an_erasure_is_not_stored(project):
    study = heard_study(project)
    leaving = [study.participants.get(code="S002")]
    results.update_results(study, lambda done: done > 0.3 and leaving and erase_participant(leaving.pop()))
    assert "S002" not in study.results.get().figures_json


def test_other_analyses_get_the_posterior_or_for_few_listeners_the_share(project):
    (item,) = results.current_consensus(study_of(project, ["2020", "2000"]))
    assert (item.posterior.tolist(), item.listeners) == ([1, 0, 0.5, 0], 2)
    (item,) = results.current_consensus(study_of(project, ["2000"] * 4 + ["2020"]))
    assert item.posterior == pytest.approx([1, 0, 0, 0], abs=1e-3)

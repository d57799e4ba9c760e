import json

import pytest
from django.template.loader import render_to_string

from analysis.labelling.models import Classifier
from analysis.rhythm.pipeline import analyse_rhythm
from analysis.rhythm.settings import Settings
from analysis.rhythm.tables import write_table
from analysis.rhythm_runs import tasks
from analysis.rhythm_runs.models import Part
from analysis.rhythm_runs.parts import load_result, recording_metrics
from analysis.rhythm_runs.report import rhythm_section
from analysis.rhythm_runs.runs import check_runs, delete_run, start_run
from segmentation import store
from segmentation.models import Segmentation
from tests.analysis.rhythm_runs.factories import judge_words
from workspace.errors import InputError
from workspace.jobs import enqueue


def test_the_api_gives_what_the_function_gives(api, project, recordings, run_jobs):
    compare = [[{"speaker": "reader"}, {"speaker": "sim00"}]]
    started = api.post(f"/api/projects/{project.pk}/rhythm/", {"group_by": [], "compare": compare, "seed": 3})
    address = f"/api/projects/{project.pk}/rhythm/{started.json()['id']}/"
    assert (started.status_code, api.get(f"{address}result/").status_code) == (201, 409)
    run_jobs()

    expected = analyse_rhythm(recordings, Settings(group_by=(), compare=(tuple(compare[0]),), seed=3))
    found = api.get(f"{address}result/").json()
    assert "(seed 3)" in found.pop("methods")
    assert found == json.loads(json.dumps(expected))
    assert len(api.get(f"{address}regressions.csv").content.splitlines()) == 218
    assert api.get(f"{address}metrics.csv").content == write_table(expected, "metrics")
    (listed,) = api.get(f"/api/projects/{project.pk}/rhythm/").json()["results"]
    assert (listed["settings"]["method"], listed["job"]["state"], listed["is_out_of_date"]) == (
        "held-out",
        "done",
        False,
    )
    assert (api.delete(address).status_code, Part.objects.count(), project.jobs.count()) == (204, 0, 0)


@pytest.mark.parametrize(
    "asked",
    [
        {"method": "magic"},
        {"resamples": 25},
        {"compare": [[{}, {"style": "prose"}]]},
        {"compare": [[{"style": "song"}, {"style": "prose"}]]},
        {"phrase_edges": "model"},
    ],
)
def test_the_api_refuses_what_cannot_be_run(api, project, recordings, asked):
    assert api.post(f"/api/projects/{project.pk}/rhythm/", asked).status_code == 400
    assert not project.rhythm_runs.exists()


def test_a_project_without_recordings_starts_no_run(project):
    with pytest.raises(InputError, match="no recordings yet"):
        start_run(project)


def test_a_run_without_segments_fails_with_the_reason(project, recordings, run_jobs, owner_client):
    Segmentation.objects.all().delete()
    run = start_run(project)
    run_jobs(allow_failure=True)
    assert "No recording has segments" in owner_client.get(run.get_absolute_url()).text


def test_a_run_waits_for_segmenting_to_end(project, recordings, run_jobs, monkeypatch):
    pending = [0, 1, 2]
    monkeypatch.setattr(store, "count_pending", lambda project: pending.pop())
    monkeypatch.setattr(tasks, "_WAIT_FOR_SEGMENTS_S", 0)
    run = start_run(project, Settings(method="paper", group_by=()))
    run_jobs()
    assert (pending, load_result(run)["method"]) == ([], "paper")


def test_sentences_cut_from_a_recording_do_not_count_twice(project, recordings, run_jobs):
    project.recordings.filter(style="prose").update(
        cut_from=project.recordings.exclude(style="prose").first()
    )
    run = start_run(project, Settings(method="paper"))
    run_jobs()
    assert ([group["recordings"] for group in load_result(run)["groups"]], load_result(run)["warnings"]) == (
        [6],
        [],
    )


def test_perceived_edges_apply_to_the_recordings_that_were_judged(project, recordings, run_jobs):
    segments = recordings[0].segments
    judged = project.recordings.get(name=recordings[0].name)
    study = judge_words(judged, segments)
    run = start_run(project, Settings(method="paper"), "consensus")
    run_jobs()
    run.refresh_from_db()
    result = load_result(run)
    assert (result["perceived_edges"], [group["recordings"] for group in result["groups"]]) == (1, [1])
    assert result["warnings"] == ["Recordings left out because their boundaries have not been judged: 11."]
    assert not check_runs(project, [run])[0].is_out_of_date
    study.participants.update(use_in_analysis=False)
    assert check_runs(project, [run])[0].is_out_of_date


@pytest.mark.parametrize("source", ["consensus", "model"])
def test_judged_sentences_stand_in_for_the_recording_that_they_were_cut_from(
    project, recordings, run_jobs, source
):
    sentence, unheard, whole = (project.recordings.get(name=each.name) for each in recordings[:3])
    sentence.cut_from = unheard.cut_from = whole
    unheard.save()
    judge_words(sentence, recordings[0].segments)
    classifier = Classifier.objects.create(project=project, figures={}, settings={})
    classifier.labels.create(recording=whole, words=[], times_s=[], probabilities=[], doubt=0)
    run = start_run(project, Settings(method="paper"), source)
    run_jobs()
    assert [json.loads(row)["recording"] for row in recording_metrics(run)] == [sentence.name]
    assert load_result(run)["perceived_edges"] == 1
    assert [warning.rpartition(" ")[2] for warning in load_result(run)["warnings"]] == ["1.", "10."]


def test_the_methods_count_corrections_only_in_the_speech_that_was_analysed(project, recordings, run_jobs):
    judge_words(project.recordings.get(name=recordings[0].name), recordings[0].segments)
    project.recordings.get(name=recordings[1].name).corrections.create(stretches=[])
    of_all, of_judged = (
        start_run(project, Settings(method="paper"), edges) for edges in ("pauses", "consensus")
    )
    run_jobs()
    assert "manual corrections to 1 of them" in load_result(of_all)["methods"]
    assert "manual corrections" not in load_result(of_judged)["methods"]


def test_a_job_that_runs_twice_or_too_late_changes_nothing(project, run, run_jobs, owner):
    before = list(Part.objects.values_list())
    enqueue(tasks.analyse, project, run.pk, {"run_id": run.pk})
    delete_run(start_run(project), owner)
    run_jobs()
    assert list(Part.objects.values_list()) == before


def test_a_run_is_kept_and_marked_when_its_input_changes(project, run, owner_client):
    assert not check_runs(project, [run])[0].is_out_of_date
    project.recordings.filter(speaker="reader").update(speaker="another")
    page = owner_client.get(run.get_absolute_url()).text
    assert "Out of date." in page and "The gain is real in" in page


def test_the_report_has_the_figures_and_the_methods_paragraph(project, run):
    section = render_to_string("rhythm_runs/report_section.html", {"rhythm": rhythm_section(project)})
    assert section.count('class="chart"') == 3
    assert "Rhythm was analysed with Juncture" in section and "/projects/" not in section
    run.delete()
    assert rhythm_section(project) is None

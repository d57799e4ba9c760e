import csv
import io
import json
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import parselmouth
import pytest
from click.testing import CliRunner
from django.utils import timezone
from parselmouth.praat import call

from analysis.consensus.options import change_options
from juncture.cli import main
from listening.erasure import erase_participant
from listening.matrix import Slot
from listening.panels import create_imported_study
from segmentation.store import load_word_times
from tests.analysis.consensus.studies import (
    add_listeners,
    address,
    give_word_times,
    heard_study,
    imported_study,
)
from tests.analysis.votes.panels import matrix_of
from tests.analysis.votes.test_manual import MANUAL


def rows_of(response):
    return list(csv.DictReader(response.getvalue().decode("utf-8-sig").splitlines()))


def test_the_long_table_has_the_counted_votes_and_no_platform_id(project, computed):
    study = heard_study(project)
    study.participants.update(platform_id="5f3prolific")
    study.participants.filter(code="S006").update(use_in_analysis=False)
    rows = rows_of(computed(study, "votes.csv"))
    stored = study.participants.get(code="S001").answers.get(item__name="s002").boundary_marks
    own = [row for row in rows if (row["listener"], row["item"]) == ("S001", "s002")]
    assert [row["vote"] for row in own] == [("none", "maybe", "sure")[int(mark)] for mark in stored]
    assert [row["marked"] for row in own] == [str(int(mark != "0")) for mark in stored]
    assert (len(rows), own[0]["word"], own[0]["phonetic_education"]) == (5 * 48, "Sentence", "yes")
    everyone = rows_of(computed(study, "all-votes.csv"))
    assert {row["listener"] for row in everyone if row["excluded"] == "1"} == {"S006"}
    assert "5f3prolific" not in str([rows, everyone, rows_of(computed(study, "listeners.csv"))])


def test_the_manuals_mixed_model_runs_as_written(project, computed, tmp_path):
    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", "library(lme4)"], capture_output=True).returncode:
        pytest.skip("needs R with lme4")
    study = heard_study(project)
    (tmp_path / "pilot-boundary-votes.csv").write_bytes(computed(study, "votes.csv").getvalue())
    (tmp_path / "example.R").write_text(re.search(r"```r\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1])
    done = subprocess.run([rscript, "example.R"], cwd=tmp_path, capture_output=True, text=True)
    assert "Number of obs: 288, groups:  slot, 48; listener, 6" in done.stdout, done.stderr
    assert "phonetic_educationyes" in done.stdout


def test_pairs_have_their_figures_and_an_empty_cell_where_one_is_undefined(project, computed):
    matrix = replace(matrix_of(["000", "000", "201"]), listeners=("a", 'b, "the second"', "c"))
    study = create_imported_study(project, "Pilot", {"boundary": matrix})
    assert [list(row.values())[:7] for row in rows_of(computed(study, "pairs.csv"))] == [
        ["a", 'b, "the second"', "3", "1.0", "", "1.0", ""],
        ["a", "c", "3", "0.333333", "0.0", "0.666667", "0.0"],
        ['b, "the second"', "c", "3", "0.333333", "0.0", "0.666667", "0.0"],
    ]


def test_no_table_holds_a_formula(project, computed):
    matrix = matrix_of(["20", "20", "22"])
    matrix = replace(
        matrix, listeners=("=a", "+b", "@c"), slots=(Slot("=s", 0, "-ish"), Slot("=s", 1, "=1+1"))
    )
    study = create_imported_study(project, "Pilot", {"boundary": matrix})
    study.participants.update(questionnaire={"=question": "=answer", "vote": "@x"})
    for name in ("votes.csv", "all-votes.csv", "words.csv", "listeners.csv", "pairs.csv"):
        cells = [cell for row in rows_of(computed(study, name)) for pair in row.items() for cell in pair]
        assert [cell for cell in cells if re.match(r"[=+@]|-\D", cell)] == []
        assert any(cell.startswith("'=") for cell in cells)


def test_an_out_of_date_result_is_not_handed_out_unawares(project, owner_client, computed):
    study = heard_study(project)
    computed(study)
    add_listeners(study, 1, first=20)
    refused = owner_client.get(address(study, "listeners.csv"), follow=True)
    assert "the files hold the earlier results" in refused.text
    assert len(rows_of(owner_client.get(address(study, "listeners.csv", stale="")))) == 6


def test_textgrids_open_in_praat_with_boundaries_at_the_ends_of_words(project, computed, tmp_path):
    study = heard_study(project, task="both")
    give_word_times(study)
    project.recordings.filter(name="s007").update(word_times=None)
    archive = zipfile.ZipFile(io.BytesIO(computed(study, "textgrids.zip").getvalue()))
    assert archive.namelist()[-2:] == ["s006.TextGrid", "evenly-spaced-words/s007.TextGrid"]
    words = computed(study).context["figures"]["words"]
    item = next(word["item"] for word in words if word["em"])
    grid = parselmouth.read(archive.extract(f"{item}.TextGrid", tmp_path))
    assert [call(grid, "Get tier name", tier) for tier in (1, 3, 7)] == [
        "words",
        "boundary em",
        "prominence em",
    ]
    found_s = [
        call(grid, "Get time of point", 3, n + 1) for n in range(call(grid, "Get number of points", 3))
    ]
    times = project.recordings.get(name=item).word_times
    assert found_s == pytest.approx(
        [times[w["word_index"]][1] for w in words if w["item"] == item and w["em"]]
    )


def test_textgrid_names_stay_inside_the_zip_and_apart(project, computed):
    slots = tuple(Slot(name, 0, "so") for name in ("../../x", "/a:b", "/A?b"))
    study = create_imported_study(
        project, "Pilot", {"boundary": replace(matrix_of(["200"] * 3), slots=slots)}
    )
    names = zipfile.ZipFile(io.BytesIO(computed(study, "textgrids.zip").getvalue())).namelist()
    assert names[:2] == ["evenly-spaced-words/_/_/x.TextGrid", "evenly-spaced-words/_/a_b.TextGrid"]
    assert len({name.casefold() for name in names}) == 3


def test_the_command_repeats_every_figure_from_the_archive(project, owner, computed, tmp_path):
    study = heard_study(project, listeners=9, task="both")
    give_word_times(study)
    study.participants.get(code="S001").answers.filter(item__name__in=["s000", "s004"]).delete()
    study.participants.filter(code="S009").update(use_in_analysis=False)
    change_options(study, owner, maybe="level", threshold=0.4, weighting="own", weights={"S002": 3}, seed=7)
    (path := tmp_path / "archive.zip").write_bytes(computed(study, "archive.zip").getvalue())
    for result in study.results.all():
        run = CliRunner().invoke(main, ["consensus", str(path), "--layer", result.layer, "--json"])
        repeated = json.loads(run.stdout)
        assert result.figures.keys() - repeated.keys() == {"test", "effort", "questionnaire"}
        for key in result.figures.keys() & repeated.keys():
            assert repeated[key] == result.figures[key], key
        assert repeated["groups"]["phonetic_education"]
        assert repeated["warnings"] == []


def test_the_report_has_a_rhythm_section_where_the_project_has_a_run(project, run, computed):
    study = imported_study(project)
    assert "Rhythm was analysed with Juncture" in computed(study, "report.html").text
    run.delete()
    assert 'id="rhythm"' not in computed(study, "report.html").text


def test_the_methods_paragraph_has_this_studys_numbers(project, computed):
    study = heard_study(project, listeners=7, max_plays=2)
    study.participants.filter(code="S007").update(use_in_analysis=False)
    report, figures = computed(study, "report.html").text, study.results.get().figures
    for phrase in [
        "6 simulated listeners",
        "8 items (56 words, 2 s of speech)",
        "to be played 1 to 2 times",
        "We excluded 1 listener",
        f"marked {figures['marked']['majority']} of the 48 possible",
        f"Fleiss’ kappa was {figures['fleiss_kappa']:.2f} (95% CI",
    ]:
        assert phrase in report


def test_the_methods_paragraph_accounts_once_for_everyone_who_began(project, computed):
    study = heard_study(project, listeners=8)
    study.participants.update(consent_at=timezone.now())
    study.participants.filter(code="S001").update(status="active", use_in_analysis=False)
    study.participants.filter(code="S002").update(use_in_analysis=False)
    study.participants.filter(code="S003").update(status="screened_out")
    erase_participant(study.participants.get(code="S004"))
    erase_participant(study.participants.create(code="never came", status="invited"))
    report = computed(study, "report.html").text
    assert "8 who began the test, 5 finished it, 1 did not finish, 1 withdrew and 1 failed the head" in report
    assert "We excluded 1 listener in all" in report
    assert "4 simulated listeners" in report


@pytest.mark.parametrize(("source", "mentions"), [("own", 0), ("aligned", 2)])
def test_table_2_and_the_methods_say_if_pauses_are_automatic(
    project, computed, monkeypatch, source, mentions
):
    study = heard_study(project)
    give_word_times(study)
    times = {pk: replace(own, source=source) for pk, own in load_word_times(project.recordings.all()).items()}
    monkeypatch.setattr("analysis.consensus.gathering.load_word_times", lambda recordings: times)
    assert computed(study, "report.html").text.count("automatic word alignment") == mentions


def test_answers_that_the_dashboard_groups_together_are_one_level_in_the_exports(project, computed):
    study = heard_study(project, listeners=4)
    for person, answer in zip(study.participants.all(), ["czech", "Czech ", "Czech", "Greek"], strict=True):
        person.questionnaire = {"native_language": answer}
        person.save()
    for name in ("votes.csv", "listeners.csv"):
        assert {row["native_language"] for row in rows_of(computed(study, name))} == {"Czech", "Greek"}

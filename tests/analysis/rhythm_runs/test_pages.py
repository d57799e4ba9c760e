import json

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.rhythm.settings import Settings
from analysis.rhythm.simulation import Simulation
from analysis.rhythm.tables import TABLES
from analysis.rhythm_runs import pages
from analysis.rhythm_runs.parts import load_result
from analysis.rhythm_runs.runs import start_run
from tests.analysis.rhythm.referee import make_recording
from tests.analysis.rhythm_runs.factories import store_segments

TABS = ("run", "patterns", "cell", "comparisons", "direction", "metrics", "downloads")


def address(name, run):
    return reverse(f"rhythm:{name}", args=[run.project_id, run.pk])


def test_a_viewer_sees_every_tab_and_table_but_changes_nothing(run, viewer, client_of):
    client = client_of(viewer)
    for name in (*TABS, *(f"{table}_csv" for table in TABLES)):
        page = client.get(address(name, run), {"group": "nonsense", "cell": "99", "level": "recording"})
        assert page.status_code == 200
        assert name.endswith("csv") or "<b>verse" not in page.text
    assert {
        client.post(address(name, run)).status_code for name in ("repeat", "delete", "compare_groups")
    } == {403}


def test_the_list_of_runs_renews_itself_only_while_one_is_in_progress(project, run, owner_client):
    index = reverse("rhythm:index", args=[project.pk])
    assert 'hx-select="#runs"' not in owner_client.get(index).text
    start_run(project)
    assert 'hx-select="#runs"' in owner_client.get(index).text


def test_another_projects_run_is_not_found(run, neighbour, client_of):
    theirs = neighbour.memberships.get().project_id
    assert client_of(neighbour).get(reverse("rhythm:run", args=[theirs, run.pk])).status_code == 404


def test_figure_2_fills_the_dots_of_real_gains_only(run):
    verse, prose = (
        trace for trace in pages.show_overview(run, [])["figure_2"]["data"] if "customdata" in trace
    )
    regressions = load_result(run, "regressions")["regressions"]
    at_7 = [row for row in regressions if row["order"] == 7 and row["r2"] is not None]
    assert verse["x"] + prose["x"] == [row["r2"] for row in at_7]
    filled = [colour != "var(--surface)" for trace in (verse, prose) for colour in trace["marker"]["color"]]
    assert filled == [row["long_range"] for row in at_7] and 0 < sum(filled) < len(filled)
    assert "&lt;b&gt;verse" in verse["hovertext"][0]


def test_every_tab_explains_itself_with_too_little_speech(project, owner_client, run_jobs):
    store_segments(project, [make_recording("SCVCVS")])
    runs = [start_run(project, Settings(method=method)) for method in ("held-out", "paper")]
    run_jobs()
    for run in runs:
        shown = " ".join(owner_client.get(address(name, run)).text for name in TABS)
        for words in ("no regression has enough rows", "Too little speech", "No comparison in this run"):
            assert words in shown


def test_chosen_groups_are_compared_in_a_new_run(run, owner_client, run_jobs):
    def ask(first, second):
        chosen = {"first": json.dumps(first), "second": json.dumps(second)}
        return owner_client.post(address("compare_groups", run), chosen, follow=True)

    assert "recordings in common" in ask({"style": "prose"}, {"speaker": "reader"}).text
    shown = ask({"style": "<b>verse</b>"}, {"style": "prose"}).request["PATH_INFO"]
    run_jobs()
    assert "no speaker in common" in owner_client.get(shown).text
    assert shown != address("comparisons", run)


def test_queries_do_not_grow_with_recordings_or_runs(project, run, owner_client):
    def count():
        with CaptureQueriesContext(connection) as queries:
            for page in (reverse("rhythm:index", args=[project.pk]), *(address(name, run) for name in TABS)):
                owner_client.get(page, {"level": "recording"})
        return len(queries)

    before = count()
    store_segments(project, Simulation(language="more", phrases=1).run(0))
    for _ in range(5):
        start_run(project)
    assert count() == before


def test_a_researcher_runs_both_methods_compares_them_and_saves_a_chart(
    project, recordings, owner_page, run_jobs
):
    from playwright.sync_api import expect

    page, index = owner_page, reverse("rhythm:index", args=[project.pk])
    for method in ("Held-out (recommended)", "The paper's"):
        page.goto(index)
        page.get_by_label(method, exact=True).check()
        page.get_by_role("button", name="Analyse rhythm").click()
        expect(page.locator(".job")).to_be_visible()
        run_jobs()
        expect(page.locator(".chart .legend")).to_contain_text("sim, <b>verse</b>")
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").click()
    assert "noise at order 7" in download.value.path().read_text()

    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator(".chart .legend")).to_be_visible()
    assert page.locator(".chart .nsewdrag").first.bounding_box()["width"] > 390 / 2
    page.locator(".chart .subplot.xy .trace:has(.point)").last.locator(".point").first.click(force=True)
    expect(page.get_by_role("heading", name="r² against order")).to_be_visible()

    page.goto(index)
    page.get_by_label("Compare run 1").check()
    page.get_by_label("Compare run 2").check()
    page.get_by_role("button", name="Compare the ticked runs").click()
    expect(page.locator(".chart .legendtext", has_text="Run ")).to_have_count(4)

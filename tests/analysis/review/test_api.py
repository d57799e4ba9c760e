import pytest

from analysis.consensus.options import change_options
from analysis.votes import Panel, analyse_panel, summarise_pairs
from listening.panels import create_imported_study


def test_asking_starts_the_screening_and_flags_follow(api, project, matrix, run_jobs):
    study = create_imported_study(project, "New", {"boundary": matrix})
    address = f"/api/projects/{project.pk}/studies/{study.pk}/review/"
    assert api.get(address).json()["job"]["state"] == "queued"
    assert api.get(address + "participants/").json()["results"][0]["flags"] is None
    run_jobs()
    review = api.get(address).json()
    assert (review["up_to_date"], review["counts"]["flagged"], review["counts"]["clear"]) == (True, 4, 11)
    flagged = api.get(address + "participants/?show=unreviewed").json()["results"]
    assert {one["code"]: [(flag["check"], flag["partner"]) for flag in one["flags"]] for one in flagged} == {
        "L007": [("copied", "C003")],
        "C001": [("unrelated", None)],
        "C002": [("shifted", None)],
        "C003": [("copied", "L007")],
    }
    assert api.get(address + "participants/?show=nobody").status_code == 400


def test_a_decision_left_out_stays_as_it_is(api, study, ids, address):
    address, person = f"/api{address}decisions/", [ids["C001"]]
    assert (
        api.post(address, {"participants": person, "pay": True, "use_in_analysis": False}).status_code == 204
    )
    api.post(address, {"participants": person, "use_in_analysis": None, "note": "Second thoughts"})
    assert study.participants.values_list("use_in_analysis", "pay").get(code="C001") == (None, True)
    latest, *earlier = api.get(address).json()["results"]
    assert (latest["code"], latest["note"], latest["user"]) == (
        "C001",
        "Second thoughts",
        "owner@example.org",
    )
    assert len(earlier) == 2
    for bad in ({"participants": person}, {"participants": [10**30], "pay": True}, []):
        assert api.post(address, bad).status_code == 400


@pytest.mark.parametrize("left_out", [["C001"], ["L007", "C001", "C002", "C003"]])
def test_results_without_them_equal_the_dashboards_analysis(api, matrix, ids, address, run_jobs, left_out):
    ending = f"participants/{ids['C001']}/without/" if len(left_out) == 1 else "without-flagged/"
    # Someone already excluded is still compared with the results that would count them.
    api.post(f"/api{address}decisions/", {"participants": [ids["C001"]], "use_in_analysis": False})
    assert not api.get(f"/api{address}{ending}").json()["up_to_date"]
    run_jobs()
    answer = api.get(f"/api{address}{ending}").json()
    assert answer["up_to_date"]
    (layer,) = answer["layers"]
    rest = matrix.select_listeners([name not in left_out for name in matrix.listeners])
    before, after = analyse_panel(Panel(matrix)), analyse_panel(Panel(rest))
    for side, results in (("with", before), ("without", after)):
        assert layer[side]["listeners"] == len(results.panel.matrix.listeners)
        assert layer[side]["em_marks"] == results.em.marks.sum()
        assert layer[side]["majority_marks"] == results.majority.marks.sum()
        assert layer[side]["fleiss_kappa"] == pytest.approx(results.coefficients.fleiss_kappa.value)
        assert layer[side]["a2"] == pytest.approx(summarise_pairs(results.pair_measures.a2).mean)
    changed = (before.em.marks != after.em.marks) | (before.majority.marks != after.majority.marks)
    assert layer["changed_count"] == changed.sum() > 0


def test_results_without_them_follow_the_studys_settings(api, study, owner, matrix, address, run_jobs):
    for threshold in (0.5, 0.8):
        change_options(study, owner, threshold=threshold)
        assert not api.get(f"/api{address}without-flagged/").json()["up_to_date"]
        run_jobs()
        (layer,) = api.get(f"/api{address}without-flagged/").json()["layers"]
        assert layer["with"]["majority_marks"] == (matrix.marked.mean(axis=0) > threshold).sum()


def test_leaving_out_the_only_listener_gives_undefined_figures(api, project, matrix, run_jobs):
    study = create_imported_study(project, "One", {"boundary": matrix.select_listeners([0])})
    person = study.participants.get()
    address = f"/api/projects/{project.pk}/studies/{study.pk}/review/participants/{person.pk}/without/"
    api.get(address)
    run_jobs()
    without = api.get(address).json()["layers"][0]["without"]
    assert (without["listeners"], without["fleiss_kappa"], without["em_marks"]) == (0, None, None)

"""Every URL, tried by everyone who should be kept out."""

import pytest
from django.apps import apps
from django.test import Client

from analysis.rhythm_runs.runs import start_run
from benchmarks._rig.urls import fill_route, list_access_rules
from corpus.importing import import_corpus
from listening.studies import create_study, open_study
from segmentation.models import Correction
from tests.listening.factories import row_of, visitor
from tests.segmentation.recordings import write_recording
from workspace.accounts import Purpose, create_link
from workspace.models import Role

# A new URL is inside a project and guarded by its roles, or it has to be added here.
OPEN_TO_ALL = {
    *("health/", "api/", "api/schema/", "sign-in/", "sign-out/", "join/<slug:secret>/"),
    *("password/", "password/<uidb64>/<token>/"),
    *(f"listen/<slug:slug>/{page}" for page in ("", "test/", "resume/", "withdraw/", "hand-over/")),
}
FOR_PARTICIPANTS = {
    f"listen/<slug:slug>/{page}" for page in ("answers/", "trials/", "sound/", "audio/<int:trial_id>/")
}
FOR_ANY_ACCOUNT = {
    *("", "api/projects/", "account/", "account/claim/", "account/password/"),
    *("account/tokens/<int:token_id>/revoke/", "account/researchers/<int:user_id>/reset/"),
}
WRITES = ("post", "put", "patch", "delete")
PLATFORM_ID = "5f00platformid"


RULES = dict(list_access_rules())
IN_A_PROJECT = {route: rule for route, rule in RULES.items() if isinstance(rule, tuple)}


def test_every_url_has_a_rule():
    assert {route for route, rule in RULES.items() if rule == "public"} == OPEN_TO_ALL | FOR_PARTICIPANTS
    assert {route for route, rule in RULES.items() if rule == "account"} == FOR_ANY_ACCOUNT
    assert set(RULES) - OPEN_TO_ALL - FOR_PARTICIPANTS - FOR_ANY_ACCOUNT == set(IN_A_PROJECT)
    for route, (_, write) in IN_A_PROJECT.items():
        assert "projects/<int:project_id>/" in route
        assert write >= Role.EDITOR, route


@pytest.fixture
def listener(project, tmp_path, run_jobs, django_capture_on_commit_callbacks):
    """A paid participant, part way through a study that two others have finished."""
    for seed in range(3):
        write_recording(tmp_path / "corpus", f"s{seed}", "sama sasa masa", seed=seed)
    with django_capture_on_commit_callbacks(execute=True):
        import_corpus(project, tmp_path / "corpus")
    study = create_study(project, "Phrases", project.recordings.all(), recruitment="other")
    open_study(study)
    for seed in range(2):
        visitor(study, f"?id={PLATFORM_ID}{seed}", seed=seed).start().finish()
    start_run(project)
    run_jobs(allow_failure=True)
    return visitor(study, f"?id={PLATFORM_ID}").start()


@pytest.fixture
def ids(project, owner, listener):
    """A real value for each URL parameter, so that a 404 means refusal."""
    participant, recording = row_of(listener), project.recordings.first()
    create_link(Purpose.INVITATION, owner, project, Role.EDITOR)
    rows = {
        "project": project,
        "membership": project.memberships.first(),
        "invitation": project.invitations.get(),
        "job": project.jobs.first(),
        "recording": recording,
        "original": recording.originals.first(),
        "upload": project.uploads.get(),
        "model": project.trained_models.create(name="Own", recording_ids=[]),
        "correction": Correction.objects.create(recording=recording, stretches=[]),
        "study": participant.study,
        "item": participant.study.items.first(),
        "participant": participant.study.participants.first(),
        "trial": participant.trials.first(),
        "run": project.rhythm_runs.get(),
    }
    others = {"slug": participant.study.slug, "part_id": 0, "token_id": 1, "user_id": owner.pk}
    return {f"{name}_id": row.pk for name, row in rows.items()} | others


def read_database():
    models = [
        model for model in apps.get_models() if model._meta.app_label not in ("sessions", "axes", "auth")
    ]
    return {model: list(model._base_manager.order_by("pk").values_list()) for model in models}


def statuses(client, address, methods=("get", *WRITES)):
    return {getattr(client, method)(address).status_code for method in methods}


def test_nobody_outside_a_project_gets_in_and_no_viewer_changes_it(
    ids, listener, viewer, neighbour, client_of
):
    participant = Client()
    participant.cookies = listener.session.cookies
    as_neighbour, as_viewer = client_of(neighbour), client_of(viewer)
    through_own_project = ids | {"project_id": neighbour.memberships.get().project_id}
    before = read_database()

    for route in (*IN_A_PROJECT, *FOR_ANY_ACCOUNT):
        address = fill_route(route, ids)
        for stranger in (Client(), participant):
            if route.startswith("api/"):
                assert statuses(stranger, address) == {401}, route
            else:
                assert statuses(stranger, address) == {302}, route
                assert stranger.get(address).url.startswith("/sign-in/"), route
    for route in IN_A_PROJECT:
        assert statuses(as_neighbour, fill_route(route, ids)) == {404}, route
        assert statuses(as_viewer, fill_route(route, ids), WRITES) == {403}, route
        if route.count("<") > 1:
            found = statuses(as_neighbour, fill_route(route, through_own_project))
            assert found <= {400, 403, 404, 405, 415}, route
    for route in FOR_PARTICIPANTS:
        for stranger in (Client(), as_neighbour):
            assert statuses(stranger, fill_route(route, ids)) <= {400, 403, 405}, route
    assert read_database() == before


def test_a_viewer_reads_every_page_without_learning_who_took_part(ids, listener, viewer, client_of, run_jobs):
    as_viewer = client_of(viewer)
    secrets = [PLATFORM_ID, *row_of(listener).study.participants.values_list("key", flat=True)]
    for _ in ("before the results are computed", "after"):
        for route, (read, _write) in IN_A_PROJECT.items():
            response = as_viewer.get(fill_route(route, ids))
            assert (response.status_code == 403) == (read > Role.VIEWER), route
            assert not [secret for secret in secrets if secret.encode() in response.getvalue()], route
        run_jobs(allow_failure=True)

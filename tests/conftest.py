import os
import shutil
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connections
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, settings
from rest_framework.test import APIClient

from juncture.celery import app
from workspace.jobs.workers import run_next_job
from workspace.models import Job, Membership, Role
from workspace.projects import create_project
from workspace.tokens import create_token

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


def pytest_itemcollected(item):
    if {"db", "transactional_db", "live_server"} & set(item.fixturenames) or item.get_closest_marker(
        "django_db"
    ):
        item.add_marker("database")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("JUNCTURE_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped where every test must run: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of real speech, votes and files, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "speech").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


# A standing cast: the project's owner, a viewer of it, and the owner of another project.


@pytest.fixture
def owner(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"
    return User.objects.create_user("owner@example.org", "owner@example.org", "a long password")


@pytest.fixture
def project(owner):
    return create_project(owner, "Phrasing")


@pytest.fixture
def viewer(project):
    user = User.objects.create_user("viewer@example.org", "viewer@example.org", "a long password")
    Membership.objects.create(project=project, user=user, role=Role.VIEWER)
    return user


@pytest.fixture
def neighbour(db):
    user = User.objects.create_user("neighbour@example.org", "neighbour@example.org", "a long password")
    create_project(user, "Elsewhere")
    return user


@pytest.fixture
def client_of():
    def sign_in(user):
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def owner_client(owner, client_of):
    return client_of(owner)


@pytest.fixture
def api(owner):
    """A REST client with the owner's token."""
    return APIClient(headers={"Authorization": f"Bearer {create_token(owner, 'tests')}"})


@pytest.fixture
def run_jobs():
    """Call it to run every queued job, and those that they queue. A failed job fails the test, unless allowed."""
    app.loader.import_default_modules()

    def run(allow_failure=False):
        while Job.objects.filter(state=Job.State.QUEUED).update(due_at=timezone.now()):
            run_next_job()
        if not allow_failure:
            assert list(Job.objects.filter(state=Job.State.FAILED).values_list("task", "error")) == []

    return run


# Browser tests


@pytest.fixture
def contested_progress(transactional_db):
    """An `on_progress` that saves to the database just after another connection has written."""
    other = connections.create_connection("default")

    def report(fraction):
        with other.cursor() as cursor:
            cursor.execute(f"UPDATE {Job._meta.db_table} SET attempts = attempts + 1")
        Job.objects.update(progress=fraction)

    yield report
    other.close()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    # Playwright keeps an event loop in this thread, which Django would take for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh browser profile. A script error or a blocked resource fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack or str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def owner_page(live_server, owner_client, new_page):
    """A browser signed in as the owner, in which paths lead to the live server."""
    page = new_page(base_url=live_server.url)
    session = owner_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    return page

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from analysis.consensus.results import update_results
from listening.studies import create_study, open_study
from tests.analysis.consensus.studies import add_listeners, address
from tests.listening.factories import make_recording

PATIENCE_MS = 120_000  # Plotly is slow to load on a busy machine.
TEXT = "When the rain stopped we walked home"


@pytest.fixture
def study(project):
    recordings = [make_recording(project, f"s{number:02}", TEXT, duration_s=3.5) for number in range(12)]
    project.recordings.update(word_times=[[0.5 * word, 0.5 * word + 0.5] for word in range(7)])
    study = create_study(project, "Phrases", recordings, practice_trials=0)
    open_study(study)
    add_listeners(study, 6)
    update_results(study)
    return study


def test_the_dashboard_plays_pages_exports_charts_and_keeps_current(owner_page, study):
    page = owner_page
    page.set_default_timeout(PATIENCE_MS)
    page.goto(address(study))
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".sentences > li")).to_have_count(2)

    page.locator(".word", has_text="stopped").first.click()
    page.wait_for_function("() => document.querySelector('.word.sounding')?.dataset.start > 1")
    expect(page.get_by_label("Play s10")).to_have_attribute("aria-pressed", "false")

    page.get_by_role("link", name="A2", exact=True).click()
    expect(page.locator("#agreement .cbtitle")).to_have_text("A2")
    with page.expect_download() as download:
        page.locator("#agreement").get_by_role("button", name="SVG").click()
    assert download.value.path().read_text().startswith("<svg")
    violations = Axe().run(page).response["violations"]
    assert [found["id"] for found in violations if found["impact"] in ("serious", "critical")] == []

    add_listeners(study, 1, first=20)
    update_results(study)
    expect(page.locator(".counted")).to_contain_text("7 listeners")
    expect(page.locator(".sentences > li")).to_have_count(2)


def test_the_report_draws_its_charts_with_no_server(owner_client, new_page, study, tmp_path):
    (path := tmp_path / "report.html").write_bytes(owner_client.get(address(study, "report.html")).getvalue())
    page, requests = new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri(), timeout=PATIENCE_MS)
    expect(page.locator(".chart .plot-container")).to_have_count(4)
    assert requests == [path.as_uri()]

"""From the first account to Figure 2, in Chromium."""

import csv
import io
import re

import pytest
import requests
from playwright.sync_api import expect

from juncture.demo import CORPUS
from tests.juncture.running.conftest import start
from tests.listening.listeners import SimulatedListener

pytestmark = pytest.mark.processes

PATIENCE_MS = 180_000
# The recordings play to their end, but at sixteen times their speed.
HURRY = """const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () { this.playbackRate = 16; return play.call(this); };"""


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def take_the_test(page, link):
    """Marks the second gap of every sentence as sure, and the fourth as maybe."""
    page.add_init_script(HURRY)
    page.goto(link)
    press(page, "I agree to take part")
    page.get_by_label("What is your native language?").fill("Czech")
    page.get_by_label("No", exact=True).check()
    press(page, "Continue")
    press(page, "Play")
    press(page, "Continue")
    press(page, "Start")
    gaps, heading = page.locator("#sentence button"), page.get_by_role("heading", level=1)
    expect(gaps.first).to_be_visible()
    while not page.locator("#completion-code").count():
        title = heading.inner_text()
        gaps.nth(1).click()
        gaps.nth(3).click(click_count=2)
        press(page, "Play")
        press(page, "Next")
        expect(heading).not_to_have_text(title)
        expect(page.locator("#completion-code").or_(gaps.first)).to_be_visible()


def download_table(page, name):
    with page.expect_download() as download:
        press(page, name, "link")
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def test_from_recordings_to_consensus_and_rhythm(site, new_page):
    page = new_page()
    page.goto(start(site)["Create the first account"])
    page.get_by_label("Email address").fill("researcher@example.org")
    page.get_by_label("Password").fill("phrases and pauses")
    press(page, "Create account")
    page.get_by_label("Project name").fill("Read speech")
    press(page, "Create project")

    press(page, "Upload recordings", "link")
    page.wait_for_url("**/uploads/")
    page.set_input_files("#folder", CORPUS)
    expect(page.locator("#import-summary")).to_contain_text("64", timeout=PATIENCE_MS)

    press(page, "Studies", "link")
    press(page, "New study", "link")
    page.wait_for_url("**/studies/new/")
    page.get_by_label("Title", exact=True).fill("Three sentences")
    page.evaluate("document.querySelectorAll('[name=recordings]').forEach((box, n) => (box.checked = n < 3))")
    press(page, "Save and open")
    link = page.get_by_label("The study’s link").input_value()

    take_the_test(new_page(viewport={"width": 360, "height": 640}), link)
    for seed in range(4):
        SimulatedListener(link, seed).start().finish()

    press(page, "Results", "link")
    expect(page.locator("#sentences .slot").first).to_be_visible(timeout=PATIENCE_MS)
    expect(page.get_by_role("heading", name="Agreement between pairs of listeners")).to_be_visible()
    expect(page.locator("#listeners tbody tr")).to_have_count(5)
    press(page, "Report and downloads", "link")
    votes = download_table(page, "votes.csv")
    marks = {
        (row["word_index"], row["vote"])
        for row in votes
        if row["listener"] == "L001" and row["vote"] != "none"
    }
    assert marks == {("1", "sure"), ("3", "maybe")}
    assert len(download_table(page, "words.csv")) * 5 == len(votes)

    press(page, "Segments", "link")
    page.wait_for_url("**/segments/")
    page.goto(page.url + "model/")
    page.get_by_label(re.compile("The paper.s recogniser")).check()
    page.locator("main button.primary").first.click()
    press(page, "Rhythm", "link")
    page.get_by_label("The paper's", exact=True).check()
    press(page, "Analyse rhythm")
    expect(page.locator(".chart .legend").first).to_be_visible(timeout=PATIENCE_MS)
    with page.expect_download() as figure:
        press(page, "SVG")
    assert "noise" in figure.value.path().read_text().lower()
    assert "Traceback" not in site.log


def test_the_demo_has_an_open_study_and_filled_dashboards(laptop, new_page):
    links = laptop.serve("--demo")
    assert SimulatedListener(links["Listening test"]).start().step == "trials"
    page = new_page()
    page.goto(links["Sign in"])
    expect(page.get_by_text("the voice is synthetic and the listeners are simulated")).to_be_visible()
    press(page, "Results", "link")
    expect(page.locator("#sentences .slot").first).to_be_visible(timeout=PATIENCE_MS)

    page.close()
    assert "cannot be used" in laptop.run("serve", "--port", laptop.port).stderr
    laptop.server.terminate()
    assert laptop.server.wait() == 0
    assert laptop.serve("--demo")["Listening test"] == links["Listening test"]
    assert requests.get(links["Sign in"]).status_code == 404

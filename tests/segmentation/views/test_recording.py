import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from segmentation.choosing import change_segmenter
from segmentation.exports import describe_segments
from segmentation.sound import CHUNK_LENGTH
from tests.segmentation.recordings import upload, write_recording
from workspace.models import Project

# Notes every stretch of sound that the page hands to the loudspeaker.
LISTEN = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  played.push({ when, length: this.buffer.length, first: this.buffer.getChannelData(0)[0] * 32768 });
  start.call(this, when);
};
"""
PAINTER = "await (await import(document.querySelector('[src*=viewer]').src)).ready"


def address(recording):
    return f"/projects/{recording.project_id}/recordings/{recording.pk}/segments/"


@pytest.fixture
def open_viewer(project, owner, owner_page, run_jobs, tmp_path):
    def open_recording(**options):
        change_segmenter(project, owner, source="labels")
        write_recording(tmp_path / "corpus", "one", phones=True, word_times=True, **options)
        upload(project, tmp_path / "corpus")
        run_jobs()
        owner_page.add_init_script(LISTEN)
        owner_page.goto(address(project.recordings.get()))
        expect(owner_page.locator("canvas")).to_have_attribute("aria-busy", "false")
        return project.recordings.get()

    return open_recording


def locate(page, time_s, lane=4):
    """Where a time is on the screen. Lane 4 is the segments, and lane 6 the words."""
    return page.evaluate(
        f"""async ([time, lane]) => {{
          const painter = {PAINTER}, box = painter.canvas.getBoundingClientRect();
          return [box.left + painter.toX(time), box.top + painter.lanes[lane].y + 15];
        }}""",
        [time_s, lane],
    )


def wait_until_saved(page):
    expect(page.locator("[data-part=saving]")).to_have_text("Saved")


def test_samples_are_the_stored_ones_and_stay_in_their_project(labelled, owner_client, neighbour, client_of):
    query = f"samples/?audio={labelled.audio_sha256}&chunk=0"
    stored, _ = soundfile.read(labelled.audio.open(), dtype="int16")
    assert owner_client.get(address(labelled) + query).content == stored.tobytes()
    labelled.project_id = Project.objects.get(name="Elsewhere").pk
    for ending in ("", query, "overview/"):
        assert client_of(neighbour).get(address(labelled) + ending).status_code == 404


def test_a_researcher_plays_drags_and_relabels_with_the_mouse(open_viewer, owner_page):
    recording, page = open_viewer(), owner_page
    stored, _ = soundfile.read(recording.audio.open(), dtype="int16")

    page.mouse.click(*locate(page, 0.48))
    expect(page.locator("[data-part=selection]")).to_have_text("V, vowel: 125 ms")
    page.wait_for_function("() => played.length")
    assert page.evaluate("[played[0].length, played[0].first]") == [2000, stored[6800]]

    page.mouse.move(*locate(page, 0.425))
    page.mouse.down()
    page.mouse.move(*locate(page, 0.46), steps=3)
    page.mouse.up()
    wait_until_saved(page)
    page.mouse.click(*locate(page, 0.6))
    page.get_by_role("button", name="C obstruent").click()
    wait_until_saved(page)
    moved, _, relabelled = describe_segments(recording)["corrected"]
    assert (moved[1], relabelled) == (pytest.approx(0.46, abs=0.002), (0.55, 0.675, "C"))

    page.reload()
    expect(page.locator("canvas")).to_have_attribute("aria-busy", "false")
    page.get_by_role("button", name="Undo").click()
    wait_until_saved(page)
    assert describe_segments(recording)["segments"][3] == (0.55, 0.675, "N")


def test_the_keyboard_alone_corrects_and_a_failed_save_is_shown(open_viewer, owner_page):
    recording, page = open_viewer(), owner_page
    for key in (
        "ArrowRight",
        "ArrowRight",
        "Shift+ArrowRight",
        "Control+Shift+ArrowLeft",
        "n",
        "Control+z",
        "Control+y",
    ):
        page.keyboard.press(key)
        if key != "ArrowRight":
            wait_until_saved(page)
    assert describe_segments(recording)["segments"][1] == (0.302, 0.423, "N")

    page.route("**/corrections/", lambda route: route.abort())
    page.keyboard.press("s")
    expect(page.get_by_role("alert")).to_have_text(re.compile("Not saved"))
    expect(page.locator("[data-part=selection]")).to_have_text("N, sonorant consonant: 121 ms")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.locator("[data-part=selection]")).to_have_text("“sama”: 500 ms")


def test_a_word_across_two_chunks_plays_whole_and_its_formant_is_drawn(open_viewer, owner_page):
    onset_s = round(CHUNK_LENGTH / 16_000 - 0.2, 3)
    open_viewer(pause_s=onset_s)
    page = owner_page
    page.get_by_label("From", exact=True).fill(str(onset_s))
    page.keyboard.press("Tab")
    page.keyboard.type(f"{onset_s + 0.5:.3f}")
    page.locator("canvas").focus()
    page.keyboard.press("z")
    page.keyboard.press("Space")
    page.wait_for_function("() => played.length == 2")
    assert page.evaluate("played.map((piece) => piece.length)") == [3200, 4800]

    expect(page.locator("canvas")).to_have_attribute("aria-busy", "false")
    darkness = page.evaluate(
        f"""async (time) => {{
          const painter = {PAINTER}, {{ y, height }} = painter.lanes[2];
          const {{ data }} = painter.context.getImageData(painter.toX(time), y, 40, height - 1);
          return Array.from({{ length: height - 1 }}, (_, row) =>
            -data.subarray(row * 160, (row + 1) * 160).reduce((sum, value) => sum + value));
        }}""",
        onset_s + 0.17,
    )
    darkest_hz = 5000 * (1 - (np.argmax(darkness) + 0.5) / (len(darkness) + 1))
    assert min(abs(darkest_hz - 750), abs(darkest_hz - 1200)) < 80

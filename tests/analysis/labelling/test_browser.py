"""From audio and plain text, through a study, to TextGrids of recordings that no listener heard."""

import csv
import shutil
import zipfile

import numpy as np
from playwright.sync_api import expect

from analysis.boundaries.scores import score_marks
from corpus.formats.textgrid import read_textgrid
from corpus.formats.words import display_form, punctuated, split_words
from juncture.demo import CORPUS
from tests.listening.listeners import SimulatedListener

HEARD, UNHEARD = 14, 6


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def copy_sentences(folder):
    """The demo's synthetic voice, with a plain transcript beside each recording."""
    folder.mkdir()
    with (CORPUS / "manifest.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[: HEARD + UNHEARD]
    for row in rows:
        shutil.copy(CORPUS / row["file"], folder)
        (folder / row["file"]).with_suffix(".txt").write_text(row["text"], encoding="utf-8")
    return {row["file"].removesuffix(".opus"): row["text"] for row in rows}


def find_commas(text):
    return [word.endswith(",") for word in punctuated(split_words(text), text)[:-1]]


def listen(link, texts):
    """A simulated listener, who hears a boundary wherever the text has a comma."""
    marks = {
        tuple(map(display_form, split_words(text))): "".join("02"[comma] for comma in find_commas(text))
        for text in texts
    }
    listener = SimulatedListener(link).start()
    for trial in listener.trials():
        listener.hear(trial)
        answer = listener.make_answer(trial, marks={"boundary": marks[tuple(trial["words"])]})
        assert listener.send(answer).status_code == 201


def test_from_audio_and_text_to_textgrids_of_unheard_recordings(project, owner_page, run_jobs, tmp_path):
    page, texts = owner_page, copy_sentences(tmp_path / "sentences")

    def finish_jobs():
        expect(page.locator(".job").first).to_be_visible()
        run_jobs()

    page.goto(project.get_absolute_url())
    press(page, "Upload recordings", "link")
    page.set_input_files("#folder", tmp_path / "sentences")
    finish_jobs()
    expect(page.locator("#import-summary")).to_be_visible()

    press(page, "Studies", "link")
    press(page, "New study", "link")

    expect(page.locator("[name=recordings]")).to_have_count(HEARD + UNHEARD)
    page.evaluate(
        f"document.querySelectorAll('[name=recordings]').forEach((box, n) => (box.checked = n < {HEARD}))"
    )
    press(page, "Save and open")
    link = page.get_by_label("The study’s link").input_value()
    run_jobs()
    for _ in range(3):
        listen(link, texts.values())

    press(page, "Classifier", "link")
    press(page, "Train on the consensus")
    finish_jobs()
    expect(page.get_by_role("row", name="A single listener")).to_contain_text("1.00")
    press(page, "Label the rest")
    finish_jobs()
    with page.expect_download() as download:
        press(page, "TextGrids")

    archive, marks, commas = zipfile.ZipFile(download.value.path()), [], []
    assert archive.namelist() == [f"sentences/{name}.TextGrid" for name in list(texts)[HEARD:]]
    for name in list(texts)[HEARD:]:
        words, boundaries, _ = read_textgrid(archive.read(f"sentences/{name}.TextGrid"), name)
        assert " ".join(word.label for word in words.items) == texts[name]
        marks += [item.label == "1" for item in boundaries.items]
        commas += find_commas(texts[name])
    assert score_marks(np.array(marks), np.array(commas))["f1"] > 0.6

    press(page, "Make a study of the least sure")
    expect(page.get_by_text(f"holds the {UNHEARD} sentences")).to_be_visible()
    # Listeners see the title, so it is the earlier study's, and does not say why these were chosen.
    expect(page.get_by_role("heading", level=1)).to_contain_text(" (2)")

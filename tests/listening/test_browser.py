"""The participant's page in Chromium."""

from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from listening.models import Answer, Participant
from tests.listening.factories import TEXTS, link_of, make_study, visitor

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
# A finished request is not yet a clip in hand: going offline may still cut off the reading of its body.
COUNT_PRELOADED = """{
    const create = URL.createObjectURL;
    window.preloaded = 0;
    URL.createObjectURL = (blob) => (window.preloaded++, create(blob));
}"""


@pytest.fixture
def at_trials(live_server, new_page):
    """Opens a new browser at the private link of someone who has come as far as the trials."""

    def open_link(study, **options):
        key = visitor(study).start().page["key"]
        page = new_page(**options)
        page.goto(live_server.url + Participant.objects.get(key=key).private_path)
        expect(page.locator("#trial")).to_be_visible()
        return page

    return open_link


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def slots(page):
    return page.locator("#sentence button")


def heading(page):
    return page.get_by_role("heading", level=1)


def answer(page, *marked):
    """Tap the given slots, listen and go on."""
    for index in marked:
        slots(page).nth(index).click()
    button(page, "Play").first.click()
    button(page, "Next").click()


def stored_marks():
    return [row.boundary_marks[:3] for row in Answer.objects.order_by("position")]


def check_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_whole_path_on_a_phone(project, live_server, new_page, scheme):
    study = make_study(project, TEXTS[:1], task="both", practice_trials=1, headphone_check="woods")
    page = new_page(**PHONE, color_scheme=scheme)

    def tap_when_checked(title, name):
        expect(heading(page)).to_have_text(title)
        check_accessible(page)
        button(page, name).tap()

    page.goto(live_server.url + link_of(study))
    tap_when_checked("Before you begin", "I agree to take part")
    page.get_by_label("What is your native language?").fill("Greek")
    page.get_by_label("Yes").check()
    tap_when_checked("About you", "Continue")
    expect(heading(page)).to_have_text("Set your volume")
    expect(button(page, "Continue")).to_be_disabled()
    button(page, "Play").tap()
    tap_when_checked("Set your volume", "Continue")
    for trial in range(6):
        page.get_by_label("Second").nth(trial).check()
    tap_when_checked("Headphone check", "Continue")
    expect(heading(page)).to_have_text("Instructions")
    button(page, "Play").first.tap()
    expect(button(page, "Pause")).to_be_visible()
    tap_when_checked("Instructions", "Start")

    answer(page)
    answer(page)
    expect(heading(page)).to_have_text("Recording 1 of 1")
    for name in ("Gap after stopped: no mark", "Gap after we: no mark", "Gap after we: sure"):
        button(page, name).tap()
    expect(button(page, "Next")).to_be_disabled()
    button(page, "Play").tap()
    tap_when_checked("Recording 1 of 1", "Next")
    button(page, "home: no mark").tap()
    expect(button(page, "Next")).to_be_disabled()
    button(page, "Play").tap()
    tap_when_checked("Recording 1 of 1", "Next")

    expect(page.locator("#completion-code")).to_have_text(study.completion_code)
    check_accessible(page)
    stored = Answer.objects.get(kind="test")
    assert (stored.boundary_marks, stored.prominence_marks) == ("000210", "0000002")
    assert stored.plays == 2 and stored.audio_fetched and stored.time_ms >= 400
    assert stored.participant.questionnaire == {"native_language": "Greek", "phonetic_education": "yes"}


def test_the_whole_path_by_keyboard_alone(project, live_server, new_page):
    study = make_study(project, ["One two three four."] * 2)
    page = new_page()

    def press(title, *keys):
        expect(heading(page)).to_have_text(title)
        page.wait_for_load_state()
        for key in keys:
            page.keyboard.press(key)

    page.goto(live_server.url + link_of(study))
    press("Before you begin", "Tab", "Enter")
    press("About you", "Tab", *"Czech", "Tab", "ArrowRight", "Tab", "Enter")
    press("Set your volume", "Tab", "Space")
    expect(button(page, "Continue")).to_be_enabled()
    press("Set your volume", "Tab", "Enter")
    press("Instructions", "Tab", "Tab", "Tab", "Enter")
    press("Recording 1 of 2", "Enter", "Tab", "Space", "ArrowRight", "Enter", "Enter", "Tab", *["Space"] * 3)
    expect(button(page, "Next")).to_be_enabled()
    press("Recording 1 of 2", "Tab", "Enter")
    press("Recording 2 of 2", "Tab", "End", "Space", "p")
    expect(button(page, "Next")).to_be_enabled()
    press("Recording 2 of 2", "Tab", "Enter")
    expect(heading(page)).to_have_text("Thank you!")
    assert stored_marks() == ["210", "002"]


def test_going_offline_queues_answers_and_says_so(project, at_trials):
    page = at_trials(make_study(project), **PHONE)
    page.add_init_script(COUNT_PRELOADED)
    page.reload()
    page.wait_for_function("() => window.preloaded === 3")
    page.context.set_offline(True)
    for index in range(3):
        answer(page, index)  # The audio was preloaded.
    expect(page.locator("#save-status")).to_contain_text("Answers waiting to be sent: 3")
    expect(page.locator("#save-status")).to_be_in_viewport()
    assert stored_marks() == []
    page.context.set_offline(False)
    expect(heading(page)).to_have_text("Thank you!")
    assert stored_marks() == ["200", "020", "002"]


def test_unsent_answers_outlast_server_errors_a_reload_and_a_lost_receipt(project, at_trials):
    page = at_trials(make_study(project))
    page.route("**/answers/", lambda route: route.fulfill(status=503, body="Restarting"))
    answer(page, 0)
    answer(page, 1)
    slots(page).nth(2).click()
    page.reload()
    expect(heading(page)).to_have_text("Recording 3 of 3")
    expect(slots(page).nth(2)).to_have_attribute("data-mark", "sure")
    expect(page.locator("#save-status")).to_contain_text("Answers waiting to be sent: 2")

    page.route("**/answers/", lambda route: route.fetch() and route.abort())
    with page.expect_event("requestfailed"):
        pass
    assert stored_marks() == ["200"]
    page.unroute_all(behavior="wait")
    expect(page.locator("#save-status")).to_have_text("All your answers are saved.")
    assert stored_marks() == ["200", "020"]


def test_resuming_days_later_in_a_new_browser_and_from_a_stale_tab(project, at_trials, new_page):
    first = at_trials(make_study(project, 4))
    answer(first, 0)
    expect(first.locator("#save-status")).to_have_text("All your answers are saved.")
    link = first.locator("#private-link").input_value()
    assert link == first.url
    Answer.objects.update(received_at=timezone.now() - timedelta(days=3))

    second, exposed = new_page(**PHONE), []
    second.on("request", lambda request: exposed.append(request.url + request.headers.get("referer", "")))
    second.goto(link)
    expect(heading(second)).to_have_text("Recording 2 of 4")
    expect(second.get_by_text("When people speak")).to_be_visible()
    answer(second, 1)
    answer(second, 2)
    expect(second.locator("#save-status")).to_have_text("All your answers are saved.")
    assert exposed and link.split("#")[1] not in "".join(exposed)

    answer(first, 0)
    expect(heading(first)).to_have_text("Recording 4 of 4")
    expect(first.locator("#notice")).to_contain_text("first answer was kept")
    assert stored_marks() == ["200", "020", "002"]

    stranger = new_page()
    stranger.goto(link.split("#")[0] + "#" + "0" * 32)
    expect(stranger.get_by_text("This private link does not work")).to_be_visible()


def test_plays_are_counted_across_a_reload(project, at_trials):
    page = at_trials(make_study(project, min_plays=2, max_plays=2))
    button(page, "Play").click()
    expect(page.locator("#gate")).to_contain_text("Plays left: 1")
    page.reload()
    expect(button(page, "Next")).to_be_disabled()
    button(page, "Play again").click()
    expect(button(page, "Play again")).to_be_disabled()
    button(page, "Next").click()
    expect(page.locator("#save-status")).to_have_text("All your answers are saved.")
    assert Answer.objects.get().plays == 2


def test_long_lines_wrap_and_tags_and_chinese_can_be_marked(project, at_trials):
    text = f"Well <laugh> <img/src=x> {'unbreakable' * 6} " + "word " * 30 + "今天下雨"
    page = at_trials(make_study(project, [text]), **PHONE)
    boxes = [slot.bounding_box() for slot in slots(page).all()]
    assert all(0 <= box["x"] <= 360 - box["width"] and box["width"] >= 24 for box in boxes)
    assert len({box["y"] for box in boxes}) > 5
    assert page.locator("#sentence img").count() == 0
    for word in ("<laugh>", "天"):
        button(page, f"Gap after {word}: no mark").tap()
    answer(page)
    expect(heading(page)).to_have_text("Thank you!")
    marks = Answer.objects.get().boundary_marks
    assert (marks[:2], marks[-3:], marks.count("2")) == ("02", "020", 2)


def test_right_to_left_gaps_follow_their_words(project, at_trials):
    page = at_trials(make_study(project, ["OK ذهب الولد إلى المدرسة"]))
    word, following = (page.locator("#sentence .word").nth(index).bounding_box() for index in (1, 2))
    assert following["x"] < slots(page).nth(1).bounding_box()["x"] < word["x"]
    for key in ("Tab", "ArrowLeft", "Space"):
        page.keyboard.press(key)
    expect(button(page, "Gap after ذهب: sure")).to_be_focused()


def test_a_researcher_marks_an_example_previews_and_watches(project, owner_page):
    make_study(project)
    page = owner_page
    page.goto(reverse("listening:new", args=[project.pk]))
    page.get_by_label("Filter the recordings").fill("noon")
    button(page, "Tick none").click()
    expect(page.locator("#recording-count")).to_contain_text("2 of 3 ticked")
    page.get_by_label("Language of the instructions").select_option("de")
    expect(page.locator("[name=text_next]")).to_have_value("Weiter")
    page.get_by_label("Language of the instructions").select_option("en")
    check_accessible(page)
    button(page, "Save as a draft").click()

    page.get_by_role("link", name="Choose and mark examples").click()
    page.get_by_label("Add a recording").select_option(label="s001")
    button(page, "Add").click()
    button(page, "Gap after anna: no mark").click()
    button(page, "Save and go back").click()
    page.get_by_role("link", name="Preview").click()
    page.get_by_role("link", name="Tutorial").click()
    expect(page.get_by_role("img", name="Gap after anna: sure")).to_be_visible()
    button(page, "Start").click()
    answer(page, 0)
    answer(page, 0)
    expect(heading(page)).to_have_text("Thank you!")
    assert not Participant.objects.exists() and page.evaluate("localStorage.length") == 0

    page.get_by_role("link", name="Back to the study").click()
    button(page, "Open the study").click()
    expect(page.get_by_text("Nobody has started yet")).to_be_visible()
    visitor(project.studies.first()).start().answer(1)
    expect(page.get_by_role("row", name="L001")).to_contain_text("1 of 2")
    check_accessible(page)

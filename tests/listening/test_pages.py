import csv
import gzip
import io
import random
import string
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from listening import panels
from listening.forms import StudyForm
from listening.models import Participant, Study
from listening.texts import built_in_texts, language_choices
from tests.listening.factories import TEXTS, make_recording, make_study, row_of, visitor


def url(name, study, *arguments):
    return reverse(f"listening:{name}", args=[study.project_id, study.pk, *arguments])


def as_shown(form, **changes):
    """What a browser sends for a form that was left as it came."""
    values = {field.name: field.value() for field in form if not field.field.disabled} | changes
    return {name: value for name, value in values.items() if value is not None and value is not False}


def test_the_untouched_form_opens_a_study_with_romportls_protocol(project, owner_client):
    for number, text in enumerate(TEXTS):
        make_recording(project, f"s{number}", text)
    new = reverse("listening:new", args=[project.pk])
    page = owner_client.post(new, as_shown(owner_client.get(new).context["form"], open=""), follow=True)
    study = Study.objects.get()
    assert f"http://testserver/listen/{study.slug}/" in page.text
    assert (study.state, study.layers, study.min_plays, study.max_plays) == ("open", ["boundary"], 1, None)
    assert (study.test_items.count(), study.reworded_texts) == (3, {})


def test_the_lists_of_recordings_escape_what_was_uploaded(project, owner_client):
    study = make_study(project, is_open=False)
    project.recordings.filter(name="s000").update(name="<x>", speaker="<x>", words=["<x>", "b"])
    for page in (owner_client.get(url(name, study)).text for name in ("edit", "examples")):
        assert "&lt;x&gt;" in page and "<x>" not in page


def test_a_reworded_text_stays_and_the_others_follow_the_language(project, owner_client):
    study = make_study(project)
    data = as_shown(
        StudyForm(project, instance=study), language="cs", text_consent_text="<b>Ano?</b>\r\nAno."
    )
    assert owner_client.post(url("edit", study), data).status_code == 302
    study.refresh_from_db()
    assert study.reworded_texts == {"consent_text": "<b>Ano?</b>\nAno."}
    page = visitor(study).visit().html
    assert "&lt;b&gt;Ano?" in page and built_in_texts("cs")["consent_agree"] in page and 'lang="cs"' in page


def test_a_mistake_is_shown_at_its_field_and_loses_nothing_typed(project, owner_client):
    study = make_study(project, is_open=False)
    data = as_shown(StudyForm(project, instance=study), title="Typed", recruitment="sona")
    page = owner_client.post(url("edit", study), data)
    assert (page.status_code, list(page.context["form"].errors)) == (400, ["return_url"])
    assert 'value="Typed"' in page.text and Study.objects.get().title == "Phrases"


def test_a_copy_starts_from_the_originals_settings(project, owner_client):
    make_study(project)
    original = make_study(project, TEXTS[:2], max_plays=2, reworded_texts={"next": "On"})
    new = f"{reverse('listening:new', args=[project.pk])}?like={original.pk}"
    owner_client.post(new, as_shown(owner_client.get(new).context["form"]))
    copy = Study.objects.latest("id")
    assert (copy.state, copy.max_plays, copy.reworded_texts) == ("draft", 2, {"next": "On"})
    assert [item.name for item in copy.test_items] == ["s003", "s004"]


@pytest.mark.parametrize("language", [code for code, _ in language_choices()])
def test_every_step_can_be_previewed_in_every_language(project, owner_client, language):
    study = make_study(project, TEXTS[:1], is_open=False, language=language, headphone_check="milne")
    texts = built_in_texts(language)
    titles = {step: f"{step}_title" for step in ("consent", "questionnaire", "volume", "headphones")}
    for step, key in (
        titles | {"tutorial": "examples_title", "trials": "next", "end": "finished_title"}
    ).items():
        assert texts[key] in owner_client.get(url("preview", study), {"show": step}).text.replace(
            "&#x27;", "'"
        )
    assert not Participant.objects.exists()


def test_the_live_view_says_who_is_where_in_a_fixed_number_of_queries(project, owner_client):
    study = make_study(project, listeners_per_item=9)
    visitor(study).start(until="volume")
    with CaptureQueriesContext(connection) as few:
        owner_client.get(url("study", study))
    query_count = len(few)
    visitor(study).start().answer(2)
    visitor(study).start().finish()
    visitor(study).visit().submit(consent="no")
    with CaptureQueriesContext(connection) as many:
        page = owner_client.get(url("study", study))
    assert len(many) == query_count
    assert page.context["counts"] == {
        "finished": 1,
        "under_way": 2,
        "at_work": 2,
        "dropouts": 0,
        "invited": 0,
        "left": 1,
    }
    assert all(text in page.text for text in ("Volume check", "2 of 3", "3 of 3", "Refused consent"))


def test_a_viewer_sees_no_platform_id_and_no_private_link(project, owner_client, viewer, client_of):
    study = make_study(project)
    participant = row_of(visitor(study, "?PROLIFIC_PID=5f3axyz").start())
    for client, is_shown in ((owner_client, True), (client_of(viewer), False)):
        pages = (
            client.get(url("study", study)).text + client.get(url("participant", study, participant.pk)).text
        )
        assert ("5f3axyz" in pages, participant.key in pages) == (is_shown, is_shown)
        assert len(client.get(url("study", study), {"find": "5f3a"}).context["page"]) == is_shown
    assert client.get(url("invitations", study)).status_code == 403


def test_invitations_download_as_links(project, owner_client):
    study = make_study(project, recruitment="invitation")
    for names in ("=cmd\n\nsomeone@example.org", "2"):
        owner_client.post(url("invitations", study), {"names": names})
    rows = list(
        csv.DictReader(io.StringIO(owner_client.get(url("invitations", study)).content.decode("utf-8-sig")))
    )
    assert [row["name"] for row in rows] == ["'=cmd", "someone@example.org", "", ""]
    assert visitor(study).resume(rows[1]["link"].split("#")[1]).page["code"] == "L002"


def test_an_imported_study_has_its_pages_but_no_test(project, owner_client):
    original = make_study(project)
    visitor(original).start().finish()
    study = panels.create_imported_study(project, "Old", {"boundary": panels.load_panel(original)})
    participant = study.participants.get()
    for address in (url("study", study), url("edit", study), url("participant", study, participant.pk)):
        assert owner_client.get(address).status_code == 200
    owner_client.post(url("edit", study), {"title": "Renamed"})
    owner_client.post(url("change_state", study), {"state": "open"})
    study.refresh_from_db()
    assert (study.title, study.state) == ("Renamed", "closed")
    assert visitor(study).visit().response.status_code == 404


def test_the_trial_page_stays_under_40_kb_with_long_passages(project):
    rng = random.Random(0)
    texts = [" ".join("".join(rng.choices(string.ascii_letters, k=8)) for _ in range(300)) for _ in range(13)]
    listener = visitor(make_study(project, texts, task="both", language="ru")).start()
    size = len(gzip.compress(listener.response.content))
    for name in ("listen.js", "listen.css"):
        size += len(gzip.compress(Path(finders.find(f"listening/{name}")).read_bytes()))
    assert listener.html.count("/static/") == 2
    assert size < 40_000

"""One recording: its details, words, tiers and files."""

from posixpath import basename

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from corpus import editing, search
from corpus.formats.manifest import DETAILS
from corpus.formats.tiers import ROLES
from corpus.forms import DetailsForm, TiersForm, WordsForm
from corpus.models import Original, Recording
from workspace.access import project_view
from workspace.downloads import attachment, stored_audio
from workspace.errors import InputError
from workspace.models import Project

_WORDS_SHOWN = 400


def _forms(request: HttpRequest, recording: Recording) -> dict[str, DetailsForm | WordsForm | TiersForm]:
    """The three forms of the page. The button that was pressed says which of them came back."""
    sent = {request.POST.get("save"): request.POST}
    choices = [
        (position, f"{position + 1}. {tier['name'] or '(no name)'}")
        for position, tier in enumerate(recording.tiers)
        if tier["type"] == "interval"
    ]
    return {
        "details": DetailsForm(
            sent.get("details"), initial={key: getattr(recording, key) for key in DETAILS}
        ),
        "words": WordsForm(sent.get("words"), initial={"text": editing.editable_text(recording)}),
        "tiers": TiersForm(sent.get("tiers"), initial=recording.tier_roles, choices=choices, blank="None"),
    }


@project_view()
def edit_recording(request: HttpRequest, project: Project, recording_id: int) -> HttpResponse:
    recording = get_object_or_404(project.recordings, pk=recording_id)
    forms = _forms(request, recording)
    for name, form in forms.items():
        if not form.is_valid():
            continue
        answers = form.cleaned_data
        if name == "details":
            editing.set_details(project, [recording.pk], answers)
        elif name == "words":
            editing.correct_words(recording, answers["text"])
        else:
            roles = {role: int(answers[role]) if answers[role] else None for role in ROLES}
            editing.choose_tiers(recording, roles, take_words=answers["take_words"])
        messages.success(request, f"The {name} are saved.")
        return redirect(recording)
    names = project.recordings.values_list("pk", flat=True)
    context = {
        "recording": recording,
        "forms": forms,
        "known": search.values_in_use(project),
        "words": recording.words[:_WORDS_SHOWN],
        "word_count": len(recording.words),
        "originals": recording.originals.order_by("-is_audio", "name"),
        "sentence_count": recording.sentences.count(),
        "previous_id": names.filter(name__lt=recording.name).order_by("-name").first(),
        "next_id": names.filter(name__gt=recording.name).order_by("name").first(),
    }
    return render(request, "corpus/recording.html", context)


@project_view()
@require_POST
def preview_words(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        _, words = editing.read_typed_words(request.POST.get("text", ""))
    except InputError:
        words = []
    return render(request, "corpus/words.html", {"words": words[:_WORDS_SHOWN], "word_count": len(words)})


@project_view()
@require_safe
def play_audio(request: HttpRequest, project: Project, recording_id: int) -> HttpResponseBase:
    recording = get_object_or_404(project.recordings.only("project", "name", "audio"), pk=recording_id)
    response = stored_audio(request, recording.audio.name)
    if "download" in request.GET:
        response["Content-Disposition"] = (
            content_disposition_header(True, f"{basename(recording.name)}.flac") or ""
        )
    response["Cache-Control"] = "no-cache"  # An upload can give this address other audio.
    return response


@project_view()
@require_safe
def download_original(request: HttpRequest, project: Project, original_id: int) -> HttpResponseBase:
    original = get_object_or_404(Original, recording__project=project, pk=original_id)
    try:
        return attachment(original.file.open(), basename(original.name))
    except FileNotFoundError as error:
        raise Http404("The file is missing from the server's storage.") from error

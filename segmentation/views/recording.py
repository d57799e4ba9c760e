"""One recording's page, and what its script loads."""

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_GET, require_POST

from segmentation import store
from segmentation.corrections import RecordingNames, find_overruled, import_textgrid, segmentations_of
from segmentation.forms import read_upload
from segmentation.models import Acoustics
from segmentation.sound import CHUNK_LENGTH, read_chunk
from segmentation.tasks import request_segmentation, segment_recording
from workspace.access import project_view, signed_in_user
from workspace.errors import InputError
from workspace.jobs import find_job
from workspace.models import Project


@project_view()
def show(request: HttpRequest, project: Project, recording_id: int) -> HttpResponseBase:
    recording = get_object_or_404(project.recordings.defer("tiers"), pk=recording_id)
    if request.method == "POST":
        request_segmentation(project.recordings.filter(pk=recording_id))
        return redirect(request.path)
    listed = project.recordings.order_by("-doubt", "name").values("pk", "name")
    is_earlier = Q(doubt__gt=recording.doubt) | Q(doubt=recording.doubt, name__lt=recording.name)
    context = {
        "recording": recording,
        "segmentation": segmentations_of(recording)
        .values("pk", "settings", "confidence", "program_version")
        .first(),
        "word_times": store.load_word_times([recording]).get(recording.pk),
        "job": find_job(segment_recording, project, recording.pk),
        "previous": listed.filter(is_earlier).last(),
        "next": listed.exclude(is_earlier).exclude(pk=recording.pk).first(),
        "chunk_length": CHUNK_LENGTH,
    }
    return render(request, "segmentation/recording.html", context)


def _unchanging(content: bytes) -> HttpResponse:
    """The page puts what would change these bytes into their address."""
    response = HttpResponse(content, "application/octet-stream")
    patch_cache_control(response, max_age=3600)
    return response


@project_view()
@require_GET
def overview(request: HttpRequest, project: Project, recording_id: int) -> HttpResponse:
    acoustics = Acoustics.objects.filter(segmentation__recording__project=project).only("overview")
    return _unchanging(bytes(get_object_or_404(acoustics, segmentation__recording=recording_id).overview))


@project_view()
@require_GET
def samples(request: HttpRequest, project: Project, recording_id: int) -> HttpResponse:
    recording = get_object_or_404(
        project.recordings.only("project", "name", "audio", "audio_sha256"), pk=recording_id
    )
    chunk = request.GET.get("chunk", "")
    if request.GET.get("audio") != recording.audio_sha256 or not (chunk.isdecimal() and len(chunk) < 9):
        raise Http404("The audio has been replaced, or has no such part.")
    return _unchanging(read_chunk(recording, int(chunk)))


@project_view()
@require_POST
def upload_textgrids(
    request: HttpRequest, project: Project, recording_id: int | None = None
) -> HttpResponseBase:
    """Corrected TextGrids: of one recording, or of those that they are named after."""
    chosen = recording_id and get_object_or_404(project.recordings, pk=recording_id)
    names = RecordingNames(project.recordings.none() if chosen else project.recordings.all())
    changes = []
    for file in request.FILES.getlist("textgrid"):
        try:
            content, name = read_upload(file)
            recording = chosen or names.match(name)
            changes.append(import_textgrid(recording, content, name, signed_in_user(request)))
            if changes[-1] and (overruled := find_overruled(recording)):
                messages.warning(
                    request,
                    f"{name} replaced earlier corrections, the first at {overruled[0][0]:.3f} s. If it was "
                    "downloaded before they were made, Undo on the recording's page brings them back.",
                )
        except InputError as error:
            messages.error(request, str(error))
    if changes:
        outcome = (
            f"{sum(changes)} segment{pluralize(sum(changes))} corrected"
            if any(changes)
            else "nothing differs"
        )
        messages.success(request, f"Read {len(changes)} TextGrid{pluralize(len(changes))}: {outcome}.")
    if chosen:
        return redirect("segmentation:recording", project.pk, recording_id)
    return redirect("segmentation:index", project.pk)

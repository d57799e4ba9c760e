"""The upload page, whose script talks to the REST API, and an import's report."""

from django.core.paginator import Paginator
from django.db.models import Case, Count, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from corpus import tasks
from corpus.models import Outcome, Upload
from corpus.uploads import can_settle
from workspace.access import project_view, signed_in_user
from workspace.errors import InputError
from workspace.models import Project

_PROBLEMS = (Outcome.REFUSED, Outcome.CONFLICT)


@project_view()
@require_safe
def show_upload_page(request: HttpRequest, project: Project) -> HttpResponse:
    uploads = project.uploads.defer("files", "warnings").order_by("-pk")
    page = Paginator(uploads, 10).get_page(request.GET.get("page"))
    counted = (
        project.uploads.filter(pk__in=[upload.pk for upload in page])
        .values("pk")
        .annotate(
            added=Count("lines", filter=Q(lines__outcome=Outcome.ADDED)),
            problems=Count("lines", filter=Q(lines__outcome__in=_PROBLEMS)),
        )
    )
    counts = {row["pk"]: row for row in counted}
    context = {"page": page, "uploads": [(upload, counts.get(upload.pk)) for upload in page]}
    return render(request, "corpus/upload.html", context)


@project_view()
@require_safe
def show_report(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(project.uploads.defer("files"), pk=upload_id)
    urgency = Case(
        *(When(outcome=outcome, then=rank) for rank, outcome in enumerate(Outcome.values[:3])),
        When(~Q(notes=[]), then=3),
        default=4,
    )
    lines = upload.lines.order_by(urgency, "name")
    if (shown := request.GET.get("outcome")) in Outcome.values:
        lines = lines.filter(outcome=shown)
    counts = upload.count_outcomes()
    context = {
        "upload": upload,
        "job": tasks.import_job(upload),
        "counts": counts,
        "tabs": [(outcome, counts[outcome]) for outcome in Outcome if counts[outcome]],
        "shown": shown,
        "without_words": upload.lines.filter(preview="").exclude(recording=None).count(),
        "can_settle": can_settle(upload),
        "has_other_audio": upload.lines.filter(outcome=Outcome.CONFLICT, recording=None).exists(),
        "page": Paginator(lines, 100).get_page(request.GET.get("page")),
    }
    return render(request, "corpus/report.html", context)


@project_view()
@require_POST
def settle_conflicts(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(project.uploads, pk=upload_id)
    if (choice := request.POST.get("on_conflict", "")) not in Upload.OnConflict.values:
        raise InputError("Choose to keep, to replace or to add.")
    tasks.settle_conflicts(upload, choice, signed_in_user(request))
    return redirect(upload)


@project_view()
@require_POST
def remove_upload(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    tasks.remove_upload(get_object_or_404(project.uploads, pk=upload_id))
    return redirect("corpus:upload", project.pk)

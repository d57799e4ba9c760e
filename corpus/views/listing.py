"""The corpus page, and what it does to the recordings that are ticked."""

from collections import Counter
from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from corpus import search, tasks
from corpus.editing import count_recordings, set_details
from corpus.formats.tiers import ROLES
from corpus.forms import CutForm, DetailsForm, TiersForm
from corpus.stored_files import batches
from workspace.access import project_view, signed_in_user
from workspace.errors import InputError
from workspace.models import Job, Project

_PAGE_SIZE = 50
_PREVIEW_CHARACTERS = 160
_SHOWN = (
    "project",
    "name",
    *search.FILTERS,
    "duration_s",
    "word_count",
    "warnings",
    "doubt",
    "doubt_reasons",
)


@project_view()
@require_safe
def list_recordings(request: HttpRequest, project: Project) -> HttpResponse:
    found = search.find_recordings(project, {"sort": "doubt", **request.GET.dict()})
    page = Paginator(found.values_list("pk", flat=True), _PAGE_SIZE).get_page(request.GET.get("page"))
    ids = list(page)
    rows = project.recordings.only(*_SHOWN).annotate(preview=Left("text", _PREVIEW_CHARACTERS)).in_bulk(ids)
    recently = Q(state=Job.State.FAILED, updated_at__gt=timezone.now() - timedelta(minutes=10))
    context = {
        "page": page,
        "recordings": [rows[pk] for pk in ids if pk in rows],
        "totals": project.recordings.aggregate(count=Count("pk"), duration_s=Sum("duration_s")),
        "filters": [
            (detail, request.GET.get(detail, ""), [value or search.BLANK for value in values])
            for detail, values in search.values_in_use(project).items()
        ],
        "states": {key: label for key, (label, _) in search.STATES.items()},
        "orders": {key: label for key, (label, _) in search.ORDERS.items()},
        "jobs": project.jobs.filter(Q(state__in=Job.ACTIVE) | recently, task__startswith="corpus.").defer(
            "arguments"
        )[:5],
    }
    return render(request, "corpus/index.html", context)


def _ticked(request: HttpRequest, project: Project) -> list[int]:
    """A filter becomes a list at once, so that a confirmation acts on exactly what it counted."""
    query = QueryDict(request.POST.get("query", "").replace("%00", "").replace("\0", ""))
    if "all_found" in request.POST:
        return list(search.find_recordings(project, query).values_list("pk", flat=True))
    ticked = set(",".join(request.POST.getlist("ids")).split(","))
    return [
        pk for pk in project.recordings.order_by("name").values_list("pk", flat=True) if str(pk) in ticked
    ]


def _tier_choices(project: Project, ids: list[int]) -> list[tuple[str, str]]:
    counts: Counter[str] = Counter()
    for batch in batches(ids):
        for names in project.recordings.filter(pk__in=batch).values_list("tier_names", flat=True):
            counts.update(set(names) - {""})
    return [(name, f"{name} ({count_recordings(count)})") for name, count in counts.most_common(200)]


@project_view()
@require_POST
def change_ticked(request: HttpRequest, project: Project, action: str) -> HttpResponse:
    """Asks first, and acts when the form comes back with `confirmed`."""
    ids = _ticked(request, project)
    if not ids:
        raise InputError("No recording is ticked. Go back and tick at least one.")
    answers = request.POST if "confirmed" in request.POST else None
    choices = _tier_choices(project, ids) if action == "tiers" else []
    form = {
        "details": DetailsForm(answers),
        "tiers": TiersForm(answers, choices=choices, blank="Leave as it is"),
        "cut": CutForm(answers),
    }.get(action)
    query = QueryDict(request.POST.get("query", "")).urlencode()
    back = reverse("corpus:index", args=[project.pk]) + (f"?{query}" if query else "")
    if answers is not None and (form is None or form.is_valid()):
        _act(request, project, action, ids, form.cleaned_data if form else {})
        return redirect(back)
    context = {
        "action": action,
        "form": form,
        "has_tiers": bool(choices),
        "ids": ",".join(map(str, ids)),
        "counted": count_recordings(len(ids)),
        "examples": project.recordings.filter(pk__in=ids[:5]).order_by("name").values_list("name", flat=True),
        "more": max(len(ids) - 5, 0),
        "known": search.values_in_use(project) if action == "details" else {},
        "query": query,
        "back": back,
    }
    return render(request, "corpus/change_ticked.html", context)


def _act(request: HttpRequest, project: Project, action: str, ids: list[int], answers: dict) -> None:
    if action == "details":
        details = {
            detail: "" if value == search.BLANK else value for detail, value in answers.items() if value
        }
        messages.success(request, f"Changed {count_recordings(set_details(project, ids, details))}.")
    elif action == "tiers":
        names = {role: answers[role] for role in ROLES if answers[role]}
        tasks.request_tier_choice(project, ids, names, take_words=answers["take_words"])
    elif action == "cut":
        tasks.request_cutting(project, ids, answers["margin_s"])
    else:
        count = tasks.delete_recordings(project, ids, signed_in_user(request))
        messages.success(request, f"Deleted {count_recordings(count)}.")

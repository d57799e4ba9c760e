"""A project's segments as a whole: progress, checks, the choice of model, and phone labels."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, F, OuterRef
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from segmentation import store, tasks
from segmentation.choosing import (
    change_segmenter,
    count_by_earlier_version,
    count_progress,
    count_queue,
    delete_trained_model,
    renew_outdated,
)
from segmentation.downloads import download_table, download_textgrids
from segmentation.figures import draw_figure_1
from segmentation.forms import AlphabetForm, TrainingForm, read_upload
from segmentation.models import Correction, Segmenter
from segmentation.phones import BROAD_CLASSES
from segmentation.round_trip import read_phone_table
from workspace.access import project_view, signed_in_user
from workspace.downloads import attachment, download_name
from workspace.errors import InputError
from workspace.jobs import find_job
from workspace.models import Job, Project
from workspace.spreadsheets import write_csv

_CLASS_NAMES = {"V": "vowel", "N": "sonorant", "C": "obstruent", "S": "silence", "X": "ignored"}
_PHONE_COLUMNS = (
    "language",
    "label",
    "expected",
    "tokens",
    "median_c",
    "median_v",
    "median_s",
    "accuracy",
    "consistency",
)
_ROWS_SHOWN = 500


def _render(request: HttpRequest, project: Project, page: str, context: dict[str, Any]) -> HttpResponse:
    shared = {"segmenter": store.find_segmenter(project), "progress": count_queue(project)}
    return render(request, f"segmentation/{page}.html", shared | context)


@project_view()
def index(request: HttpRequest, project: Project) -> HttpResponseBase:
    if request.method == "POST":
        renew_outdated(project, signed_in_user(request))
        return redirect(request.path)
    corrections = Correction.objects.filter(recording=OuterRef("pk"), audio_sha256=OuterRef("audio_sha256"))
    rows = project.recordings.order_by("-doubt", "name").values(
        "pk",
        "name",
        "duration_s",
        "doubt_reasons",
        confidence=F("segmentation__confidence"),
        is_corrected=Exists(corrections),
    )
    counts = count_progress(project)
    context = {
        "progress": counts,
        "unsegmented": counts["recordings"] - counts["segmented"],
        "earlier": count_by_earlier_version(project) if counts["outdated"] else [],
        "warnings": store.warn_of_mixed_weights(project) if counts["outdated"] else [],
        "page": Paginator(rows, 50).get_page(request.GET.get("page")),
        "doubtful": project.recordings.filter(doubt__gt=0).count(),
        "corrected": project.recordings.filter(Exists(corrections)).count(),
        "failures": store.segmenting_jobs(project).filter(state=Job.State.FAILED).order_by("pk")[:3],
    }
    return _render(request, project, "index", context)


@project_view()
@require_GET
def progress(request: HttpRequest, project: Project) -> HttpResponse:
    counts = count_queue(project)
    if not counts["pending"]:
        return HttpResponseClientRefresh()
    return render(request, "segmentation/progress.html", {"progress": counts})


@project_view()
@require_GET
def checks(request: HttpRequest, project: Project) -> HttpResponseBase:
    check, is_current, job = tasks.request_checks(project)
    sonorants = "C" if request.GET.get("sonorants") == "C" else "V"
    context: dict[str, Any] = {"check": check, "is_current": is_current, "job": job, "sonorants": sonorants}
    if check:
        counts, phones = (check.results[sonorants][part] for part in ("counts", "phones"))
        if request.GET.get("download") == "counts":
            columns = ("name", "language", "expected_from", "expected", "found")
            table = write_csv(columns, ([row[column] for column in columns] for row in counts["recordings"]))
            return attachment(table, download_name(project.name, f"-figure-1-sonorants-{sonorants}.csv"))
        if request.GET.get("download") == "phones" and phones:
            table = write_csv(
                _PHONE_COLUMNS, ([row[column] for column in _PHONE_COLUMNS] for row in phones["by_phone"])
            )
            return attachment(table, download_name(project.name, f"-phones-sonorants-{sonorants}.csv"))
        context |= {
            "counts": counts,
            "from_letters": sum(point["expected_from"] == "letters" for point in counts["recordings"]),
            "figure": counts["recordings"] and draw_figure_1(counts, project.pk),
            "phones": phones,
            "page": phones and Paginator(phones["by_phone"], 100).get_page(request.GET.get("page")),
        }
    return _render(request, project, "checks", context)


@project_view()
def model(request: HttpRequest, project: Project) -> HttpResponseBase:
    models = project.trained_models.defer("parameters").order_by("pk")
    form = TrainingForm(request.POST if "method" in request.POST else None)
    if form.is_valid():
        tasks.request_training(project, **form.cleaned_data)
        return redirect(request.path)
    if request.method == "POST" and not form.is_bound:
        choices = {source: {"source": source} for source in ("default", "paper", "labels")}
        trained = {str(model.pk): {"source": "trained", "trained_model": model} for model in models}
        changes = (choices | trained).get(request.POST.get("model", ""))
        if changes is None:
            raise InputError("There is no such model. Reload the page and choose again.")
        change_segmenter(project, signed_in_user(request), **changes)
        return redirect("segmentation:index", project.pk)
    return _render(
        request, project, "model", {"models": models, "form": form, "job": find_job(tasks.train, project)}
    )


@project_view()
@require_POST
def delete_model(request: HttpRequest, project: Project, model_id: int) -> HttpResponseBase:
    delete_trained_model(get_object_or_404(project.trained_models, pk=model_id), signed_in_user(request))
    return redirect("segmentation:model", project.pk)


def _list_labels(inventory: list[dict[str, Any]], table: dict[str, str]) -> list[dict[str, Any]]:
    """A row for each label, those that were not understood first."""
    found: dict[str, list[dict[str, Any]]] = defaultdict(list, {label: [] for label in table})
    for entry in inventory:
        found[entry["phone"]].append(entry)
    rows = [
        {
            "label": label,
            "tokens": sum(entry["tokens"] for entry in entries),
            "read_as": " or ".join(sorted({_CLASS_NAMES[entry["class"]] for entry in entries})),
            "is_unknown": label not in table and any(entry["class"] == "X" for entry in entries),
            "chosen": table.get(label, ""),
        }
        for label, entries in found.items()
    ]
    return sorted(rows, key=lambda row: (not row["is_unknown"], -row["tokens"], row["label"]))


def _read_label_form(request: HttpRequest, table: dict[str, str]) -> dict[str, Any]:
    if file := request.FILES.get("table"):
        return {"phone_table": table | read_phone_table(*read_upload(file))}
    form = AlphabetForm(request.POST)
    chosen = {
        key.removeprefix("class:"): broad
        for key, broad in request.POST.dict().items()
        if key.startswith("class:")
    }
    if "alphabet" not in request.POST or not form.is_valid() or "\0" in "".join(chosen):
        raise InputError("Choose an alphabet or a table, and try again.")
    kept = {label: broad for label, broad in (table | chosen).items() if broad in BROAD_CLASSES}
    return {**form.cleaned_data, "phone_table": kept}


@project_view()
def phones(request: HttpRequest, project: Project) -> HttpResponseBase:
    segmenter = store.find_segmenter(project)
    if request.method == "POST":
        try:
            change_segmenter(
                project, signed_in_user(request), **_read_label_form(request, segmenter.phone_table)
            )
            messages.success(request, "Saved.")
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    check, _, job = tasks.request_checks(project)
    labels = _list_labels(check.results["inventory"] if check else [], segmenter.phone_table)
    if "download" in request.GET:
        rows = ([row["label"], row["chosen"], row["read_as"], row["tokens"]] for row in labels)
        table = write_csv(("phone", "class", "read_as", "tokens"), rows)
        return attachment(table, download_name(project.name, "-phone-table.csv"))
    alphabets = defaultdict(list)
    for language, alphabet in sorted(check.results["alphabets"].items()) if check else ():
        alphabets[Segmenter.Alphabet(alphabet).label].append(language or "recordings without a language")
    context = {
        "job": job,
        "check": check,
        "labels": labels[:_ROWS_SHOWN],
        "not_shown": len(labels[_ROWS_SHOWN:]),
        "alphabets": dict(alphabets),
        "class_names": _CLASS_NAMES,
        "form": AlphabetForm(initial={"alphabet": segmenter.alphabet}),
    }
    return _render(request, project, "phones", context)


@project_view()
@require_GET
def download(request: HttpRequest, project: Project) -> HttpResponseBase:
    if request.GET.get("file") == "textgrids":
        return download_textgrids(request, project, download_name(project.name, "-textgrids.zip"))
    return download_table(request, project)

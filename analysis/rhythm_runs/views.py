import json
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.rhythm_runs import pages
from analysis.rhythm_runs.downloads import table_response
from analysis.rhythm_runs.forms import ComparisonForm, RunForm
from analysis.rhythm_runs.models import Run
from analysis.rhythm_runs.parts import load_result, recording_metrics
from analysis.rhythm_runs.runs import check_runs, delete_run, start_run
from segmentation import store
from workspace.access import View, project_view, signed_in_user
from workspace.errors import InputError
from workspace.models import Project

_MOST_RUNS_COMPARED = 4


@project_view()
def index(request: HttpRequest, project: Project) -> HttpResponse:
    form = RunForm(project, request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(start_run(project, form.to_settings(), form.cleaned_data["phrase_edges"]))
    page = Paginator(project.rhythm_runs.all(), 25).get_page(request.GET.get("page"))
    statuses = check_runs(project, page)
    context = {
        "form": form,
        "page": page,
        "statuses": statuses,
        "is_running": any(status.job and status.job.is_active for status in statuses),
        "has_recordings": project.recordings.exists(),
        "pending": store.count_pending(project),
    }
    return render(request, "rhythm_runs/index.html", context)


@project_view()
def compare_runs(request: HttpRequest, project: Project) -> HttpResponse:
    asked = request.GET.getlist("run")
    runs = [
        run
        for run in project.rhythm_runs.exclude(finished_at=None).order_by("number")
        if str(run.pk) in asked
    ]
    if not 2 <= len(runs) <= _MOST_RUNS_COMPARED:
        messages.warning(request, "Tick two, three or four finished runs to compare.")
        return redirect("rhythm:index", project.pk)
    context = pages.compare_runs(runs)
    context |= {
        "runs": list(zip(check_runs(project, runs), context["tables"], strict=True)),
        "inputs_differ": len({run.fingerprint for run in runs}) > 1,
    }
    return render(request, "rhythm_runs/compare_runs.html", context)


def _run_page(build: Callable[[HttpRequest, Run], pages.Context]) -> View:
    """A tab of a run, drawn by the template of the function's name. Until it finishes, each shows its progress."""

    @project_view()
    @wraps(build)
    def view(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
        run = get_object_or_404(project.rhythm_runs, pk=run_id)
        context = {"run": run, "status": check_runs(project, [run])[0], "tab": build.__name__}
        if not run.finished_at:
            return render(
                request, "rhythm_runs/run_base.html", context | {"pending": store.count_pending(project)}
            )
        return render(request, f"rhythm_runs/{build.__name__}.html", context | build(request, run))

    return view


@_run_page
def overview(request: HttpRequest, run: Run) -> pages.Context:
    return pages.show_overview(run, request.GET.getlist("group"))


@_run_page
def patterns(request: HttpRequest, run: Run) -> pages.Context:
    return pages.show_patterns(run, request.GET.getlist("group"))


@_run_page
def cell(request: HttpRequest, run: Run) -> pages.Context:
    return pages.show_cell(run, request.GET.getlist("group"), request.GET.get("cell", ""))


@_run_page
def comparisons(request: HttpRequest, run: Run) -> pages.Context:
    return pages.show_comparisons(run) | {"form": _comparison_form(run)}


@_run_page
def direction(request: HttpRequest, run: Run) -> pages.Context:
    return pages.show_direction(run, request.GET.getlist("group"))


@_run_page
def metrics(request: HttpRequest, run: Run) -> pages.Context:
    context = pages.show_metrics(run)
    level = request.GET.get("level") if request.GET.get("level") in ("speaker", "recording") else "group"
    pooled = [row for row in context["result"]["metrics"] if row["level"] == level]
    page = Paginator(recording_metrics(run) if level == "recording" else pooled, 50).get_page(
        request.GET.get("page")
    )
    rows: list[Any] = [json.loads(row) if level == "recording" else row for row in page]
    return context | {"level": level, "page": page, "table": pages.tabulate_metrics(rows)}


@_run_page
def downloads(request: HttpRequest, run: Run) -> pages.Context:
    return {"result": load_result(run)}


@project_view()
def download_table(request: HttpRequest, project: Project, run_id: int, table: str) -> HttpResponseBase:
    return table_response(get_object_or_404(project.rhythm_runs.exclude(finished_at=None), pk=run_id), table)


def _comparison_form(run: Run, data: object = None) -> ComparisonForm:
    return ComparisonForm(run.project, [group["group"] for group in load_result(run)["groups"]], data)


@project_view()
@require_POST
def compare_groups(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
    run = get_object_or_404(project.rhythm_runs.exclude(finished_at=None), pk=run_id)
    form = _comparison_form(run, request.POST)
    try:
        if not form.is_valid():
            raise InputError("Choose two groups from the lists.")
        pair = form.cleaned_data["first"], form.cleaned_data["second"]
        run = start_run(project, replace(run.options, compare=(pair,)), run.phrase_edges)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("rhythm:comparisons", project.pk, run.pk)


@project_view()
@require_POST
def repeat(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
    run = get_object_or_404(project.rhythm_runs, pk=run_id)
    return redirect(start_run(project, run.options, run.phrase_edges))


@project_view()
@require_POST
def delete(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
    delete_run(get_object_or_404(project.rhythm_runs, pk=run_id), signed_in_user(request))
    return redirect("rhythm:index", project.pk)

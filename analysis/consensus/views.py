from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from analysis.consensus import charts, exports
from analysis.consensus.forms import ImportForm, OptionsForm
from analysis.consensus.importing import import_votes
from analysis.consensus.methods import write_methods
from analysis.consensus.models import Result, VoteImport
from analysis.consensus.options import change_options, describe_options, find_options
from analysis.consensus.presenting import TARGET_RELIABILITY, count_participants, find_flagged, present_result
from analysis.consensus.sentences import Sentence, choose_sentences, list_sentences
from analysis.consensus.tasks import Standing, request_results
from analysis.review.flags import count_unreviewed
from listening.models import Layer, Study
from workspace.access import project_view, signed_in_user
from workspace.errors import InputError
from workspace.models import Project, Role

_PAGE_SIZES = (10, 25, 100)
_TARGETS = (0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)


def _choose(request: HttpRequest, name: str, choices: Any, default: Any) -> Any:
    return next((choice for choice in choices if str(choice) == request.GET.get(name)), default)


def _open_study(request: HttpRequest, project: Project, study_id: int) -> tuple[Study, str]:
    study = get_object_or_404(project.studies, pk=study_id)
    layer = request.GET.get("layer", study.layers[0])
    if layer not in study.layers:
        raise Http404("The study has no such layer.")
    return study, layer


def _describe_progress(study: Study, standing: Standing) -> dict[str, Any]:
    """The page redraws itself when `version` changes."""
    result, job = standing.result, standing.job
    participants, unreviewed = count_participants(study), count_unreviewed(study)
    version = (
        result and result.fingerprint,
        bool(job and job.is_stopped),
        unreviewed,
        participants["excluded"],
    )
    return {
        "version": "-".join(map(str, version)),
        "is_updating": bool(job and job.is_active),
        "participants": participants,
        "unreviewed": unreviewed,
    }


def _frame(study: Study, layer: str, standing: Standing) -> dict[str, Any]:
    return _describe_progress(study, standing) | {
        "study": study,
        "layer": layer,
        "layers": [Layer(name) for name in study.layers],
        "result": standing.result,
        "options": standing.options,
        "job": standing.job,
    }


def _page_sentences(request: HttpRequest, sentences: list[Sentence]) -> dict[str, Any]:
    show, search = request.GET.get("show", ""), request.GET.get("search", "")
    size = _choose(request, "size", _PAGE_SIZES, _PAGE_SIZES[0])
    page = Paginator(choose_sentences(sentences, show, search), size).get_page(request.GET.get("page"))
    return {"page": page, "show": show, "search": search, "size": size, "sizes": _PAGE_SIZES}


def _present_dashboard(request: HttpRequest, study: Study, result: Result) -> dict[str, Any]:
    sentences = list_sentences(result, study.is_imported)
    review = reverse("review:index", args=[study.project_id, study.pk])
    measure = _choose(request, "pairs", charts.PAIR_MEASURES, "cohen_kappa")
    shown = present_result(
        result,
        sentences,
        find_flagged(study),
        target=_choose(request, "target", _TARGETS, TARGET_RELIABILITY),
        address_of=lambda code: f"{review}?code={quote(code, safe='')}",
    )
    return (
        shown
        | _page_sentences(request, sentences)
        | {
            "targets": _TARGETS,
            "measure": measure,
            "measures": charts.PAIR_MEASURES,
            "heat_map": charts.draw_heat_map(result.heat_map, measure),
        }
    )


@project_view()
@require_safe
def dashboard(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    study, layer = _open_study(request, project, study_id)
    standing = request_results(study, layer, parts=("figures_json", "items_json", "heat_map_json"))
    context = _frame(study, layer, standing) | {
        "imported": VoteImport.objects.filter(study=study).only("warnings").first()
    }
    if standing.result and standing.result.figures["votes"]:
        context |= _present_dashboard(request, study, standing.result)
    return render(request, "consensus/dashboard.html", context)


@project_view()
@require_safe
def progress(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    study, layer = _open_study(request, project, study_id)
    return JsonResponse(_describe_progress(study, request_results(study, layer)))


@project_view()
@require_safe
def downloads(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    study, layer = _open_study(request, project, study_id)
    standing = request_results(study, layer, parts=("figures_json",))
    context = _frame(study, layer, standing)
    if (result := standing.result) and result.figures["votes"]:
        context["figures"] = result.figures
        context["exports"] = [(f"consensus:{name}", name, export) for name, export in exports.EXPORTS.items()]
        context["methods"] = write_methods(study, result, context["participants"], find_flagged(study))
    return render(request, "consensus/downloads.html", context)


@project_view()
@require_safe
def download(request: HttpRequest, project: Project, study_id: int, name: str) -> HttpResponseBase:
    study, layer = _open_study(request, project, study_id)
    if name == exports.ALL_VOTES:
        return exports.download_all_votes(study, layer)
    standing = request_results(study, layer)
    # A result that is out of date is given only to someone who has been told so.
    if not standing.result or (standing.job and "stale" not in request.GET):
        messages.info(
            request, "The results have to be brought up to date first. Please try again in a moment."
        )
        return redirect(reverse("consensus:downloads", args=[project.pk, study.pk], query={"layer": layer}))
    return exports.download_export(study, standing.result, name)


@project_view()
@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    study, layer = _open_study(request, project, study_id)
    form = OptionsForm(request.POST or None, initial=describe_options(find_options(study)))
    if form.is_valid():
        try:
            change_options(study, signed_in_user(request), **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(
                reverse("consensus:dashboard", args=[project.pk, study.pk], query={"layer": layer})
            )
    return render(request, "consensus/settings.html", {"study": study, "layer": layer, "form": form})


@project_view(read=Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
def import_page(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            study = import_votes(project, signed_in_user(request), **form.cleaned_data)
        except InputError as error:
            form.add_error("uploads", str(error))
        else:
            return redirect("consensus:dashboard", project.pk, study.pk)
    return render(request, "consensus/import.html", {"form": form})

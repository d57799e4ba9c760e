from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from analysis.boundaries.outputs import THRESHOLD
from analysis.labelling import charts, exports, tasks
from analysis.labelling.follow_up import create_follow_up, select_candidates
from analysis.labelling.forms import FollowUpForm, StudiesForm, TierForm
from analysis.labelling.models import ModelLabels
from analysis.labelling.sources import suggest_tiers
from analysis.labelling.status import describe_status, select_labels
from segmentation import store
from workspace.access import project_view, signed_in_user
from workspace.errors import InputError
from workspace.models import Project

_SENTENCES_PER_PAGE = 30
_WORDS_SHOWN = 200
_CUES_SHOWN = 10
_UNSURE_FROM, _UNSURE_TO = 0.25, 0.75


def _show_index(request: HttpRequest, project: Project, **forms: Any) -> HttpResponse:
    status, tiers = describe_status(project), suggest_tiers(project)
    settings = status.classifier.settings if status else {}
    tier = {
        "tier": settings.get("tier") or next(iter(tiers), ""),
        "boundary_labels": " ".join(settings.get("boundary_labels", [])),
    }
    jobs = tasks.list_jobs(project)
    context = {
        "status": status,
        "jobs": jobs,
        "is_busy": any(job.is_active for job in jobs),
        "pending": store.count_pending(project),
        "tier_names": tiers,
        "studies_form": forms.get("studies_form") or StudiesForm(project),
        "tier_form": TierForm(initial=tier),
        "follow_up_form": FollowUpForm(),
    }
    if status:
        figures = status.classifier.figures
        context |= {
            "figures": figures,
            "cues": figures["cues"][:_CUES_SHOWN],
            "calibration": charts.draw_calibration(figures),
            "families": charts.draw_families(figures),
            "candidates": select_candidates(project).count(),
        }
    return render(request, "labelling/index.html", context | forms, status=400 if forms else 200)


@project_view()
@require_safe
def index(request: HttpRequest, project: Project) -> HttpResponse:
    return _show_index(request, project)


@project_view()
@require_POST
def train(request: HttpRequest, project: Project) -> HttpResponse:
    form = TierForm(request.POST) if "tier" in request.POST else StudiesForm(project, request.POST)
    if form.is_valid():
        try:
            tasks.request_training(project, form.to_source(), signed_in_user(request))
            return redirect("labelling:index", project.pk)
        except InputError as error:
            form.add_error(None, str(error))
    return _show_index(request, project, **{"tier_form" if "tier" in request.POST else "studies_form": form})


@project_view()
@require_POST
def label(request: HttpRequest, project: Project) -> HttpResponse:
    tasks.request_labelling(project)
    return redirect("labelling:index", project.pk)


@project_view()
@require_POST
def follow_up(request: HttpRequest, project: Project) -> HttpResponse:
    form = FollowUpForm(request.POST)
    if not form.is_valid():
        return _show_index(request, project, follow_up_form=form)
    study = create_follow_up(project, form.cleaned_data["sentences"])
    count = study.test_items.count()
    messages.success(
        request,
        f"This draft holds the {count} sentence{pluralize(count)} that the classifier is least sure of.",
    )
    return redirect(study)


def _describe_sentence(labels: ModelLabels) -> dict[str, Any]:
    words = [
        {
            "text": word,
            "chance": chance,
            "is_boundary": chance > THRESHOLD,
            "is_unsure": _UNSURE_FROM < chance < _UNSURE_TO,
        }
        for word, chance in zip(labels.words[:_WORDS_SHOWN], [*labels.probabilities, 0], strict=False)
    ]
    return {"labels": labels, "words": words, "more": len(labels.words) - len(words)}


@project_view()
@require_safe
def list_labels(request: HttpRequest, project: Project) -> HttpResponse:
    labels, by_name = select_labels(project), request.GET.get("order") == "name"
    ordered = labels if by_name else labels.order_by("-doubt", "recording__name")
    page = Paginator(ordered, _SENTENCES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "sentences": [_describe_sentence(each) for each in page], "by_name": by_name}
    return render(request, "labelling/labels.html", context)


@project_view()
@require_safe
def download(request: HttpRequest, project: Project) -> HttpResponseBase:
    return exports.export(request, project, request.GET.get("file", ""))

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Count, Sum, When
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from analysis.review import decisions, payments
from analysis.review.forms import VALUES, DecisionForm
from analysis.review.marks import compare_marks
from analysis.review.models import OUTCOMES
from analysis.review.selections import Show, count_lists, select_for_review
from analysis.review.tasks import request_comparison, request_screening
from listening.models import Layer, TrialKind
from listening.screening import Check
from workspace.access import project_view, signed_in_user
from workspace.downloads import attachment, download_name
from workspace.errors import InputError
from workspace.models import Project, Role

PEOPLE_PER_PAGE = 50
TRIALS_PER_PAGE = 20


@project_view()
@require_safe
def index(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    if code := request.GET.get("code", "").replace("\0", ""):
        person = get_object_or_404(select_for_review(study), code=code)
        return redirect("review:participant", project.pk, study.pk, person.pk)
    counts = count_lists(study)
    context: dict[str, object] = {"study": study, "counts": counts}
    if counts[Show.ALL]:
        show = request.GET.get("show", "")
        if show not in Show.values:
            show = Show.FLAGGED if counts[Show.FLAGGED] else Show.ALL
        people = select_for_review(study, show)
        context |= {
            "screening": request_screening(study),
            "impact": request_comparison(study),
            "lists": [(value, label, counts[value]) for value, label in Show.choices],
            "show": show,
            "has_ids": study.participants.exclude(platform_id="").exists(),
            "listed_ids": ",".join(map(str, people.values_list("pk", flat=True))),
            "page": Paginator(people, PEOPLE_PER_PAGE).get_page(request.GET.get("page")),
        }
    return render(request, "review/index.html", context)


@project_view()
@require_safe
def participant(request: HttpRequest, project: Project, study_id: int, participant_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    person = get_object_or_404(select_for_review(study), pk=participant_id)
    flags = person.assessment.titled_flags if hasattr(person, "assessment") else []
    wanted_layers = [request.GET.get("layer"), *(flag["layer"] for flag in flags), *study.layers]
    layer = next(layer for layer in wanted_layers if layer in study.layers)
    partner = next((flag["partner"] for flag in flags if flag["check"] == Check.COPIED), None)
    answers = person.answers.exclude(kind=TrialKind.PRACTICE).exclude(**{f"{layer}_marks": ""})
    trials = Paginator(answers.select_related("item", "trial").order_by("position"), TRIALS_PER_PAGE)
    page = trials.get_page(request.GET.get("page"))
    waiting = select_for_review(study, Show.UNREVIEWED).exclude(pk=person.pk)
    context = {
        "study": study,
        "person": person,
        "flags": flags,
        "screening": request_screening(study),
        "impact": request_comparison(study, person),
        "totals": person.answers.aggregate(
            answers=Count("id"), plays=Sum("plays"), time_s=Sum("time_ms") / 1e3
        ),
        "layer": layer,
        "layers": [Layer(name) for name in study.layers],
        "page": page,
        "trials": compare_marks(study, person, list(page), layer, partner),
        "history": person.decisions.select_related("user"),
        "next_person": waiting.order_by(Case(When(pk__gt=person.pk, then=0), default=1), "pk").first(),
    }
    return render(request, "review/participant.html", context)


@project_view()
@require_POST
def decide(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        raise InputError(f"Nothing was decided. {form.errors.as_text()}")
    subject, word = form.cleaned_data["decision"].split(":")
    value, whole_list = VALUES[word], form.cleaned_data["whole_list"]
    changed = decisions.decide(
        study,
        [int(pk) for pk in form.cleaned_data["participants"].split(",")],
        subject,
        value,
        signed_in_user(request),
        note=form.cleaned_data["note"],
        undecided_only=whole_list and value is not None,
    )
    if whole_list:
        people = f"{len(changed)} participant{pluralize(len(changed))}"
        messages.success(request, f"Recorded “{OUTCOMES[subject][value]}” for {people}.")
    back = request.POST.get("next", "")
    if not (back.startswith("/") and url_has_allowed_host_and_scheme(back, None)):
        back = reverse("review:index", args=[project.pk, study.pk])
    return redirect(back)


@project_view(read=Role.EDITOR)
@require_safe
def payment_list(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    study = get_object_or_404(project.studies, pk=study_id)
    return attachment(payments.write_payment_list(study), download_name(study.title, "-payments.csv"))


@project_view(read=Role.EDITOR)
@require_safe
def ids_to_pay(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    study = get_object_or_404(project.studies, pk=study_id)
    return attachment(payments.write_ids_to_pay(study), download_name(study.title, "-ids-to-pay.txt"))

"""The researcher's pages about a study's participants."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from listening import admission, plans, progress, recruitment
from listening.erasure import erase_participant
from listening.forms import InvitationsForm
from listening.models import Item, Participant, Study
from listening.presentation import estimate_length
from listening.questionnaire import list_questions
from workspace.access import project_context, project_view, signed_in_user
from workspace.addresses import public_link
from workspace.downloads import attachment, download_name
from workspace.errors import InputError
from workspace.models import Project, Role
from workspace.spreadsheets import write_csv

PAGE_SIZE = 50


@project_view()
def show_study(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    """The study's link, and a view of who is where that refreshes itself."""
    study = get_object_or_404(project.studies, pk=study_id)
    participants = progress.with_progress(study).defer("consent_text")
    if sought := request.GET.get("find", "").strip():
        by_id = Q(platform_id__icontains=sought) if project_context(request)["can_edit"] else Q()
        participants = participants.filter(Q(code__icontains=sought) | by_id)
    latest_first = participants.order_by(F("last_seen_at").desc(nulls_last=True), "id")
    context = {
        "study": study,
        "sought": sought,
        "page": Paginator(latest_first, PAGE_SIZE).get_page(request.GET.get("page")),
        "counts": progress.count_participants(study),
        "item_count": study.test_items.count(),
        "items_at_target": study.listeners_per_item and progress.count_items_at_target(study),
        "is_full": study.state == Study.State.OPEN and plans.is_full(study),
        "has_ids": study.participants.exclude(platform_id="").exists(),
    }
    if request.headers.get("HX-Target") == "live":
        return render(request, "listening/partials/live.html", context)
    link = recruitment.study_link(request, study)
    context |= {
        "link": link,
        "is_local_link": link.startswith(("http://localhost", "http://127.0.0.1", "http://[::1]")),
        "length": estimate_length(study),
        "example_count": study.items.filter(role=Item.Role.EXAMPLE).count(),
        "invitations_form": InvitationsForm(),
    }
    return render(request, "listening/study.html", context)


@project_view()
def show_participant(
    request: HttpRequest, project: Project, study_id: int, participant_id: int
) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    participant = get_object_or_404(progress.with_progress(study), pk=participant_id)
    labels = {question.key: question.label for question in list_questions(study)}
    columns = ("position", "kind", "item__name", "answer__plays", "answer__time_ms", "answer__received_at")
    trials = participant.trials.order_by("position").values(*columns, "answer__audio_fetched")
    context = {
        "study": study,
        "participant": participant,
        "private_link": public_link(request, participant.private_path),
        "questionnaire": [
            (labels.get(key, key), answer) for key, answer in participant.questionnaire.items()
        ],
        "page": Paginator(trials.annotate(time_s=F("answer__time_ms") / 1000.0), 200).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "listening/participant.html", context)


@project_view(read=Role.EDITOR)
def erase(request: HttpRequest, project: Project, study_id: int, participant_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    participant = get_object_or_404(study.participants, pk=participant_id)
    if request.method != "POST":
        return render(
            request, "listening/erase_participant.html", {"study": study, "participant": participant}
        )
    erase_participant(participant, signed_in_user(request), keep_id="keep_id" in request.POST)
    what = "answers" if participant.can_be_paid else "answers and any ID"
    messages.success(request, f"{participant.code} is withdrawn, and their {what} are erased.")
    return redirect(study)


@project_view(read=Role.EDITOR)
def invitations(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    """Make invitations, or download those that nobody has used yet."""
    study = get_object_or_404(project.studies, pk=study_id)
    if request.method != "POST":
        unused = study.participants.filter(status=Participant.Status.INVITED)
        rows = ((one.code, one.platform_id, public_link(request, one.private_path)) for one in unused)
        table = write_csv(("participant", "name", "link"), rows)
        return attachment(table, download_name(study.title, "-invitations.csv"))
    form = InvitationsForm(request.POST)
    if not form.is_valid():
        raise InputError("Give the names of those to invite, or how many invitations you need.")
    invited = admission.invite(study, form.labels)
    messages.success(
        request, f"Invitations made: {len(invited)}. Download the links and send each person theirs."
    )
    return redirect(study)

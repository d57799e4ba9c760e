"""The researcher's pages for making a study and running it."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from listening import items, studies
from listening.forms import StudyForm
from listening.models import Item, Study
from listening.progress import list_studies
from workspace.access import project_view, signed_in_user
from workspace.errors import InputError
from workspace.models import Project, Role


@project_view()
def index(request: HttpRequest, project: Project) -> HttpResponse:
    context = {"studies": list_studies(project), "has_recordings": items.usable_recordings(project).exists()}
    return render(request, "listening/index.html", context)


def _save(request: HttpRequest, project: Project, form: StudyForm) -> Study | None:
    """Save a valid form, and open the study if asked to. Mistakes go back into the form."""
    user = signed_in_user(request)
    try:
        with transaction.atomic():
            if form.instance.pk:
                study = studies.update_study(project.studies.get(pk=form.instance.pk), user, **form.settings)
            else:
                study = studies.create_study(project, **form.settings)
            if "open" in request.POST:
                studies.open_study(study, user)
    except studies.SettingError as error:
        form.add_error(error.setting if error.setting in form.fields else None, error.reason)
    except InputError as error:
        form.add_error(None, str(error))
    else:
        return study
    return None


def _show_form(request: HttpRequest, project: Project, form: StudyForm, study: Study | None) -> HttpResponse:
    if form.is_valid() and (saved := _save(request, project, form)):
        if study:
            messages.success(request, "The settings are saved.")
        return redirect(saved)
    usable_count = items.usable_recordings(project).count()
    context = {
        "form": form,
        "study": study,
        "usable_count": usable_count,
        "unusable_count": project.recordings.count() - usable_count,
        "longest_minutes": items.LONGEST_ITEM_S // 60,
        "sample_size": min(items.PAPER_ITEM_COUNT, usable_count),
    }
    if study:
        context["example_count"] = study.items.filter(role=Item.Role.EXAMPLE).count()
        context["can_return_to_draft"] = studies.can_return_to_draft(study)
    template = "listening/edit.html" if study else "listening/new.html"
    return render(request, template, context, status=400 if form.errors else 200)


@project_view(read=Role.EDITOR)
def new(request: HttpRequest, project: Project) -> HttpResponse:
    """With `like`, the form starts as a copy of that study."""
    like_id = request.GET.get("like", "")
    like = get_object_or_404(project.studies, pk=like_id, is_imported=False) if like_id.isdecimal() else None
    form = StudyForm(project, request.POST or None, like=like, initial={"title": "Listening test"})
    return _show_form(request, project, form, None)


@project_view()
def edit(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    # The form writes into its instance, even what is wrong, so the page's heading gets one of its own.
    study, edited = (get_object_or_404(project.studies, pk=study_id) for _ in range(2))
    return _show_form(request, project, StudyForm(project, request.POST or None, instance=edited), study)


@project_view()
@require_POST
def change_state(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    study, user = get_object_or_404(project.studies, pk=study_id), signed_in_user(request)
    try:
        match request.POST.get("state"):
            case Study.State.OPEN:
                studies.open_study(study, user)
            case Study.State.CLOSED:
                studies.close_study(study, user)
            case "stopped":
                studies.close_study(study, user, let_finish=False)
            case Study.State.DRAFT:
                studies.return_to_draft(study, user)
    except InputError as error:
        messages.error(request, str(error))
    return redirect(study)


@project_view(read=Role.EDITOR)
def erase(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    if (confirmed := request.POST.get("answer_count", "")).isdecimal():
        studies.erase_study(study, signed_in_user(request), answer_count=int(confirmed))
        messages.success(request, f"“{study.title}” has been erased.")
        return redirect("listening:index", project.pk)
    counts = {"answer_count": studies.count_answers(study), "participant_count": study.participants.count()}
    return render(request, "listening/erase_study.html", {"study": study, **counts})

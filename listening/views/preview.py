"""The test as participants will see it, storing nothing, and the tutorial's examples marked in place."""

from html import escape
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe

from listening import items
from listening.clips import clip_response
from listening.models import Item, Participant, Study, Trial
from listening.plans import draw_trials
from listening.presentation import BATCH_TRIALS, describe_trials
from listening.steps import list_steps, next_step
from listening.views.pages import Page
from listening.views.sounds import sound_response
from listening.views.trials import read_position
from workspace.access import project_view
from workspace.models import Project, Role

_SEED = 0

Step = Participant.Step


def _get_test(project: Project, study_id: int) -> Study:
    return get_object_or_404(project.studies, pk=study_id, is_imported=False)


def _url(name: str, study: Study, *arguments: int) -> str:
    return reverse(f"listening:{name}", args=[study.project_id, study.pk, *arguments])


def _draw(study: Study) -> list[Trial]:
    return draw_trials(study, items.current_items(study, study.items.all()), _SEED, {})


def _describe(study: Study, trials: list[Trial], first: int) -> list[dict[str, Any]]:
    batch = trials[first : first + BATCH_TRIALS]
    return describe_trials(study, batch, len(trials), lambda trial: _url("item_audio", study, trial.item_id))


def _make_page(request: HttpRequest, study: Study) -> Page:
    stand_in = Participant(study=study, code="L000", platform_id="PREVIEW")
    return Page(request, study, stand_in, sound_url=f"{_url('preview_sound', study)}?name=")


@project_view()
@require_safe
def preview(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    """`show` names a step to see. The steps' own forms come here too, and name the `step` that they end."""
    study = _get_test(project, study_id)
    page, steps = _make_page(request, study), list_steps(study)
    assert page.participant
    ended = request.GET.get("step", "")
    shown = next_step(study, ended) if ended in steps[:-1] else request.GET.get("show", Step.CONSENT)
    page.context |= {"is_preview": True, "preview_steps": steps, "shown": shown}
    if shown not in steps or request.GET.get("consent") == "no":
        page.participant.status = Participant.Status.REFUSED if ended else Participant.Status.FINISHED
        return page.ending()
    if shown == Step.TRIALS:
        trials = _draw(study)
        urls = {"trials": _url("preview_trials", study), "done": f"{request.path}?show=end"}
        page.script_data = {"urls": urls, "answered": 0, "trialCount": len(trials)}
        page.script_data["trials"] = _describe(study, trials, 0)
    return page.step(shown)


@project_view()
@require_safe
def preview_trials(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    study = _get_test(project, study_id)
    return JsonResponse({"trials": _describe(study, _draw(study), read_position(request))})


@project_view()
@require_safe
def preview_sound(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    response = sound_response(request, _get_test(project, study_id), _SEED, request.GET.get("name", ""))
    response["Cache-Control"] = "no-store"  # A name gives another sound once the settings change.
    return response


@project_view()
@require_safe
def item_audio(request: HttpRequest, project: Project, study_id: int, item_id: int) -> HttpResponseBase:
    """An item as its listeners hear it."""
    study = _get_test(project, study_id)
    item = get_object_or_404(study.items, pk=item_id)
    if study.state == Study.State.DRAFT and item.recording:
        item.audio = item.recording.audio.name
    return clip_response(request, study, item)


@project_view(read=Role.EDITOR)
def edit_examples(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    study = _get_test(project, study_id)
    items.check_examples_can_change(study)
    page = _make_page(request, study)
    page.add_examples()
    if request.method != "POST":
        # A template's loop takes half a second over 27,000 recordings.
        names = items.usable_recordings(project).values_list("id", "name")
        options = "".join(f'<option value="{pk}">{escape(name)}</option>' for pk, name in names)
        return page.render("edit_examples", options=mark_safe(options))

    own: list[Item] = page.context["own_examples"]
    for example in own:
        marks = {layer: request.POST.get(f"example-{example.pk}-{layer}", "") for layer in study.layers}
        if request.POST.get("remove") == f"example-{example.pk}":
            items.remove_example(study, example)
        elif any(marks.values()):
            items.mark_example(study, example, marks)
    if (chosen := request.POST.get("recording", "")).isdecimal() and "remove" not in request.POST:
        items.add_example(study, get_object_or_404(project.recordings, pk=chosen))
        return redirect(request.path)
    return redirect(study if "done" in request.POST else request.path)

"""What the participant's script talks to. These are plain Django views, so the CSRF check applies."""

import json
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from listening.answers import AnswerRefusedError, Submission, save_answer
from listening.clips import content_type
from listening.hearing import Hearing, find_clip, find_hearing, note_fetch
from listening.models import Participant
from listening.presentation import BATCH_TRIALS, describe_trials
from listening.views import visitors
from listening.views.sounds import sound_response
from workspace.access import public_view
from workspace.downloads import stored_audio


def _read_json(request: HttpRequest) -> Any:
    try:
        return json.loads(request.body)
    except ValueError, RecursionError:
        return None


def read_position(request: HttpRequest) -> int:
    given = request.GET.get("from", "")
    return int(given) if given.isdecimal() and len(given) < 9 else 0


def _refuse(participant: Participant | Hearing | None, *, needs_trials: bool = True) -> HttpResponse | None:
    if participant is None:
        return JsonResponse({"detail": "This browser is not taking part in the study."}, status=403)
    if not participant.may_continue:
        return JsonResponse({"detail": "The test is over."}, status=410)
    if needs_trials and participant.step != Participant.Step.TRIALS:
        return JsonResponse({"detail": "The steps before the trials are not complete."}, status=403)
    return None


def load_batch(participant: Participant, first: int) -> list[dict[str, Any]]:
    study = participant.study
    trials = participant.trials.filter(position__gte=first).select_related("item").order_by("position")
    return describe_trials(
        study,
        trials[:BATCH_TRIALS],
        participant.trial_count,
        lambda trial: reverse("listening:trial_audio", args=[study.slug, trial.pk]),
    )


@public_view
@require_POST
def answers(request: HttpRequest, slug: str) -> HttpResponse:
    try:
        receipt = save_answer(slug, visitors.read_key(request), Submission.parse(_read_json(request)))
    except AnswerRefusedError as error:
        return JsonResponse({"detail": str(error), "answered": error.answered}, status=error.status)
    return JsonResponse(receipt._asdict(), status=201 if receipt.created else 200)


@public_view
@require_safe
@never_cache
def trials(request: HttpRequest, slug: str) -> HttpResponse:
    """The next trials that have no answer, from position `from` on."""
    participant = visitors.find_participant(slug, visitors.read_key(request))
    if participant and participant.status == Participant.Status.FINISHED:
        return JsonResponse({"answered": participant.trial_count, "trials": []})
    if refusal := _refuse(participant):
        return refusal
    assert participant
    answered = participant.count_answered()
    return JsonResponse(
        {"answered": answered, "trials": load_batch(participant, max(answered, read_position(request)))}
    )


@public_view
@require_safe
def trial_audio(request: HttpRequest, slug: str, trial_id: int) -> HttpResponseBase:
    """Each trial has its own address, so that the server knows when its audio was first asked for."""
    hearing = find_hearing(slug, visitors.read_key(request), trial_id)
    if refusal := _refuse(hearing):
        return refusal
    if hearing is None or hearing.trial_id is None:
        raise Http404
    if request.method == "GET":
        note_fetch(hearing)
    return stored_audio(request, find_clip(hearing), content_type(hearing.is_lossless))


@public_view
@require_safe
def sound(request: HttpRequest, slug: str) -> HttpResponseBase:
    participant = visitors.find_participant(slug, visitors.read_key(request))
    if refusal := _refuse(participant, needs_trials=False):
        return refusal
    assert participant
    return sound_response(request, participant.study, participant.seed, request.GET.get("name", ""))


@public_view
@require_POST
def resume(request: HttpRequest, slug: str) -> HttpResponse:
    """Turn the key of a private link into this browser's cookie."""
    data = _read_json(request)
    participant = visitors.find_participant(
        slug, visitors.clean_key(isinstance(data, dict) and data.get("key"))
    )
    if participant is None:
        raise Http404
    return visitors.remember(request, JsonResponse({"code": participant.code}), participant)

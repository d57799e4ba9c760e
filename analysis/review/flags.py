"""Screen a study, and store what was found. Nothing here changes whose votes count or who is paid."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from analysis.review.logs import load_behaviour
from analysis.review.models import Assessment, Comparison, ScreeningRun
from analysis.review.selections import Show, select_for_review
from listening import panels
from listening.models import Answer, Layer, Participant, Study
from listening.screening import Check, Flag, screen_votes
from listening.screening.behaviour import TOO_FEW_REPEATS, screen_behaviour
from listening.screening.entries import flag_shared_browsers, note_shared_networks
from workspace.fingerprints import digest
from workspace.models import program_version


def count_unreviewed(study: Study) -> int:
    """The flagged participants who await a decision on their votes, as of the last screening."""
    return select_for_review(study, Show.UNREVIEWED).count()


def fingerprint_evidence(study: Study) -> str:
    """Changes with whatever screening reads. Decisions are not among that, so they move no flag."""
    answers = Answer.objects.filter(participant__study=study).aggregate(Count("id"), Max("id"))
    standing = list(study.participants.values_list("id", "status", "headphones_passed", "browser_hash"))
    evidence = (answers, standing, study.shared_computers, _list_rules(study), program_version())
    return digest(evidence)


def screen_study(study: Study, on_progress: Callable[[float], None] = lambda fraction: None) -> None:
    """Run every check on everyone who has begun, excluded or not, unless that is up to date."""
    fingerprint = fingerprint_evidence(study)
    if ScreeningRun.objects.filter(study=study, fingerprint=fingerprint).exists():
        return
    started_at = timezone.now()
    participants = list(_select_screened(study).defer("consent_text", "questionnaire", "platform_details"))
    assessments = {
        person.code: Assessment(participant=person, had_finished=person.status == Participant.Status.FINISHED)
        for person in participants
    }
    _assess_behaviour(study, participants, assessments)
    if not study.shared_computers:
        _assess_entries(study, assessments)
    for done, layer in enumerate(study.layers, 1):
        on_progress(done / (len(study.layers) + 1))
        _assess_votes(study, layer, participants, assessments)

    with transaction.atomic():
        # The review's job and the dashboard's both screen: one stores at a time, and never over a later run.
        if not Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first():
            return
        if ScreeningRun.objects.filter(study=study, created_at__gt=started_at).exists():
            return
        _store(study, list(assessments.values()))
        run = {"fingerprint": fingerprint, "created_at": started_at, "program_version": program_version()}
        ScreeningRun.objects.update_or_create(study=study, defaults=run | {"settings": _list_rules(study)})


def forget_participant(study: Study, participant: Participant, **_: Any) -> None:
    """Drop at once all that was worked out from, or noted about, someone whose answers are being erased."""
    Assessment.objects.filter(participant=participant).delete()
    participant.decisions.update(note="")
    # Where erasing has cleared a decision, the history should not say otherwise.
    for subject, value in dict(participant.decisions.order_by("pk").values_list("subject", "value")).items():
        if value is not None and getattr(participant, subject) is None:
            participant.decisions.create(subject=subject, value=None, note="They withdrew.")
    Comparison.objects.filter(study=study).delete()
    for assessment in Assessment.objects.filter(participant__study=study, flagged_at__isnull=False):
        if _drop_copy_flags(assessment, {participant.code}):
            assessment.save()


def _select_screened(study: Study) -> QuerySet[Participant]:
    return panels.select_participants(study, include_unfinished=True, include_excluded=True)


def _assess_behaviour(
    study: Study, participants: list[Participant], assessments: dict[str, Assessment]
) -> None:
    # The logs of someone who has finished never change, and reading them is half of a screening's time.
    same_rules = ScreeningRun.objects.filter(
        study=study, settings=_list_rules(study), program_version=program_version()
    )
    finished = Assessment.objects.filter(participant__study=study, had_finished=True)
    known = finished.in_bulk() if same_rules.exists() else {}
    behaviours = load_behaviour(study, [person for person in participants if person.pk not in known])
    for person in participants:
        assessment = assessments[person.code]
        if earlier := known.get(person.pk):
            assessment.flags += [
                flag for flag in earlier.flags if not flag["layer"] and flag["check"] != Check.ENTERED_TWICE
            ]
            assessment.notes += [note for note in earlier.notes if note == TOO_FEW_REPEATS]
        elif person.pk in behaviours:
            flags, doubt = screen_behaviour(behaviours[person.pk])
            assessment.flags += map(_describe, flags)
            assessment.notes += [doubt] if doubt else []


def _list_rules(study: Study) -> dict[str, int]:
    return {"min_plays": study.min_plays}


def _assess_entries(study: Study, assessments: dict[str, Assessment]) -> None:
    # An earlier entry counts even if it was screened out, which is a reason to try again.
    entries = list(study.participants.values_list("code", "browser_hash", "device_hash"))
    twice = flag_shared_browsers({code: browser for code, browser, _ in entries})
    networks = note_shared_networks({code: device for code, _, device in entries})
    for code, assessment in assessments.items():
        if code in twice:
            assessment.flags.append(_describe(twice[code]))
        elif code in networks:
            assessment.notes.append(networks[code])


def _assess_votes(
    study: Study, layer: str, participants: list[Participant], assessments: dict[str, Assessment]
) -> None:
    screening = screen_votes(panels.load_panel(study, layer, participants))
    prefix = f"{Layer(layer).label}: " if len(study.layers) > 1 else ""
    for code, flags in screening.flags.items():
        assessments[code].flags += [_describe(flag, layer, prefix) for flag in flags]
    for code, doubt in screening.unjudged.items():
        assessments[code].notes.append(prefix + doubt)
    for code, correlation in screening.correlations.items():
        earlier = assessments[code].correlation
        assessments[code].correlation = correlation if earlier is None else min(earlier, correlation)


def _describe(flag: Flag, layer: str | None = None, prefix: str = "") -> dict[str, str | None]:
    return {
        "check": flag.check.value,
        "reason": prefix + flag.reason,
        "layer": layer,
        "partner": flag.partner,
    }


def _store(study: Study, assessments: list[Assessment]) -> None:
    present = set(_select_screened(study).values_list("code", flat=True))
    erased_meanwhile = {assessment.participant.code for assessment in assessments} - present
    assessments = [assessment for assessment in assessments if assessment.participant.code in present]
    stored = Assessment.objects.filter(participant__study=study)
    earlier = {assessment.pk: assessment for assessment in stored.filter(flagged_at__isnull=False)}
    for assessment in assessments:
        _drop_copy_flags(assessment, erased_meanwhile)
        if assessment.flags:
            before = earlier.get(assessment.pk)
            is_known = before is not None and _list_kinds(assessment) <= _list_kinds(before)
            assessment.flagged_at = before.flagged_at if before and is_known else timezone.now()
    stored.delete()
    Assessment.objects.bulk_create(assessments, batch_size=500)


def _list_kinds(assessment: Assessment) -> set[tuple[str, str | None]]:
    return {(flag["check"], flag["layer"]) for flag in assessment.flags}


def _drop_copy_flags(assessment: Assessment, partners: set[str]) -> bool:
    flags = assessment.flags
    assessment.flags = [
        flag for flag in flags if flag["check"] != Check.COPIED or flag["partner"] not in partners
    ]
    if not assessment.flags:
        assessment.flagged_at = None
    return assessment.flags != flags

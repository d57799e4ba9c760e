"""The steps between consent and the trials."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from listening import headphones
from listening.models import Participant, Study
from listening.questionnaire import list_questions

Step = Participant.Step


def list_steps(study: Study) -> list[Participant.Step]:
    skipped = {
        Step.QUESTIONNAIRE: not list_questions(study),
        Step.HEADPHONES: study.headphone_check == Study.Headphones.NONE,
    }
    return [step for step in Step if not skipped.get(step)]


def next_step(study: Study, step: str) -> Participant.Step:
    steps = list_steps(study)
    return steps[steps.index(Step(step)) + 1]


def _update(participant: Participant, **fields: Any) -> None:
    """Does nothing if another tab, or an erasure, got there first."""
    unchanged = Participant.objects.filter(
        pk=participant.pk,
        status=Participant.Status.ACTIVE,
        step=participant.step,
        headphone_scores=participant.headphone_scores,
    )
    unchanged.update(**fields)


def complete_step(participant: Participant, **fields: Any) -> None:
    following = next_step(participant.study, participant.step)
    if following == Step.TRIALS:
        fields["trials_started_at"] = timezone.now()
    _update(participant, step=following, **fields)


def score_headphones(participant: Participant, choices: Sequence[int]) -> None:
    """A failure gets another attempt if the method has one. After that it is noted, or ends the test."""
    study, attempt = participant.study, len(participant.headphone_scores)
    score = headphones.score_attempt(study.headphone_check, participant.seed, attempt, choices)
    scores = [*participant.headphone_scores, score.correct]
    if not score.passed and len(scores) < headphones.ATTEMPTS[study.headphone_check]:
        _update(participant, headphone_scores=scores)
    elif not score.passed and study.headphones_required:
        status = Participant.Status.SCREENED_OUT
        _update(participant, headphone_scores=scores, headphones_passed=False, status=status)
    else:
        complete_step(participant, headphone_scores=scores, headphones_passed=score.passed)

"""The payment list: the only download that holds platform IDs."""

from django.db.models import Count, Sum

from analysis.review.selections import select_for_review
from listening.models import Answer, Participant, Study
from workspace.spreadsheets import write_csv

COLUMNS = (
    "participant",
    "platform_id",
    "pay",
    "use_in_analysis",
    "status",
    "trials_answered",
    "trials",
    "minutes_on_trials",
    "consent_at",
    "finished_at",
    "flags",
    "reasons",
)
_WORDS = {True: "yes", False: "no", None: "undecided"}


def write_payment_list(study: Study) -> bytes:
    """Everyone who consented, with both decisions. The undecided are listed as such, never as paid or unpaid."""
    answers = Answer.objects.filter(participant__study=study).values_list("participant_id")
    work = {pk: totals for pk, *totals in answers.annotate(Count("id"), Sum("time_ms"))}
    return write_csv(
        COLUMNS, (_describe(one, *work.get(one.pk, (0, None))) for one in select_for_review(study))
    )


def write_ids_to_pay(study: Study) -> bytes:
    """The platform IDs of those with the decision "pay", one a line, for pasting into a bulk approval."""
    ids = study.participants.filter(pay=True).exclude(platform_id="").values_list("platform_id", flat=True)
    # An ID comes from a participant's link: one with separators in it must not smuggle in a second person.
    return "".join(f"{'_'.join(platform_id.replace(',', ' ').split())}\n" for platform_id in ids).encode()


def _describe(person: Participant, answer_count: int, time_ms: int | None) -> list[object]:
    flags = person.assessment.flags if hasattr(person, "assessment") else []
    return [
        person.code,
        person.platform_id,
        _WORDS[person.pay],
        _WORDS[person.use_in_analysis],
        person.status,
        answer_count,
        person.trial_count,
        None if time_ms is None else round(time_ms / 60_000, 1),
        *(time and time.isoformat(timespec="seconds") for time in (person.consent_at, person.finished_at)),
        " ".join(dict.fromkeys(flag["check"] for flag in flags)),
        " ".join(flag["reason"] for flag in flags),
    ]

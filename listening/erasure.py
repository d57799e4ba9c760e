"""Withdrawal, by the participant or on their behalf."""

from django.contrib.auth.models import User
from django.db import transaction

from listening.models import Participant
from listening.signals import answers_erased
from workspace.projects import record_action

Status = Participant.Status

# What it takes to pay someone: who they are, whether they finished, and what was decided.
_NOTHING_TO_PAY_BY: dict[str, object] = {
    "platform_id": "",
    "platform_details": {},
    "finished_at": None,
    "pay": None,
}


@transaction.atomic
def erase_participant(participant: Participant, by: User | None = None, *, keep_id: bool = False) -> int:
    """Erase all that is known of someone, and return how many answers went.

    What stays is the code, the record of consent, and a hash that keeps their platform ID from entering again.
    With `keep_id`, they can still be paid, until they are erased once more without it.
    """
    row = Participant.objects.filter(pk=participant.pk)
    # The lock holds off an answer on its way in, which then fails for want of its trial.
    stored = row.select_for_update().get()
    keep_id = keep_id and stored.can_be_paid
    if stored.status == Status.REFUSED or (
        stored.status == Status.WITHDRAWN and (keep_id or not stored.platform_id)
    ):
        return 0
    erased, _ = participant.answers.all().delete()
    participant.trials.all().delete()
    row.update(
        status=Status.WITHDRAWN,
        trial_count=0,
        **dict.fromkeys(["trials_started_at", "headphones_passed", "use_in_analysis"]),
        **dict.fromkeys(["address_hash", "browser_hash", "device_hash"], ""),
        **({} if keep_id else _NOTHING_TO_PAY_BY),
        questionnaire={},
        headphone_scores=[],
    )
    participant.refresh_from_db()
    study, code = participant.study, participant.code
    answers_erased.send(Participant, study=study, participant=participant)
    if stored.status == Status.WITHDRAWN:
        text = f"The ID that was kept to pay {code} in “{study.title}” is erased."
    else:
        who = f"Withdrew {code}" if by else f"{code} withdrew"
        text = f"{who} from “{study.title}”, which erased {erased} answers."
    record_action(study.project, by, text + (" Their ID is kept for payment." if keep_id else ""))
    return erased

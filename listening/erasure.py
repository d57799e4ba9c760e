"""Withdrawal, by the participant or on their behalf."""

from django.contrib.auth.models import User
from django.db import transaction

from listening.models import Participant
from listening.signals import answers_erased
from workspace.projects import record_action


@transaction.atomic
def erase_participant(participant: Participant, by: User | None = None) -> int:
    """Erase all that is known of someone, and return how many answers went.

    What stays is the code, the record of consent, and a hash that keeps their platform ID from entering again.
    """
    row = Participant.objects.filter(pk=participant.pk)
    # The lock holds off an answer on its way in, which then fails for want of its trial.
    if row.select_for_update().get().status in (Participant.Status.WITHDRAWN, Participant.Status.REFUSED):
        return 0
    erased, _ = participant.answers.all().delete()
    participant.trials.all().delete()
    row.update(
        status=Participant.Status.WITHDRAWN,
        trial_count=0,
        **dict.fromkeys(["trials_started_at", "finished_at", "headphones_passed", "use_in_analysis", "pay"]),
        **dict.fromkeys(["platform_id", "address_hash", "browser_hash", "device_hash"], ""),
        questionnaire={},
        platform_details={},
        headphone_scores=[],
    )
    participant.refresh_from_db()
    study = participant.study
    answers_erased.send(Participant, study=study, participant=participant)
    who = f"Withdrew {participant.code}" if by else f"{participant.code} withdrew"
    record_action(study.project, by, f"{who} from “{study.title}”, which erased {erased} answers.")
    return erased

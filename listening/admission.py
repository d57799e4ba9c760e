"""Who may start, who is coming back, and the consent that makes a visitor a participant."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import count, islice

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from listening import plans
from listening.models import Participant, Study, Trial
from listening.recruitment import Arrival, needs_platform_id, proves_identity
from listening.steps import next_step
from workspace.errors import InputError

# A lecture hall starts at once from one address, so only those who have yet to answer anything count.
ENTRY_LIMIT = 200
ENTRY_WINDOW = timedelta(minutes=10)
MOST_INVITATIONS = 5000

Status = Participant.Status


class TurnedAwayError(Exception):
    """`text_key` names the text that tells the visitor why."""

    def __init__(self, text_key: str, status: int = 403) -> None:
        super().__init__(text_key)
        self.text_key = text_key
        self.status = status


@dataclass(frozen=True)
class Traces:
    """Keyed hashes of what a request reveals. `key` is the same when one consent form is sent twice."""

    key: str
    address_hash: str
    browser_hash: str
    device_hash: str


def keyed_hash(study: Study, *values: str) -> str:
    return salted_hmac(f"study {study.slug}", repr(values), algorithm="sha256").hexdigest()[:32]


def _hash_platform_id(study: Study, arrival: Arrival) -> str:
    return keyed_hash(study, "platform", arrival.platform_id.casefold()) if arrival.platform_id else ""


def find_returning(study: Study, arrival: Arrival, in_browser: Participant | None) -> Participant | None:
    """The participant whom this visitor already is, or None for a newcomer."""
    platform_hash = _hash_platform_id(study, arrival)
    if in_browser and platform_hash in ("", in_browser.platform_hash):
        return in_browser
    if in_browser and in_browser.status == Status.REFUSED and not study.shared_computers:
        return in_browser
    known = study.participants.filter(platform_hash=platform_hash).first() if platform_hash else None
    if known is None or (known.status in (Status.REFUSED, Status.WITHDRAWN) and not known.can_be_paid):
        return known  # Such a row holds nothing that a stranger could see or spoil.
    if not proves_identity(study, arrival, known):
        raise TurnedAwayError("already_started")
    return known


def check_open(study: Study) -> None:
    if study.state != Study.State.OPEN:
        raise TurnedAwayError("not_open" if study.state == Study.State.DRAFT else "closed")


def check_newcomer(study: Study, arrival: Arrival) -> None:
    check_open(study)
    if study.recruitment == Study.Recruitment.INVITATION:
        raise TurnedAwayError("invitation_needed")
    if needs_platform_id(study) and not arrival.platform_id:
        raise TurnedAwayError("id_missing", 400)


def check_room(study: Study) -> None:
    if plans.is_full(study):
        raise TurnedAwayError("full")


def _is_entering_too_fast(study: Study, traces: Traces) -> bool:
    # The hash has no other use, so it goes as soon as it stops counting.
    expired = study.participants.filter(consent_at__lt=timezone.now() - ENTRY_WINDOW).exclude(address_hash="")
    if expired.exists():
        expired.update(address_hash="")
    return study.participants.filter(address_hash=traces.address_hash, answers=None).count() >= ENTRY_LIMIT


def _free_codes(study: Study, wanted: int) -> list[str]:
    """The next numbers. Only a listener who was added with a code of their own can be in the way."""
    numbers = count(study.participants.count() + 1)
    codes: list[str] = []
    while len(codes) < wanted:
        tried = [f"L{number:03}" for number in islice(numbers, min(wanted - len(codes), 500))]
        taken = set(study.participants.filter(code__in=tried).values_list("code", flat=True))
        codes += [code for code in tried if code not in taken]
    return codes


def admit(study: Study, arrival: Arrival, traces: Traces, *, consents: bool) -> Participant:
    """Record a newcomer's consent, or their refusal.

    Entries take turns, so that the cap, the codes and the balance of items hold. On SQLite every answer waits
    for that turn to end, so whatever can be done before it is.
    """
    participant = Participant(
        study=study,
        key=traces.key,
        platform_id=arrival.platform_id,
        platform_details=arrival.details,
        platform_hash=_hash_platform_id(study, arrival),
    )
    is_too_fast = _is_entering_too_fast(study, traces)
    needs_no_balance = study.state == Study.State.OPEN and not study.items_per_listener
    trials = _draw_trials(study, participant) if consents and needs_no_balance else None
    with transaction.atomic():
        study.lock()
        if known := study.participants.filter(key=traces.key).first() or find_returning(study, arrival, None):
            return known
        check_newcomer(study, arrival)
        if is_too_fast:
            raise TurnedAwayError("too_many", 429)
        (participant.code,) = _free_codes(study, 1)
        return _record_consent(study, participant, traces, consents, trials)


@transaction.atomic
def admit_invited(participant: Participant, traces: Traces, *, consents: bool) -> Participant:
    study = participant.study
    study.lock()
    participant.refresh_from_db(fields=["status"])
    if participant.status != Status.INVITED:
        return participant
    check_open(study)
    return _record_consent(study, participant, traces, consents)


def _draw_trials(study: Study, participant: Participant) -> list[Trial]:
    listeners = (
        plans.count_listeners_by_item(plans.select_place_holders(study)) if study.items_per_listener else {}
    )
    return plans.draw_trials(study, list(study.items.only("study", "role")), participant.seed, listeners)


def _record_consent(
    study: Study, participant: Participant, traces: Traces, consents: bool, trials: list[Trial] | None = None
) -> Participant:
    participant.consent_text, participant.consent_at = study.texts["consent_text"], timezone.now()
    participant.address_hash = traces.address_hash
    if not consents:
        participant.status, participant.platform_id, participant.platform_details = Status.REFUSED, "", {}
        participant.save()
        return participant

    check_room(study)
    trials = trials or _draw_trials(study, participant)
    participant.status, participant.step = Status.ACTIVE, next_step(study, Participant.Step.CONSENT)
    participant.browser_hash, participant.device_hash = traces.browser_hash, traces.device_hash
    participant.trial_count = len(trials)
    participant.save()
    for trial in trials:
        trial.participant_id = participant.pk
    Trial.objects.bulk_create(trials)
    return participant


@transaction.atomic
def invite(study: Study, labels: Sequence[str]) -> list[Participant]:
    """A participant in waiting for each label. Their private link is the invitation, so it admits one."""
    study.lock()
    if study.is_imported:
        raise InputError("Imported votes have no test to invite anyone to.")
    if not 0 < len(labels) <= MOST_INVITATIONS:
        raise InputError(f"Make between 1 and {MOST_INVITATIONS:,} invitations at a time.")
    if any(len(label) > 200 for label in labels):
        raise InputError("A name can have at most 200 characters. Put each on a line of its own.")
    return Participant.objects.bulk_create(
        Participant(study=study, code=code, status=Status.INVITED, platform_id=label)
        for label, code in zip(labels, _free_codes(study, len(labels)), strict=True)
    )

"""The facts of the paper's Table 1: who listened, to what, and with how much effort."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import fmean

from analysis.consensus.gathering import Record
from analysis.votes import Panel
from listening.models import Answer, Participant, Study, TrialKind

SITTING_GAP = timedelta(minutes=30)


def measure_effort(study: Study, participants: Sequence[Participant]) -> dict[str, dict[str, float]]:
    """`minutes`, `plays_per_sentence` and `sittings`, each by listener. Imported votes have none of them."""
    codes = {participant.pk: participant.code for participant in participants}
    answers = Answer.objects.filter(participant__study=study, received_at__isnull=False)
    rows = answers.order_by("participant_id", "position").values_list(
        "participant_id", "kind", "plays", "time_ms", "received_at"
    )
    longest_ms = SITTING_GAP.total_seconds() * 1000  # A page left open overnight is no time spent.
    effort: dict[str, dict[str, float]] = defaultdict(dict)
    for participant_id, own in groupby(rows.iterator(5000), itemgetter(0)):
        if code := codes.get(participant_id):
            _, kinds, plays, times_ms, moments = zip(*own, strict=True)
            effort["minutes"][code] = round(sum(min(ms or 0, longest_ms) for ms in times_ms) / 60_000, 2)
            effort["sittings"][code] = 1 + sum(b - a > SITTING_GAP for a, b in pairwise(sorted(moments)))
            if tested := [
                count or 0 for kind, count in zip(kinds, plays, strict=True) if kind == TrialKind.TEST
            ]:
                effort["plays_per_sentence"][code] = round(fmean(tested), 3)
    return effort


def describe_test(
    panel: Panel,
    participants: Sequence[Participant],
    items: Sequence[Record],
    effort: dict[str, dict[str, float]],
) -> Record:
    """Table 1, over the listeners and items of the panel. The means are over those who finished."""
    listeners = {*panel.matrix.listeners}
    counted = [participant for participant in participants if participant.code in listeners]
    finished = [person.code for person in counted if person.status == Participant.Status.FINISHED]
    education = panel.questionnaire.get("phonetic_education")
    durations_s = [item["duration_s"] for item in items]

    def mean(name: str) -> float | None:
        values = [effort[name][code] for code in finished if code in effort.get(name, {})]
        return fmean(values) if values else None

    return {
        "finished": len(finished),
        "unfinished": len(counted) - len(finished),
        "excluded": sum(person.use_in_analysis is False for person in counted),
        "simulated": sum(person.source == Participant.Source.SIMULATED for person in counted),
        "phonetic_education": [answer.casefold() for answer in education.values()].count("yes")
        if education
        else None,
        "minutes": mean("minutes"),
        "plays_per_sentence": mean("plays_per_sentence"),
        "sittings": mean("sittings"),
        "sentences": len(items),
        "aligned_sentences": sum(item["is_aligned"] for item in items),
        "words": sum(item["word_count"] for item in items),
        "speech_s": sum(durations_s) if durations_s and None not in durations_s else None,
    }

"""What the results would be without some listeners."""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q

from analysis import votes
from analysis.consensus.options import find_options, select_counted
from analysis.review.models import Comparison
from analysis.votes import Settings
from analysis.votes.arrays import Mask
from analysis.votes.document import to_plain
from analysis.votes.results import find_consensus, list_marks
from listening import panels
from listening.matrix import VoteMatrix
from listening.models import Layer, Participant, Study
from workspace.fingerprints import digest
from workspace.models import program_version

CHANGES_LISTED = 40


def list_left_out(study: Study, participant: Participant | None) -> list[str]:
    """The codes of the one participant or, for None, of everyone flagged whose votes could count."""
    if participant:
        return [participant.code]
    unfinished = find_options(study).include_unfinished
    eligible = panels.select_participants(study, include_unfinished=unfinished, include_excluded=True)
    return list(eligible.filter(assessment__flagged_at__isnull=False).values_list("code", flat=True))


def fingerprint_comparison(study: Study, left_out: list[str]) -> str:
    options = find_options(study)
    counted = list(select_counted(options).values_list("pk", flat=True))
    inputs = (panels.fingerprint(study), counted, options.settings.to_json(), left_out, program_version())
    return digest(inputs)


def store_comparison(study: Study, participant: Participant | None) -> None:
    """Analyse those whose votes count, with the listeners in question and without them."""
    left_out = list_left_out(study, participant)
    fingerprint, options = fingerprint_comparison(study, left_out), find_options(study)
    stored = Comparison.objects.filter(study=study, participant=participant)
    if stored.filter(fingerprint=fingerprint).exists():
        return
    counted, settings = select_counted(options), options.settings
    people = list(study.participants.filter(Q(pk__in=counted) | Q(code__in=left_out)).only("study", "code"))
    layers = [
        compare_results(panels.load_panel(study, layer, people), left_out, settings)
        | {"layer": layer, "title": Layer(layer).label}
        for layer in (study.layers if left_out else ())
    ]
    with transaction.atomic():
        if not Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first():
            return
        withdrawn = study.participants.filter(status=Participant.Status.WITHDRAWN).values_list(
            "pk", flat=True
        )
        if {person.pk for person in people}.isdisjoint(withdrawn):
            Comparison.objects.update_or_create(
                study=study,
                participant=participant,
                defaults={
                    "layers": layers,
                    "fingerprint": fingerprint,
                    "settings": settings.to_json(),
                    "seed": settings.seed,
                    "program_version": program_version(),
                },
            )


def compare_results(matrix: VoteMatrix, left_out: list[str], settings: Settings) -> dict[str, Any]:
    """The headline figures on both sides, and the words whose consensus changes."""
    rest = matrix.select_listeners(~np.isin(matrix.listeners, left_out))
    (with_them, before), (without, after) = (_analyse(panel, settings) for panel in (matrix, rest))
    differs = {method: before[method] != after[method] for method in before if method in after}
    changed = np.flatnonzero(np.any(list(differs.values()), axis=0))
    return {
        "with": with_them,
        "without": without,
        "changed_count": len(changed),
        "changed": [
            matrix.slots[column]._asdict()
            | {
                method: "gains" if after[method][column] else "loses"
                for method in differs
                if differs[method][column]
            }
            for column in changed[:CHANGES_LISTED]
        ],
    }


def _analyse(matrix: VoteMatrix, settings: Settings) -> tuple[dict[str, float | None], dict[str, Mask]]:
    """The figures, and each method's marks. The dashboard's resampling would add nothing here but time."""
    em, _, majority = find_consensus(matrix, settings)
    marks = list_marks(majority, em)
    coefficients = votes.measure_agreement(matrix, maybe=settings.maybe, resamples=0)
    measures = votes.compare_pairs(matrix).under(settings.maybe)
    figures = {
        "listeners": len(matrix.listeners),
        "majority_marks": int(majority.marks.sum()),
        "em_marks": int(em.marks.sum()) if "em" in marks else None,
        "fleiss_kappa": coefficients.fleiss_kappa.value,
        "krippendorff_alpha": coefficients.krippendorff_alpha.value,
        "a1": votes.summarise_pairs(measures.a1).mean,
        "a2": votes.summarise_pairs(measures.a2).mean,
    }
    return to_plain(figures), marks

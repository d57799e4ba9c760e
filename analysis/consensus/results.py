"""Computing and storing a study's results, and offering its consensus to the other analyses."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from analysis.consensus import gathering, table_1
from analysis.consensus.models import Options, Result
from analysis.consensus.options import describe_options, find_options, lock_options, select_counted
from analysis.review.flags import screen_study
from analysis.votes import Layer, analyse_panel, describe_results
from analysis.votes.arrays import Floats
from analysis.votes.document import describe_heat_map
from listening import panels
from listening.models import Participant, Study
from segmentation.store import word_times_fingerprint
from workspace.fingerprints import digest
from workspace.models import program_version


def fingerprint_input(options: Options) -> str:
    """Changes with whatever the results rest on. Someone who has finished can add no further answer."""
    study = options.study
    return digest(
        program_version(),
        describe_options(options),
        [(pk, use is False) for pk, use in select_counted(options).values_list("pk", "use_in_analysis")],
        options.include_unfinished and panels.fingerprint(study),
        word_times_fingerprint(gathering.select_recordings(study)),
    )


def _to_json(value: Any) -> str:
    return json.dumps(value, allow_nan=False, separators=(",", ":"))


def update_results(study: Study, on_progress: Callable[[float], None] = lambda fraction: None) -> None:
    """Analyse every layer and store the results, unless they are up to date."""
    while True:
        options = find_options(study)
        # Taken first: an answer that arrives meanwhile then makes the result look stale, never fresh.
        fingerprint = fingerprint_input(options)
        if study.results.filter(fingerprint=fingerprint).count() == len(study.layers):
            return
        # Flags first, so that no result is seen before the doubts about it.
        screen_study(study, lambda done: on_progress(0.3 * done))
        participants = list(
            select_counted(options).only(
                "study", "code", "status", "source", "use_in_analysis", "questionnaire"
            )
        )
        results = _compute(options, participants, fingerprint, lambda done: on_progress(0.3 + 0.7 * done))
        if _store(study, results, participants):
            return


def _compute(
    options: Options, participants: list[Participant], fingerprint: str, on_progress: Callable[[float], None]
) -> list[Result]:
    study, started_at = options.study, timezone.now()
    all_items, effort = gathering.describe_items(study), table_1.measure_effort(study, participants)
    results: list[Result] = []
    for layer in study.layers:
        panel = gathering.gather_panel(study, layer, participants, all_items)
        heard = {slot.item for slot in panel.matrix.slots}
        items = [item for item in all_items if item["name"] in heard]
        analysed = analyse_panel(
            panel, options.settings, lambda done: on_progress((len(results) + done) / len(study.layers))
        )
        figures = describe_results(analysed) | {
            "test": table_1.describe_test(panel, participants, items, effort),
            "effort": effort,
            "questionnaire": panel.questionnaire,
        }
        results.append(
            Result(
                study=study,
                layer=layer,
                settings=describe_options(options),
                seed=options.settings.seed,
                fingerprint=fingerprint,
                created_at=started_at,
                figures_json=_to_json(figures),
                items_json=_to_json(items),
                heat_map_json=_to_json(describe_heat_map(analysed)),
                packed_votes=Result.pack_votes(panel.matrix),
            )
        )
    return results


@transaction.atomic
def _store(study: Study, results: list[Result], participants: list[Participant]) -> bool:
    """False if one of the participants was erased while the results were computed."""
    if not Study.objects.filter(pk=study.pk).exists():
        return True
    lock_options(study)
    present = panels.select_participants(study, include_unfinished=True, include_excluded=True)
    if not {participant.pk for participant in participants} <= {*present.values_list("pk", flat=True)}:
        return False
    if not study.results.filter(created_at__gt=results[0].created_at).exists():
        study.results.all().delete()
        Result.objects.bulk_create(results)
    return True


@dataclass(frozen=True)
class ItemConsensus:
    """One value for each slot of an item. Where there are too few listeners for EM, `posterior` is the share."""

    item_id: int
    word_indices: list[int]
    posterior: Floats
    listeners: int


def current_consensus(study: Study, layer: str = Layer.BOUNDARY) -> list[ItemConsensus]:
    """The consensus on each item that has votes. It may have to be computed first, so call this from a job."""
    update_results(study)
    result = study.results.filter(layer=layer).defer("heat_map_json", "packed_votes").first()
    if result is None:
        return []
    ids = {item["name"]: item["id"] for item in result.items}
    found = []
    for name, rows in groupby(result.figures["words"], itemgetter("item")):
        words = list(rows)
        posterior = [word["share"] if word["posterior"] is None else word["posterior"] for word in words]
        indices, listeners = [word["word_index"] for word in words], max(word["votes"] for word in words)
        found.append(ItemConsensus(ids[name], indices, np.array(posterior, float), listeners))
    return found

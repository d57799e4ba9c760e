"""What the dashboard and the report both show of one result."""

from collections.abc import Callable
from itertools import chain, islice
from typing import Any

from django.db.models import Count, Q

from analysis.consensus import charts
from analysis.consensus.methods import describe_pause_source
from analysis.consensus.models import Result
from analysis.consensus.sentences import Sentence
from analysis.votes import Layer, count_listeners_needed
from analysis.votes import paper_tables as paper
from analysis.votes.paper_tables import TextTable, format_number
from listening.models import Participant, Study

TARGET_RELIABILITY = 0.9
MOST_DISPUTES = 200


def count_participants(study: Study) -> dict[str, int]:
    """Everyone who agreed to take part, by where they stand now."""
    status = Participant.Status
    is_in, is_excluded = Q(status__in=[status.ACTIVE, status.FINISHED]), Q(use_in_analysis=False)
    return study.participants.aggregate(
        began=Count(
            "pk",
            filter=~Q(status__in=[status.INVITED, status.REFUSED])
            & (Q(consent_at__isnull=False) | ~Q(status__in=[status.ACTIVE, status.WITHDRAWN])),
        ),
        finished=Count("pk", filter=Q(status=status.FINISHED)),
        unfinished=Count("pk", filter=Q(status=status.ACTIVE, consent_at__isnull=False) & ~is_excluded),
        withdrawn=Count("pk", filter=Q(status=status.WITHDRAWN, consent_at__isnull=False)),
        screened_out=Count("pk", filter=Q(status=status.SCREENED_OUT)),
        excluded=Count("pk", filter=is_in & is_excluded),
    )


def find_flagged(study: Study) -> set[str]:
    return {*study.participants.filter(assessment__flagged_at__isnull=False).values_list("code", flat=True)}


def tabulate_test(test: dict[str, Any], has_two_passes: bool) -> TextTable:
    facts = [
        ("Finished tests that are counted", test["finished"], 0, ""),
        ("Unfinished tests that are counted", test["unfinished"] or None, 0, ""),
        ("Listeners with phonetic education", test["phonetic_education"], 0, ""),
        ("Mean time spent on the trials", test["minutes"], 1, " min"),
        ("Mean plays of a sentence", test["plays_per_sentence"], 2, ""),
        ("Mean sittings per listener", test["sittings"], 2, ""),
        ("Sentences", test["sentences"], 0, ""),
        ("Words", test["words"], 0, ""),
        ("Length of speech", test["speech_s"], 0, " s"),
    ]
    rows = [
        [label, format_number(value, digits) + unit]
        for label, value, digits, unit in facts
        if value is not None
    ]
    note = "A new sitting begins after 30 minutes without an answer."
    if has_two_passes:
        note += " Time and plays are those of both passes together."
    if test["sittings"] is None:
        note = "Time, plays and sittings are known only for listeners who took the test in Juncture."
    return TextTable("The listening test", [], rows, note)


def present_result(
    result: Result,
    sentences: list[Sentence],
    flagged: set[str],
    *,
    target: float = TARGET_RELIABILITY,
    address_of: Callable[[str], str] | None = None,
) -> dict[str, Any]:
    """Tables and charts, for a template. `address_of` gives the page that a listener's point leads to."""
    figures, reliability = result.figures, result.figures["reliability"]
    needed = count_listeners_needed(reliability["single_listener"], target) if reliability else None
    disputes = chain.from_iterable(sentence.list_disputes() for sentence in sentences if sentence.is_disputed)
    listeners = paper.tabulate_listeners(figures)
    is_boundary = result.layer == Layer.BOUNDARY
    if types := paper.tabulate_boundary_types(figures):
        types = types._replace(note=f"{types.note} {describe_pause_source(figures['test'])}".strip())
    return {
        "result": result,
        "figures": figures,
        "is_boundary": is_boundary,
        "marks_name": "Boundaries" if is_boundary else "Prominent words",
        "kappa_interval": paper.format_interval(figures, "fleiss_kappa"),
        "test_table": tabulate_test(figures["test"], len(result.study.layers) > 1),
        "types_table": types,
        "lengths_table": paper.tabulate_phrase_lengths(figures),
        "pairs_table": paper.tabulate_pair_agreement(figures),
        "coefficients_table": paper.tabulate_coefficients(figures),
        "group_tables": [
            paper.tabulate_groups(name, found) for name, found in figures["groups"].items() if found
        ],
        "unsplit_questions": [
            paper.name_question(name) for name, found in figures["groups"].items() if not found
        ],
        "listener_header": listeners.header,
        "listener_rows": [
            (code, address_of and address_of(code), code in flagged, cells) for code, *cells in listeners.rows
        ],
        "disputes": list(islice(disputes, MOST_DISPUTES)),
        "target": target,
        "needed": needed,
        "more_needed": needed and max(0, needed - reliability["listeners_per_word"]),
        "lengths_chart": charts.draw_phrase_lengths(figures),
        "listeners_chart": charts.draw_listeners(figures, flagged, address_of),
        "reliability_chart": charts.draw_reliability(reliability, target, needed),
    }

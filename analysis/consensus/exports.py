"""Everything that can be downloaded from a study's results. The page and the API offer the same files."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from typing import IO, NamedTuple

from django.http import HttpResponseBase

from analysis.consensus import gathering
from analysis.consensus.models import Result
from analysis.consensus.report import write_report
from analysis.consensus.textgrids import write_textgrids
from analysis.tables import write_rows
from analysis.votes import Layer, Panel, Settings, compare_pairs, tables
from analysis.votes.archive import write_archive
from listening.models import Participant, Study
from listening.panels import select_participants
from workspace.downloads import attachment, download_name
from workspace.errors import InputError

ALL_VOTES = "all-votes.csv"


class Export(NamedTuple):
    title: str
    description: str
    write: Callable[[Study, Result], bytes | IO[bytes]]
    is_by_layer: bool = True


def _every_layer(study: Study) -> list[Result]:
    return [result for result in study.results.order_by("layer") if result.figures["votes"]]


def _spool_votes(panel: Panel, items: list[gathering.Record]) -> IO[bytes]:
    facts = {name: {item["name"]: item[name] for item in items} for name in ("speaker", "language")}
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    file.writelines(
        tables.write_votes(panel, {name: values for name, values in facts.items() if any(values.values())})
    )
    file.seek(0)
    return file


def download_all_votes(study: Study, layer: str) -> HttpResponseBase:
    """Needs no result, so that the raw votes can be had whatever becomes of the analysis."""
    everyone = list(select_participants(study, include_unfinished=True, include_excluded=True))
    items = gathering.describe_items(study)
    panel = gathering.gather_panel(study, layer, everyone, items)
    standing = {
        "finished": {
            person.code: str(int(person.status == Participant.Status.FINISHED)) for person in everyone
        },
        "excluded": {person.code: str(int(person.use_in_analysis is False)) for person in everyone},
    }
    answers = tables.rename_clashes(panel.questionnaire, list(standing))
    file = _spool_votes(replace(panel, questionnaire=standing | answers), items)
    return attachment(file, download_name(study.title, f"-{layer}-{ALL_VOTES}"))


def _write_listeners(study: Study, result: Result) -> bytes:
    figures = result.figures
    answers = tables.rename_clashes(figures["questionnaire"], list(figures["effort"]))
    return tables.write_listeners(figures["by_listener"], figures["effort"] | answers)


def _write_pairs(study: Study, result: Result) -> bytes:
    matrix = result.load_panel().matrix
    return tables.write_pairs(matrix.listeners, compare_pairs(matrix))


def _write_archive(study: Study, result: Result) -> IO[bytes]:
    results = _every_layer(study)
    others = {"report.html": write_report(study, results)}
    for each in results:
        others[f"words_{each.layer}.csv"] = write_rows(each.figures["words"])
        others[f"listeners_{each.layer}.csv"] = _write_listeners(study, each)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_archive(
        file,
        study.title,
        {Layer(each.layer): each.load_panel() for each in results},
        Settings(**results[0].figures["settings"]),
        {Layer(each.layer): each.figures for each in results},
        others,
    )
    file.seek(0)
    return file


EXPORTS = {
    "report.html": Export(
        "Report",
        "The tables, the figures and a methods paragraph with this study’s numbers. One file, to read or print.",
        lambda study, result: write_report(study, _every_layer(study)),
        is_by_layer=False,
    ),
    "votes.csv": Export(
        "Votes",
        "A row for each vote of the counted listeners, with their questionnaire answers. Ready for lme4.",
        lambda study, result: _spool_votes(result.load_panel(), result.items),
    ),
    "words.csv": Export(
        "Words",
        "A row for each word: its shares (the b-score or p-score), both methods’ marks and the posterior.",
        lambda study, result: write_rows(result.figures["words"]),
    ),
    "listeners.csv": Export(
        "Listeners",
        "A row for each listener: sensitivity, specificity, agreement, time and answers.",
        _write_listeners,
    ),
    "pairs.csv": Export("Pairs", "A row for every two listeners: A1, A2 and Cohen’s kappa.", _write_pairs),
    "textgrids.zip": Export(
        "TextGrids",
        "For Praat: each sentence’s words, with tiers for the majority, the EM, the shares and the posteriors.",
        lambda study, result: write_textgrids(_every_layer(study), study.is_imported),
        is_by_layer=False,
    ),
    "archive.zip": Export(
        "Archive",
        "Votes, settings, results and report, to deposit with a paper. The command “juncture consensus” "
        "repeats the analysis from it without this server.",
        _write_archive,
        is_by_layer=False,
    ),
}


def download_export(study: Study, result: Result, name: str) -> HttpResponseBase:
    """`name` is one of `EXPORTS`."""
    if not result.figures["votes"]:
        raise InputError("No votes are counted yet, so there is nothing to download.")
    export = EXPORTS[name]
    ending = f"-{result.layer}-{name}" if export.is_by_layer else f"-{name}"
    return attachment(export.write(study, result), download_name(study.title, ending))

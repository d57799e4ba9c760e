"""The printable report: one HTML file that needs neither the server nor a network."""

from collections.abc import Sequence
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from analysis.consensus import charts
from analysis.consensus.methods import write_methods
from analysis.consensus.models import Result, VoteImport
from analysis.consensus.presenting import count_participants, find_flagged, present_result
from analysis.consensus.sentences import list_sentences
from analysis.review.flags import count_unreviewed
from analysis.rhythm_runs.report import rhythm_section
from listening.models import Study

MOST_SENTENCES = 300


def _read_static(*names: str) -> str:
    return "\n".join(Path(str(finders.find(name))).read_text("utf-8") for name in names)


def write_report(study: Study, results: Sequence[Result]) -> bytes:
    participants, flagged = count_participants(study), find_flagged(study)
    pages = []
    for result in results:
        sentences = list_sentences(result, study.is_imported)
        shown = present_result(result, sentences, flagged) | {
            "study": study,
            "methods": write_methods(study, result, participants, flagged),
            "heat_map": charts.draw_heat_map(result.heat_map, "cohen_kappa"),
            "sentences": sentences[:MOST_SENTENCES],
        }
        pages.append(render_to_string("consensus/report_layer.html", shown))
    context = {
        "study": study,
        "pages": pages,
        "result": results[0],
        "imported": VoteImport.objects.filter(study=study).only("warnings").first(),
        "rhythm": rhythm_section(study.project),
        "unreviewed": count_unreviewed(study),
        "styles": _read_static("site.css", "consensus/results.css", "consensus/report.css"),
        # Either sequence would end the script element, or change how it ends.
        "scripts": _read_static("plotly/plotly.min.js", "charts.js")
        .replace("</script", "<\\/script")
        .replace("<!--", "<\\x21--"),
    }
    return render_to_string("consensus/report.html", context).encode()

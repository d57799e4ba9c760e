"""One zip that holds a study's votes and settings, from which `juncture consensus` repeats its results."""

import json
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from typing import IO, Any

from analysis.votes.panel import Layer, Panel
from analysis.votes.settings import Settings
from analysis.votes.tables import write_votes

MANIFEST = "juncture.json"

_README = """\
{title}

Votes and results of a listening test, from Juncture {version}.

juncture.json      the settings, and the listeners' questionnaire answers
votes_LAYER.csv    a row for each vote of the listeners who were counted
results_LAYER.json the results as the server computed them

To compute them again, with no server:

{commands}
"""


def name_votes(layer: Layer) -> str:
    return f"votes_{layer}.csv"


def write_archive(
    target: IO[bytes],
    title: str,
    panels: Mapping[Layer, Panel],
    settings: Settings,
    descriptions: Mapping[Layer, Any],
    other_files: Mapping[str, bytes],
) -> None:
    """`descriptions` are the results, as `describe_results` gives them."""
    manifest = {
        "title": title,
        "program_version": version("juncture"),
        "settings": settings.to_json(),
        "layers": {layer.value: {"questionnaire": panel.questionnaire} for layer, panel in panels.items()},
    }
    commands = "\n".join(
        f"    juncture consensus THIS_ARCHIVE.zip --layer {layer} --json" for layer in panels
    )
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(
            "README.txt", _README.format(title=title, version=version("juncture"), commands=commands)
        )
        archive.writestr(MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1))
        for layer, panel in panels.items():
            with archive.open(name_votes(layer), "w", force_zip64=True) as member:
                member.writelines(write_votes(panel))
            archive.writestr(f"results_{layer}.json", json.dumps(descriptions[layer], ensure_ascii=False))
        for name, content in other_files.items():
            archive.writestr(name, content)

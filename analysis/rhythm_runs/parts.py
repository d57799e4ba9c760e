"""Storing a result in parts, and reading them back."""

import json
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.rhythm_runs.models import Part, Run
from workspace.models import program_version

Result = dict[str, Any]

_LARGE = ("regressions", "details", "means", "comparisons", "asymmetry", "metrics")
_SUMMARY = "summary"
_RECORDING = "recording"


def save_result(run: Run, result: Result, fingerprint: str) -> None:
    """Finish the run, unless it has been finished or deleted meanwhile."""
    of_recordings = [row for row in result["metrics"] if row["level"] == "recording"]
    pooled = result | {"metrics": [row for row in result["metrics"] if row["level"] != "recording"]}
    pieces = [
        (_SUMMARY, {key: value for key, value in result.items() if key not in _LARGE}),
        *((name, pooled[name]) for name in _LARGE),
        *((_RECORDING, row) for row in of_recordings),
    ]
    encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
    parts = [Part(run=run, name=name, text=encode(value)) for name, value in pieces]
    with transaction.atomic():
        unfinished = Run.objects.filter(pk=run.pk, finished_at=None)
        if unfinished.update(
            finished_at=timezone.now(), fingerprint=fingerprint, program_version=program_version()
        ):
            Part.objects.bulk_create(parts, batch_size=500)


def load_result(run: Run, *names: str) -> Result:
    """The summary and these large parts. Its `metrics` are those of groups and speakers."""
    texts = dict(run.parts.filter(name__in=[_SUMMARY, *names]).values_list("name", "text"))
    return json.loads(texts.pop(_SUMMARY)) | {name: json.loads(text) for name, text in texts.items()}


def recording_metrics(run: Run) -> QuerySet[Part, str]:
    """Each recording's row of metrics, as JSON text."""
    return run.parts.filter(name=_RECORDING).values_list("text", flat=True)


def write_whole_result(run: Run) -> bytes:
    """The whole result as JSON, joined from the stored text without reading it."""
    texts = dict(run.parts.exclude(name=_RECORDING).values_list("name", "text"))
    metrics = ",".join([texts["metrics"][1:-1], *recording_metrics(run)])
    members = [f'"{name}":[{metrics}]' if name == "metrics" else f'"{name}":{texts[name]}' for name in _LARGE]
    return f"{{{texts[_SUMMARY][1:-1]},{','.join(members)}}}".encode()

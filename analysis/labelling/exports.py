"""The model's labels, and the classifier itself, as downloads."""

from django.http import HttpRequest, HttpResponseBase

from analysis.boundaries.outputs import WRITERS, write_labelled_textgrid
from analysis.labelling.status import find_classifier, select_labels
from workspace.downloads import attachment, download_name, streamed_attachment
from workspace.errors import InputError
from workspace.models import Project
from workspace.zips import stream_zip

KINDS = ("textgrids", *WRITERS, "classifier")


def export(request: HttpRequest, project: Project, kind: str) -> HttpResponseBase:
    if kind not in KINDS:
        raise InputError(f"Choose one of these files: {', '.join(KINDS)}.")
    classifier = find_classifier(project)
    if classifier is None:
        raise InputError("Train a classifier first.")
    if kind == "classifier":
        return attachment(
            classifier.parameters.encode(), download_name(project.name, "-boundary-classifier.json")
        )
    if not classifier.labels.exists():
        raise InputError("The classifier has labelled nothing yet. Label the rest of the corpus first.")
    corpus = (labels.speech for labels in select_labels(project).iterator(500))
    if kind == "textgrids":
        textgrids = ((f"{speech.name}.TextGrid", write_labelled_textgrid(speech)) for speech in corpus)
        return streamed_attachment(
            request, stream_zip(textgrids), download_name(project.name, "-model-boundaries.zip")
        )
    return attachment(WRITERS[kind](corpus), download_name(project.name, f"-model-boundaries.{kind}"))

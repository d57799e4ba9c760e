"""Making a study from votes that were collected elsewhere."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from analysis.consensus.models import Options, VoteImport
from analysis.consensus.tasks import request_results
from analysis.votes import parse_votes
from analysis.votes.reading.files import MOST_BYTES
from listening.models import Participant, Study
from listening.panels import create_imported_study
from workspace.errors import InputError
from workspace.models import Project
from workspace.projects import record_action


def import_votes(
    project: Project, user: User, uploads: Sequence[UploadedFile], layer: str, title: str = ""
) -> Study:
    """Nothing is stored unless every file can be read. Without a title, a single file's name serves."""
    if sum(upload.size or 0 for upload in uploads) > MOST_BYTES:
        raise InputError("The files hold more than 1 GB. Import them as several studies.")
    files = {upload.name or "votes": upload.read() for upload in uploads}
    if len(files) < len(uploads):
        raise InputError("Two of the files have the same name. Rename one of them.")
    read = parse_votes(files, layer=layer)
    # One of several files would be named after a listener.
    title = title or (PurePosixPath(*files).stem[:200] if len(files) == 1 else "Imported votes")

    answers: dict[str, dict[str, str]] = defaultdict(dict)
    for panel in read.panels.values():
        for question, given in panel.questionnaire.items():
            for code, answer in given.items():
                answers[code][question] = answer
    with transaction.atomic():
        matrices = {found.value: panel.matrix for found, panel in read.panels.items()}
        study = create_imported_study(project, title, matrices)
        answered = [person for person in study.participants.only("study", "code") if person.code in answers]
        for person in answered:
            person.questionnaire = answers[person.code]
        Participant.objects.bulk_update(answered, ["questionnaire"], batch_size=200)
        Options.objects.create(study=study, chosen=read.settings.to_json())
        VoteImport.objects.create(
            study=study,
            warnings=read.warnings,
            word_counts=read.panel.word_counts,
            pauses_s=[[*place, pause_s] for place, pause_s in read.panel.pauses_s.items()],
        )
        record_action(project, user, f"Imported votes as the study “{title}”.")
    request_results(study, study.layers[0])
    return study

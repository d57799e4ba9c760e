"""Making the demo project. Running it again finds the same project, and finishes it if that was cut short."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from analysis.consensus.tasks import request_results
from analysis.rhythm.settings import Settings
from analysis.rhythm_runs.runs import start_run
from corpus.formats.words import punctuated
from corpus.importing import import_corpus
from juncture.demo import CORPUS
from listening.models import Layer, Participant, Study
from listening.panels import add_panel
from listening.screening.cheats import add_cheats
from listening.screening.simulation import simulate_panel
from listening.studies import create_study, open_study
from workspace.models import Project
from workspace.projects import create_project

SENTENCE_COUNT = 20
LISTENER_COUNT = 36
CHEATS = ("random", "late", "gives_up")


def prepare_demo(owner: User) -> Study:
    project = Project.objects.filter(is_demo=True, memberships__user=owner).first()
    project = project or create_project(owner, "Demo: prose and verse", is_demo=True)
    if study := project.studies.filter(participants__source=Participant.Source.SIMULATED).first():
        return study
    import_corpus(project, CORPUS, user=owner)
    with transaction.atomic():
        # The other recordings are left for the classifier to label.
        sentences = project.recordings.filter(style="prose").order_by("name")[:SENTENCE_COUNT]
        study = create_study(project, "Phrases in read prose", sentences, shared_computers=True)
        open_study(study, owner)
        _simulate_listeners(study)
        request_results(study, Layer.BOUNDARY)
        start_run(project, Settings(method="paper"))
        start_run(project)
    return study


def _simulate_listeners(study: Study) -> None:
    """They hear a boundary, through noise, wherever the text has a comma."""
    slots, boundaries = [], []
    for item in study.test_items.select_related("recording"):
        assert item.recording
        slots += item.slots(Layer.BOUNDARY)
        boundaries += [word.endswith(",") for word in punctuated(item.words, item.recording.text)[:-1]]
    panel = simulate_panel(LISTENER_COUNT, slots=slots, boundaries=boundaries, strength_sd=0.55).matrix
    panel, _ = add_cheats(panel, CHEATS)
    panel = replace(
        panel, listeners=tuple(f"sim-{number:02}" for number in range(1, len(panel.listeners) + 1))
    )
    participants = add_panel(study, {Layer.BOUNDARY: panel}, Participant.Source.SIMULATED)
    for number, participant in enumerate(participants):
        participant.questionnaire = {
            "native_language": "English",
            "phonetic_education": "no" if number % 3 else "yes",
        }
    Participant.objects.bulk_update(participants, ["questionnaire"])

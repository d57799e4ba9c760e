"""Studies with votes in them."""

from dataclasses import replace

from django.urls import reverse

from listening.models import Participant
from listening.panels import add_panel, create_imported_study, load_panel
from listening.screening.simulation import simulate_panel
from tests.listening.factories import make_study


def address(study, name="dashboard", **query):
    return reverse(f"consensus:{name}", args=[study.project_id, study.pk], query=query)


def imported_study(project, listeners=6, items=12, **options):
    return create_imported_study(
        project, "Pilot", {"boundary": simulate_panel(listeners, items, **options).matrix}
    )


def add_listeners(study, count, first=1):
    """Simulated listeners who have finished. Every third has phonetic education."""
    codes = tuple(f"S{number:03}" for number in range(first, first + count))
    matrices = {
        layer: replace(
            simulate_panel(count, seed=first + n, slots=load_panel(study, layer).slots).matrix,
            listeners=codes,
        )
        for n, layer in enumerate(study.layers)
    }
    for number, person in enumerate(add_panel(study, matrices, Participant.Source.SIMULATED)):
        person.questionnaire = {"phonetic_education": "no" if number % 3 else "yes"}
        person.save()


def heard_study(project, listeners=6, texts=8, **settings):
    study = make_study(project, texts, **settings)
    add_listeners(study, listeners)
    return study


def give_word_times(study, pause_after=3):
    """Words of 20 ms, with a pause of 150 ms after one of them."""
    for recording in study.project.recordings.all():
        starts_s = [0.02 * n + 0.15 * (n > pause_after) for n in range(len(recording.words))]
        recording.word_times = [[round(start_s, 3), round(start_s + 0.02, 3)] for start_s in starts_s]
        recording.save()

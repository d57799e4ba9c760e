"""A new study of the sentences that the classifier is least sure of."""

import re
from itertools import count

from django.db.models import QuerySet

from analysis.labelling.models import ModelLabels
from analysis.labelling.status import find_classifier
from corpus.models import Recording
from listening.items import usable_recordings
from listening.models import Item, Study
from listening.studies import FROZEN_SETTINGS, create_study
from workspace.errors import InputError
from workspace.models import Project

USUAL_SENTENCES = 50
MOST_SENTENCES = 2000
LONGEST_SENTENCE_S = 60
_LONGEST_STEM = 100

# The earlier study's way of asking, so that the answers can be pooled. How it recruited is not carried over.
_KEPT_SETTINGS = {*FROZEN_SETTINGS, "language", "contact", "reworded_texts"} - {"items_per_listener"}


def select_candidates(project: Project) -> QuerySet[Recording]:
    """Labelled sentences that no study of boundaries has yet, the least sure first."""
    taken = Item.objects.filter(study__project=project, role=Item.Role.TEST, recording__isnull=False)
    taken = taken.exclude(study__task=Study.Task.PROMINENCE)
    labelled = ModelLabels.objects.filter(classifier__project=project).values("recording_id")
    return (
        usable_recordings(project)
        .filter(pk__in=labelled, duration_s__lte=LONGEST_SENTENCE_S)
        .exclude(pk__in=taken.values("recording_id"))
        .order_by("-model_labels__doubt", "name")
    )


def _choose_title(project: Project, earlier: Study | None) -> str:
    """Listeners see it, and would mark "maybe" more often if it said that these are the doubtful sentences."""
    stem = re.sub(r" \(\d+\)$", "", earlier.title)[:_LONGEST_STEM] if earlier else "Listening test"
    taken = set(project.studies.values_list("title", flat=True))
    return next(title for number in count(2) if (title := f"{stem} ({number})") not in taken)


def create_follow_up(project: Project, sentences: int = USUAL_SENTENCES, title: str = "") -> Study:
    """A draft with at most so many sentences."""
    classifier, recordings = find_classifier(project), list(select_candidates(project)[:sentences])
    if classifier is None or not recordings:
        raise InputError(
            f"There is no labelled sentence of up to {LONGEST_SENTENCE_S} s that is not in a study already. "
            "Label the rest of the corpus first."
        )
    earlier = project.studies.filter(pk__in=classifier.settings["studies"]).first()
    settings = {name: getattr(earlier, name) for name in _KEPT_SETTINGS} if earlier else {}
    return create_study(project, title or _choose_title(project, earlier), recordings, **settings)

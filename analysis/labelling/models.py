from django.db import models

from analysis.boundaries.outputs import LabelledSpeech
from corpus.models import Recording
from workspace.models import Project, StoredResult


class Classifier(StoredResult):
    """A project's boundary classifier. Training again replaces it, and its labels go with it.

    `settings` holds the fields of `sources.Source`. It names no listener and holds no single answer.
    """

    project = models.OneToOneField(Project, models.CASCADE, related_name="classifier")
    source_title = models.TextField()
    parameters = models.TextField(help_text="The JSON that `juncture boundaries apply` reads.")
    figures = models.JSONField()
    trained_on = models.ManyToManyField(Recording, related_name="classifiers")
    labels_fingerprint = models.CharField(
        max_length=100, blank=True, help_text="Of the segments it labelled."
    )

    def __str__(self) -> str:
        return f"Classifier trained on {self.source_title}"


class ModelLabels(models.Model):
    """What the classifier makes of one recording. These are never mixed with listeners' answers."""

    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="labels")
    recording = models.OneToOneField(Recording, models.CASCADE, related_name="model_labels")
    words = models.JSONField(help_text="With the transcript's punctuation.")
    times_s = models.JSONField(help_text="[start, end] of each word.")
    probabilities = models.JSONField(help_text="Of a boundary after each word but the last.")
    doubt = models.FloatField(help_text="About the share of its gaps that the model expects to get wrong.")

    class Meta:
        verbose_name_plural = "model labels"

    def __str__(self) -> str:
        return f"The model's labels of {self.recording}"

    @property
    def speech(self) -> LabelledSpeech:
        recording = self.recording
        return LabelledSpeech(
            recording.name, recording.duration_s, self.words, self.times_s, self.probabilities
        )

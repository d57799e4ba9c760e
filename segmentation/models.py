from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from corpus.models import Recording
from workspace.models import Project, StoredResult


class TrainedModel(StoredResult):
    """A recogniser fitted to the project's own phone labels."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    name = models.CharField(max_length=100)
    recording_ids = models.JSONField(help_text="What it was trained on, and so cannot be checked on.")
    scores = models.JSONField(null=True, help_text="Its own and the default model's, on recordings left out.")
    parameters = models.BinaryField()

    def __str__(self) -> str:
        return self.name


class Segmenter(models.Model):
    """How a project's recordings are cut, and how its phone labels are read."""

    class Source(models.TextChoices):
        DEFAULT = "default", "The default model"
        PAPER = "paper", "The paper's recogniser"
        LABELS = "labels", "Your own phone labels"
        TRAINED = "trained", "A model trained on your labels"

    class Alphabet(models.TextChoices):
        IPA = "ipa", "IPA"
        SAMPA = "sampa", "SAMPA"
        ARPABET = "arpabet", "ARPAbet"
        CLASSES = "classes", "C, N, V and S"

    project = models.OneToOneField(Project, models.CASCADE)
    source = models.CharField(max_length=10, choices=Source, default=Source.DEFAULT)
    trained_model = models.ForeignKey(TrainedModel, models.RESTRICT, null=True, blank=True)
    alphabet = models.CharField(
        max_length=10, choices=Alphabet, blank=True, help_text="If blank, it is guessed for each language."
    )
    phone_table = models.JSONField(default=dict, blank=True, help_text="Label to V, N, C, S or X.")

    class Meta:
        constraints = (
            models.CheckConstraint(
                condition=models.Q(source="trained", trained_model__isnull=False)
                | (~models.Q(source="trained") & models.Q(trained_model__isnull=True)),
                name="trained_source_names_its_model",
            ),
        )

    def __str__(self) -> str:
        return self.trained_model.name if self.trained_model else self.get_source_display()

    @property
    def shipped_model(self) -> str:
        """The model that does the cutting, unless a trained one does."""
        return "paper" if self.source == self.Source.PAPER else "default"


class Segmentation(StoredResult):
    """A recording's segments. Intervals are [start_s, end_s, class], with the classes C, N, V and S."""

    recording = models.OneToOneField(Recording, models.CASCADE)
    audio_sha256 = models.CharField(max_length=64)
    recipe = models.CharField(max_length=64, help_text="A digest of the project's choice when this was made.")
    digest = models.CharField(max_length=64, help_text="Changes whenever the measured segments do.")
    confidence = models.FloatField()
    doubts = models.JSONField(help_text="[weight, reason] for each doubt about the sound.")
    text_syllables = models.PositiveIntegerField(null=True)
    measured_v = models.BinaryField(help_text="Corrected segments and their properties, sonorants as V.")
    measured_c = models.BinaryField(help_text="The same with sonorants as C.")
    recognised = models.JSONField(help_text="What the recogniser found.")
    labelled = models.JSONField(null=True, help_text="What the researcher's phone labels put in its place.")

    def __str__(self) -> str:
        return f"Segments of {self.recording}"


class Acoustics(models.Model):
    """The large arrays, kept apart so that listing segmentations never reads them."""

    segmentation = models.OneToOneField(Segmentation, models.CASCADE)
    overview = models.BinaryField()
    signals = models.BinaryField()

    def __str__(self) -> str:
        return f"Signals of {self.segmentation.recording}"


class Correction(models.Model):
    """One edit by a researcher. Later ones lie over earlier ones, and all outlive the segmentation."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="corrections")
    audio_sha256 = models.CharField(max_length=64, help_text="The sound that its times refer to.")
    stretches = models.JSONField()
    copy_of = models.OneToOneField(
        "self",
        models.SET_NULL,
        null=True,
        related_name="copy",
        help_text="The same edit, on a sentence that was cut from this recording.",
    )
    author = models.ForeignKey(User, models.SET_NULL, null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"Correction of {self.recording}"


class WordTiming(StoredResult):
    """The aligner's times for a transcript that came without any."""

    recording = models.OneToOneField(Recording, models.CASCADE)
    fits = models.BooleanField()
    reason = models.TextField(blank=True, help_text="Why the transcript does not fit the sound.")
    words = models.JSONField(help_text="[start_s, end_s, confidence] for each word.")

    def __str__(self) -> str:
        return f"Word times of {self.recording}"


class RecogniserCheck(StoredResult):
    project = models.OneToOneField(Project, models.CASCADE)
    results = models.JSONField()

    def __str__(self) -> str:
        return f"Checks of {self.project}"

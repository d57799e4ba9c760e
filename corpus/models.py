import math
import unicodedata

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from corpus.formats.tiers import Tier
from workspace.models import Project


def searchable(text: str) -> str:
    """Text without capitals or accents. SQLite itself ignores case only in ASCII."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return " ".join("".join(c for c in letters if not "\u0300" <= c <= "\u036f").split())


class Recording(models.Model):
    # The large columns come last, so that SQLite can list and filter recordings without reading them.
    project = models.ForeignKey(Project, models.CASCADE, related_name="recordings")
    name = models.CharField(max_length=500, help_text="Its path in the upload, without the ending.")
    speaker = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=200, blank=True)
    style = models.CharField(max_length=200, blank=True)
    text_id = models.CharField(max_length=200, blank=True, help_text="Names a text that several people read.")
    audio = models.FileField(max_length=300, help_text="Mono FLAC, never overwritten.")
    audio_sha256 = models.CharField(max_length=64)
    source_sha256 = models.CharField(max_length=64, blank=True, help_text="Of the audio as it was uploaded.")
    duration_s = models.FloatField()
    rate_hz = models.PositiveIntegerField()
    word_count = models.PositiveIntegerField(default=0)
    has_words_from_tiers = models.BooleanField(default=False, help_text="It has no transcript but its tiers.")
    doubt = models.FloatField(default=0, help_text="How much its segments need checking; 0 is not at all.")
    doubt_reasons = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    cut_from = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="sentences")
    cut_start_s = models.FloatField(
        null=True, help_text="Where it starts in the present audio of `cut_from`."
    )
    edited = models.JSONField(default=list, help_text="What a researcher changed, which uploads leave alone.")
    warnings = models.JSONField(default=list)
    audio_warnings = models.JSONField(default=list, help_text="Those of `warnings` that concern the audio.")
    file_warnings = models.JSONField(default=list, help_text="Those that concern its other files.")
    tier_names = models.JSONField(default=list)
    tier_roles = models.JSONField(default=dict, help_text="Where in `tiers` words, phones and sentences are.")
    search_text = models.TextField(blank=True)
    listed = models.JSONField(default=dict, help_text="What manifests have said of it.")
    text = models.TextField(blank=True, help_text="The transcript, with its punctuation.")
    words = models.JSONField(default=list)
    word_times = models.JSONField(null=True, help_text="The researcher's own [start_s, end_s] for each word.")
    tiers = models.JSONField(default=list)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "name"], name="one_recording_per_name"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus:recording", args=[self.project_id, self.pk])

    def read_tiers(self) -> list[Tier]:
        return [Tier.from_json(tier) for tier in self.tiers]

    def tier_for(self, role: str) -> Tier | None:
        """The tier that holds its "words", "phones" or "sentences", by its name or the researcher's choice."""
        return Tier.from_json(self.tiers[self.tier_roles[role]]) if role in self.tier_roles else None


class Original(models.Model):
    """One of a recording's files, byte for byte as it was uploaded."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="originals")
    name = models.CharField(max_length=500)
    is_audio = models.BooleanField()
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    file = models.FileField(max_length=300)

    def __str__(self) -> str:
        return self.name


class Upload(models.Model):
    """One import. Its files travel end to end as one stream, cut into parts of equal size."""

    class State(models.TextChoices):
        RECEIVING = "receiving"
        IMPORTING = "importing"
        DONE = "done"

    class OnConflict(models.TextChoices):
        KEEP = "keep", "Keep what the project has"
        REPLACE = "replace", "Replace it with the uploaded files"
        ADD = "add", "Keep both recordings"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True)
    title = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.RECEIVING)
    on_conflict = models.CharField(max_length=10, choices=OnConflict, default=OnConflict.KEEP)
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Recognises the same files again.")
    size = models.PositiveBigIntegerField(default=0)
    part_size = models.PositiveIntegerField(default=8 * 2**20)
    created_at = models.DateTimeField(default=timezone.now)
    warnings = models.JSONField(default=list)
    files = models.JSONField(default=list, help_text="The path and size of each file, in the stream's order.")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("corpus:report", args=[self.project_id, self.pk])

    @property
    def part_count(self) -> int:
        return math.ceil(self.size / self.part_size)

    def missing_parts(self) -> list[int]:
        if self.state != self.State.RECEIVING:
            return []
        return sorted(set(range(self.part_count)) - set(self.parts.values_list("number", flat=True)))

    def count_outcomes(self) -> dict[str, int]:
        counted = dict(self.lines.order_by().values_list("outcome").annotate(models.Count("pk")))
        return {outcome: counted.get(outcome, 0) for outcome in Outcome.values}


class UploadPart(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    number = models.PositiveIntegerField()
    file = models.FileField(max_length=300)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["upload", "number"], name="one_part_per_number"),)

    def __str__(self) -> str:
        return f"Part {self.number} of {self.upload}"


class Outcome(models.TextChoices):
    """In the order in which a report lists them."""

    REFUSED = "refused", "Could not be read"
    CONFLICT = "conflict", "Needs your decision"
    UNPAIRED = "unpaired", "Not used"
    ADDED = "added", "Added"
    UPDATED = "updated", "Updated"
    UNCHANGED = "unchanged", "Already there"


class ReportLine(models.Model):
    """What an import made of one recording, or of one file that is part of none."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="lines")
    name = models.TextField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    recording = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="+")
    preview = models.TextField(blank=True, help_text="The first words, as they were split.")
    notes = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name

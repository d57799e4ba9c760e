from django.db import models
from django.utils import timezone

from workspace.models import Project


class Recording(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="recordings")
    name = models.CharField(max_length=500, help_text="Its path in the upload, without the ending.")
    speaker = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=200, blank=True)
    style = models.CharField(max_length=200, blank=True)
    text_id = models.CharField(max_length=200, blank=True, help_text="Names a text that several people read.")
    text = models.TextField(blank=True, help_text="The transcript as it came.")
    words = models.JSONField(default=list)
    word_times = models.JSONField(null=True, help_text="The researcher's own [start_s, end_s] for each word.")
    tiers = models.JSONField(default=list)
    audio = models.FileField(max_length=300, help_text="Mono FLAC, never overwritten.")
    audio_sha256 = models.CharField(max_length=64)
    duration_s = models.FloatField()
    rate_hz = models.PositiveIntegerField()
    warnings = models.JSONField(default=list)
    doubt = models.FloatField(default=0, help_text="How much its segments need checking; 0 is not at all.")
    doubt_reasons = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "name"], name="one_recording_per_name"),)

    def __str__(self) -> str:
        return self.name

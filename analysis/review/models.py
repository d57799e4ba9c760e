"""What screening found, and what researchers decided."""

from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from listening.models import Participant, Study
from listening.screening import Check
from workspace.models import StoredResult

CHECK_TITLES = {
    Check.UNRELATED: "Unrelated",
    Check.MARKS_NOTHING: "Marks nothing",
    Check.MARKS_EVERYTHING: "Marks everything",
    Check.PERIODIC: "Periodic",
    Check.SHIFTED: "Early or late",
    Check.GAVE_UP: "Gives up",
    Check.COPIED: "Copied",
    Check.AUDIO_NOT_FETCHED: "Audio not fetched",
    Check.TOO_FAST: "Too fast",
    Check.ATTENTION: "Attention checks",
    Check.INCONSISTENT: "Inconsistent",
    Check.ENTERED_TWICE: "Entered twice",
    Check.HEADPHONES: "Headphones",
}


class ScreeningRun(StoredResult):
    """The latest screening of a study. Its findings are the participants' assessments."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="screening_run")

    def __str__(self) -> str:
        return f"Screening of study {self.study_id}"


class Assessment(models.Model):
    participant = models.OneToOneField(
        Participant, models.CASCADE, primary_key=True, related_name="assessment"
    )
    flags = models.JSONField(default=list, help_text="Each has a check, reason, layer and partner.")
    notes = models.JSONField(default=list, help_text="What could not be judged, and remarks short of a flag.")
    correlation = models.FloatField(
        null=True, help_text="With the others; the lower, if there are two layers."
    )
    had_finished = models.BooleanField(default=False)
    flagged_at = models.DateTimeField(
        null=True, help_text="When the newest flag appeared; null without flags."
    )

    def __str__(self) -> str:
        return f"Assessment of participant {self.participant_id}"

    @property
    def titled_flags(self) -> list[dict[str, Any]]:
        return [{**flag, "title": CHECK_TITLES[flag["check"]]} for flag in self.flags]


class Subject(models.TextChoices):
    """What a decision is about. The values are the names of Participant's fields."""

    USE = "use_in_analysis"
    PAY = "pay"


OUTCOMES: dict[str, dict[bool | None, str]] = {
    Subject.USE: {
        True: "Use in analysis",
        False: "Exclude from analysis",
        None: "Use in analysis: undecided",
    },
    Subject.PAY: {True: "Pay", False: "Do not pay", None: "Payment: undecided"},
}


class Decision(models.Model):
    """One entry in a participant's history. Reversing a decision adds another."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="decisions")
    subject = models.CharField(max_length=20, choices=Subject)
    value = models.BooleanField(null=True, help_text="Null takes the last decision back.")
    note = models.TextField(blank=True)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return OUTCOMES[self.subject][self.value]


class Comparison(StoredResult):
    """The results with and without one participant or, where that is null, everyone flagged."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="comparisons")
    participant = models.OneToOneField(Participant, models.CASCADE, null=True, related_name="+")
    layers = models.JSONField(default=list)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                name="one_comparison_of_all_flagged", fields=["study"], condition=models.Q(participant=None)
            ),
        )

    def __str__(self) -> str:
        return f"Comparison in study {self.study_id}"

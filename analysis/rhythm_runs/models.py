from django.db import models
from django.urls import reverse

from analysis.rhythm.settings import Settings
from workspace.models import Project, StoredResult


class Run(StoredResult):
    """One analysis of a project's segments. Once finished it never changes; a new one is started instead."""

    class Edges(models.TextChoices):
        PAUSES = "pauses", "Pauses alone"
        CONSENSUS = "consensus", "Pauses and the listeners' boundaries"
        MODEL = "model", "Pauses and the classifier's boundaries"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rhythm_runs")
    number = models.PositiveIntegerField(help_text="Counts the project's runs.")
    phrase_edges = models.CharField(max_length=10, choices=Edges, default=Edges.PAUSES)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("-number",)
        constraints = (
            models.UniqueConstraint(fields=["project", "number"], name="one_rhythm_run_per_number"),
        )

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("rhythm:run", args=[self.project_id, self.pk])

    @property
    def options(self) -> Settings:
        return Settings.from_json(self.settings)

    @property
    def description(self) -> str:
        options = self.options
        parts = {
            "The paper's method" if options.method == "paper" else "Held-out": True,
            f"by {' and '.join(options.group_by)}" if options.group_by else "as one group": True,
            "the paper's filter": options.paper_filter,
            "played backwards": options.backwards,
            "class before pauses": options.class_indicator,
            self.get_phrase_edges_display().lower(): self.phrase_edges != self.Edges.PAUSES,
            f"seed {options.seed}": options.seed != 0,
        }
        return ", ".join(part for part, applies in parts.items() if applies)


class Part(models.Model):
    """A piece of a run's result, so that a page reads only what it shows."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="parts")
    name = models.CharField(max_length=20)
    text = models.TextField(help_text="JSON, as text because PostgreSQL would reorder the keys.")

    class Meta:
        ordering = ("pk",)
        indexes = (models.Index(fields=["run", "name"], name="rhythm_parts_by_name"),)

    def __str__(self) -> str:
        return f"{self.name} of {self.run}"

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from workspace.errors import JobInterruptedError


class Role(models.IntegerChoices):
    VIEWER = 1
    EDITOR = 2
    OWNER = 3


class Project(models.Model):
    name = models.CharField(max_length=200)
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.pk])

    @property
    def folder(self) -> str:
        """Every stored file of the project lies under this name, and is erased with it."""
        return f"projects/{self.pk}"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member"),)

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class AccessLink(models.Model):
    """A secret address that lets its holder in. Only a hash of the secret is kept."""

    class Purpose(models.TextChoices):
        FIRST_ACCOUNT = "first_account"
        SIGN_IN = "sign_in"
        INVITATION = "invitation"

    purpose = models.CharField(max_length=20, choices=Purpose)
    secret_sha256 = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, help_text="Who is signed in, or who invites.")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role, null=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.get_purpose_display()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    secret_sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name


class LogEntry(models.Model):
    """Who erased, decided or changed what. Its text names participants by their code alone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="log")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True)
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.text


class Job(models.Model):
    """Background work. The row is the truth, and is used again when the same work is asked for again."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)
    STOPPED = (State.FAILED, State.CANCELLED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    task = models.CharField(max_length=100)
    key = models.CharField(
        max_length=200, blank=True, help_text="What the task works on, such as a row's id."
    )
    title = models.CharField(max_length=300)
    queue = models.CharField(max_length=10)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    is_wanted_again = models.BooleanField(default=False, help_text="Asked for again while it was running.")
    claim = models.CharField(max_length=100, blank=True, help_text="Names the run that holds the job.")
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(default=timezone.now, help_text="While it runs, its heartbeat.")

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["project", "task", "key"], name="one_job_per_subject"),
        )
        indexes = (models.Index(fields=["state", "queue", "due_at"], name="jobs_by_turn"),)

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def is_stopped(self) -> bool:
        return self.state in self.STOPPED

    def while_claimed(self) -> models.QuerySet[Job]:
        """This row, or nothing once it has been cancelled or handed to another worker."""
        return Job.objects.filter(pk=self.pk, state=self.State.RUNNING, claim=self.claim)

    def report(self, fraction: float) -> None:
        """Show progress, from 0 to 1. Cheap enough to call in a loop. A cancelled job ends here."""
        now = timezone.now()
        if (now - self.updated_at).total_seconds() < 0.4:
            return
        self.updated_at = now
        if not self.while_claimed().update(progress=float(fraction), updated_at=now):
            raise JobInterruptedError


def program_version() -> str:
    return settings.VERSION


class StoredResult(models.Model):
    """What it takes to say how a result was made, and whether it is out of date."""

    settings = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=0)
    program_version = models.CharField(max_length=30, default=program_version)
    fingerprint = models.CharField(max_length=100, blank=True, help_text="A digest of the input.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

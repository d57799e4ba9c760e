"""A study, its frozen items, and what each participant was given and answered."""

import secrets
from collections.abc import Mapping

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from corpus.models import Recording
from listening.matrix import Slot
from listening.texts import built_in_texts, language_choices
from workspace.models import Project

MISSING_MARK = "-"
"""In a string of marks, 0 is none, 1 maybe and 2 sure. Only imported votes can lack a slot."""


def make_slug() -> str:
    return secrets.token_hex(8)


def make_key() -> str:
    return secrets.token_hex(16)


def make_seed() -> int:
    return secrets.randbits(31)


def make_completion_code() -> str:
    return secrets.token_hex(4).upper()


def _between(least: int, most: int) -> list:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Layer(models.TextChoices):
    BOUNDARY = "boundary", "Boundaries"
    PROMINENCE = "prominence", "Prominence"


class TrialKind(models.TextChoices):
    """Only test trials are votes."""

    PRACTICE = "practice"
    TEST = "test"
    REPEAT = "repeat"
    ATTENTION = "attention"


class Study(models.Model):
    """A listening test, or a table of votes from elsewhere. The defaults are Romportl's protocol."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Task(models.TextChoices):
        BOUNDARY = "boundary", "Phrase boundaries"
        BOTH = "both", "Phrase boundaries, then prominent words"
        PROMINENCE = "prominence", "Prominent words only"

    class Headphones(models.TextChoices):
        NONE = "none", "No check"
        WOODS = "woods", "Quietest of three tones (Woods et al. 2017)"
        MILNE = "milne", "Tone hidden in noise (Milne et al. 2021)"

    class Recruitment(models.TextChoices):
        LINK = "link", "An open link"
        INVITATION = "invitation", "Single-use invitations"
        PROLIFIC = "prolific", "Prolific"
        SONA = "sona", "SONA"
        OTHER = "other", "Another platform"

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    title = models.CharField(max_length=200)
    slug = models.CharField(max_length=32, unique=True, default=make_slug)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    is_imported = models.BooleanField(default=False)
    finish_after_close = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True, blank=True)

    task = models.CharField(max_length=10, choices=Task, default=Task.BOUNDARY)
    show_punctuation = models.BooleanField(default=False)
    match_loudness = models.BooleanField(default=True)
    lossless_audio = models.BooleanField(default=False)
    min_plays = models.PositiveSmallIntegerField(default=1, validators=_between(1, 20))
    max_plays = models.PositiveSmallIntegerField(null=True, blank=True, validators=_between(1, 100))
    items_per_listener = models.PositiveIntegerField(null=True, blank=True, validators=_between(1, 10**5))
    listeners_per_item = models.PositiveIntegerField(null=True, blank=True, validators=_between(1, 10**5))
    max_participants = models.PositiveIntegerField(null=True, blank=True, validators=_between(1, 10**6))
    dropout_after_hours = models.PositiveSmallIntegerField(default=72, validators=_between(1, 9000))
    attention_trials = models.PositiveSmallIntegerField(null=True, blank=True, validators=_between(0, 50))
    repeated_trials = models.PositiveSmallIntegerField(null=True, blank=True, validators=_between(0, 50))
    practice_trials = models.PositiveSmallIntegerField(default=1, validators=_between(0, 20))
    headphone_check = models.CharField(max_length=10, choices=Headphones, default=Headphones.NONE)
    headphones_required = models.BooleanField(default=False)

    language = models.CharField(max_length=10, choices=language_choices, default="en")
    reworded_texts = models.JSONField(default=dict, blank=True)
    contact = models.CharField(max_length=200, blank=True)
    ask_native_language = models.BooleanField(default=True)
    ask_phonetic_education = models.BooleanField(default=True)
    extra_questions = models.TextField(blank=True, max_length=10_000)

    recruitment = models.CharField(max_length=10, choices=Recruitment, default=Recruitment.LINK)
    id_parameter = models.SlugField(default="id", db_index=False)
    completion_code = models.CharField(max_length=100, blank=True, default=make_completion_code)
    screened_out_code = models.CharField(max_length=100, blank=True)
    return_url = models.CharField(max_length=1000, blank=True)
    shared_computers = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "studies"
        constraints = [
            models.CheckConstraint(
                name="study_plays_in_order",
                condition=Q(max_plays=None) | Q(max_plays__gte=F("min_plays")),
                violation_error_message="The most plays allowed cannot be fewer than the plays required.",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("listening:study", args=[self.project_id, self.pk])

    def lock(self) -> None:
        """Read the study afresh, and hold off entries and changes to it until the transaction ends."""
        self.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))

    @property
    def layers(self) -> list[str]:
        return layers_of(self.task)

    @property
    def lets_continue(self) -> bool:
        return lets_continue(self.state, self.finish_after_close)

    @property
    def folder(self) -> str:
        return f"{self.project.folder}/studies/{self.slug}"

    @property
    def texts(self) -> Mapping[str, str]:
        return {**built_in_texts(self.language), **self.reworded_texts}

    @property
    def test_items(self) -> models.QuerySet[Item]:
        return self.items.filter(role=Item.Role.TEST)


def lets_continue(state: str, finish_after_close: bool) -> bool:
    """Whether those who have started a study may go on."""
    return state == Study.State.OPEN or (state == Study.State.CLOSED and finish_after_close)


def layers_of(task: str) -> list[str]:
    return list(Layer.values) if task == Study.Task.BOTH else [task]


def count_slots(word_count: int, layer: str) -> int:
    """Every word can be prominent, but the end of a recording is no boundary to be judged."""
    return word_count - (layer == Layer.BOUNDARY)


class Item(models.Model):
    """A recording as the study presents it. Its words and audio are frozen when the study opens."""

    class Role(models.TextChoices):
        TEST = "test"
        PRACTICE = "practice"
        EXAMPLE = "example"

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    recording = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="study_items")
    role = models.CharField(max_length=10, choices=Role, default=Role.TEST)
    name = models.TextField()
    speaker = models.TextField(blank=True)
    language = models.TextField(blank=True)
    words = models.JSONField()
    shown_words = models.JSONField(default=list, help_text="The same words as listeners see them.")
    word_count = models.PositiveIntegerField()
    audio = models.FileField(max_length=500, blank=True)
    clip = models.FileField(max_length=500, blank=True, help_text="The audio as it is sent to listeners.")
    audio_sha256 = models.CharField(max_length=64, blank=True)
    duration_s = models.FloatField(null=True)
    example_marks = models.JSONField(default=dict, help_text="An example's marks, by layer.")
    given_slots = models.JSONField(null=True, help_text="An imported item's [word index, word] by layer.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def slots(self, layer: str) -> list[Slot]:
        """What each character of an answer's marks stands for."""
        if self.given_slots is not None:
            return [Slot(self.name, index, word) for index, word in self.given_slots.get(layer, [])]
        return [Slot(self.name, i, self.words[i]) for i in range(count_slots(self.word_count, layer))]


class Participant(models.Model):
    class Status(models.TextChoices):
        INVITED = "invited"
        ACTIVE = "active", "Under way"
        FINISHED = "finished"
        REFUSED = "refused", "Refused consent"
        SCREENED_OUT = "screened_out", "Screened out"
        WITHDRAWN = "withdrawn"

    class Step(models.TextChoices):
        CONSENT = "consent"
        QUESTIONNAIRE = "questionnaire"
        VOLUME = "volume", "Volume check"
        HEADPHONES = "headphones", "Headphone check"
        TUTORIAL = "tutorial"
        TRIALS = "trials"

    class Source(models.TextChoices):
        WEB = "web"
        IMPORTED = "imported"
        SIMULATED = "simulated"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    code = models.TextField(help_text="The pseudonym in every result, such as L001.")
    key = models.CharField(
        max_length=32, unique=True, default=make_key, help_text="The private link's secret."
    )
    source = models.CharField(max_length=10, choices=Source, default=Source.WEB)
    status = models.CharField(max_length=15, choices=Status, default=Status.ACTIVE)
    step = models.CharField(max_length=15, choices=Step, default=Step.CONSENT)
    seed = models.PositiveIntegerField(default=make_seed)
    trial_count = models.PositiveIntegerField(default=0)

    consent_text = models.TextField(blank=True)
    consent_at = models.DateTimeField(null=True, help_text="When consent was given or refused.")
    trials_started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    questionnaire = models.JSONField(default=dict)
    headphone_scores = models.JSONField(default=list, help_text="Right answers in each attempt.")
    headphones_passed = models.BooleanField(null=True)

    platform_id = models.CharField(max_length=200, blank=True)
    platform_details = models.JSONField(default=dict, help_text="Prolific's STUDY_ID and SESSION_ID.")
    # The hashes are keyed by the site's secret and the study, so they link nobody across studies.
    platform_hash = models.CharField(max_length=64, blank=True, help_text="Outlasts a refusal or an erasure.")
    browser_hash = models.CharField(
        max_length=64, blank=True, help_text="Equal for entries from one browser."
    )
    address_hash = models.CharField(max_length=64, blank=True, help_text="Limits the rate of entries.")
    device_hash = models.CharField(max_length=64, blank=True, help_text="Of address and browser make.")

    use_in_analysis = models.BooleanField(null=True)
    pay = models.BooleanField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(name="participant_code_once", fields=["study", "code"]),
            models.UniqueConstraint(
                name="platform_id_once", fields=["study", "platform_hash"], condition=~Q(platform_hash="")
            ),
        ]

    def __str__(self) -> str:
        return self.code

    @property
    def private_path(self) -> str:
        """The key follows a "#", so that it reaches no log and no Referer."""
        return f"{reverse('listening:take_part', args=[self.study.slug])}#{self.key}"

    @property
    def may_continue(self) -> bool:
        return self.status == self.Status.ACTIVE and self.study.lets_continue

    @property
    def can_be_paid(self) -> bool:
        """They consented, and there is an ID or a name to pay them by."""
        return bool(self.platform_id and self.consent_at)

    def count_answered(self) -> int:
        """Trials are answered in order, so this is also the position of the next one."""
        return self.answers.count()


class Trial(models.Model):
    """One place in a participant's own order. All of them are drawn when consent is given."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="trials", db_index=False)
    position = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.RESTRICT, related_name="trials")
    kind = models.CharField(max_length=10, choices=TrialKind, default=TrialKind.TEST)
    expected_marks = models.TextField(blank=True, help_text="What an attention trial asks for.")
    audio_fetched_at = models.DateTimeField(null=True, help_text="The first request for its audio.")

    class Meta:
        constraints = [models.UniqueConstraint(name="trial_once", fields=["participant", "position"])]

    def __str__(self) -> str:
        return f"Trial {self.position}"


class Answer(models.Model):
    """All the marks of one trial, a digit a slot. A row is never changed once it is stored."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="answers", db_index=False)
    # Erasing deletes the trials, so this key also stops an answer that races with an erasure.
    trial = models.OneToOneField(Trial, models.CASCADE, null=True, related_name="answer")
    item = models.ForeignKey(Item, models.RESTRICT, related_name="answers")
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=TrialKind, default=TrialKind.TEST)
    boundary_marks = models.TextField(blank=True)
    prominence_marks = models.TextField(blank=True)
    plays = models.PositiveIntegerField(null=True, help_text="Whole plays in all passes, says the browser.")
    time_ms = models.PositiveIntegerField(null=True, help_text="Time on the screen, says the browser.")
    received_at = models.DateTimeField(null=True, help_text="By the server's clock.")
    audio_fetched = models.BooleanField(null=True, help_text="Had the server sent the audio by then?")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="answer_once", fields=["participant", "position"]),
        ]

    def __str__(self) -> str:
        return f"Answer {self.position}"

    def marks(self, layer: str) -> str:
        return self.boundary_marks if layer == Layer.BOUNDARY else self.prominence_marks

"""The one form that sets up a study."""

from collections.abc import Iterator
from html import escape
from typing import Any

from django import forms
from django.utils.safestring import SafeString, mark_safe

from corpus.models import Recording
from listening import items
from listening.models import Study
from listening.studies import FROZEN_SETTINGS, SETTINGS
from listening.texts import built_in_texts, language_choices
from workspace.models import Project

DESCRIPTIONS = {
    "title": ("Title", "Participants see it at the top of every page."),
    "language": (
        "Language of the instructions",
        "All but English are machine-made: have a native speaker read them.",
    ),
    "contact": ("Contact for participants", "A name and an email address, shown on every page."),
    "task": ("What listeners mark", "Each mark is “sure” or “maybe”."),
    "min_plays": ("Plays required", "Whole plays before a listener can go on."),
    "max_plays": ("Plays allowed", "Empty for no limit."),
    "show_punctuation": ("Show punctuation and capitals", "Off by default, as they give the phrasing away."),
    "match_loudness": ("Play all recordings at the same loudness", ""),
    "lossless_audio": ("Send lossless audio", "FLAC in place of MP3: slower to load on a phone."),
    "items_per_listener": ("Recordings for each listener", "Empty for all. The least heard are given first."),
    "listeners_per_item": ("Listeners for each recording", "The study is full once all have this many."),
    "max_participants": ("Most participants", "Counts those who have finished or are under way."),
    "dropout_after_hours": (
        "Hours until a dropout",
        "After this long without an answer, their place is free.",
    ),
    "ask_native_language": ("Ask for their native language", ""),
    "ask_phonetic_education": ("Ask whether they have studied phonetics", ""),
    "extra_questions": (
        "More questions",
        "One a line, with any choices after bars: “Which hand do you write with? | left | right”. "
        "End a question with “(optional)” to let them skip it.",
    ),
    "headphone_check": ("Headphone check", ""),
    "headphones_required": (
        "Turn away those who fail the headphone check",
        "Otherwise they are only flagged. Real headphone users fail too: a fifth of them with the tone in noise.",
    ),
    "practice_trials": ("Practice trials", "From recordings outside the study, if the project has any."),
    "attention_trials": ("Attention checks", "Empty for two, in a test of eight recordings or more."),
    "repeated_trials": ("Repeated recordings", "Empty for one in ten, five at most."),
    "recruitment": ("Participants come through", ""),
    "id_parameter": ("Name of the ID in the link", ""),
    "completion_code": (
        "Completion code",
        "Shown at the end. For Prolific, paste the code that it gives you.",
    ),
    "screened_out_code": ("Code for those screened out", "For those turned away by the headphone check."),
    "return_url": (
        "Address to return to",
        "For SONA, paste its client-side completion URL. Elsewhere, {id} and {code} are filled in.",
    ),
    "shared_computers": (
        "Several people use one computer",
        "The last page then offers to start for another.",
    ),
}
MAIN_TEXTS = {
    "consent_text": "Consent",
    "instructions_boundary": "Instructions for boundaries",
    "instructions_prominence": "Instructions for prominence",
    "finished_text": "At the end",
}


class RecordingsField(forms.Field):
    """Ticked recordings. Django's own field and widget take seconds over a large corpus."""

    widget = forms.MultipleHiddenInput

    def __init__(self, project: Project) -> None:
        super().__init__(error_messages={"required": "Tick at least one recording."})
        self.usable = items.usable_recordings(project)

    def to_python(self, value: Any) -> list[Recording]:
        ticked = set(map(str, value or []))
        ids = [pk for pk in self.usable.values_list("id", flat=True) if str(pk) in ticked]
        return list(self.usable.in_bulk(ids).values())


def _draw_recording(row: tuple, is_ticked: bool) -> str:
    """Escaped here, because `format_html` takes a second over 27,000 recordings."""
    pk, name, *tags, words, seconds = row
    return (
        f'<label><input type="checkbox" name="recordings" value="{pk}" data-seconds="{seconds:.1f}"'
        f"{' checked' * is_ticked}><b>{escape(name)}</b> <small>{escape(' '.join(tags))}</small> "
        f"<bdi>{escape(' '.join(words[:16]))}</bdi></label>"
    )


class StudyForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = tuple(name for name in SETTINGS if name != "reworded_texts")
        labels = {name: label for name, (label, _) in DESCRIPTIONS.items()}
        help_texts = {name: help_text for name, (_, help_text) in DESCRIPTIONS.items()}
        widgets = {"extra_questions": forms.Textarea({"rows": 3, "dir": "auto"})}

    def __init__(
        self, project: Project, data: Any = None, *, like: Study | None = None, **options: Any
    ) -> None:
        """`like` is a study whose settings a new one starts from."""
        if like:
            copied = {name: getattr(like, name) for name in self.Meta.fields if name != "completion_code"}
            options["initial"] = copied | {"title": f"{like.title} (copy)"[:200]}
        super().__init__(data, **options)
        study: Study = self.instance
        source = like or study
        self.shown_language = source.language
        if study.is_imported:
            self.fields = {"title": self.fields["title"]}
            self.fields["title"].help_text = ""
            return
        if study.state == Study.State.DRAFT:
            self.fields["recordings"] = RecordingsField(project)
            ticked = source.pk and list(source.test_items.values_list("recording", flat=True))
            self.initial["recordings"] = ticked or items.suggest_recording_ids(project)
        else:
            for name in FROZEN_SETTINGS:
                self.fields[name].disabled = True
        self._add_text_fields(source)

    def _add_text_fields(self, source: Study) -> None:
        for key, english in built_in_texts("en").items():
            if key == "language_name":
                continue
            rows = 1 + len(english) // 90 + english.count("\n")
            self.fields[f"text_{key}"] = forms.CharField(
                label=MAIN_TEXTS.get(key, key.replace("_", " ").capitalize()),
                required=False,
                max_length=20_000 if key == "consent_text" else 4000,
                initial=source.texts[key],
                widget=forms.Textarea({"rows": rows, "dir": "auto", "data-text": key}),
            )

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments for `create_study` or `update_study`."""
        given = {name: self.cleaned_data[name] for name, field in self.fields.items() if not field.disabled}
        texts = {
            name[5:]: given.pop(name).replace("\r\n", "\n") for name in list(given) if name[:5] == "text_"
        }
        if texts:
            # A text left as it was shown follows the language, which may just have been changed.
            built_in = [built_in_texts(language) for language in (self.shown_language, given["language"])]
            given["reworded_texts"] = {
                key: text for key, text in texts.items() if text and all(text != own[key] for own in built_in)
            }
        return given

    def main_texts(self) -> Iterator[forms.BoundField]:
        return (self[f"text_{key}"] for key in MAIN_TEXTS)

    def other_texts(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name[:5] == "text_" and name[5:] not in MAIN_TEXTS]

    def texts_by_language(self) -> dict[str, dict[str, str]]:
        return {language: dict(built_in_texts(language)) for language, _ in language_choices()}

    def recording_rows(self) -> SafeString:
        field = self.fields["recordings"]
        assert isinstance(field, RecordingsField)
        ticked = set(map(str, self["recordings"].value() or []))
        recordings = field.usable.values_list(
            "id", "name", "speaker", "language", "style", "words", "duration_s"
        )
        return mark_safe("".join(_draw_recording(row, str(row[0]) in ticked) for row in recordings))


class InvitationsForm(forms.Form):
    names = forms.CharField(
        label="Whom to invite",
        help_text="One name or address a line, or just how many. Juncture sends no mail: you send each link.",
        widget=forms.Textarea({"rows": 3}),
    )

    @property
    def labels(self) -> list[str]:
        lines = [line.strip() for line in self.cleaned_data["names"].splitlines() if line.strip()]
        is_count = len(lines) == 1 and lines[0].isdecimal() and len(lines[0]) < 5
        return [""] * int(lines[0]) if is_count else lines

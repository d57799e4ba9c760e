from typing import Any

from django import forms

from corpus.cutting import DEFAULT_MARGIN_S
from corpus.editing import read_typed_words
from corpus.formats.limits import MAX_DETAIL_CHARACTERS
from corpus.formats.tiers import ROLES
from workspace.errors import InputError

MAX_MARGIN_S = 2


def _detail(name: str, label: str, help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"list": f"known-{name}", "autocomplete": "off", "dir": "auto"})
    return forms.CharField(
        label=label, required=False, max_length=MAX_DETAIL_CHARACTERS, help_text=help_text, widget=widget
    )


class DetailsForm(forms.Form):
    speaker = _detail("speaker", "Speaker")
    language = _detail("language", "Language", "Best as an ISO 639 code, such as eng or ces.")
    style = _detail("style", "Style", "Such as prose, verse or spontaneous.")
    text_id = _detail("text_id", "Text ID", "The same for all readings of one text.")


class WordsForm(forms.Form):
    text = forms.CharField(
        label="Transcript",
        required=False,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        help_text="To say exactly where the words end, put | between all of them: in | New York | today.",
    )

    def clean_text(self) -> str:
        try:
            read_typed_words(self.cleaned_data["text"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return self.cleaned_data["text"]


class TiersForm(forms.Form):
    """`choices` are tiers by position, for one recording, or by name, for many."""

    words = forms.ChoiceField(required=False)
    phones = forms.ChoiceField(required=False)
    sentences = forms.ChoiceField(required=False)
    take_words = forms.BooleanField(
        required=False,
        label="Take the words from these tiers",
        help_text="They replace the transcript. Without this, a transcript keeps its words.",
    )

    def __init__(self, *args: Any, choices: list[tuple[Any, str]], blank: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for role in ROLES:
            self.fields[role].choices = [("", blank), *choices]  # type: ignore[attr-defined]


class CutForm(forms.Form):
    margin_s = forms.FloatField(
        label="Margin in seconds",
        initial=DEFAULT_MARGIN_S,
        min_value=0,
        max_value=MAX_MARGIN_S,
        help_text="Kept before and after each sentence, but never reaching into the next.",
    )

import re
from typing import Any

from django import forms

from analysis.votes import Layer, Maybe, Weighting

MAYBE_CHOICES = [
    (Maybe.MARK.value, "As a mark, like “sure” (as in the paper)"),
    (Maybe.DROP.value, "Dropped: only “sure” is a mark"),
    (Maybe.LEVEL.value, "As a level of its own in the EM, and as a mark elsewhere"),
]
WEIGHTING_CHOICES = [
    (Weighting.EQUAL.value, "All count the same (as in the paper)"),
    (Weighting.EM.value, "By how well they tell marked words from others (sensitivity + specificity − 1)"),
    (Weighting.OWN.value, "By my own weights"),
]
LAYER_CHOICES = [(Layer.BOUNDARY.value, "Phrase boundaries"), (Layer.PROMINENCE.value, "Prominent words")]


class WeightsField(forms.CharField):
    """A line for each listener: the name, then the weight. Two columns pasted from a spreadsheet will do."""

    widget = forms.Textarea(attrs={"rows": 4, "placeholder": "L001 2\nL007 0.5"})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name} {weight:.15g}" for name, weight in sorted(value.items()))
        return value

    def clean(self, value: Any) -> dict[str, float]:
        weights = {}
        for line in filter(None, map(str.strip, super().clean(value).splitlines())):
            if not (match := re.fullmatch(r"(.+?)[\s;:,=]+(\d*[.,]?\d+)", line[:300])):
                raise forms.ValidationError(
                    f"“{line[:60]}” is not a listener and a weight, such as “L001 2”."
                )
            weights[match[1]] = float(match[2].replace(",", "."))
        return weights


class OptionsForm(forms.Form):
    include_unfinished = forms.BooleanField(
        label="Count listeners who have not finished",
        required=False,
        help_text="They count on the sentences that they have answered.",
    )
    include_excluded = forms.BooleanField(
        label="Count listeners who were excluded in the review", required=False
    )
    maybe = forms.ChoiceField(
        label="How “maybe” counts",
        choices=MAYBE_CHOICES,
        widget=forms.RadioSelect,
        help_text="A level of its own helps most with few listeners. Table 4 always shows M1, M2 and M3.",
    )
    threshold = forms.FloatField(
        label="Majority threshold",
        min_value=0,
        max_value=1,
        help_text="A word is marked when its share of marks is above this. The paper uses 0.5.",
    )
    weighting = forms.ChoiceField(
        label="Listeners’ weights in the majority", choices=WEIGHTING_CHOICES, widget=forms.RadioSelect
    )
    weights = WeightsField(
        label="My own weights",
        required=False,
        help_text="A listener and a weight on each line. Anyone not listed counts as 1.",
    )
    shortest_pause_s = forms.FloatField(
        label="Shortest pause, in seconds",
        min_value=0,
        help_text="A boundary with at least this much silence is a B2 in Table 2. The usual value is 0.11.",
    )
    seed = forms.IntegerField(
        label="Random seed",
        min_value=0,
        help_text="For the EM’s starts, the intervals and the permutation tests. The same seed gives the same results.",
    )

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if (
            chosen.get("weights")
            and chosen.get("weighting") != Weighting.OWN
            and self.initial.get("weights") != chosen["weights"]
        ):
            self.add_error("weights", "Choose “By my own weights” above, or these would have no effect.")
        return chosen


class _ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class _ManyFilesField(forms.FileField):
    widget = _ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class ImportForm(forms.Form):
    uploads = _ManyFilesField(
        label="Files",
        allow_empty_file=True,
        help_text="CSV, TSV, XLSX or a zip. For raw LMEDS results, choose every listener’s file and the transcripts.",
    )
    layer = forms.ChoiceField(
        label="What did the listeners mark?",
        choices=LAYER_CHOICES,
        initial=Layer.BOUNDARY.value,
        widget=forms.RadioSelect,
        help_text="LMEDS files and Juncture’s archives say so themselves.",
    )
    title = forms.CharField(
        label="Title", max_length=200, required=False, help_text="If left empty, the file’s name."
    )

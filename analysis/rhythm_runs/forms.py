import json
from typing import Any

from django import forms

from analysis.rhythm.settings import GROUP_FIELDS, Group, Settings, name_group
from analysis.rhythm_runs import inputs
from workspace.models import Project

_DEFAULTS = Settings()


class RunForm(forms.Form):
    method = forms.ChoiceField(
        choices=[("held-out", "Held-out (recommended)"), ("paper", "The paper's")],
        initial=_DEFAULTS.method,
        widget=forms.RadioSelect,
        help_text="Held-out scores each prediction on texts that it has not seen. The paper's method is for "
        "comparing with the paper: it finds rhythm even in noise.",
    )
    group_by = forms.MultipleChoiceField(
        label="Analyse separately each",
        choices=[(field, field.capitalize()) for field in GROUP_FIELDS],
        initial=list(_DEFAULTS.group_by),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    phrase_edges = forms.ChoiceField(
        help_text="Boundaries that listeners hear, or that the classifier finds, can end a phrase even without a "
        "pause. Only the recordings that have them are then analysed."
    )
    paper_filter = forms.BooleanField(
        label="The paper's filter",
        required=False,
        help_text="Keep recordings between the 10th and 90th percentile of their language in duration and syllables.",
    )
    backwards = forms.BooleanField(
        label="Play the speech backwards",
        required=False,
        help_text="Predict each segment from those after it. Every run compares the two directions anyway.",
    )
    class_indicator = forms.BooleanField(
        label="Use the class before a pause",
        required=False,
        help_text="Also predict from whether the phrase before a pause ended in C or V.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        sources = [(source.value, source.label) for source in inputs.list_edge_sources(project)]
        self.fields["phrase_edges"].choices = sources  # type: ignore[attr-defined]

    def to_settings(self) -> Settings:
        chosen = {name: value for name, value in self.cleaned_data.items() if name != "phrase_edges"}
        chosen["group_by"] = tuple(field for field in GROUP_FIELDS if field in chosen["group_by"])
        return Settings(**chosen)


class ComparisonForm(forms.Form):
    first = forms.TypedChoiceField(label="Compare", coerce=json.loads)
    second = forms.TypedChoiceField(label="with", coerce=json.loads)

    def __init__(self, project: Project, run_groups: list[Group], data: Any = None) -> None:
        super().__init__(data)
        labels = inputs.list_labels(project)
        kinds = {"This run's groups": run_groups} | {
            f"{field.capitalize()}s": [{field: label} for label in sorted({each[field] for each in labels})]
            for field in GROUP_FIELDS
        }
        choices = [
            (kind, [(json.dumps(group), name_group(group)) for group in groups])
            for kind, groups in kinds.items()
            if len(groups) > 1
        ]
        self.is_possible = bool(choices)
        for index, field in enumerate(self.fields.values()):
            field.choices = choices  # type: ignore[attr-defined]
            field.initial = choices[0][1][index][0] if choices else None

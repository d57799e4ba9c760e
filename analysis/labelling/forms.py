from typing import Any

from django import forms

from analysis.labelling.follow_up import MOST_SENTENCES, USUAL_SENTENCES
from analysis.labelling.sources import Source, select_studies
from workspace.models import Project


class StudiesForm(forms.Form):
    studies = forms.TypedMultipleChoiceField(
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one study."},
    )

    def __init__(self, project: Project, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.choices = list(select_studies(project).values_list("pk", "title"))
        self.fields["studies"].choices = self.choices  # type: ignore[attr-defined]
        self.initial.setdefault("studies", [pk for pk, _ in self.choices])

    def to_source(self) -> Source:
        return Source(studies=self.cleaned_data["studies"])


class TierForm(forms.Form):
    tier = forms.CharField(max_length=200, widget=forms.TextInput({"list": "tier-names"}))
    boundary_labels = forms.CharField(
        label="Labels that mean a boundary",
        max_length=200,
        required=False,
        help_text="Leave this empty if the tier has 1 on each word that ends a phrase. For ToBI, type: 3 4",
    )

    def to_source(self) -> Source:
        labels = self.cleaned_data["boundary_labels"].replace(", ", " ").split()
        return Source(tier=self.cleaned_data["tier"], boundary_labels=labels)


class FollowUpForm(forms.Form):
    sentences = forms.IntegerField(min_value=1, max_value=MOST_SENTENCES, initial=USUAL_SENTENCES)

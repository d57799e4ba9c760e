from django import forms
from django.core.validators import RegexValidator

from analysis.review.decisions import LONGEST_NOTE
from analysis.review.models import Subject

VALUES = {"yes": True, "no": False, "undo": None}


class DecisionForm(forms.Form):
    """The pressed button says what is decided. The page names the people, so that a decision for a whole
    list never reaches someone who joined it after the researcher looked."""

    participants = forms.CharField(validators=[RegexValidator(r"\A[0-9]{1,18}(,[0-9]{1,18})*\Z")])
    decision = forms.ChoiceField(
        choices=[(f"{subject}:{word}", word) for subject in Subject.values for word in VALUES]
    )
    note = forms.CharField(required=False, max_length=LONGEST_NOTE)
    whole_list = forms.BooleanField(required=False)

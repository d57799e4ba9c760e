"""The questions that participants answer about themselves."""

from typing import NamedTuple

from django import forms

from listening.models import Study
from workspace.errors import InputError

_BUILT_IN = ("native_language", "phonetic_education")
_OPTIONAL = "(optional)"


class Question(NamedTuple):
    key: str
    """Names the answer in `Participant.questionnaire`."""
    label: str
    choices: tuple[tuple[str, str], ...] = ()
    required: bool = True


def parse_questions(text: str) -> list[Question]:
    """One question a line, with any choices after bars: `Which hand do you write with? | left | right`."""
    questions: dict[str, Question] = {}
    for line in filter(str.strip, text.splitlines()):
        label, *choices = (part.strip() for part in line.split("|"))
        key = label.removesuffix(_OPTIONAL).strip()
        choices = list(dict.fromkeys(filter(None, choices)))
        if not key or len(choices) == 1:
            raise InputError(f"“{line.strip()}” needs a question, then no choices or at least two.")
        if key in (*questions, *_BUILT_IN):
            raise InputError(f"“{key}” is asked twice.")
        questions[key] = Question(key, label, tuple((choice, choice) for choice in choices), key == label)
    return list(questions.values())


def list_questions(study: Study) -> list[Question]:
    texts = study.texts
    questions = []
    if study.ask_native_language:
        questions.append(Question("native_language", texts["native_language"]))
    if study.ask_phonetic_education:
        yes_or_no = (("yes", texts["yes"]), ("no", texts["no"]))
        questions.append(Question("phonetic_education", texts["phonetic_education"], yes_or_no))
    return questions + parse_questions(study.extra_questions)


class QuestionnaireForm(forms.Form):
    def __init__(self, study: Study, data: dict | None = None) -> None:
        super().__init__(data)
        self.keys = {}
        for number, question in enumerate(list_questions(study), 1):
            name = question.key if question.key in _BUILT_IN else f"question_{number}"
            self.keys[name] = question.key
            field: forms.Field = forms.CharField(max_length=500)
            if question.choices:
                field = forms.ChoiceField(choices=question.choices, widget=forms.RadioSelect)
            field.label, field.required = question.label, question.required
            self.fields[name] = field

    @property
    def answers(self) -> dict[str, str]:
        return {key: self.cleaned_data[name] for name, key in self.keys.items() if self.cleaned_data[name]}

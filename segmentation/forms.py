from django import forms
from django.core.files.uploadedfile import UploadedFile

from segmentation.models import Segmenter
from workspace.errors import InputError

TRAINING_METHODS = {
    "adapt": "Adapt the default model (best for a small corpus)",
    "fresh": "Train a network from nothing (for a large one)",
    "paper": "Train the paper's Gaussian mixtures",
}
LARGEST_FILE_BYTES = 50 * 2**20


def read_upload(file: UploadedFile) -> tuple[bytes, str]:
    if (file.size or 0) > LARGEST_FILE_BYTES:
        raise InputError(
            f"{file.name} is over {LARGEST_FILE_BYTES // 2**20} MB, too large for a file of labels."
        )
    return file.read(), file.name or "The file"


class TrainingForm(forms.Form):
    name = forms.CharField(max_length=100, initial="Adapted model")
    method = forms.ChoiceField(choices=TRAINING_METHODS, initial="adapt", widget=forms.RadioSelect)


class AlphabetForm(forms.Form):
    alphabet = forms.ChoiceField(
        choices=[("", "Guess for each language"), *Segmenter.Alphabet.choices], required=False
    )

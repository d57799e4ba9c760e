from django import forms

from segmentation.models import Segmenter

TRAINING_METHODS = {
    "adapt": "Adapt the default model (best for a small corpus)",
    "fresh": "Train a network from nothing (for a large one)",
    "paper": "Train the paper's Gaussian mixtures",
}


class TrainingForm(forms.Form):
    name = forms.CharField(max_length=100, initial="Adapted model")
    method = forms.ChoiceField(choices=TRAINING_METHODS, initial="adapt", widget=forms.RadioSelect)


class AlphabetForm(forms.Form):
    alphabet = forms.ChoiceField(
        choices=[("", "Guess for each language"), *Segmenter.Alphabet.choices], required=False
    )

from pathlib import Path

import pytest

from segmentation.alignment import spelling
from segmentation.alignment.spelling import choose_spelling, pronounce
from segmentation.hmm.classes import PHONE_CLASSES


def likeliest(word, language):
    sounds = pronounce(word, choose_spelling([word], language), language)
    return " ".join(PHONE_CLASSES[sound.weights.argmax()] for sound in sounds if sound.presence > 0.5)


@pytest.mark.parametrize(
    ("word", "language", "sounds"),
    [
        ("knight", "en", "n a i t"),
        ("oiseaux", "fr", "w a z o"),
        ("l’homme", "fr", "l o m"),
        ("Schlacht", "de", "sh l a x t"),
        ("hoguera", "es", "o g e r a"),
        ("ciao", "it", "ch a o"),
        ("szczaw", "pl", "sh ch a v"),
        ("čaj", "sk", "ch a j"),
        ("Māori", "mi", "m a o r i"),
    ],
)
def test_letters_are_read_by_the_languages_rules(word, language, sounds):
    assert likeliest(word, language) == sounds


def test_other_scripts_are_romanised():
    assert likeliest("шум", "ru") == "sh u m"
    assert likeliest("妈妈", "zh") == "m a m a"


@pytest.mark.parametrize("table", sorted((Path(spelling.__file__).parent / "spellings").glob("*.txt")))
def test_every_table_has_a_sound_for_every_letter_but_h(table):
    for letter in "abcdefgijklmnopqrstuvwxyz":
        assert len(pronounce(f"o{letter}al", table.stem)) > 1
        assert pronounce(f"{letter}al", table.stem) != pronounce("al", table.stem)


def test_an_unnamed_language_is_told_from_its_commonest_words():
    texts = ["He sold the boat", "Il a vendu les bateaux", "Prodal svou loď"]
    assert [choose_spelling(text.split(), "") for text in texts] == ["eng", "fra", "common"]

import pytest

from segmentation.syllables import estimate_syllables, estimate_v_segments, romanise


@pytest.mark.parametrize(
    ("text", "language", "syllables"),
    [
        ("The little boats sailed home, <laugh> and waited.", "en-GB", 9),
        ("Une école fermée", "French", 5),
        ("Strč prst skrz krk", "cs", 4),
        ("Мама мыла раму", "ru", 6),
        ("二十个人", "zh", 4),
        ("", "", 0),
    ],
)
def test_syllables_are_counted_in_any_script(text, language, syllables):
    assert estimate_syllables(text.split(), language) == syllables


def test_latin_letters_lose_their_accents():
    assert [romanise(word) for word in ("Straße", "Cœur", "Łódź")] == ["strasse", "coeur", "lodz"]


def test_v_segments_run_through_sonorants_and_words_but_not_pauses():
    assert estimate_v_segments(["mala", "ana,", "ata"], "", "V") == 3
    assert estimate_v_segments(["mala", "ana,", "ata"], "", "C") == 5
    assert estimate_v_segments(["ata", "<laugh>,", "ata"], "", "V") == 4

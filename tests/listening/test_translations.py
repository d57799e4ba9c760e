import pytest

from listening.texts import PLACEHOLDER, built_in_texts, language_choices

LANGUAGES = ["cs", "de", "el", "es", "fr", "ru", "zh"]


def test_eight_languages_are_offered():
    assert [code for code, _ in language_choices()] == ["en", *LANGUAGES]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_has_every_key_placeholder_and_paragraph(language):
    def outline(texts):
        return {key: (sorted(PLACEHOLDER.findall(text)), text.count("\n\n")) for key, text in texts.items()}

    assert outline(built_in_texts(language)) == outline(built_in_texts("en"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_sentence_is_blank_or_left_in_english(language):
    english = built_in_texts("en")
    for key, text in built_in_texts(language).items():
        assert text.strip(), key
        assert text != english[key] or len(text.split()) <= 2, key

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.formats.text import decode_text, encoding_warnings
from corpus.formats.words import display_form, punctuated, split_words, word_warnings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("'Well,' he said--it's a to-do…isn't it?", "Well|he|said|it's|a|to-do|isn't|it"),
        ("« Qu’est-ce\u202f? » dit-il : 1\u202f200 €", "Qu’est-ce|dit-il|1\u202f200|€"),
        ("At 10:30, $1,200.50 (3.5%) was -5", "At|10:30|$1,200.50|3.5%|was|-5"),
        ("yes,no.Then the U.S.A. left", "yes|no|Then|the|U.S.A|left"),
        ("so <laugh> we [door slam] went<cough>.", "so|<laugh>|we|[door slam]|went|<cough>"),
        ("cafe\u0301 ɛ̃ ma˥˩ con\u00adtrol", "café|ɛ̃|ma˥˩|control"),
        ('\u200fשלום, צה"ל\u200e', 'שלום|צה"ל'),
        ("من می\u200cروم؟", "من|می\u200cروم"),
        ("नाव नीली है।", "नाव|नीली|है"),
        ("ሰላም፡ዓለም።", "ሰላም|ዓለም"),
        ("我用 iPhone 15拍照， 好吗？", "我|用|iPhone|15|拍|照|好|吗"),
        ("小船 明天 出发。", "小船|明天|出发"),
        ("今日はコーヒー", "今|日|は|コ|ー|ヒ|ー"),
        ("ที่นี่", "ที่|นี่"),
        ("ที่นี่\u200bสวย", "ที่นี่|สวย"),
        ("파란 배가 떠난다.", "파란|배가|떠난다"),
    ],
)
def test_words_in_any_script(text, words):
    assert split_words(text) == words.split("|")


@given(st.text())
def test_no_letter_or_digit_is_lost_and_punctuation_can_be_put_back(text):
    def letters(pieces):
        return [c for piece in pieces for c in piece if c.isalnum()]

    words = split_words(text)
    written = punctuated(words, text)
    assert letters(words) == letters(written)
    assert all(word in shown or " " in word for word, shown in zip(words, written, strict=True))
    assert bool(words) >= bool(letters(text))


def test_punctuation_goes_with_the_word_that_it_belongs_to():
    text = "Il dit : « Oui ! » (enfin), ¿no?"
    assert punctuated(split_words(text), text) == ["Il", "dit :", "« Oui ! »", "(enfin),", "¿no?"]
    assert punctuated(["other"], text) == ["other"]


def test_the_display_form_gives_no_hint_of_a_boundary():
    assert [display_form(word) for word in ("“Boat,”", "L’eau", "İyi", "ΟΔΟΣ")] == [
        "boat",
        "l’eau",
        "iyi",
        "οδος",
    ]


def test_listeners_see_no_stress_marks():
    text = "+Она подняла р+уки, 2+2."
    words = split_words(text)
    assert words == ["Она", "подняла", "р+уки", "2+2"]
    assert punctuated(words, text) == ["Она", "подняла", "руки,", "2+2."]
    assert [display_form(word) for word in words[2:]] == punctuated(words[2:], "other") == ["руки", "2+2"]


def test_digits_are_pointed_out():
    assert "(7)" in word_warnings(["boat", "7"])[0]
    assert word_warnings(["boat", "<noise2>"]) == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("Žluťoučký kůň", encoding)
            for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1250", "iso8859-2")
        ),
        *(("синяя лодка стоит", encoding) for encoding in ("cp1251", "koi8-r", "cp866")),
        *(("déjà fermé, hélas", encoding) for encoding in ("cp1252", "mac-roman", "cp850")),
        ("明日の朝に出発します", "shift_jis"),
        ("a+b-c ~{x~}", "ascii"),
    ],
)
def test_text_as_editors_save_it(text, encoding):
    assert decode_text(f"{text}\r\n".encode(encoding)) == f"{text}\n"


def test_only_a_guess_from_little_evidence_asks_for_a_look():
    assert '"tři lodě"' in encoding_warnings("the tři lodě".encode("cp1250"), "a.txt")[0]
    assert [encoding_warnings("tři".encode(each), "a.txt") for each in ("utf-8-sig", "utf-16")] == [[], []]


@pytest.mark.parametrize("text", ["t?i lod?", "cafÃ©", "caf\ufffd", "????? ?????"])
def test_letters_that_an_editor_destroyed_are_pointed_out(text):
    assert "lost or garbled" in word_warnings(split_words(text), text)[0]

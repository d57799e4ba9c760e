import pytest

from corpus.formats.content import compose, fit_to_audio
from corpus.formats.tiers import Annotation, Interval, Tier
from tests.corpus.samples import WORDS

TIMES = [[start_s, end_s] for start_s, end_s, _ in WORDS]


def tier(name, items=WORDS, **options):
    return Tier(name, "interval", [Interval(*item) for item in items], **options)


def spelled(*labels):
    return tier("words", [(k, k + 1, label) for k, label in enumerate(labels)])


@pytest.mark.parametrize(
    ("names", "words", "phones"),
    [
        (["Phones", "Word"], "Word", "Phones"),
        (["ORT-MAU", "KAN-MAU", "MAU"], "ORT-MAU", "MAU"),
        (["anna - words", "anna - phones"], "anna - words", "anna - phones"),
        (["anna - words", "ben - words", "segments", "phones"], None, "phones"),
        (["Mary", "John"], None, None),
    ],
)
def test_a_role_goes_to_a_tier_only_if_its_name_leaves_no_doubt(names, words, phones):
    roles = compose("The blue boat!", [tier(name) for name in names]).roles
    assert [names[roles[role]] if role in roles else None for role in ("words", "phones")] == [words, phones]


def test_a_transcript_keeps_its_spelling_and_takes_the_tiers_times():
    content = compose("The blue boat!", [tier("Mary")])
    assert (content.words, content.word_times, content.roles) == (
        ["The", "blue", "boat"],
        TIMES,
        {"words": 0},
    )


@pytest.mark.parametrize(
    ("text", "labels", "times"),
    [
        ("s'est passé", ["sil", "s'", "est", "sp", "passé"], [[1, 3], [4, 5]]),
        ("bez sil", ["sil", "bez", "sil", "sil"], [[1, 2], [2, 3]]),
        ("ne-plus Sweynheim", ["<unk>", "plus", "<noise>", "<unk>"], [[0, 2], [3, 4]]),
        ("so <laugh> yes", ["so", "<laugh>", "yes"], [[0, 1], [1, 2], [2, 3]]),
        ("a red boat", ["a", "blue", "boat"], None),
        ("a boat", ["a", "boat", "left"], None),
        ("a boat left", ["a", "boat"], None),
    ],
)
def test_times_are_taken_only_from_a_tier_that_says_the_same(text, labels, times):
    content = compose(text, [spelled(*labels)])
    assert content.word_times == times
    assert bool(content.warnings) == (times is None)


def test_without_a_transcript_the_words_come_from_tiers():
    assert compose("", [spelled("<sil>", "Well,", "#", "小船")]).words == ["Well", "小船"]
    assert compose("", [tier("A", [(0, 1, "The boat left.")])]).words == ["The", "boat", "left"]
    assert "Choose the tiers" in compose("", [tier("Mary"), tier("John")]).warnings[0]


def test_times_that_are_estimated_or_beyond_the_audio_are_not_used():
    assert compose("", [tier("words")], duration_s=1).word_times == TIMES
    assert compose("", [tier("words")], duration_s=0.5).word_times is None
    assert compose("", [tier("words", estimated=True)]).word_times is None


def test_an_extract_with_preserved_times_is_moved_to_its_clip_and_not_to_the_whole():
    extract = Annotation([tier("words").shifted(62)], span_s=(62, 63))
    assert fit_to_audio(extract, 1.0, "a").tiers[0].items == WORDS
    assert fit_to_audio(extract, 100.0, "a").tiers == extract.tiers
    assert "belong together" in fit_to_audio(extract, 5.0, "a").warnings[0]

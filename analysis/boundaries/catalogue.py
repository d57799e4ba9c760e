"""The cues by family, with the words that pages use for them."""

from analysis.rhythm.names import PROPERTY_NAMES

SIDES = {"before": "last vowel", "after": "next vowel"}

FAMILIES: dict[str, dict[str, str]] = {
    "Pause": {
        "pause": "A pause follows",
        "pause_length": "Length of the pause, in the speaker's syllables",
        "quiet_time": "Quiet time at the gap",
    },
    "Final lengthening": {
        "word_stretch": "Word's duration for its spelling",
        "word_stretch_local": "Word's duration against its neighbours'",
        "final_rhyme": "Duration from the last vowel on",
        "final_vowel": "Duration of the last vowel",
        "final_syllable": "Duration of the last syllable",
        "vowel_to_vowel": "Time from the last vowel to the next",
        "penultimate_syllable": "Duration of the syllable before the last",
        "next_onset": "Duration of the next word's first consonants",
        "next_vowel": "Duration of the next word's first vowel",
    },
    "Neighbouring words": {
        "previous_word_stretch": "Previous word's duration for its spelling",
        "next_word_stretch": "Next word's duration for its spelling",
        "previous_rhyme": "Final lengthening of the previous word",
        "next_rhyme": "Final lengthening of the next word",
    },
    "Length and position": {
        "word_syllables": "Syllables in the word",
        "next_word_syllables": "Syllables in the next word",
        "word_duration": "Duration of the word",
        "next_word_duration": "Duration of the next word",
        "since_pause": "Time since the last pause",
        "until_pause": "Time until the next pause",
    },
    "Pitch": {
        "pitch_end": "Pitch at the word's end",
        "pitch_mean": "Mean pitch of the word",
        "pitch_bottom": "Lowest pitch of the word",
        "pitch_end_slope": "Pitch slope at the word's end",
        "pitch_next_slope": "Pitch slope at the next word's start",
        "pitch_next_start": "Pitch at the next word's start",
        "pitch_next_top": "Highest pitch of the next word",
        "pitch_reset": "Pitch reset across the gap",
        "pitch_top_reset": "Rise in highest pitch to the next word",
        "pitch_bottom_reset": "Rise in lowest pitch to the next word",
        "pitch_range": "Pitch range of the word",
        "pitch_next_range": "Pitch range of the next word",
    },
    "Loudness and voice": {
        "loudness_dip": "Lowest loudness at the gap",
        "loudness_end": "Loudness at the word's end",
        "loudness_fall": "Change in loudness towards the word's end",
        "loudness_next_start": "Loudness at the next word's start",
        "loudness_reset": "Loudness reset across the gap",
        "loudness_word_reset": "Rise in loudness to the next word",
        "creak_end": "Aperiodicity at the word's end",
        "creak_next_start": "Aperiodicity at the next word's start",
        "steadiness_end": "Steadiness of the spectrum at the word's end",
    },
    "Segment properties": {
        f"{name}_{side}": f"{title.capitalize()} of the {vowel}'s segment"
        for side, vowel in SIDES.items()
        for name, title in PROPERTY_NAMES.items()
    },
    "Departure from the rhythm": {
        f"{name}_departure_{side}": f"{title.capitalize()} of the {vowel}, beyond the prediction"
        for side, vowel in SIDES.items()
        for name, title in PROPERTY_NAMES.items()
    },
}

CUES = tuple(name for cues in FAMILIES.values() for name in cues)
TITLES = {name: title for cues in FAMILIES.values() for name, title in cues.items()}
FAMILY_OF = {name: family for family, cues in FAMILIES.items() for name in cues}

# How often someone pauses is no trait to remove, and a word's syllables do not depend on who says it.
SAME_FOR_ALL_SPEAKERS = (
    "pause", "pause_length", "word_syllables", "next_word_syllables", "since_pause", "until_pause",
)  # fmt: skip

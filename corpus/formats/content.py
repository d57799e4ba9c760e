"""What a recording says and when: its transcript and its tiers, put together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count

from corpus.formats.tiers import ROLES, Annotation, Interval, Tier, is_pause, tiers_named_for
from corpus.formats.words import is_tag, split_words, word_warnings

_SENTENCE_PUNCTUATION = '.,;!?…"“”„«»()¿¡。，、！？ '
_SLACK_S = 0.1
_UNKNOWN_WORD = ("<unk>", "<UNK>")  # What aligners write for a word that their dictionary lacks.


@dataclass(frozen=True)
class Content:
    """`word_times` has [start_s, end_s] for each word, if the researcher's own tier gives them all.

    `roles` maps "words", "phones" and "sentences" to positions in `tiers`.
    """

    text: str = ""
    words: list[str] = field(default_factory=list)
    word_times: list[list[float]] | None = None
    tiers: list[Tier] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)
    has_words_from_tiers: bool = False
    warnings: list[str] = field(default_factory=list)
    file_warnings: list[str] = field(default_factory=list)  # Those of `warnings` that no editing can settle.


def spoken_intervals(tier: Tier) -> list[Interval]:
    """A words or sentences tier without its pauses."""
    return [Interval(*item) for item in tier.items if not is_pause(item[-1])]


def fit_to_audio(annotation: Annotation, duration_s: float, name: str) -> Annotation:
    """Moves a TextGrid extracted with its times preserved, and says if labels lie outside the audio."""
    tiers, warnings = annotation.tiers, [f"{name}: {warning}" for warning in annotation.warnings]
    start_s, end_s = annotation.span_s or (0, 0)
    if abs(start_s) > 1e-3 and abs(end_s - start_s - duration_s) < min(_SLACK_S, abs(end_s - duration_s)):
        tiers = [tier.shifted(-start_s) for tier in tiers]
        warnings.append(f"{name} starts at {start_s:g} s. Its times were moved to start with the recording.")
    times = [time for tier in tiers for item in tier.items for time in item[:-1]]
    if times and (min(times) < -_SLACK_S or max(times) > duration_s + _SLACK_S):
        warnings.append(
            f"{name} has labels from {min(times):g} to {max(times):g} s, but the recording lasts "
            f"{duration_s:.2f} s. Check that they belong together."
        )
    return Annotation(tiers, warnings)


def guess_roles(tiers: Sequence[Tier], words: Sequence[str] = ()) -> dict[str, int]:
    """The roles that names, or an exact match with the transcript's `words`, leave no doubt about."""
    roles = {role: found[0] for role in ROLES if len(found := tiers_named_for(tiers, role)) == 1}
    filled = [i for i, tier in enumerate(tiers) if tier.kind == "interval" and tier.items]
    if "words" in roles and _holds_sentences(tiers[roles["words"]]):
        roles.setdefault("sentences", roles.pop("words"))
    if words and "words" not in roles:
        fitting = [i for i in filled if i != roles.get("phones") and time_words(words, tiers[i])]
        if len(fitting) == 1 and len(words) > 1:
            roles["words"] = fitting[0]
    if len(filled) == 1 and not roles and _holds_sentences(tiers[filled[0]]):
        roles["sentences"] = filled[0]
    return roles


def _holds_sentences(tier: Tier) -> bool:
    spoken = spoken_intervals(tier)
    return sum(len(item.label.split()) for item in spoken) >= 2 * len(spoken) > 0


def _letters(word: str) -> str:
    return "".join(c for c in word.casefold() if c.isalnum()) or word


def time_words(words: Sequence[str], tier: Tier) -> list[list[float]] | None:
    """Each word's [start_s, end_s], if the tier spells the same words. It may split them further."""
    spelled = [_letters(word) for word in words]
    text, ends = "".join(spelled), list(accumulate(map(len, spelled)))
    edges = {0, *ends}
    for word, start in zip(words, [0, *ends], strict=False):
        edges.update(start + len(_letters(word[:k])) for k in range(1, len(word)) if word[k] == "-")
    starts_s, ends_s, position = {}, {}, 0
    for start_s, end_s, label in tier.items:
        letters = _letters(label)
        if label in _UNKNOWN_WORD and position < len(text) and not text.startswith(letters, position):
            letters = text[position : next(k for k in count(position + 1) if k in edges or k == len(text))]
        elif is_pause(label) or is_tag(label):
            # "sil" is a pause in most corpora and a word in Czech.
            if not (text.startswith(letters, position) and {position, position + len(letters)} <= edges):
                continue
        elif not text.startswith(letters, position):
            return None
        starts_s[position] = start_s
        position += len(letters)
        ends_s[position] = end_s
    spans = list(zip([0, *ends], ends, strict=False))
    if not spans or any(start not in starts_s or end not in ends_s for start, end in spans):
        return None
    return [[starts_s[start], ends_s[end]] for start, end in spans]


def compose(
    text: str,
    tiers: Sequence[Tier],
    roles: Mapping[str, int] | None = None,
    *,
    words: Sequence[str] | None = None,
    duration_s: float | None = None,
) -> Content:
    """Unless they are given, the words come from `text`, else from the words tier, else from the sentences.

    Without `roles`, the tiers' names decide. Times not measured, or outside the audio, are not used.
    """
    words, times, warnings = list(split_words(text) if words is None else words), None, []
    has_no_transcript = not words
    roles = dict(guess_roles(tiers, words) if roles is None else roles)
    word_tier = tiers[roles["words"]] if "words" in roles else None
    if word_tier and not words:
        spoken = spoken_intervals(word_tier)
        text = " ".join(item.label for item in spoken)
        words = [" ".join(item.label.strip(_SENTENCE_PUNCTUATION).split()) for item in spoken]
        times = [[item.start_s, item.end_s] for item in spoken] or None
    elif word_tier:
        times = time_words(words, word_tier)
        if times is None:
            warnings.append(
                f'Tier "{word_tier.name}" has other words than the transcript, so its times are not used. '
                "Correct the words, or choose that tier as their source."
            )
    elif not words and "sentences" in roles:
        text = "\n".join(item.label for item in spoken_intervals(tiers[roles["sentences"]]))
        words = split_words(text)
    if times and word_tier and (word_tier.estimated or not _lies_within(times, duration_s)):
        times = None
    if not words and any(tier.items for tier in tiers) and set(roles) != {"phones"}:
        warnings.append("The tiers' names do not say which one holds the words. Choose the tiers.")
    return Content(
        text.strip(),
        words,
        times,
        list(tiers),
        roles,
        has_no_transcript,
        warnings + word_warnings(words, text),
    )


def _lies_within(times: list[list[float]], duration_s: float | None) -> bool:
    return duration_s is None or (times[0][0] >= -_SLACK_S and times[-1][1] <= duration_s + _SLACK_S)

"""The recordings of a corpus that have phone labels, as examples to train on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from corpus.formats.collection import Entry
from corpus.formats.manifest import some_of
from corpus.formats.tiers import Tier, tier_named
from segmentation.acoustics import RATE_HZ
from segmentation.phones import Alphabet, Phone, classify_phones, guess_alphabet
from segmentation.training.examples import Example, make_example
from workspace.errors import InputError

# A tier of this name gives the class (V, N, C, S or X) of each phone.
_CLASS_TIER = "broad"
_MOST_UNKNOWN = 0.3
_MOST_OVERHANG_S = 0.5


@dataclass(frozen=True)
class LabelledCorpus:
    """Each recording comes with its tier of phones and the meaning of that tier's labels."""

    recordings: Sequence[tuple[Entry, Tier, Mapping[str, Phone]]]
    warnings: list[str]

    def examples(self) -> Iterator[Example]:
        """Reads the audio, a recording at a time."""
        for entry, tier, phones in self.recordings:
            audio = entry.audio(RATE_HZ)
            if tier.items[-1][0] > audio.duration_s + _MOST_OVERHANG_S:
                raise InputError(
                    f"{entry.audio_file.name} lasts {audio.duration_s:.2f} s, but its labels go on to "
                    f"{tier.items[-1][1]:.2f} s. Check that they belong together."
                )
            yield make_example(audio.samples, tier.items, phones)


def _find_phones(entry: Entry, tier_name: str | None) -> tuple[Tier | None, dict[str, str]]:
    """The entry's phones, and the classes that it gives them itself."""
    content = entry.content()
    classes = tier_named(content.tiers, _CLASS_TIER)
    if tier_name:
        tier = tier_named(content.tiers, tier_name)
    else:
        tier = content.tiers[content.roles["phones"]] if "phones" in content.roles else classes
    if not tier or tier.kind != "interval" or not tier.items:
        return None, {}
    spans = {tuple(item[:-1]): item[-1] for item in classes.items} if classes else {}
    given = {label: spans.get((start_s, end_s), "") for start_s, end_s, label in tier.items}
    return tier, {label: broad for label, broad in given.items() if broad in ("V", "N", "C", "S", "X")}


def read_labels(
    entries: Sequence[Entry],
    name: str,
    *,
    tier_name: str | None = None,
    alphabet: Alphabet | None = None,
    table: Mapping[str, str] | None = None,
) -> LabelledCorpus:
    """Find each recording's phones. The alphabet is guessed for each language, unless it is given."""
    by_language: dict[str, list[tuple[Entry, Tier]]] = defaultdict(list)
    given: dict[str, dict[str, str]] = defaultdict(dict)
    unlabelled = []
    for entry in entries:
        tier, classes = _find_phones(entry, tier_name)
        if tier:
            by_language[entry.language].append((entry, tier))
            given[entry.language] |= classes
        else:
            unlabelled.append(entry.name)
    if not by_language:
        wanted = f'a tier "{tier_name}"' if tier_name else "a tier of phones"
        raise InputError(f"No recording in {name} has {wanted}. Add TextGrids, or name the tier with --tier.")

    recordings, unknown, tokens = [], Counter[str](), 0
    for language, found in by_language.items():
        labels = [item[-1] for _, tier in found for item in tier.items]
        overruled = given[language] | dict(table or {})
        phones = classify_phones(labels, alphabet or guess_alphabet(labels), overruled)
        recordings += [(entry, tier, phones) for entry, tier in found]
        unknown.update(label for label in labels if phones[label].broad == "X" and label not in overruled)
        tokens += len(labels)
    commonest = some_of([label for label, _ in unknown.most_common()]) if unknown else ""
    if unknown.total() > _MOST_UNKNOWN * tokens:
        raise InputError(
            f"{name}: {unknown.total():,} of {tokens:,} phones are not IPA, SAMPA or ARPAbet: {commonest}. "
            "Give their classes with --phone-table."
        )
    warnings = [f"These have no phone labels and were left out: {some_of(unlabelled)}."] if unlabelled else []
    if unknown:
        warnings.append(f"{unknown.total():,} phones were not understood and were skipped: {commonest}.")
    return LabelledCorpus(recordings, warnings)

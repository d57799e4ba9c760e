"""The phone labels that came with a project's recordings, read as the project says."""

from typing import cast

from corpus.models import Recording
from segmentation.models import Segmenter
from segmentation.phones import Alphabet, Interval, Phone, classify_phones, fill_gaps, guess_alphabet

_ENOUGH_LABELS = 2000
_RECORDINGS_SAMPLED = 200


def read_phones(recording: Recording) -> list[Interval]:
    """The phones tier from start to end, with blanks for its gaps; empty if there is no such tier."""
    tier = recording.tier_for("phones")
    return fill_gaps(tier.items, recording.duration_s) if tier else []


class PhoneReader:
    """Guesses the alphabet once for each language, since one short recording fits several alphabets."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self.alphabets: dict[str, Alphabet] = {}

    def classify(self, phones: list[Interval], language: str) -> dict[str, Phone]:
        labels = {label for _, _, label in phones}
        if language not in self.alphabets:
            chosen = cast(Alphabet, self.segmenter.alphabet)
            self.alphabets[language] = chosen or guess_alphabet(self._sample_labels(language) or labels)
        return classify_phones(labels, self.alphabets[language], self.segmenter.phone_table)

    def _sample_labels(self, language: str) -> list[str]:
        recordings = self.segmenter.project.recordings.filter(language=language, tier_roles__has_key="phones")
        labels: list[str] = []
        for recording in recordings.order_by("pk")[:_RECORDINGS_SAMPLED].iterator(10):
            labels += [
                label for _, _, label in read_phones(recording) if label not in self.segmenter.phone_table
            ]
            if len(labels) > _ENOUGH_LABELS:
                break
        return labels
